"""Which stored runs are up to date. Reads their headers only, and loads no NumPy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vnfake.graph.state import State, inspect_graph
from vnfake.store import Workspace
from vnfake.store.artefact import DamagedArtefact, read_header


@dataclass(frozen=True)
class RunStatus:
    """A run is stale once its graph is; ``labels_changed`` alone leaves it usable.

    ``has_extras`` says that it was trained with ``--features`` or ``--metadata``.
    """

    name: str
    state: State
    labels_changed: bool = False
    saw_every_label: bool = False
    finished: str = ""
    test: dict[str, Any] | None = None
    has_extras: bool = False


def list_runs(workspace: Workspace) -> list[RunStatus]:
    """The trained runs, oldest first."""
    state, graph = inspect_graph(workspace)
    with workspace.corpus() as corpus:
        labels = corpus.label_fingerprint()
    found = []
    for path in workspace.runs_folder.glob("*.npz"):
        try:
            run = read_header(path, "vnfake train")
        except DamagedArtefact:
            found.append(RunStatus(path.stem, "damaged"))
            continue
        fresh = state == "fresh" and run["graph"] == graph["fingerprint"]
        found.append(
            RunStatus(
                name=path.stem,
                state="fresh" if fresh else "stale",
                labels_changed=run["labels"] != labels,
                saw_every_label=run["labeled"] is None,
                finished=run["finished"],
                test=run["test"],
                has_extras=bool(run["features"] or run["metadata"]),
            )
        )
    return sorted(found, key=lambda run: run.finished)


def default_run(runs: Iterable[RunStatus]) -> RunStatus | None:
    """The run that answers when none is named, among those that are fresh.

    One that saw every label comes first, then one without extras, then the latest.
    """
    fresh = (run for run in runs if run.state == "fresh")
    return max(
        fresh, key=lambda run: (run.saw_every_label, not run.has_extras, run.finished), default=None
    )
