"""A stored run, and which one answers."""

import hashlib
import logging
import re
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vnfake.errors import NewerFormat, VnfakeError
from vnfake.models.registry import DEFAULT, storable_class
from vnfake.models.state import load_fields, with_prefix
from vnfake.store import Workspace, artefact
from vnfake.training.run_status import default_run, list_runs
from vnfake.training.run_store import RunStore
from vnfake.training.text_range import TextRange
from vnfake.training.thresholds import FALSE_ALARMS, HeldOutScores, Thresholds

if TYPE_CHECKING:
    from vnfake.models.base import StorableModel
    from vnfake.models.gcn_format1 import GCNOfFormat1

REMEDY = "vnfake train"
RUN_FORMAT = 2
ENCODER_NAME_LENGTH = 24

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunInfo:
    """How a run was made: the options of ``train``, and the following.

    Attributes
    ----------
    graph, labels : str
        Fingerprints of what it was trained on.
    labeled : float or None
        None for a run that saw every label, and so has no ``test``.
    fake_share : float
        The share of fakes among the checked labels that it saw.
    columns : list of str, or None
        The imported columns that it learnt from. A run of 0.1.0 has None, and learnt from all of
        them if ``metadata`` is set.
    run_format : int
        1 for a run of 0.1.0. Its default model is another, and reads an encoder in another way.
    text_range : TextRange
        The kind of text that it learnt from.
    """

    name: str
    model: str
    labeled: float | None
    seed: int
    device: str
    features: str | None
    metadata: bool
    graph: str
    labels: str
    fake_share: float
    finished: str
    test: dict[str, Any] | None
    columns: list[str] | None = None
    run_format: int = 1
    text_range: TextRange = field(default_factory=TextRange)


@dataclass(frozen=True)
class Run:
    """``p_fake`` scores the graph's nodes, and ``arrays`` is the model's exported state.

    ``held_out`` is None for the paper's model, and for a run of format 1.
    """

    info: RunInfo
    p_fake: np.ndarray
    arrays: dict[str, np.ndarray]
    held_out: HeldOutScores | None = None

    @cached_property
    def model(self) -> "StorableModel | GCNOfFormat1":
        """The fitted model, which scores new articles."""
        if (self.info.model, self.info.run_format) == (DEFAULT, 1):
            from vnfake.models.gcn_format1 import GCNOfFormat1

            return GCNOfFormat1(self.arrays)
        return storable_class(self.info.model).load_state(self.arrays)

    def thresholds(self, false_alarms: float | None = None) -> Thresholds:
        """Where its scores become verdicts, at this rate of false alarms or at the default."""
        if self.held_out:
            return self.held_out.thresholds(FALSE_ALARMS if false_alarms is None else false_alarms)
        if false_alarms is not None:
            raise VnfakeError(
                f"The run {self.info.name} cannot set a rate of false alarms, as it is the paper's "
                f"model or was trained by vnfake 0.1.0. Run `{REMEDY}` for one that can."
            )
        return Thresholds.fixed(self.info.fake_share)

    def save(self, path: Path) -> None:
        """Write the run to a file."""
        held_out = with_prefix("held_out", vars(self.held_out)) if self.held_out else {}
        artefact.save(path, asdict(self.info), {"p_fake": self.p_fake, **held_out, **self.arrays})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what ``save`` wrote, in this or an earlier format."""
        with artefact.loaded(path, REMEDY) as (header, arrays):
            if (found := header.get("run_format", 1)) > RUN_FORMAT:
                raise NewerFormat(path, found, RUN_FORMAT)
            text_range = TextRange(**header.pop("text_range", {}))
            info = RunInfo(text_range=text_range, **header)
            has_scores = "held_out.real" in arrays
            held_out = load_fields(HeldOutScores, "held_out", arrays) if has_scores else None
            return cls(info, arrays.pop("p_fake"), arrays, held_out)


def default_name(
    model: str, features: str | None, metadata: bool, labeled: float | None, seed: int
) -> str:
    """A name made from the options, so that a run replaces only one of its own kind."""
    parts = [model]
    if features:  # two encoders may end in the same name, so a hash of the whole follows it
        ending = re.sub(r"[^\w.-]", "", Path(features).name)[:ENCODER_NAME_LENGTH]
        parts += [ending, hashlib.sha256(features.encode()).hexdigest()[:6]]
    if metadata:
        parts.append("metadata")
    if labeled is not None:
        parts.append(f"{labeled:g}-seed{seed}")
    return "-".join(parts)


def run_file(workspace: Workspace, name: str) -> Path:
    """Where the workspace's run called ``name`` is, or would be, stored."""
    return RunStore(workspace.runs_folder).file(name)


def load_run(workspace: Workspace, name: str | None = None) -> Run:
    """The named run, else ``default_run``. Never a stale one."""
    runs = list_runs(workspace)
    named = [run for run in runs if name in (None, run.name)]
    if not runs:
        raise VnfakeError(f"No model has been trained yet. Run `{REMEDY}` first.")
    if not named:
        listed = ", ".join(run.name for run in runs)
        raise VnfakeError(f"No run is called {name!r}. The workspace has: {listed}.")
    if not (chosen := default_run(named)):
        fault = "is damaged" if named[-1].state == "damaged" else "was trained on another graph"
        raise VnfakeError(f"The run {named[-1].name} {fault}. Run `{REMEDY}` again.")
    if chosen.labels_changed:
        log.warning("Labels have changed since %s was trained. Run `%s`.", chosen.name, REMEDY)
    return Run.load(run_file(workspace, chosen.name))
