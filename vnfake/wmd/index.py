"""A corpus prepared for neighbour searches, by its own articles or by new ones."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from vnfake.jit import ParallelMap, parallel
from vnfake.wmd import bounds, table
from vnfake.wmd.approximate import Preselector, subcorpus
from vnfake.wmd.cascade import DONE, RELAXED, Candidates
from vnfake.wmd.inputs import checked_vectors, checked_weights
from vnfake.wmd.refine import Ranking, Refiner, SolvedPairs, nearest_by_bounds
from vnfake.wmd.simd import WIDTH, padded

BLOCK = WIDTH  # queries that are searched together

_Bags = dict[int, tuple[np.ndarray, np.ndarray]]  # the words and masses of each row that has any


class Neighbors(NamedTuple):
    """The result of a search: two arrays of shape (n_queries, k), nearest first.

    A missing neighbour has index -1 and distance infinity.
    """

    indices: np.ndarray
    distances: np.ndarray


class _Queries(NamedTuple):
    """Queries, with each one's row in the corpus (or -1) and its distance to beat."""

    weights: sp.csr_matrix
    own: np.ndarray
    within: np.ndarray


class Index:
    """A corpus that can be searched for nearest neighbours under Word Mover's Distance.

    Parameters
    ----------
    weights : scipy.sparse matrix of shape (n_articles, n_words)
        Each article's word weights. A row sums to 1, or is empty.
    vectors : ndarray of shape (n_words, n_dimensions)
        Word vectors. Moving a word costs the Euclidean distance between them, as given.
    device : str, optional
        A torch device, such as ``"cuda"``, on which to compute most of the bounds.
    threads : int, optional
        The number of threads. The default is one for each core.
    """

    def __init__(
        self,
        weights: sp.csr_matrix,
        vectors: np.ndarray,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        vectors = checked_vectors(vectors)
        weights = checked_weights(weights, len(vectors))
        frequency = np.bincount(weights.indices, minlength=len(vectors))
        self._order = np.argsort(-frequency, kind="stable")  # common words share cache lines
        self._vectors = vectors[self._order]
        self._weights = self._reordered(weights)
        self._by_article, self._by_word = _arrays(self._weights), _arrays(self._weights.tocsc())
        self._empty = np.diff(self._weights.indptr) == 0
        self._table = table.WordTable(self._vectors, max(int(np.count_nonzero(frequency)), 1))
        self._frequency = frequency[self._order]
        self._threads = threads
        self._gpu_bounds = None
        if device:
            from vnfake.wmd.gpu_bounds import GpuBounds

            self._gpu_bounds = GpuBounds(self._weights, self._table, device)
        self._refiner = Refiner(self._by_article, self._vectors, self._table.step)
        self._queries_seen = 0

    def __len__(self) -> int:
        return self._weights.shape[0]

    @property
    def solves(self) -> int:
        """The number of transport problems that POT has solved so far."""
        return self._refiner.solves

    def search(
        self,
        queries: sp.csr_matrix,
        k: int,
        *,
        exact: bool = True,
        within: np.ndarray | None = None,
    ) -> Iterator[Neighbors]:
        """Find the k nearest articles to each query. The queries are not part of the corpus.

        Parameters
        ----------
        queries : scipy.sparse matrix of shape (n_queries, n_words)
            Word weights, like those of the corpus.
        k : int
            The number of neighbours.
        exact : bool
            If false, no transport problem is solved. That is faster, but a few neighbours may be
            missed, and the distances are slightly low.
        within : ndarray of shape (n_queries,), optional
            For each query, only articles nearer than this are returned.

        Returns
        -------
        iterator of Neighbors
            Up to ``BLOCK`` queries at a time, in order. ``join`` stacks them.
        """
        queries = self._reordered(checked_weights(queries, len(self._vectors)))
        count = queries.shape[0]
        within = np.full(count, np.inf) if within is None else within
        return self._blocks(_Queries(queries, np.full(count, -1), within), k, exact)

    def search_own(self, rows: np.ndarray, k: int, *, exact: bool = True) -> Iterator[Neighbors]:
        """Find the k nearest other articles to some of the corpus's own.

        Parameters
        ----------
        rows : int ndarray of shape (n_queries,)
            The articles to search for. An article is never its own neighbour.
        k : int
            The number of neighbours.
        exact : bool
            If false, no transport problem is solved. That is faster, but a few neighbours may be
            missed, and the distances are slightly low.

        Returns
        -------
        iterator of Neighbors
            Up to ``BLOCK`` queries at a time, in order. ``join`` stacks them.
        """
        queries = _Queries(self._weights[rows], rows, np.full(len(rows), np.inf))
        return self._blocks(queries, k, exact)

    @cached_property
    def _preselector(self) -> Preselector:
        return Preselector(self._weights, self._by_word, self._table)

    def _reordered(self, weights: sp.csr_matrix) -> sp.csr_matrix:
        return weights[:, self._order].sorted_indices()

    def _blocks(self, queries: _Queries, k: int, exact: bool) -> Iterator[Neighbors]:
        own = queries.own
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}")
        # Distances solved from one end of a pair wait here for the other end's turn.
        solved: SolvedPairs | None = None
        if exact:
            solved = {row: {} for row in own.tolist() if row >= 0}
        # With a distance to beat, the first bound is a faster filter than preselection.
        preselector = None if exact or np.isfinite(queries.within).any() else self._preselector

        def block(start: int, run: ParallelMap = map) -> Neighbors:
            part = _Queries(*(field[start : start + BLOCK] for field in queries))
            if preselector:
                rankings = self._search_preselected(part, k, preselector)
            else:
                rankings = self._search_all(part, k, solved, run)
            shape = (len(part.own), k)
            result = Neighbors(np.full(shape, -1), np.full(shape, np.inf))
            for n, ranking in rankings:
                found = [(distance, article) for distance, article in ranking if article >= 0]
                for rank, (distance, article) in enumerate(found):
                    result.indices[n, rank], result.distances[n, rank] = article, distance
            return result

        with parallel(self._threads) as run:
            if not preselector:
                # Cache the rows of the words that more than one query so far is likely to hold.
                self._queries_seen += len(own)
                common = self._frequency * self._queries_seen > len(self)
                self._table.cache_rows(int(common.sum()), run)
            if len(own) > BLOCK:
                yield from run(block, range(0, len(own), BLOCK))
            elif len(own):
                yield block(0, run)

    def _search_all(
        self, block: _Queries, k: int, solved: SolvedPairs | None, run: ParallelMap
    ) -> Iterator[tuple[int, Ranking]]:
        """Rank all articles for each query. ``solved`` is None in an approximate search."""
        rows, bags = self._table.rows(block.weights.indices, run), _bags(block.weights)
        if self._gpu_bounds:
            first = self._gpu_bounds.bounds(block.weights, block.own, k)
        else:
            first = self._first_bounds(rows, bags)
        longest = np.diff(block.weights.indptr).max()
        buffer = np.empty(self._table.columns * padded(longest), np.uint8)
        for n, (words, mass) in bags.items():
            query = self._query(words, mass, table.transposed(rows, words, buffer))
            row, ranking = int(block.own[n]), [(float(block.within[n]), -1)] * k
            state = Candidates(first[n], self._empty * np.int8(DONE))
            if row >= 0:
                state.stages[row] = DONE
            if solved is None:
                yield (
                    n,
                    nearest_by_bounds(query, self._by_article, state, ranking, self._table.step),
                )
            else:
                yield n, self._refiner.nearest(query, state, ranking, row, solved)

    def _search_preselected(
        self, block: _Queries, k: int, preselector: Preselector
    ) -> Iterator[tuple[int, Ranking]]:
        """Rank only the preselected articles for each query."""
        centroid_distances = preselector.centroid_distances(block.weights)
        for n, (words, mass) in _bags(block.weights).items():
            if block.own[n] >= 0:
                centroid_distances[n, block.own[n]] = np.inf
            articles = preselector.candidates(words, mass, centroid_distances[n], k)
            corpus, corpus_words = subcorpus(self._by_article, articles, self._table.columns)
            query = self._query(words, mass, self._table.between(corpus_words, words))
            query = query._replace(column=query.column[corpus_words])
            state = Candidates(np.zeros(len(articles)), np.full(len(articles), RELAXED, np.int8))
            ranking = nearest_by_bounds(query, corpus, state, [(np.inf, -1)] * k, self._table.step)
            yield n, [(distance, articles[at]) for distance, at in ranking if at >= 0]

    def _first_bounds(self, rows: table.TableRows, bags: _Bags) -> np.ndarray:
        """The cheapest lower bound for each pair, of shape (BLOCK, n_articles)."""
        nearest = np.zeros((WIDTH, self._table.columns), np.uint8)
        for n, (words, _) in bags.items():
            nearest[n] = table.nearest(rows, words)
        first = bounds.relaxed(self._by_article, np.ascontiguousarray(nearest.T))
        for n, (words, mass) in bags.items():
            bounds.add_overflow(first[n], self._by_word, rows, words, mass)
        return first

    def _query(self, words: np.ndarray, mass: np.ndarray, costs: np.ndarray) -> bounds.Query:
        column = np.full(len(self._vectors), -1, np.int32)
        column[words] = np.arange(len(words))
        padded_mass = np.zeros(costs.shape[1])
        padded_mass[: len(mass)] = mass
        return bounds.Query(words, padded_mass, column, costs)


def join(blocks: Iterable[Neighbors], k: int) -> Neighbors:
    """Stack the blocks of a search into one result.

    Parameters
    ----------
    blocks : iterable of Neighbors
        What ``Index.search`` or ``Index.search_own`` yields. There may be none.
    k : int
        The number of neighbours.

    Returns
    -------
    Neighbors
        Arrays of shape (n_queries, k).
    """
    empty = Neighbors(np.empty((0, k), np.int64), np.empty((0, k)))
    return Neighbors(*map(np.vstack, zip(empty, *blocks, strict=True)))


def _bags(weights: sp.csr_matrix) -> _Bags:
    words, spans = weights.indices.astype(np.int32), enumerate(pairwise(weights.indptr.tolist()))
    return {n: (words[a:b], weights.data[a:b]) for n, (a, b) in spans if a < b}


def _arrays(matrix: sp.csr_matrix | sp.csc_matrix) -> bounds.Sparse:
    return bounds.Sparse(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    )
