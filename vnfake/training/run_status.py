"""Which stored runs are up to date. Reads their headers only, and loads no NumPy."""

from dataclasses import dataclass
from typing import Any

from vnfake.graph.state import State, inspect_graph
from vnfake.store import Workspace
from vnfake.store.artefact import DamagedArtefact, read_header


@dataclass(frozen=True)
class RunStatus:
    """A run is stale once its graph is; ``labels_changed`` alone leaves it usable."""

    name: str
    state: State
    labels_changed: bool = False
    saw_every_label: bool = False
    finished: str = ""
    test: dict[str, Any] | None = None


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
            )
        )
    return sorted(found, key=lambda run: run.finished)
