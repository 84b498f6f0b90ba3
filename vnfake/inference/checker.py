"""Scoring articles with a trained model. Nothing here changes the corpus, the graph or a run."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Self, overload

import numpy as np
import scipy.sparse as sp

from vnfake.errors import VnfakeError
from vnfake.frames import Results
from vnfake.graph.graph import Graph
from vnfake.graph.segments import segmented
from vnfake.inference.given import Texts, as_articles, series_index
from vnfake.inference.sources import CorpusSource, Source
from vnfake.inference.verdict import (
    Decision,
    Neighbor,
    Phrase,
    Prediction,
    Reading,
    WordPair,
    decide,
    farthest_in_format_1,
)
from vnfake.store import Article, Workspace
from vnfake.store.article import MAX_CHARACTERS, content_key, headline
from vnfake.text.normalize import normalize
from vnfake.text.segment import words
from vnfake.training.runs import Run, load_run, load_training_data

if TYPE_CHECKING:
    from vnfake.models.nodes import Nodes
    from vnfake.wmd import Index

BATCH = 512
DISTANCE_DECIMALS = 6

log = logging.getLogger(__name__)


class Checker:
    """Gives verdicts on articles, with evidence. Get one from ``Checker.of`` or ``load_model``.

    It is safe to share between threads. The first check loads the segmenter and indexes the graph.

    Parameters
    ----------
    graph : Graph
    run : Run
        Trained on that graph.
    source : Source
        Gives the graph's articles, and what is known of each story.
    false_alarms : float, optional
        The share of real articles that may be called fake. The default is 0.02.
    """

    def __init__(
        self, graph: Graph, run: Run, source: Source, false_alarms: float | None = None
    ) -> None:
        if run.info.graph != graph.fingerprint:
            raise VnfakeError("The model was trained on another graph. Run `vnfake train` again.")
        self.graph, self.run, self.source = graph, run, source
        self.thresholds = run.thresholds(false_alarms)
        self._farthest = farthest_in_format_1(graph) if run.info.run_format == 1 else np.inf

    @classmethod
    def of(
        cls, workspace: Workspace, run: str | None = None, *, false_alarms: float | None = None
    ) -> Self:
        """Open one of a workspace's runs, with the graph that it was trained on.

        Parameters
        ----------
        workspace : Workspace
        run : str, optional
            The run's name. The default is the latest that saw every label. A run that was given a
            ``name``, ``features`` or ``metadata`` is the default only if there is no other.
        false_alarms : float, optional
            The share of real articles that may be called fake. The default is 0.02.

        Returns
        -------
        Checker
        """
        chosen = load_run(workspace, run)
        graph, training_set = load_training_data(workspace, chosen)
        return cls(graph, chosen, CorpusSource(workspace, training_set), false_alarms)

    @overload
    def check(  # type: ignore[overload-overlap]
        self,
        articles: Iterator[str | Article],
        *,
        evidence: bool = ...,
        passages: bool | None = ...,
    ) -> Iterator[Prediction]: ...

    @overload
    def check(
        self, articles: Texts, *, evidence: bool = ..., passages: bool | None = ...
    ) -> Results[Prediction]: ...

    def check(
        self, articles: Texts, *, evidence: bool = True, passages: bool | None = None
    ) -> Iterator[Prediction]:
        """Say what is known of each new article, and score it on its own with the model.

        Parameters
        ----------
        articles : str or Article, or an iterable of them
            Such as a list, or a pandas Series of texts.
        evidence : bool
            False is quicker, and leaves out the word pairs, phrases and influences.
        passages : bool, optional
            Whether to find the ``matches``. The default follows ``evidence``.

        Returns
        -------
        list of Prediction
            One for each article, in order. Its ``to_frame`` gives a DataFrame, with the index of a
            Series. Given an iterator, it returns an iterator instead, and keeps nothing in memory.
        """
        passages = evidence if passages is None else passages
        predictions = self._stream(as_articles(articles), evidence, passages)
        if isinstance(articles, Iterator):
            return predictions
        return Results(predictions, series_index(articles))

    def warm_up(self) -> None:
        """Do the slow part of the first check now."""
        text = " ".join(self.graph.lexicon.words[:50])
        metadata = dict.fromkeys(self.run.info.columns or ["warm-up"])  # none seems to be missing
        self.check(Article(text=text, metadata=metadata))

    def probabilities(self, articles: Texts) -> np.ndarray:
        """Score every new article, even one that ``check`` would refuse to judge.

        Parameters
        ----------
        articles : str or Article, or an iterable of them

        Returns
        -------
        ndarray of shape (n_articles,)
            The probability of fake.
        """
        remaining, p_fake = as_articles(articles), []
        while batch := list(islice(remaining, BATCH)):
            p_fake += self.run.model.explain(self.attached(batch)).p_fake.tolist()
        return np.array(p_fake)

    def distance(self, first: str | Article, second: str | Article) -> float:
        """Measure Word Mover's Distance under the graph's word vectors and weights.

        Parameters
        ----------
        first, second : str or Article

        Returns
        -------
        float
            Infinite if one of them has no known word.
        """
        from vnfake.wmd import nearest_neighbors

        lexicon = self.graph.lexicon
        texts = segmented(list(as_articles([first, second])), None)
        weights = lexicon.weigh(lexicon.count(map(words, texts)))
        return float(nearest_neighbors(weights, lexicon.unit_vectors, 1).distances[0, 0])

    def predict_scored(
        self,
        articles: Sequence[Article],
        p_fake: np.ndarray,
        indices: np.ndarray,
        distances: np.ndarray,
        *,
        neighbors: bool = True,
    ) -> Iterator[Prediction]:
        """The model's predictions for articles whose scores and neighbours are already known."""
        each = self._neighbors(indices, distances) if neighbors else ([] for _ in articles)
        for n, nearest in enumerate(each):
            yield self._prediction(articles[n], p_fake[n], distances[n, 0], nearest, [], {})

    def predict_new(self, articles: Sequence[Article], *, evidence: bool) -> Iterator[Prediction]:
        """The model's predictions for a batch of new articles. No story is looked up."""
        from vnfake.inference.evidence import phrases

        new = self.attached(articles)
        scored = self.run.model.explain(new)
        weights = new.lexicon.weigh(new.counts) if evidence else None
        for n, neighbors in enumerate(self._neighbors(new.indices, new.distances, weights)):
            moved, influences = [], {}
            if evidence and scored.influences:
                moved = phrases(new.texts[n], self.run.model.token_influences(new.texts[n]))
                influences = {k: round(float(v[n]), 3) for k, v in scored.influences.items()}
            p_fake, nearest = scored.p_fake[n], new.distances[n, 0]
            yield self._prediction(articles[n], p_fake, nearest, neighbors, moved, influences)

    def decide(self, article: Article, p_fake: float, nearest: float) -> Decision:
        """The model's verdict, given its score and the distance to the graph's nearest article."""
        text, known = normalize(article.content), self.run.info.text_range
        distance = round(float(nearest), DISTANCE_DECIMALS) if np.isfinite(nearest) else None
        return decide(text, float(p_fake), distance, self.thresholds, known, self._farthest)

    def attached(self, articles: Sequence[Article]) -> "Nodes":
        """New articles as the model sees them."""
        from vnfake.models.nodes import Extras, Nodes

        if any(len(article.content) > MAX_CHARACTERS for article in articles):
            raise VnfakeError(
                f"A text is longer than {MAX_CHARACTERS:,} characters. Shorten it.",
                vi=f"Văn bản dài hơn {MAX_CHARACTERS} ký tự. Hãy rút ngắn lại.",
            )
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

    def _stream(
        self, articles: Iterator[Article], evidence: bool, passages: bool
    ) -> Iterator[Prediction]:
        while batch := list(islice(articles, BATCH)):
            predictions = list(self.predict_new(batch, evidence=evidence))
            yield from self.source.inform(predictions, batch, passages=passages)

    def _neighbors(
        self, indices: np.ndarray, distances: np.ndarray, weights: sp.csr_matrix | None = None
    ) -> Iterator[list[Neighbor]]:
        """Each row's neighbours; with the rows' ``weights``, also the words that were matched."""
        known = self.source.articles(np.unique(indices[indices >= 0]).tolist())
        for n in range(len(indices)):
            linked = zip(indices[n].tolist(), distances[n].tolist(), strict=True)
            found = {row: distance for row, distance in linked if row in known}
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
                    distance=round(distance, DISTANCE_DECIMALS),
                    pairs=matched,
                )
                for (row, distance), matched in zip(found.items(), pairs, strict=True)
            ]

    def _pairs(self, weights: sp.csr_matrix, rows: Iterable[int]) -> list[list[WordPair]]:
        from vnfake.inference.evidence import word_pairs
        from vnfake.parallel import parallel

        with parallel() as run:
            others = [self.graph.weights[row] for row in rows]
            return list(run(partial(word_pairs, self.graph.lexicon, weights), others))

    def _prediction(
        self,
        article: Article,
        p_fake: float,
        nearest: float,
        neighbors: list[Neighbor],
        moved: list[Phrase],
        influences: dict[str, float],
    ) -> Prediction:
        decision = self.decide(article, p_fake, nearest)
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
