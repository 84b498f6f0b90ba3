"""``vnfake status``."""

import click

from vnfake.commands.output import count, echo, echo_json, json_option, some
from vnfake.status import status as read_status
from vnfake.store import Workspace
from vnfake.training.run_status import RunStatus

_GRAPH = {
    "missing": "not built",
    "damaged": "damaged",
    "stale": "stale: the corpus has changed since it was built",
}


@click.command()
@json_option
@click.pass_obj
def status(workspace: Workspace, as_json: bool) -> None:
    """Show what the workspace holds, what is stale and what to run next.

    \b
    Example:
      vnfake --dir my-study status
    """
    found = read_status(workspace)
    if as_json:
        echo_json(found)
        return
    corpus, graph = found.corpus, found.graph
    kinds = [f"{n:,} {kind}" for kind in _KINDS if (n := getattr(corpus, kind))]
    if corpus.debunks:
        kinds.append(count(corpus.debunks, "fact-check"))
    echo(f"Workspace  {found.workspace}")
    echo(f"Corpus     {count(corpus.articles, 'article')}{': ' * bool(kinds)}{', '.join(kinds)}")
    if found.imports:
        echo(f"Imports    {some([f'{name} ({n:,})' for name, n in found.imports.items()], 8)}")
    built = _GRAPH.get(graph["state"]) or f"{count(graph['articles'], 'article')}, K = {graph['k']}"
    echo(f"Graph      {built}")
    for run in found.runs:
        echo(f"Run        {run.name}: {_describe(run)}")
    echo(f"Next       {found.next}")


_KINDS = ("fake", "real", "assumed", "disputed", "unlabelled")


def _describe(run: RunStatus) -> str:
    if run.state != "fresh":
        return "damaged" if run.state == "damaged" else "stale: trained on another graph"
    saw = f"test accuracy {run.test['accuracy']:.3f}" if run.test else "saw every label"
    if run.test and run.test["auc"] is not None:
        saw += f", AUC {run.test['auc']:.3f}"
    return f"{saw}; labels have changed since" if run.labels_changed else saw
