"""From what a reader found to a data set: one item for each id, each with its tree."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset, Item, Remarks, Share
from vnfake.fakenewsnet.trees import grow, unseen
from vnfake.store import outlet

_ARCHIVED = re.compile(r"^(?:https?://)?web\.archive\.org/web/\w+/")


class Draft(NamedTuple):
    """An item as one row or folder gives it."""

    item: Item
    place: str
    shares: list[Share]


def source_of(address: str) -> str:
    """The outlet of a URL or domain, looking through the Wayback Machine; a plain name is kept."""
    address = _ARCHIVED.sub("", address.strip())
    return (outlet(address) if "." in address and " " not in address else address.casefold()) or ""


def assemble(name: str, drafts: Iterable[Draft], columns: list[str], remarks: Remarks) -> Dataset:
    by_id = defaultdict(list)
    for draft in drafts:
        by_id[draft.item.id].append(draft)
    items = []
    for _, same in sorted(by_id.items()):
        item, shares = _merge(same, remarks)
        if not item.has_words and not shares and not item.own:
            remarks.add(
                f"{item.label or 'unlabelled'}, with no words or shares: left out", same[0].place
            )
            continue
        remarks.rows[item.id] = same[0].place
        cascade = grow(shares, len(columns), item.published, remarks)
        items.append(replace(item, source=source_of(item.source or item.url), shares=cascade))
    if not items:
        raise VnfakeError("No news item there has a title, a text or a share. Check the path.")
    return Dataset(name, items, columns)


def _merge(same: list[Draft], remarks: Remarks) -> tuple[Item, list[Share]]:
    if len(same) == 1:
        return same[0].item, same[0].shares
    same = sorted(same, key=lambda draft: (-len(draft.item.text), draft.item.title, draft.item.url))
    item, shares = same[0].item, list(same[0].shares)
    for draft in same[1:]:
        shares += unseen(shares, draft.shares)
    labels = {draft.item.label for draft in same} - {None}
    splits = {draft.item.split for draft in same} - {None}
    places = f"{item.id} ({', '.join(draft.place for draft in same)})"
    if len(labels) > 1:
        remarks.add("listed as both fake and real, so left unlabelled", places)
    elif len({draft.item.title for draft in same}) > 1:
        remarks.add("one id under several titles, so kept as one item", places)
    else:
        remarks.add("listed more than once, so kept as one item", places)
    label = labels.pop() if len(labels) == 1 else None
    return replace(item, label=label, split=min(filter(None, splits), default=None)), shares
