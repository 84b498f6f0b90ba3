"""A trained detector on disk, with a record of what it has seen."""

import hashlib
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from vnfake.device import pick_device
from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset, Item
from vnfake.fakenewsnet.models.detector import Detector
from vnfake.fakenewsnet.models.graph_model import Tools
from vnfake.fakenewsnet.storage import TRAIN
from vnfake.models.encoder import encode
from vnfake.store import Label, Workspace, artefact

ENCODER = "distilbert/distilbert-base-uncased"


@dataclass(frozen=True)
class Record:
    """``learned`` holds the label and weight that each training item had, by its id.

    ``stories`` marks every item that the weights have seen, in this data set or a donor's.
    ``data`` marks the import that it was trained on.
    """

    model: str
    seed: int
    device: str
    data: str
    learned: dict[str, tuple[Label, float]]
    validation: list[str]
    test: list[str]
    stories: list[str]
    updates: int = 0


def save(path: Path, detector: Detector, record: Record) -> None:
    header, arrays = detector.pack()
    artefact.save(path, {"detector": header, "record": asdict(record)}, arrays)


def load(path: Path) -> tuple[Detector, Record]:
    with artefact.loaded(path, TRAIN) as (header, arrays):
        if "detector" not in header:
            raise VnfakeError(f"{path} is not a model. Name a file that `{TRAIN}` wrote.")
        return Detector.unpack(header["detector"], arrays), Record(**header["record"])


def tools(workspace: Workspace, device: str = "auto", encoder: str | None = ENCODER) -> Tools:
    """Encodings go into the workspace's cache, so each text is encoded once."""
    chosen = pick_device(device)
    return Tools(
        chosen, partial(encode, cache_file=workspace.cache_file, device=chosen.type), encoder
    )


def mark(item: Item) -> str:
    return hashlib.sha256((item.story or item.id).encode()).hexdigest()[:12]


def lessons(dataset: Dataset, weight: list[float]) -> dict[str, tuple[Label, float]]:
    return {i.id: (i.label, w) for i, w in zip(dataset.items, weight, strict=True) if i.label}
