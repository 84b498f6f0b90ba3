"""A corpus prepared for neighbour searches, by its own articles or by new ones."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from threading import Semaphore
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from vnfake.parallel import ParallelMap, parallel
from vnfake.resources import cores
from vnfake.wmd import approximate, bounds, table
from vnfake.wmd.cascade import DONE, Candidates, nearest_by_bounds
from vnfake.wmd.inputs import checked_queries, checked_vectors, checked_weights
from vnfake.wmd.refine import Refiner, SolvedPairs
from vnfake.wmd.relaxed import block_tolls, relaxed
from vnfake.wmd.simd import WIDTH, padded

BLOCK = WIDTH  # queries that are searched together
SAMPLED_WORDS = 256  # of the corpus, against which each query's tolls are found
FEW_ARTICLES = 5000  # up to here, the first bound rejects a hopeless query faster than an index
MOST_REFINING = 8  # threads; POT takes Python's lock so often that more only slow each other down
MOST_WITH_GPU = MOST_REFINING + 2  # threads; any more would only hold bounds while they wait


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
        A torch device, such as ``"cuda"``, on which to compute the first bound.
    threads : int, optional
        The number of threads. The default is one for each core. In an exact search, at most
        ``MOST_REFINING`` of them work past the first bound at a time.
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
        self._by_article = _arrays(self._weights)
        self._stages = (np.diff(self._weights.indptr) == 0) * np.int8(DONE)
        self._table = table.WordTable(self._vectors, max(int(np.count_nonzero(frequency)), 1))
        self._frequency = frequency[self._order]
        self._sample = _sampled_words(self._weights)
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
        queries = _Queries(
            self._weights[rows], np.asarray(rows, np.int64), np.full(len(rows), np.inf)
        )
        return self._blocks(queries, k, exact)

    @cached_property
    def _preselector(self) -> approximate.Preselector:
        return approximate.Preselector.of(self._weights, self._by_article, self._table.points)

    def _reordered(self, weights: sp.csr_matrix) -> sp.csr_matrix:
        return weights[:, self._order].sorted_indices()

    def _blocks(self, queries: _Queries, k: int, exact: bool) -> Iterator[Neighbors]:
        own = queries.own
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}")
        checked_queries(queries.weights)
        # Distances solved from one end of a pair wait here for the other end's turn.
        solved: SolvedPairs | None = None
        if exact:
            solved = {row: {} for row in own.tolist() if row >= 0}
        filters = np.isfinite(queries.within).any() and len(self) <= FEW_ARTICLES
        preselector = None if exact or filters else self._preselector
        turns, threads = Semaphore(MOST_REFINING), self._threads or cores()
        if self._gpu_bounds and preselector is None:
            threads = min(threads, MOST_WITH_GPU)

        def block(start: int, run: ParallelMap = map) -> Neighbors:
            part = _Queries(*(field[start : start + BLOCK] for field in queries))
            if preselector is None:
                return self._search_all(part, k, solved, run, turns)
            weights, step = _arrays(part.weights), self._table.step
            found = approximate.search(preselector, weights, part.own, part.within / step, k)
            return Neighbors(found[0], found[1] * step)

        with parallel(threads) as run:
            if preselector is None:
                # Cache the rows of the words that more than one query so far is likely to hold.
                self._queries_seen += len(own)
                common = self._frequency * self._queries_seen > len(self)
                self._table.cache_rows(int(common.sum()), run)
            if len(own) > BLOCK:
                yield from run(block, range(0, len(own), BLOCK))
            elif len(own):
                yield block(0, run)

    def _search_all(
        self,
        block: _Queries,
        k: int,
        solved: SolvedPairs | None,
        run: ParallelMap,
        turns: Semaphore,
    ) -> Neighbors:
        """Rank all articles for each query. ``solved`` is None in an approximate search."""
        rows, queries = self._table.rows(block.weights.indices, run), _arrays(block.weights)
        tolls, step = block_tolls(queries, rows, self._sample), self._table.step
        on_cpu = partial(relaxed, self._by_article, queries, tolls, rows)
        first = self._gpu_bounds.bounds(queries, tolls, on_cpu) if self._gpu_bounds else on_cpu()
        sizes, shape = np.diff(queries.starts), (len(block.own), k)
        buffer = table.buffer(self._table.columns * padded(int(sizes.max())))
        result = Neighbors(np.full(shape, -1), np.full(shape, np.inf))
        with turns:
            for n in np.flatnonzero(sizes).tolist():
                query = _query(queries, tolls, n, rows, buffer)
                row, within = int(block.own[n]), float(block.within[n])
                state = Candidates(first[n], self._stages.copy())
                if row >= 0:
                    state.stages[row] = DONE
                if solved is None:
                    rough = nearest_by_bounds(query, self._by_article, state, within / step, k)
                    ranking = [(distance * step, article) for distance, article in rough]
                else:
                    ranking = self._refiner.nearest(query, state, within, k, row, solved)
                for rank, (distance, article) in enumerate(ranking):
                    result.indices[n, rank], result.distances[n, rank] = article, distance
        return result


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


def _sampled_words(weights: sp.csr_matrix) -> np.ndarray:
    """Words at even steps through the corpus's mass."""
    mass = np.cumsum(np.bincount(weights.indices, weights.data, minlength=1))
    steps = (np.arange(SAMPLED_WORDS) + 0.5) / SAMPLED_WORDS
    return np.searchsorted(mass, steps * mass[-1]).astype(np.int32)


def _query(
    queries: bounds.Sparse, tolls: np.ndarray, n: int, rows: table.TableRows, buffer: np.ndarray
) -> bounds.Query:
    """Query ``n`` of a block, with its costs in ``buffer``."""
    span = slice(queries.starts[n], queries.starts[n + 1])
    words = queries.indices[span].astype(np.int32)
    costs = table.transposed(rows, words, buffer)
    column = np.full(len(rows.slots), -1, np.int32)
    column[words] = np.arange(len(words))
    mass, own_tolls = np.zeros(costs.shape[1]), np.zeros(costs.shape[1], np.uint8)
    mass[: len(words)], own_tolls[: len(words)] = queries.values[span], tolls[span]
    return bounds.Query(words, mass, column, costs, own_tolls)


def _arrays(matrix: sp.csr_matrix) -> bounds.Sparse:
    return bounds.Sparse(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    )
