"""Scoring articles with a trained model. Nothing here changes the corpus, the graph or a run."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Self

import numpy as np
import scipy.sparse as sp

from vnfake.errors import VnfakeError
from vnfake.graph.graph import Graph, load_graph
from vnfake.graph.segments import segmented
from vnfake.inference.knowledge import with_knowledge
from vnfake.inference.verdict import (
    Neighbor,
    Phrase,
    Prediction,
    Reading,
    WordPair,
    decide,
    farthest_in_format_1,
    suspicion,
)
from vnfake.lookup.screening import may_be_known
from vnfake.lookup.search import open_searcher
from vnfake.progress import track
from vnfake.store import Article, Workspace
from vnfake.store.article import MAX_CHARACTERS, content_key, headline
from vnfake.text.normalize import normalize
from vnfake.text.segment import words
from vnfake.training.runs import Run, load_run

if TYPE_CHECKING:
    from vnfake.models.nodes import Nodes
    from vnfake.wmd import Index

BATCH = 512
MOST_WITH_PASSAGES = 500  # of the corpus's own articles, from the top of their ranking

log = logging.getLogger(__name__)

Reader = Callable[[Sequence[str]], list[Article]]


class Checker:
    """Gives verdicts on articles, with evidence. Get one from ``Checker.of`` or ``load_model``.

    It is safe to share between threads. The first check loads the segmenter and indexes the graph.

    Parameters
    ----------
    graph : Graph
    run : Run
        Trained on that graph.
    source : Workspace or callable
        The graph's workspace, whose corpus is then asked what it knows of each story. Or a function
        that takes ids of the graph's articles, and returns those articles in the same order.
    false_alarms : float, optional
        The share of real articles that may be called fake. The default is 0.02.
    """

    def __init__(
        self, graph: Graph, run: Run, source: Workspace | Reader, false_alarms: float | None = None
    ) -> None:
        if run.info.graph != graph.fingerprint:
            raise VnfakeError("The model was trained on another graph. Run `vnfake train` again.")
        self.graph, self.run, self._source = graph, run, source
        self.thresholds = run.thresholds(false_alarms)
        self._farthest = farthest_in_format_1(graph) if run.info.run_format == 1 else np.inf

    @classmethod
    def of(
        cls, workspace: Workspace, run: str | None = None, *, false_alarms: float | None = None
    ) -> Self:
        """Open a workspace's graph and one of its runs.

        Parameters
        ----------
        workspace : Workspace
        run : str, optional
            The run's name. The default is the latest that saw every label, where a run without
            ``features`` or ``metadata`` comes before any with them.
        false_alarms : float, optional
            The share of real articles that may be called fake. The default is 0.02.

        Returns
        -------
        Checker
        """
        return cls(load_graph(workspace), load_run(workspace, run), workspace, false_alarms)

    def check(
        self, articles: Iterable[Article], *, evidence: bool = True, passages: bool | None = None
    ) -> Iterator[Prediction]:
        """Say what is known of each new article, and score it on its own with the model.

        Parameters
        ----------
        articles : iterable of Article
        evidence : bool
            False is quicker, and leaves out the word pairs, phrases and influences.
        passages : bool, optional
            Whether to find the ``matches``. The default follows ``evidence``.

        Yields
        ------
        Prediction
            One for each article, in order.
        """
        remaining, passages = iter(articles), evidence if passages is None else passages
        while batch := list(islice(remaining, BATCH)):
            predictions = list(self._check(batch, evidence))
            if isinstance(self._source, Workspace):
                with open_searcher(self._source) as searcher:
                    inform = partial(with_knowledge, searcher=searcher, passages=passages)
                    predictions = list(map(inform, predictions, batch))
            yield from predictions

    def read(self, ids: Sequence[str]) -> list[Article]:
        """The graph's articles that have these ids, in the same order."""
        if not isinstance(self._source, Workspace):
            return self._source(ids)
        with self._source.corpus(create=True) as corpus:
            return [corpus.article(id_) for id_ in ids]

    def warm_up(self) -> None:
        """Do the slow part of the first check now."""
        text = " ".join(self.graph.lexicon.words[:50])
        metadata = dict.fromkeys(self.run.info.columns or ["warm-up"])  # none seems to be missing
        next(self.check([Article(text=text, metadata=metadata)]))

    def probabilities(self, articles: Sequence[Article]) -> np.ndarray:
        """Score every new article, even one that ``check`` would refuse to judge.

        Parameters
        ----------
        articles : sequence of Article

        Returns
        -------
        ndarray of shape (n_articles,)
            The probability of fake.
        """
        p_fake = np.empty(len(articles))
        for start in range(0, len(articles), BATCH):
            new = self.attached(articles[start : start + BATCH])
            p_fake[start : start + BATCH] = self.run.model.explain(new).p_fake
        return p_fake

    def distance(self, first: Article, second: Article) -> float:
        """Measure Word Mover's Distance under the graph's word vectors and weights.

        Parameters
        ----------
        first, second : Article

        Returns
        -------
        float
            Infinite if one of them has no known word.
        """
        from vnfake.wmd import nearest_neighbors

        lexicon = self.graph.lexicon
        weights = lexicon.weigh(lexicon.count(map(words, segmented([first, second], None))))
        return float(nearest_neighbors(weights, lexicon.unit_vectors, 1).distances[0, 0])

    def in_graph(self, rows: Sequence[int]) -> Iterator[Prediction]:
        """The model's prediction for each of these rows of the graph, by its score in training."""
        for start in range(0, len(rows), BATCH):
            batch = list(rows[start : start + BATCH])
            indices, distances = self.graph.indices[batch], self.graph.distances[batch]
            articles = self.read([self.graph.ids[row] for row in batch])
            for row, article, neighbors in zip(
                batch, articles, self._neighbors(indices, distances), strict=True
            ):
                yield self._prediction(article, self.run.p_fake[row], neighbors, [], {})

    def attached(self, articles: Sequence[Article]) -> "Nodes":
        """New articles as the model sees them."""
        from vnfake.models.nodes import Extras, Nodes

        if any(len(article.content) > MAX_CHARACTERS for article in articles):
            raise VnfakeError(f"A text is longer than {MAX_CHARACTERS:,} characters. Shorten it.")
        info = self.run.info
        columns = info.columns if info.metadata else ()
        extras = Extras(info.features, columns, as_format_1=info.run_format == 1)
        new = Nodes.attached(self.graph, self._index, articles)
        new = new.with_extras(extras, articles, None, "cpu")
        if new.metadata is not None and not all(new.metadata):
            log.warning(
                "The run %s learnt from imported columns that this input lacks, so its scores may "
                "be off. Use a run trained without --metadata.",
                info.name,
            )
        return new

    @cached_property
    def _index(self) -> "Index":
        from vnfake.wmd import Index

        return Index(self.graph.weights, self.graph.lexicon.unit_vectors)

    def _check(self, articles: list[Article], evidence: bool) -> Iterator[Prediction]:
        from vnfake.inference.evidence import phrases

        new = self.attached(articles)
        scored = self.run.model.explain(new)
        weights = new.lexicon.weigh(new.counts) if evidence else None
        for n, neighbors in enumerate(self._neighbors(new.indices, new.distances, weights)):
            moved, influences = [], {}
            if evidence and scored.influences:
                moved = phrases(new.texts[n], self.run.model.token_influences(new.texts[n]))
                influences = {k: round(float(v[n]), 3) for k, v in scored.influences.items()}
            yield self._prediction(articles[n], scored.p_fake[n], neighbors, moved, influences)

    def _neighbors(
        self, indices: np.ndarray, distances: np.ndarray, weights: sp.csr_matrix | None = None
    ) -> Iterator[list[Neighbor]]:
        """Each row's neighbours; with the rows' ``weights``, also the words that were matched."""
        rows = np.unique(indices[indices >= 0]).tolist()
        known = dict(zip(rows, self.read([self.graph.ids[row] for row in rows]), strict=True))

        for n in range(len(indices)):
            found = indices[n][indices[n] >= 0].tolist()
            pairs = [[] for _ in found] if weights is None else self._pairs(weights[n], found)
            yield [
                Neighbor(
                    id=known[row].id,
                    title=headline(known[row]),
                    label=known[row].label,
                    assumed=known[row].assumed,
                    debunk=known[row].debunk,
                    source=known[row].source,
                    url=known[row].url,
                    distance=round(distance, 6),
                    pairs=matched,
                )
                for row, distance, matched in zip(found, distances[n].tolist(), pairs, strict=False)
            ]

    def _pairs(self, weights: sp.csr_matrix, rows: list[int]) -> list[list[WordPair]]:
        from vnfake.inference.evidence import word_pairs
        from vnfake.jit import parallel

        with parallel() as run:
            others = [self.graph.weights[row] for row in rows]
            return list(run(partial(word_pairs, self.graph.lexicon, weights), others))

    def _prediction(
        self,
        article: Article,
        p_fake: float,
        neighbors: list[Neighbor],
        moved: list[Phrase],
        influences: dict[str, float],
    ) -> Prediction:
        text, known = normalize(article.content), self.run.info.text_range
        distance = neighbors[0].distance if neighbors else None
        decision = decide(text, float(p_fake), distance, self.thresholds, known, self._farthest)
        if decision.p_fake is None:
            moved, influences = [], {}
        return Prediction(
            id=article.id or content_key(article.content)[:16],
            title=headline(article),
            **decision._asdict(),
            reading=Reading(decision.verdict, decision.reason, decision.reason_code),
            run=self.run.info.name,
            neighbors=neighbors,
            phrases=moved,
            influences=influences,
            **self.thresholds._asdict(),
        )


def unlabelled(
    workspace: Workspace, checker: Checker, *, passages: bool = False
) -> list[Prediction]:
    """Rank every article of the corpus that has no label, and is no fact-check.

    Parameters
    ----------
    workspace : Workspace
    checker : Checker
        Of that workspace.
    passages : bool
        Find the ``matches`` of the 500 most suspect articles.

    Returns
    -------
    list of Prediction
        The most suspect first. They have neighbours, but no word pairs, phrases or influences.
    """
    with workspace.corpus() as corpus:
        everything = list(corpus.articles())
    articles = {one.id: one for one in everything if one.label is None and not one.debunk}
    order = np.argsort(-checker.run.p_fake, kind="stable").tolist()  # finer than the shown scores
    rows = [row for row in order if checker.graph.ids[row] in articles]
    ranked = sorted(checker.in_graph(rows), key=suspicion)
    quoted = {prediction.id for prediction in ranked[:MOST_WITH_PASSAGES] if passages}
    with open_searcher(workspace) as searcher, track("Looking up", len(ranked)) as advance:
        wanted = quoted | may_be_known(workspace, searcher, everything)
        for n, one in enumerate(ranked):
            if one.id in wanted or articles[one.id].disputed:
                ranked[n] = with_knowledge(
                    one, articles[one.id], searcher, passages=one.id in quoted
                )
            advance(1)
    return ranked
