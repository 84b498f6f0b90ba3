"""The articles whose labels would help most."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from vnfake.graph.graph import Graph, load_graph
from vnfake.ingest.near_copies import near_copy_groups
from vnfake.labelling.picking import pick
from vnfake.store import LABELS, Article, Workspace
from vnfake.store.article import readable
from vnfake.training.run_status import list_runs
from vnfake.training.runs import Run, load_run

COUNT = 20
DISPUTED_SHARE = 0.25  # of a queue, while there are other articles to ask about

Reason = Literal["disputed", "uncertain", "central"]


@dataclass(frozen=True)
class Suggestion:
    """An article to label. ``p_fake`` is None where there is no model yet."""

    id: str
    title: str
    text: str
    source: str | None
    url: str | None
    published: str | None
    reason: Reason
    p_fake: float | None


class Suggester:
    """Suggests articles of one graph. It reads the labels afresh each time."""

    def __init__(self, workspace: Workspace, graph: Graph) -> None:
        self._workspace, self._graph = workspace, graph

    def suggest(self, run: Run | None, count: int, skip: Collection[str] = ()) -> list[Suggestion]:
        ids, groups, skipped = self._graph.ids, self._groups, set(skip)
        with self._workspace.corpus() as corpus, corpus.snapshot():
            standings = corpus.standings()
            standing = np.array([standings.get(id_, "removed") for id_ in ids])
            wanted = np.array([id_ not in skipped for id_ in ids])

            def best(most: int, askable: np.ndarray) -> list[int]:
                return pick(
                    most,
                    self._graph.indices,
                    groups,
                    askable=askable & wanted,
                    labelled=np.isin(standing, LABELS),
                    p_fake=run.p_fake if run else None,
                )

            disputed = best(count, standing == "disputed")
            unchecked = np.isin(standing, ("unlabelled", "assumed"))
            others = best(count, unchecked & ~np.isin(groups, groups[disputed]))
            room = max(int(np.ceil(count * DISPUTED_SHARE)), count - len(others))
            return [
                _suggestion(readable(corpus.article(ids[row])), run.p_fake[row] if run else None)
                for row in (disputed[:room] + others)[:count]
            ]

    @cached_property
    def _groups(self) -> np.ndarray:
        with self._workspace.corpus() as corpus, corpus.snapshot():
            return near_copy_groups(self._workspace, map(corpus.article, self._graph.ids))


def suggest(
    workspace: Workspace, count: int = COUNT, *, skip: Collection[str] = ()
) -> list[Suggestion]:
    """Choose the articles whose labels would teach the model most.

    It needs the graph, and uses a trained model if there is one.

    Parameters
    ----------
    workspace : Workspace
    count : int
        How many articles to suggest, at most.
    skip : collection of str
        The ids of articles to leave out.

    Returns
    -------
    list of Suggestion
        Articles with no checked label, best first.
    """
    graph = load_graph(workspace)
    return Suggester(workspace, graph).suggest(usable_run(workspace), count, skip)


def usable_run(workspace: Workspace) -> Run | None:
    """The run that ``predict`` would use, if any fits the graph."""
    fresh = any(run.state == "fresh" for run in list_runs(workspace))
    return load_run(workspace) if fresh else None


def _suggestion(article: Article, p_fake: float | None) -> Suggestion:
    reason: Reason = "central" if p_fake is None else "uncertain"
    return Suggestion(
        id=article.id,
        title=article.title,
        text=article.text,
        source=article.source,
        url=article.url,
        published=article.published,
        reason="disputed" if article.disputed else reason,
        p_fake=None if p_fake is None else round(float(p_fake), 4),
    )
