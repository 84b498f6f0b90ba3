"""A stored run, and which one answers."""

import logging
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.store import Workspace, artefact
from vnfake.training.run_status import list_runs

REMEDY = "vnfake train"
NAME = re.compile(r"\w[\w.-]{0,79}")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunInfo:
    """``graph`` and ``labels`` are fingerprints of what it was trained on. ``labeled`` is None
    for a run that saw every label, and so has no ``test``. ``fake_share`` is of the checked labels
    that it saw. ``columns`` are the imported columns that it learnt from; a run of 0.1.0 has None,
    and learnt from all of them if ``metadata`` is set."""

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


@dataclass(frozen=True)
class Run:
    """``p_fake`` scores the graph's nodes; ``arrays`` lets the model score new articles."""

    info: RunInfo
    p_fake: np.ndarray
    arrays: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        artefact.save(path, asdict(self.info), {"p_fake": self.p_fake, **self.arrays})

    @classmethod
    def load(cls, path: Path) -> Self:
        with artefact.loaded(path, REMEDY) as (header, arrays):
            return cls(RunInfo(**header), arrays.pop("p_fake"), arrays)


def run_file(workspace: Workspace, name: str) -> Path:
    if not NAME.fullmatch(name):
        raise VnfakeError(f"{name!r} cannot name a run. Use letters, digits, '.', '-' and '_'.")
    return workspace.runs_folder / f"{name}.npz"


def load_run(workspace: Workspace, name: str | None = None) -> Run:
    """The named run, else the latest that saw every label, else the latest. Never a stale one."""
    runs = list_runs(workspace)
    named = [run for run in runs if name in (None, run.name)]
    if not runs:
        raise VnfakeError(f"No model has been trained yet. Run `{REMEDY}` first.")
    if not named:
        listed = ", ".join(run.name for run in runs)
        raise VnfakeError(f"No run is called {name!r}. The workspace has: {listed}.")
    usable = [run for run in named if run.state == "fresh"]
    if not usable:
        fault = "is damaged" if named[-1].state == "damaged" else "was trained on another graph"
        raise VnfakeError(f"The run {named[-1].name} {fault}. Run `{REMEDY}` again.")
    chosen = max(usable, key=lambda run: (run.saw_every_label, run.finished))
    if chosen.labels_changed:
        log.warning("Labels have changed since %s was trained. Run `%s`.", chosen.name, REMEDY)
    return Run.load(run_file(workspace, chosen.name))
