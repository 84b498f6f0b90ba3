"""From what a reader found to a data set: one item for each id, each with its tree."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.copies import copy_groups
from vnfake.fakenewsnet.items import Dataset, Item, Share
from vnfake.fakenewsnet.trees import build_cascade, new_shares
from vnfake.store import ImportReport, Terms, outlet

CONTENT_ID = re.compile(r"(?:^|-)[0-9a-f]{12}$")  # an id that ends in a ``content_id``

_ARCHIVED = re.compile(r"^(?:https?://)?web\.archive\.org/web/\w+/")


class RawItem(NamedTuple):
    """An item as one row or folder gives it. ``place`` says which, for messages."""

    item: Item
    place: str
    shares: list[Share]


class RawData(NamedTuple):
    """What a reader returns. ``columns`` names the profile values of every share."""

    items: list[RawItem]
    columns: list[str]
    terms: Terms | None


def source_of(address: str) -> str:
    """The outlet of a URL or domain, looking through the Wayback Machine; a plain name is kept."""
    address = _ARCHIVED.sub("", address.strip())
    return (outlet(address) if "." in address and " " not in address else address.casefold()) or ""


def content_id(*parts: str) -> str:
    """An id that a later import of the same words, wherever they stand, will give again."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def assemble(name: str, data: RawData, report: ImportReport) -> Dataset:
    """Merge the rows of each item, build its tree, and report what is odd."""
    items, places = [], []
    for item, place, shares in sorted(_distinct(data.items, report), key=lambda raw: raw.item.id):
        if not item.has_words and not shares and not item.root_profile:
            report.skip(f"{item.label or 'unlabelled'}, with no words or shares: left out", place)
            continue
        cascade = build_cascade(shares, len(data.columns), item.published, report)
        items.append(replace(item, source=source_of(item.source or item.url), shares=cascade))
        places.append(place)
    if not items:
        raise VnfakeError("No news item there has a title, a text or a share. Check the path.")
    _note_conflicts(items, places, report)
    return Dataset(name, items, data.columns, data.terms)


def _distinct(raw_items: Iterable[RawItem], report: ImportReport) -> Iterator[RawItem]:
    """One item for each id. Different stories under one id are all kept, with longer ids."""
    by_id = defaultdict(list)
    for raw in raw_items:
        by_id[raw.item.id].append(raw)
    for id_, rows in by_id.items():
        if len(rows) == 1 or len({raw.item.story for raw in rows} - {""}) <= 1:
            yield _merge(rows, report)
            continue
        by_story = defaultdict(list)
        for raw in rows:
            renamed = replace(raw.item, id=f"{id_}-{content_id(raw.item.story)}")
            by_story[renamed.id].append(raw._replace(item=renamed))
            report.note(
                "one id for other news, so given a longer id", f"{renamed.id} ({raw.place})"
            )
        yield from (_merge(same, report) for same in by_story.values())


def _merge(same: list[RawItem], report: ImportReport) -> RawItem:
    """The rows of one item as one: the fullest text, and the shares of them all."""
    if len(same) == 1:
        return same[0]
    same = sorted(
        same, key=lambda r: (-len(r.item.text), not r.item.title, r.item.title, r.item.url)
    )
    item, shares = same[0].item, list(same[0].shares)
    for raw in same[1:]:
        shares += new_shares(shares, raw.shares)
    labels = {raw.item.label for raw in same} - {None}
    splits = {raw.item.split for raw in same} - {None}
    places = f"{item.id} ({', '.join(raw.place for raw in same)})"
    if len(labels) > 1:
        report.note("listed as both fake and real, so left unlabelled", places)
    else:
        report.note("listed more than once, so kept as one item", places)
    label = labels.pop() if len(labels) == 1 else None
    merged = replace(item, label=label, split=min(filter(None, splits), default=None))
    return RawItem(merged, same[0].place, shares)


def _note_conflicts(items: list[Item], places: list[str], report: ImportReport) -> None:
    """Report the groups of copies that carry both labels."""
    groups = defaultdict(list)
    for item, place, group in zip(items, places, copy_groups(items), strict=True):
        if item.label:
            groups[group].append((item.label, f"{item.id} ({item.label}, {place})"))
    for members in groups.values():
        labels, described = zip(*members, strict=True)
        if len(set(labels)) > 1:
            remark = "one title or the same shares under both labels, all kept"
            report.note(remark, ", ".join(described))
