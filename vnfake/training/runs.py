"""A stored run, and which one answers."""

import hashlib
import logging
import re
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.models.registry import storable_class
from vnfake.store import Workspace, artefact
from vnfake.training.run_status import default_run, list_runs
from vnfake.training.run_store import RunStore

if TYPE_CHECKING:
    from vnfake.models.base import StorableModel

REMEDY = "vnfake train"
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
    phobert_newlines : bool
        True only for a run of 0.1.0, which handed PhoBERT the newlines of a text.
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
    phobert_newlines: bool = True


@dataclass(frozen=True)
class Run:
    """``p_fake`` scores the graph's nodes; ``arrays`` is the model's exported state."""

    info: RunInfo
    p_fake: np.ndarray
    arrays: dict[str, np.ndarray]

    @cached_property
    def model(self) -> "StorableModel":
        """The fitted model, which scores new articles."""
        return storable_class(self.info.model).load_state(self.arrays)

    def save(self, path: Path) -> None:
        artefact.save(path, asdict(self.info), {"p_fake": self.p_fake, **self.arrays})

    @classmethod
    def load(cls, path: Path) -> Self:
        with artefact.loaded(path, REMEDY) as (header, arrays):
            return cls(RunInfo(**header), arrays.pop("p_fake"), arrays)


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
