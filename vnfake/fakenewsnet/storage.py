"""Where data sets, their models and the feedback on them are kept in a workspace.

    fakenewsnet/feedback.sqlite       the only file that cannot be made again
    fakenewsnet/sets/NAME/data.npz    an imported data set
    fakenewsnet/sets/NAME/runs/       RUN.npz and RUN.png: a model and its training curves
    fakenewsnet/upfd/                 downloads

A file called ``.latest`` beside the sets, and beside the runs, names the one used by default.
"""

import re
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Cascade, Dataset, Item
from vnfake.store import Terms, Workspace, artefact
from vnfake.store.artefact import sha256
from vnfake.store.atomic import atomic
from vnfake.training.run_store import RunStore

IMPORT = "vnfake fakenewsnet import"
TRAIN = "vnfake fakenewsnet train"

_WORDS = ("ids", "users", "bios")
_ITEM_FIELDS = [
    field.name for field in fields(Item) if field.name not in ("root_profile", "shares")
]


def root_folder(workspace: Workspace) -> Path:
    """The folder that holds all of the above."""
    return workspace.path / "fakenewsnet"


def safe_name(name: str) -> str:
    """A name that any file system takes, and that cannot lead out of its folder."""
    return re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60] or "data"


@dataclass(frozen=True, slots=True)
class DatasetStore:
    """One data set's place in a workspace."""

    workspace: Workspace
    name: str

    @classmethod
    def find(cls, workspace: Workspace, name: str | None = None) -> Self:
        """The data set called ``name``, else the one imported last."""
        sets = root_folder(workspace) / "sets"
        names = sorted(file.parent.name for file in sets.glob("*/data.npz"))
        if not names:
            raise VnfakeError(f"{workspace.path} has no share data. Run `{IMPORT} PATH` first.")
        return cls(workspace, _pick(sets, names, name, "data set"))

    @property
    def folder(self) -> Path:
        return root_folder(self.workspace) / "sets" / self.name

    @property
    def data_file(self) -> Path:
        return self.folder / "data.npz"

    def version(self) -> str:
        """A hash of the stored data: the same for the same items, however they were saved."""
        return sha256(self.data_file)

    def lock(self) -> FileLock:
        """Held while a run is written or updated, so that two commands cannot undo each other."""
        return FileLock(self.folder / ".lock")

    @property
    def runs(self) -> RunStore:
        """The runs that were trained on this data set."""
        return RunStore(self.folder / "runs")

    def find_run(self, run: str | None = None) -> Path:
        """The file of the run called ``run``, else of the one trained last."""
        if not (names := self.runs.names()):
            raise VnfakeError(f"{self.name} has no model yet. Run `{TRAIN} --data {self.name}`.")
        return self.runs.file(_pick(self.runs.folder, names, run, "run"))

    def save(self, dataset: Dataset) -> None:
        """Store the data set in place of any that is here, and make it the default."""
        items, cascades = dataset.items, [item.shares for item in dataset.items]
        width = len(dataset.columns)
        arrays = {
            "sizes": dataset.sizes(),
            "time": np.concatenate([c.time for c in cascades]),
            "parent": np.concatenate([c.parent for c in cascades]),
            "profile": np.concatenate([c.profile.reshape(len(c), width) for c in cascades]),
            "own": np.array([value for item in items for value in item.root_profile], np.float32),
            "own_sizes": np.array([len(item.root_profile) for item in items]),
        }
        for part in _WORDS:
            arrays[part] = artefact.pack_strings([w for c in cascades for w in getattr(c, part)])
        news = [[getattr(item, name) for name in _ITEM_FIELDS] for item in items]
        header: dict[str, Any] = {"columns": dataset.columns, "news": news}
        if dataset.terms:
            header["terms"] = asdict(dataset.terms)
        artefact.save(self.data_file, header, arrays)
        mark_latest(self.folder)

    def load(self) -> Dataset:
        """The data set as it was imported, without feedback."""
        remedy = f"{IMPORT} PATH --name {self.name}"
        with artefact.loaded(self.data_file, remedy) as (header, arrays):
            words = [artefact.unpack_strings(arrays[part]) for part in _WORDS]
            parts: tuple[Any, ...] = (*words, arrays["time"], arrays["parent"], arrays["profile"])
            spans = (_spans(arrays[name]) for name in ("sizes", "own_sizes"))
            items = [
                Item(
                    **dict(zip(_ITEM_FIELDS, news, strict=True)),
                    root_profile=tuple(arrays["own"][root].tolist()),
                    shares=Cascade(*(part[shares] for part in parts)),
                )
                for news, shares, root in zip(header["news"], *spans, strict=True)
            ]
            terms = Terms(**header["terms"]) if "terms" in header else None
            return Dataset(self.name, items, header["columns"], terms)


def mark_latest(path: Path) -> None:
    """Make this data set or run the one that is used when none is named."""
    with atomic(path.with_name(".latest")) as file:
        file.write(path.stem.encode())


def _pick(folder: Path, names: list[str], wanted: str | None, noun: str) -> str:
    if wanted is None and (folder / ".latest").is_file():
        latest = (folder / ".latest").read_text(encoding="utf-8", errors="replace")
        return latest if latest in names else names[0]
    if wanted is not None and safe_name(wanted) not in names:
        raise VnfakeError(f"There is no {noun} called {wanted!r}. Choose from: {', '.join(names)}.")
    return safe_name(wanted or names[0])


def _spans(sizes: np.ndarray) -> list[slice]:
    return [slice(*ends) for ends in pairwise([0, *np.cumsum(sizes).tolist()])]
