"""A trained model as one folder that works on another machine, without the workspace.

It holds the run, the graph, and what is shown of a neighbour: id, title, source, URL and label.
It holds no article's body, only the graph's word counts, and nothing that names an account.
"""

import json
from dataclasses import replace
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.graph.graph import load_graph_and_articles
from vnfake.inference.checker import headline
from vnfake.inference.saved_model import ARTICLE_FIELDS, ENCODER_FOLDER
from vnfake.release.folder import replacing
from vnfake.release.privacy import anonymous
from vnfake.store import Workspace
from vnfake.text.accounts import names_account
from vnfake.training.runs import load_run


def save_model(workspace: Workspace, out: str | Path, run: str | None = None) -> str:
    """Write the folder ``out``, which must be new. Returns the name of the run."""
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

            encoder.save(info.features, draft / ENCODER_FOLDER / Path(info.features).name)
            info = replace(info, features=Path(info.features).name)
        replace(chosen, info=info).save(draft / "run.npz")
        rows = [{name: getattr(article, name) for name in ARTICLE_FIELDS} for article in shown]
        (draft / "articles.json").write_text(json.dumps(rows, ensure_ascii=False), "utf-8")
    return chosen.info.name
