"""A corpus indexed for search. Building, extending and attaching all call ``Index.search``."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from vnfake.jit import ParallelMap, parallel
from vnfake.wmd import bounds, table, transport
from vnfake.wmd.cascade import APPROXIMATE, CERTAIN, DONE, HOPEFUL, Candidates, shortlist
from vnfake.wmd.inputs import checked_vectors, checked_weights
from vnfake.wmd.lanes import WIDTH, padded

BLOCK = WIDTH
_SAFE = 1 + 1e-8  # keeps a rounded bound from passing the rounded distance that it bounds

Found = list[tuple[float, int]]  # (distance, article), ascending; article -1 is an empty place
Solved = dict[int, dict[int, float]]


class Neighbors(NamedTuple):
    """Queries x k, nearest first. A missing neighbour is index -1 at distance infinity."""

    indices: np.ndarray
    distances: np.ndarray


class _Queries(NamedTuple):
    """``own`` is each query's row in the corpus, or -1."""

    weights: sp.csr_matrix
    own: np.ndarray
    within: np.ndarray


class Index:
    """``weights`` is articles x words, each row summing to 1 or empty; ``vectors`` is words x d.

    With a torch ``device``, the bulk of the bounds runs there. ``solves`` counts POT's solves.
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
        self._screen = None
        if device:
            from vnfake.wmd.screen import Screen

            self._screen = Screen(self._weights, self._table, device)
        self._asked = self.solves = 0

    def __len__(self) -> int:
        return self._weights.shape[0]

    def search(
        self,
        queries: sp.csr_matrix,
        k: int,
        *,
        exact: bool = True,
        within: np.ndarray | None = None,
    ) -> Iterator[Neighbors]:
        """The k nearest articles to each of ``queries``, which are not part of the corpus.

        Yields ``BLOCK`` rows at a time. ``within`` gives each query a distance to beat.
        """
        queries = self._reordered(checked_weights(queries, len(self._vectors)))
        count = queries.shape[0]
        within = np.full(count, np.inf) if within is None else within
        return self._blocks(_Queries(queries, np.full(count, -1), within), k, exact)

    def search_own(self, rows: np.ndarray, k: int, *, exact: bool = True) -> Iterator[Neighbors]:
        """Like ``search``, for the corpus's own ``rows``; an article is not its own neighbour."""
        queries = _Queries(self._weights[rows], rows, np.full(len(rows), np.inf))
        return self._blocks(queries, k, exact)

    def _reordered(self, weights: sp.csr_matrix) -> sp.csr_matrix:
        return weights[:, self._order].sorted_indices()

    def _blocks(self, queries: _Queries, k: int, exact: bool) -> Iterator[Neighbors]:
        own = queries.own
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}")
        # Distances solved from one end of a pair wait here for the other end's turn.
        solved: Solved = {row: {} for row in own.tolist() if row >= 0}

        def block(start: int, run: ParallelMap = map) -> Neighbors:
            part = _Queries(*(field[start : start + BLOCK] for field in queries))
            return self._block(part, self._table.rows(part.weights.indices, run), k, exact, solved)

        self._asked += len(own)
        with parallel(self._threads) as run:
            # Keep the rows of the words that more than one query so far is likely to hold.
            self._table.keep(int((self._frequency * self._asked > len(self)).sum()), run)
            if len(own) > BLOCK:
                yield from run(block, range(0, len(own), BLOCK))
            elif len(own):
                yield block(0, run)

    def _block(
        self, block: _Queries, rows: table.Rows, k: int, exact: bool, solved: Solved
    ) -> Neighbors:
        queries, own, within = block
        words = np.split(queries.indices.astype(np.int32), queries.indptr[1:-1])
        masses = np.split(queries.data, queries.indptr[1:-1])
        if self._screen:
            first = self._screen.bounds(queries, own, k)
        else:
            first = self._first_bounds(rows, words, masses)
        buffer = np.empty(rows.kept.shape[1] * padded(max(map(len, words))), np.uint8)

        result = Neighbors(np.full((len(own), k), -1), np.full((len(own), k), np.inf))
        for n, row in enumerate(own.tolist()):
            if not len(words[n]):
                continue
            state = Candidates(first[n], self._empty * np.int8(DONE))
            if row >= 0:
                state.stages[row] = DONE
            query = _query(words[n], masses[n], table.transposed(rows, words[n], buffer), rows)
            found = [(float(within[n]), -1)] * k
            if exact:
                found = self._exact(query, words[n], state, found, row, solved)
            else:
                found = self._approximate(query, state, found)
            for rank, (distance, article) in enumerate(entry for entry in found if entry[1] >= 0):
                result.indices[n, rank], result.distances[n, rank] = article, distance
        return result

    def _first_bounds(
        self, rows: table.Rows, words: list[np.ndarray], masses: list[np.ndarray]
    ) -> np.ndarray:
        nearest = np.zeros((WIDTH, rows.kept.shape[1]), np.uint8)
        nearest[: len(words)] = [table.nearest(rows, query) for query in words]
        first = bounds.relaxed(self._by_article, np.ascontiguousarray(nearest.T)).astype(np.float64)
        for own, query, mass in zip(first, words, masses, strict=False):
            bounds.add_overflow(own, self._by_word, rows, query, mass)
        return first

    def _exact(
        self,
        query: bounds.Query,
        words: np.ndarray,
        state: Candidates,
        found: Found,
        row: int,
        solved: Solved,
    ) -> Found:
        k, step = len(found), self._table.step
        known = solved.pop(row, {}).copy()
        state.stages[list(known)] = DONE
        found = sorted([*zip(known.values(), known, strict=True), *found])[:k]
        for caution in (HOPEFUL, CERTAIN):
            best = np.array([distance for distance, _ in found]) / step * _SAFE
            articles, potentials = shortlist(query, self._by_article, state, best, caution)
            floors = np.maximum(state.bounds[articles] * step / _SAFE, 0).tolist()
            for floor, article, g in sorted(zip(floors, articles, potentials, strict=True)):
                if (floor, article) > found[-1]:
                    break
                distance = self._solve(query, words, article, g)
                found = sorted([*found, (distance, article)])[:k]
                if row >= 0:
                    solved.get(article, {})[row] = distance
        return found

    def _approximate(self, query: bounds.Query, state: Candidates, found: Found) -> Found:
        best = np.array([distance for distance, _ in found]) / self._table.step
        articles, _ = shortlist(query, self._by_article, state, best, APPROXIMATE)
        estimates = np.maximum(state.bounds[articles], 0) * self._table.step
        return sorted([*found, *zip(estimates.tolist(), articles, strict=True)])[: len(found)]

    def _solve(self, query: bounds.Query, words: np.ndarray, article: int, g: np.ndarray) -> float:
        left = bounds.surplus(query, self._by_article, article)
        (wanting,) = left.a.nonzero()
        if not len(wanting) or not len(left.words):
            return 0.0
        self.solves += 1
        costs = transport.ground_costs(self._vectors[left.words], self._vectors[words[wanting]])
        g = g[wanting] * np.float64(self._table.step)
        return _rounded(transport.optimal_cost(left.b, left.a[wanting], costs, g))


def join(blocks: Iterable[Neighbors], k: int) -> Neighbors:
    none = Neighbors(np.empty((0, k), np.int64), np.empty((0, k)))
    return Neighbors(*map(np.vstack, zip(none, *blocks, strict=True)))


def _rounded(distance: float) -> float:
    """Drop the last bits, which depend on the end that a pair was solved from, so that ties tie."""
    fraction, exponent = math.frexp(max(distance, 0.0))
    return math.ldexp(round(fraction * 2**32), exponent - 32)


def _query(
    words: np.ndarray, mass: np.ndarray, costs: np.ndarray, rows: table.Rows
) -> bounds.Query:
    column = np.full(len(rows.slots), -1, np.int32)
    column[words] = np.arange(len(words))
    wide = np.zeros(costs.shape[1])
    wide[: len(mass)] = mass
    return bounds.Query(wide, column, costs)


def _arrays(matrix: sp.csr_matrix | sp.csc_matrix) -> bounds.Sparse:
    return bounds.Sparse(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    )
