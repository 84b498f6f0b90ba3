"""Users' feedback. It is kept apart from the data, so that an import never touches it."""

import json
import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from vnfake.fakenewsnet.items import Dataset, Item, Share
from vnfake.fakenewsnet.readers.reporting import new_report
from vnfake.fakenewsnet.storage import DatasetStore, root_folder
from vnfake.fakenewsnet.trees import build_cascade, new_shares
from vnfake.store import ImportReport, Label
from vnfake.store.database import RESTORE, Database, transaction

# Rows are only added. A later flag overrides an earlier one, and one with no label withdraws it.
# `story` is what the item said at the time, in case a later import gives its id to another.
_SCHEMA = """
CREATE TABLE flags (
    dataset TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, story TEXT NOT NULL, label TEXT,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE shares (
    dataset TEXT NOT NULL, key TEXT NOT NULL, story TEXT NOT NULL, share TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
"""

ASSUMED_WEIGHT = 0.3  # of a label that comes from the source, not from a check of the item

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class WithFeedback:
    """A data set with its feedback applied, and the flags that stand."""

    dataset: Dataset
    item_flags: dict[str, Label]
    source_flags: dict[str, Label]
    added_shares: int

    def flag_of_source(self, item: Item) -> Label | None:
        """A flag on a domain covers its subdomains, unless they have their own."""
        flagged = [source for source in self.source_flags if is_from(item, source)]
        return self.source_flags[max(flagged, key=len)] if flagged else None

    def assumed(self, allowed: np.ndarray) -> list[Item]:
        """The ``allowed`` items that have no label, each under the flag of its source."""
        unlabelled = (
            i for i, ok in zip(self.dataset.items, allowed, strict=True) if ok and not i.label
        )
        return [replace(i, label=flag) for i in unlabelled if (flag := self.flag_of_source(i))]


def is_from(item: Item, source: str) -> bool:
    """Whether the item comes from this domain or one of its subdomains."""
    return f".{item.source}".endswith(f".{source}")


def add(
    store: DatasetStore,
    label: Label | None,
    items: Iterable[Item],
    sources: Iterable[str],
    shares: Iterable[tuple[Item, Share]],
    columns: Sequence[str],
) -> None:
    """Store flags and shares, all or none. ``columns`` names the shares' profile values."""
    flags = [("item", i.id, i.story) for i in items] + [("source", s, "") for s in sources]
    with _open(store) as db, transaction(db):
        db.executemany(
            "INSERT INTO flags (dataset, kind, key, story, label) VALUES (?, ?, ?, ?, ?)",
            [(store.name, *flag, label) for flag in flags],
        )
        db.executemany(
            "INSERT INTO shares (dataset, key, story, share) VALUES (?, ?, ?, ?)",
            [(store.name, item.id, item.story, _pack(share, columns)) for item, share in shares],
        )


def load(store: DatasetStore) -> WithFeedback:
    """The stored data set, with the flags and the added shares applied."""
    dataset = store.load()
    with _open(store) as db, transaction(db, "DEFERRED"):
        flags, shares = (
            db.execute(f"SELECT {what} WHERE dataset = ? ORDER BY rowid", [store.name]).fetchall()
            for what in ("kind, key, story, label FROM flags", "key, story, share FROM shares")
        )
    sources = {key: label for kind, key, _, label in flags if kind == "source"}
    labels = {(key, said): label for kind, key, said, label in flags if kind == "item"}
    added = defaultdict(list)
    for key, said, share in shares:
        added[key, said].append(_unpack(share, dataset.columns))

    waiting = {key for key, label in labels.items() if label} | added.keys()
    named, items, flagged = {key for key, _ in waiting}, list(dataset.items), {}
    for n, item in enumerate(items):
        if item.id in named and (key := (item.id, item.story)) in waiting:
            waiting.remove(key)
            if label := labels.get(key):
                flagged[item.id] = label
            items[n] = with_shares(
                replace(item, label=label or item.label), added[key], new_report()
            )
    if waiting:
        log.warning(
            "Feedback on %d items, such as %s, is kept but not used: %s no longer has them, or "
            "has other titles under their ids.", len(waiting), min(waiting)[0], store.name,
        )  # fmt: skip
    source_flags = {source: label for source, label in sources.items() if label}
    return WithFeedback(replace(dataset, items=items), flagged, source_flags, len(shares))


def with_shares(item: Item, shares: list[Share], report: ImportReport) -> Item:
    """The item with those of ``shares`` that it lacks."""
    known = item.shares.records()
    width = item.shares.profile.shape[1]
    return replace(
        item, shares=build_cascade(known + new_shares(known, shares), width, item.published, report)
    )


def in_order(values: Mapping[str, float], columns: Sequence[str]) -> np.ndarray:
    """Named profile values in the order of ``columns``, with NaN for those that are missing."""
    return np.array([values.get(name, np.nan) for name in columns], np.float32)


def _open(store: DatasetStore) -> AbstractContextManager[sqlite3.Connection]:
    return Database(_SCHEMA, 1, RESTORE).open(root_folder(store.workspace) / "feedback.sqlite")


def _pack(share: Share, columns: Sequence[str]) -> str:
    profile = dict(zip(columns, map(float, share.profile), strict=True))
    return json.dumps(share._asdict() | {"profile": profile}, ensure_ascii=False)


def _unpack(packed: str, columns: Sequence[str]) -> Share:
    share = json.loads(packed)
    return Share(**share | {"profile": in_order(share["profile"], columns)})
