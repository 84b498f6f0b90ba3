"""``feedback``: store what a user knows, then update the model without it forgetting."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet import feedback_store
from vnfake.fakenewsnet.items import Dataset, Item, Share
from vnfake.fakenewsnet.readers.assembly import source_of
from vnfake.fakenewsnet.readers.columns import EXPECTED, TableOptions
from vnfake.fakenewsnet.readers.reporting import log_remarks, new_report
from vnfake.fakenewsnet.readers.shares import read_shares
from vnfake.fakenewsnet.storage import DatasetStore
from vnfake.fakenewsnet.trees import new_shares
from vnfake.fakenewsnet.update import Update, update
from vnfake.ingest.tables import read_tables
from vnfake.store import Label, Workspace


@dataclass(frozen=True)
class Feedback:
    """What this call stored and did, then all the flags that stand."""

    dataset: str
    flagged: int
    new_shares: int
    update: Update | None
    item_flags: dict[str, Label]
    source_flags: dict[str, Label]
    added_shares: int


def give_feedback(
    workspace: Workspace,
    *,
    items: Sequence[str] = (),
    sources: Sequence[str] = (),
    label: Label | None = None,
    shares: Path | None = None,
    month_first: bool = False,
    data: str | None = None,
    run: str | None = None,
    device: str = "auto",
) -> Feedback:
    """Flag ``items`` (ids) and ``sources`` with ``label``; None withdraws their flags.

    The feedback is on disk before any training starts, and stays whether or not the update does.
    """
    store = DatasetStore.find(workspace, data)
    with store.lock():
        file = store.find_run(run) if run or store.runs.names() else None
        dataset = (current := feedback_store.load(store)).dataset
        by_id = {item.id: item for item in dataset.items}
        if unknown := [id_ for id_ in items if id_ not in by_id]:
            raise VnfakeError(
                f"{dataset.name} has no item {unknown[0]!r}, so nothing was stored. Its ids look "
                f"like {dataset.items[0].id}. Import a new item before flagging it."
            )
        if not all(outlets := list(map(source_of, sources))):
            raise VnfakeError("A source is a domain, such as example.com, or an outlet's name.")
        new = _read_new_shares(shares, dataset, month_first) if shares else []
        outcome = None
        if items or sources or shares:
            feedback_store.add(
                store, label, [by_id[i] for i in items], outlets, new, dataset.columns
            )
            current = feedback_store.load(store)
            if file:
                with_new_shares = {item.id for item, _ in new}
                outcome = update(
                    workspace, file, current, {*items}, outlets, with_new_shares, device
                )
    flags = current.item_flags, current.source_flags
    flagged = len({*items}) + len({*outlets})
    return Feedback(dataset.name, flagged, len(new), outcome, *flags, current.added_shares)


def _read_new_shares(path: Path, dataset: Dataset, month_first: bool) -> list[tuple[Item, Share]]:
    report, options = new_report(path), TableOptions(month_first=month_first)
    given, columns = read_shares(read_tables(path, EXPECTED), options, report)
    by_id = {item.id: item for item in dataset.items}
    if unknown := sorted(given.keys() - by_id.keys()):
        raise VnfakeError(
            f"{given[unknown[0]][0].place}: {dataset.name} has no item {unknown[0]!r}, so nothing "
            "was stored. Mend the row, or import the item first."
        )
    if extra := [name for name in columns if name not in dataset.columns]:
        raise VnfakeError(
            f"{dataset.name} has no profile column {extra[0]}, so nothing was stored. Drop the "
            "column, or import these shares with the others."
        )
    new = []
    for id_, shares in given.items():
        placed = []
        for share in shares:
            values = dict(zip(columns, share.profile, strict=True))
            placed.append(share._replace(profile=feedback_store.in_order(values, dataset.columns)))
        feedback_store.with_shares(by_id[id_], placed, report)  # only to report what is odd
        new += [(by_id[id_], s) for s in new_shares(by_id[id_].shares.records(), placed)]
    log_remarks(report)
    return new
