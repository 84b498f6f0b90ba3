"""``import``: read a source, say what is odd in it, and keep it in the workspace."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from filelock import FileLock

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet import readers
from vnfake.fakenewsnet.items import Cascade, Dataset, Item
from vnfake.fakenewsnet.readers import upfd
from vnfake.fakenewsnet.readers.columns import TableOptions
from vnfake.fakenewsnet.readers.reporting import new_report, remarks
from vnfake.fakenewsnet.storage import DatasetStore, root_folder, safe_name
from vnfake.store import Workspace
from vnfake.store.artefact import DamagedArtefact

_BY_NAME = "upfd:"
_STEM_LENGTH = 50  # of a name that gets a number


@dataclass(frozen=True, slots=True)
class Imported:
    """What an import stored.

    ``kept_beside`` names the data set that already had the usual name and was left as it is.
    ``sha256`` is of the stored data. ``remarks`` lists every row that each one befell.
    """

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
    kept_beside: str | None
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
    """Import paths, ``upfd:politifact`` or ``upfd:gossipcop`` as one data set.

    The data set called ``name`` is replaced. With no name, a stored data set is replaced only by
    one that holds all of it. Models and feedback stay in both cases.
    """
    report = new_report(sources[0])
    if sources[0].startswith(_BY_NAME):
        which = sources[0].removeprefix(_BY_NAME)
        if which not in upfd.NAMES or len(sources) > 1:
            raise VnfakeError("Name one of upfd:politifact and upfd:gossipcop, by itself.")
        dataset = upfd.download(which, feature, root_folder(workspace) / "upfd", report)
    else:
        paths = [Path(source).expanduser() for source in sources]
        dataset = readers.read(paths, options or TableOptions(), report, feature)

    wanted = safe_name(name or dataset.name)
    with FileLock(root_folder(workspace) / ".import.lock"):
        store = DatasetStore(workspace, wanted)
        if not name:
            store = _lossless_store(store, dataset)
        replaced = store.data_file.exists()
        store.save(dataset)
        version = store.version()
    labels, sizes = Counter(item.label for item in dataset.items), dataset.sizes()
    return Imported(
        name=store.name,
        items=len(dataset.items),
        fake=labels["fake"],
        real=labels["real"],
        unlabelled=labels[None],
        shares=int(sizes.sum()),
        without_shares=int((sizes == 0).sum()),
        profile_columns=dataset.columns,
        split=dict(sorted(Counter(item.split for item in dataset.items if item.split).items())),
        replaced=replaced,
        kept_beside=None if store.name == wanted else wanted,
        sha256=version,
        remarks=remarks(report),
    )


def _lossless_store(first: DatasetStore, dataset: Dataset) -> DatasetStore:
    """The first of NAME, NAME-2, NAME-3... where saving ``dataset`` loses nothing."""
    store, numbers = first, count(2)
    while store.data_file.exists() and not _can_replace(dataset, store):
        store = DatasetStore(first.workspace, f"{first.name[:_STEM_LENGTH]}-{next(numbers)}")
    return store


def _can_replace(dataset: Dataset, store: DatasetStore) -> bool:
    """Whether ``dataset`` holds every item, text, share and profile column that is stored."""
    try:
        stored = store.load()
    except DamagedArtefact:  # what it held is unknown, and may yet be recovered
        return False
    by_id = {item.id: item for item in dataset.items}
    has_columns = set(stored.columns) <= set(dataset.columns)
    return has_columns and all(_holds(by_id.get(old.id), old) for old in stored.items)


def _holds(new: Item | None, old: Item) -> bool:
    """Whether ``new`` is the same news as ``old``, with its text and all of its shares."""
    if new is None or (old.text and not new.text):
        return False
    if old.has_words:
        is_same = new.story == old.story
    else:
        is_same = np.array_equal(new.root_profile, old.root_profile, equal_nan=True)
    return is_same and _share_counts(old.shares) <= _share_counts(new.shares)


def _share_counts(shares: Cascade) -> Counter[tuple[str, float, str]]:
    times = np.nan_to_num(shares.time, nan=np.inf).tolist()  # NaN would not equal itself
    return Counter(zip(shares.ids, times, shares.users, strict=True))
