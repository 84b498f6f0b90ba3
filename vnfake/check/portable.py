"""A trained model as one folder that works on another machine, without the workspace.

It holds the run, the graph, and what is shown of a neighbour: id, title, source, URL and label.
It holds no article's body, only the graph's word counts, and nothing that names an account.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from vnfake.check.checker import Checker, Shelf, headline
from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph, load_graph_and_articles
from vnfake.runs.run import Run, load_run
from vnfake.store import Article, Workspace
from vnfake.store.accounts import anonymous, names_account

_ENCODERS = "encoder"  # holds a copy of one that was given as a folder
_FIELDS = ("id", "title", "source", "url", "label", "assumed")


def save_model(workspace: Workspace, out: str | Path, run: str | None = None) -> str:
    """Write the folder ``out``, which must be new. Returns the name of the run."""
    from vnfake.release.folder import replacing

    out = Path(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise VnfakeError(f"{out} already exists. Name a new folder.")
    graph, articles = load_graph_and_articles(workspace)
    chosen = load_run(workspace, run)
    if chosen.info.metadata and any(names_account(name) for a in articles for name in a.metadata):
        raise VnfakeError(
            f"The run {chosen.info.name} has learnt a score for each social account, so it is "
            "not for sharing. Train without --metadata, and save that run."
        )
    with workspace.corpus() as corpus:
        origins = corpus.origins()
    shown = [
        replace(anonymous(a), title=headline(a)) if origins[a.id].shareable else anonymous(a)
        for a in articles
    ]
    graph = replace(graph, ids=[article.id for article in shown])
    with replacing(out) as draft:
        graph.save(draft / "graph.npz", "")
        info = replace(chosen.info, graph=graph.fingerprint)
        if info.features and (encoder := Path(info.features)).is_absolute():
            shutil.copytree(encoder, draft / _ENCODERS / encoder.name)
            info = replace(info, features=encoder.name)
        replace(chosen, info=info).save(draft / "run.npz")
        rows = [{name: getattr(article, name) for name in _FIELDS} for article in shown]
        (draft / "articles.json").write_text(json.dumps(rows, ensure_ascii=False), "utf-8")
    return chosen.info.name


def load_model(folder: str | Path) -> Checker:
    folder = Path(folder)
    try:
        rows = json.loads((folder / "articles.json").read_bytes())
        articles = {row["id"]: Article(**{name: row[name] for name in _FIELDS}) for row in rows}
        graph, run = Graph.load(folder / "graph.npz"), Run.load(folder / "run.npz")
        if articles.keys() != set(graph.ids):
            raise ValueError("its articles are not its graph's")
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise VnfakeError(
            f"{folder} is not a whole saved model ({error}). Make one with `vnfake save-model`."
        ) from error
    for encoder in (folder / _ENCODERS).glob("*/"):
        run = replace(run, info=replace(run.info, features=str(encoder.absolute())))
    return Checker(graph, run, Shelf(articles))
