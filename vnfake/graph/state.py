"""Whether a workspace's graph is up to date. Reads its header only, and loads no NumPy."""

from typing import Any, Literal

from vnfake.errors import VnfakeError
from vnfake.store import Workspace
from vnfake.store.artefact import DamagedArtefact, read_header

State = Literal["missing", "damaged", "stale", "fresh"]


def graph_state(workspace: Workspace) -> State:
    return inspect_graph(workspace)[0]


def require_graph(workspace: Workspace) -> None:
    workspace.require_articles()
    faults = {
        "missing": "There is no graph yet.",
        "damaged": f"{workspace.graph_file} is damaged.",
        "stale": "The corpus has changed since the graph was built.",
    }
    state, header = inspect_graph(workspace)
    if fault := faults.get(state):
        raise VnfakeError(f"{fault} Run `{rebuild_command(header)}` first.")


def rebuild_command(header: dict[str, Any]) -> str:
    approximate = header and not header["settings"]["exact"]
    return "vnfake build-graph --approx" if approximate else "vnfake build-graph"


def inspect_graph(workspace: Workspace) -> tuple[State, dict[str, Any]]:
    if not workspace.graph_file.exists():
        return "missing", {}
    try:
        header = read_header(workspace.graph_file, "vnfake build-graph")
    except DamagedArtefact:
        return "damaged", {}
    with workspace.corpus() as corpus:
        return "fresh" if header["corpus"] == corpus.content_fingerprint() else "stale", header
