"""A trained model as one folder that works on another machine, without the workspace.

It holds the run, the graph, and what is shown of a neighbour: id, title, source, URL and label.
It holds no article's body, only the graph's word counts, and nothing that names an account.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vnfake.check.checker import Checker, headline
from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph, load_graph_and_articles
from vnfake.ingest.files import read_bytes
from vnfake.runs.run import Run, load_run
from vnfake.store import Article, Workspace
from vnfake.store.accounts import anonymous, names_account
from vnfake.store.artefact import MALFORMED, DamagedArtefact

_ENCODERS = "encoder"
_FIELDS: dict[str, Any] = {
    **dict.fromkeys(("id", "title"), str),
    **dict.fromkeys(("source", "url", "label"), str | None),
    "assumed": bool,
}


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
        if info.features:
            from vnfake.models import encoder

            encoder.save(info.features, draft / _ENCODERS / Path(info.features).name)
            info = replace(info, features=Path(info.features).name)
        replace(chosen, info=info).save(draft / "run.npz")
        rows = [{name: getattr(article, name) for name in _FIELDS} for article in shown]
        (draft / "articles.json").write_text(json.dumps(rows, ensure_ascii=False), "utf-8")
    return chosen.info.name


def load_model(folder: str | Path) -> Checker:
    """A stranger's folder is safe to load: it is only read, and nothing in it is run or fetched."""
    folder = Path(folder)
    try:
        rows = json.loads(read_bytes(folder / "articles.json"))
        articles = {row["id"]: _shown(row) for row in rows}
        graph, run = Graph.load(folder / "graph.npz"), Run.load(folder / "run.npz")
        if articles.keys() != set(graph.ids) or run.info.graph != graph.fingerprint:
            raise ValueError("its files do not belong together")
        if not all(np.isfinite(array).all() for array in run.arrays.values()):
            raise ValueError("its weights are not finite")
        if run.info.features:
            from vnfake.models import encoder

            (copy,) = (folder / _ENCODERS).glob("*/")
            encoder.check_saved(copy)
            run = replace(run, info=replace(run.info, features=str(copy.absolute())))
        checker = Checker(graph, run, lambda ids: [articles[id_] for id_ in ids])
        checker.warm_up()  # uses every array, so one of the wrong shape fails here
    except (FileNotFoundError, DamagedArtefact, *MALFORMED) as error:
        cause = " ".join(getattr(error, "cause", str(error)).split())[:200]
        raise VnfakeError(
            f"{folder} is not a whole saved model ({cause}). Copy it again, or make one with "
            "`vnfake save-model`."
        ) from error
    return checker


def _shown(row: dict[str, Any]) -> Article:
    if not all(isinstance(row[name], kind) for name, kind in _FIELDS.items()):
        raise ValueError("an article has a field of the wrong type")
    return Article(**{name: row[name] for name in _FIELDS})
