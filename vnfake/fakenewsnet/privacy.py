"""What is taken out of a data set before it leaves the machine. Releases follow the same rules."""

from collections import Counter
from dataclasses import dataclass, replace
from urllib.parse import unquote

from vnfake.fakenewsnet.items import Cascade, Dataset, Item
from vnfake.fakenewsnet.readers.assembly import CONTENT_ID, source_of
from vnfake.store.pseudonyms import Pseudonyms
from vnfake.text.accounts import SITE_ENDINGS, is_host, points_to_account
from vnfake.text.contacts import holds_contact, mask_contacts


@dataclass(frozen=True, slots=True)
class Redactions:
    """How many of each thing were replaced or left out."""

    users_renamed: int = 0
    ids_renamed: int = 0
    profile_texts_left_out: int = 0
    addresses_left_out: int = 0
    contacts_masked: int = 0
    texts_withheld: int = 0


@dataclass(frozen=True, slots=True)
class Redactor:
    """Makes the copy of a data set that may be passed on. Each option lifts one rule."""

    pseudonyms: Pseudonyms
    keep_names: bool = False
    keep_contacts: bool = False
    with_text: bool = False

    def redact(self, dataset: Dataset) -> tuple[Dataset, Redactions]:
        """The copy, and what was done to it. Unknown terms count as forbidding to pass on."""
        items, counts = dataset.items, Counter[str]()
        if not self.with_text and not (dataset.terms and dataset.terms.shareable):
            counts["texts_withheld"] = sum(bool(item.text) for item in items)
            items = [replace(item, text="") for item in items]
        if not self.keep_names:
            users = {user for item in items for user in item.shares.users}
            counts["users_renamed"] = len(users - {""})
            items = [self._without_accounts(item, counts) for item in items]
        if not self.keep_contacts:
            items = [_without_contacts(item, counts) for item in items]
        pairs = zip(dataset.items, items, strict=True)
        items = [self._with_safe_id(before, after, counts) for before, after in pairs]
        return replace(dataset, items=items), Redactions(**counts)

    def _with_safe_id(self, before: Item, after: Item, counts: Counter[str]) -> Item:
        """An id may be an account or a contact, or a hash that confirms a guess at hidden words."""
        is_changed = (before.title, before.text, before.url) != (after.title, after.text, after.url)
        names_account = points_to_account(before.id) and not self.keep_names
        is_hash = bool(CONTENT_ID.search(before.id))
        is_contact = not is_hash and not self.keep_contacts and holds_contact(before.id)
        if not (names_account or is_contact or (is_hash and is_changed)):
            return after
        counts["ids_renamed"] += 1
        return replace(after, id=self.pseudonyms.of(before.id, "news"))

    def _without_accounts(self, item: Item, counts: Counter[str]) -> Item:
        if item.source and not _is_site(item):
            counts["addresses_left_out"] += 1
            item = replace(item, source="")
        if points_to_account(item.url):
            counts["addresses_left_out"] += 1
            item = replace(item, url="")
        return replace(item, shares=self._anonymous_shares(item.shares, counts))

    def _anonymous_shares(self, shares: Cascade, counts: Counter[str]) -> Cascade:
        """A share's id gets a pseudonym too, since the platform shows whose share it is."""
        counts["ids_renamed"] += sum(map(bool, shares.ids))
        counts["profile_texts_left_out"] += sum(map(bool, shares.bios))
        return replace(
            shares,
            ids=[id_ and self.pseudonyms.of(id_, "share") for id_ in shares.ids],
            users=[user and self.pseudonyms.of(user, "user") for user in shares.users],
            bios=[""] * len(shares),
        )


def _is_site(item: Item) -> bool:
    """Whether the source is a site. Any other name may be a page's, a group's or a person's."""
    source = item.source
    return is_host(source) and (source.endswith(SITE_ENDINGS) or source == source_of(item.url))


def _without_contacts(item: Item, counts: Counter[str]) -> Item:
    def masked(text: str) -> str:
        text, found = mask_contacts(text)
        counts["contacts_masked"] += found
        return text

    if holds_contact(unquote(item.url)):
        counts["contacts_masked"] += 1
        item = replace(item, url="")
    shares = replace(item.shares, bios=[bio and masked(bio) for bio in item.shares.bios])
    return replace(item, title=masked(item.title), text=masked(item.text), shares=shares)
