"""``import``: read a source, say what is odd in it, and keep it in the workspace."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet import readers
from vnfake.fakenewsnet.items import Dataset, Remarks
from vnfake.fakenewsnet.readers import upfd
from vnfake.fakenewsnet.readers.columns import TableOptions
from vnfake.fakenewsnet.shelf import Shelf, home, safe_name
from vnfake.fakenewsnet.splits import copies, story
from vnfake.store import Workspace
from vnfake.store.artefact import DamagedArtefact

_BY_NAME = "upfd:"


@dataclass(frozen=True, slots=True)
class Imported:
    """``sha256`` is of the stored data. ``remarks`` lists every row that each one befell."""

    name: str
    items: int
    fake: int
    real: int
    unlabelled: int
    shares: int
    without_shares: int
    profile_columns: list[str]
    split: dict[str, int]
    replaced: bool
    sha256: str
    remarks: dict[str, list[str]]


def import_data(
    workspace: Workspace,
    sources: Sequence[str],
    options: TableOptions | None = None,
    *,
    name: str | None = None,
    feature: str | None = None,
) -> Imported:
    """A source is a path, ``upfd:politifact`` or ``upfd:gossipcop``.

    The data set called ``name``, or an earlier import of the same news, is replaced. Its models
    and feedback stay.
    """
    remarks = Remarks()
    if sources[0].startswith(_BY_NAME):
        which = sources[0].removeprefix(_BY_NAME)
        if which not in upfd.NAMES or len(sources) > 1:
            raise VnfakeError("Name one of upfd:politifact and upfd:gossipcop, by itself.")
        dataset = upfd.download(which, feature, home(workspace) / "upfd", remarks)
    else:
        paths = [Path(source).expanduser() for source in sources]
        dataset = readers.read(paths, options or TableOptions(), remarks, feature)
    _note_conflicts(dataset, remarks)

    shelf = Shelf(workspace, safe_name(name)) if name else _shelf_for(workspace, dataset)
    replaced = shelf.data_file.exists()
    shelf.save(dataset)
    labels, sizes = Counter(item.label for item in dataset.items), dataset.sizes()
    return Imported(
        name=shelf.name,
        items=len(dataset.items),
        fake=labels["fake"],
        real=labels["real"],
        unlabelled=labels[None],
        shares=int(sizes.sum()),
        without_shares=int((sizes == 0).sum()),
        profile_columns=dataset.columns,
        split=dict(sorted(Counter(item.split for item in dataset.items if item.split).items())),
        replaced=replaced,
        sha256=shelf.version(),
        remarks=remarks.places,
    )


def _shelf_for(workspace: Workspace, dataset: Dataset) -> Shelf:
    """Its own name, with a number added if other news already goes by it."""
    name, mine = safe_name(dataset.name), {(item.id, story(item)) for item in dataset.items}
    shelf, number = Shelf(workspace, name), 1
    while shelf.data_file.exists():
        try:
            theirs = {(item.id, story(item)) for item in shelf.load().items}
        except DamagedArtefact:
            break
        if 2 * len(mine & theirs) >= min(len(mine), len(theirs)):
            break
        number += 1
        shelf = Shelf(workspace, f"{name[:50]}-{number}")
    return shelf


def _note_conflicts(dataset: Dataset, remarks: Remarks) -> None:
    members = defaultdict(list)
    for item, group in zip(dataset.items, copies(dataset.items), strict=True):
        members[group].append(item)
    for same in members.values():
        if {"fake", "real"} <= {item.label for item in same}:
            listed = ", ".join(f"{i.id} ({i.label}, {remarks.rows[i.id]})" for i in same if i.label)
            remarks.add("one title or the same shares under both labels, all kept", listed)
