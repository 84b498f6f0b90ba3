"""A trained detector on disk, with a record of what it has seen."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Item
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.models.detector import Detector
from vnfake.fakenewsnet.storage import TRAIN
from vnfake.store import Label, artefact

WeightedLabels = dict[str, tuple[Label, float]]  # by the item's id


@dataclass(frozen=True)
class TrainingRecord:
    """What a run learnt from, and what was held out of it.

    ``data`` is the version of the data set. ``learned`` holds each training item's label and
    weight. ``stories`` holds the hash of every story that the weights have seen, in this data set
    or in a pretrained model's.
    """

    model: str
    seed: int
    device: str
    data: str
    learned: WeightedLabels
    validation: list[str]
    test: list[str]
    stories: list[str]
    updates: int = 0


def save(path: Path, detector: Detector, record: TrainingRecord) -> None:
    """Write a run whole, or not at all."""
    header, arrays = detector.export_state()
    artefact.save(path, {"detector": header, "record": asdict(record)}, arrays)


def load(path: Path, runtime: Runtime) -> tuple[Detector, TrainingRecord]:
    """Read a run, and put its networks where ``runtime`` computes."""
    with artefact.loaded(path, TRAIN) as (header, arrays):
        if "detector" not in header:
            raise VnfakeError(f"{path} is not a model. Name a file that `{TRAIN}` wrote.")
        record = TrainingRecord(**header["record"])
        return Detector(record.model, runtime).load_state(header["detector"], arrays), record


def story_hash(item: Item) -> str:
    """Identifies an item's story, or its id if it has no words, without holding the words."""
    return hashlib.sha256((item.story or item.id).encode()).hexdigest()[:12]
