"""What a workspace holds, what is stale and what to run next. Reads headers only."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from vnfake.errors import VnfakeError
from vnfake.store.artefact import DamagedArtefact, read_header
from vnfake.store.corpus import Counts
from vnfake.store.workspace import Workspace

State = Literal["missing", "damaged", "stale", "fresh"]


@dataclass(frozen=True)
class RunStatus:
    """A run is stale once its graph is; ``labels_changed`` alone leaves it usable."""

    name: str
    state: State
    labels_changed: bool = False
    saw_every_label: bool = False
    finished: str = ""
    test: dict[str, Any] | None = None


@dataclass(frozen=True)
class Status:
    workspace: Path
    corpus: Counts
    imports: dict[str, int]
    graph: dict[str, Any]
    runs: list[RunStatus]
    next: str


def status(workspace: Workspace) -> Status:
    if workspace.is_empty():
        nothing = Counts(0, 0, 0, 0, 0, 0)
        return Status(workspace.path, nothing, {}, {"state": "missing"}, [], "vnfake import vfnd")
    with workspace.corpus() as corpus:
        counts = corpus.counts()
        imports = {origin.name: size for origin, size in corpus.imports().items()}
    state, header = _graph(workspace)
    found = _runs(workspace, state, header)
    current = [run for run in found if run.state == "fresh" and not run.labels_changed]
    if state != "fresh":
        step = _rebuild(header)
    elif not counts.fake or not (counts.real or counts.assumed):
        step = "vnfake label"
    else:
        step = "vnfake predict" if any(run.saw_every_label for run in current) else "vnfake train"
    graph = {"state": state} | {key: header[key] for key in ("articles", "k") if key in header}
    return Status(workspace.path, counts, imports, graph, found, step)


def graph_state(workspace: Workspace) -> State:
    return _graph(workspace)[0]


def require_graph(workspace: Workspace) -> None:
    workspace.require_articles()
    faults = {
        "missing": "There is no graph yet.",
        "damaged": f"{workspace.graph_file} is damaged.",
        "stale": "The corpus has changed since the graph was built.",
    }
    state, header = _graph(workspace)
    if fault := faults.get(state):
        raise VnfakeError(f"{fault} Run `{_rebuild(header)}` first.")


def runs(workspace: Workspace) -> list[RunStatus]:
    """The trained runs, oldest first."""
    return _runs(workspace, *_graph(workspace))


def _runs(workspace: Workspace, state: State, graph: dict[str, Any]) -> list[RunStatus]:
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


def _rebuild(header: dict[str, Any]) -> str:
    approximate = header and not header["settings"]["exact"]
    return "vnfake build-graph --approx" if approximate else "vnfake build-graph"


def _graph(workspace: Workspace) -> tuple[State, dict[str, Any]]:
    if not workspace.graph_file.exists():
        return "missing", {}
    try:
        header = read_header(workspace.graph_file, "vnfake build-graph")
    except DamagedArtefact:
        return "damaged", {}
    with workspace.corpus() as corpus:
        return "fresh" if header["corpus"] == corpus.content_fingerprint() else "stale", header
