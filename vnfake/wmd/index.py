"""A corpus indexed for search. Building, extending and attaching all call ``Index.search``."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from vnfake.jit import ParallelMap, parallel
from vnfake.wmd import bounds, table
from vnfake.wmd.cascade import DONE, RELAXED, Candidates
from vnfake.wmd.guess import Guesser, excerpt
from vnfake.wmd.inputs import checked_vectors, checked_weights
from vnfake.wmd.lanes import WIDTH, padded
from vnfake.wmd.settle import Found, Solved, Solver, estimated

BLOCK = WIDTH

_Bags = dict[int, tuple[np.ndarray, np.ndarray]]  # the words and masses of each row that has any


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
        self._solver = Solver(self._by_article, self._vectors, self._table.step)
        self._asked = 0

    def __len__(self) -> int:
        return self._weights.shape[0]

    @property
    def solves(self) -> int:
        return self._solver.solves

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

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._weights, self._by_word, self._table)

    def _reordered(self, weights: sp.csr_matrix) -> sp.csr_matrix:
        return weights[:, self._order].sorted_indices()

    def _blocks(self, queries: _Queries, k: int, exact: bool) -> Iterator[Neighbors]:
        own = queries.own
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}")
        # Distances solved from one end of a pair wait here for the other end's turn.
        solved: Solved | None = {row: {} for row in own.tolist() if row >= 0} if exact else None
        # With a distance to beat, the first bound rules out most articles for less than a guess.
        guesser = None if exact or np.isfinite(queries.within).any() else self._guesser

        def block(start: int, run: ParallelMap = map) -> Neighbors:
            part = _Queries(*(field[start : start + BLOCK] for field in queries))
            each = (
                self._guessed(part, k, guesser) if guesser else self._bounded(part, k, solved, run)
            )
            shape = (len(part.own), k)
            result = Neighbors(np.full(shape, -1), np.full(shape, np.inf))
            for n, found in each:
                for rank, (distance, article) in enumerate(one for one in found if one[1] >= 0):
                    result.indices[n, rank], result.distances[n, rank] = article, distance
            return result

        with parallel(self._threads) as run:
            if not guesser:
                # Keep the rows of the words that more than one query so far is likely to hold.
                self._asked += len(own)
                self._table.keep(int((self._frequency * self._asked > len(self)).sum()), run)
            if len(own) > BLOCK:
                yield from run(block, range(0, len(own), BLOCK))
            elif len(own):
                yield block(0, run)

    def _bounded(
        self, block: _Queries, k: int, solved: Solved | None, run: ParallelMap
    ) -> Iterator[tuple[int, Found]]:
        """Every article is a candidate, with its first bound. ``solved`` is None if inexact."""
        rows, bags = self._table.rows(block.weights.indices, run), _bags(block.weights)
        if self._screen:
            first = self._screen.bounds(block.weights, block.own, k)
        else:
            first = self._first_bounds(rows, bags)
        longest = np.diff(block.weights.indptr).max()
        buffer = np.empty(self._table.columns * padded(longest), np.uint8)
        for n, (words, mass) in bags.items():
            query = self._query(words, mass, table.transposed(rows, words, buffer))
            row, found = int(block.own[n]), [(float(block.within[n]), -1)] * k
            state = Candidates(first[n], self._empty * np.int8(DONE))
            if row >= 0:
                state.stages[row] = DONE
            if solved is None:
                yield n, estimated(query, self._by_article, state, found, self._table.step)
            else:
                yield n, self._solver.nearest(query, state, found, row, solved)

    def _guessed(self, block: _Queries, k: int, guesser: Guesser) -> Iterator[tuple[int, Found]]:
        """Only the likeliest articles are candidates."""
        apart = guesser.apart(block.weights)
        for n, (words, mass) in _bags(block.weights).items():
            if block.own[n] >= 0:
                apart[n, block.own[n]] = np.inf
            articles = guesser.likeliest(words, mass, apart[n], k)
            corpus, theirs = excerpt(self._by_article, articles, self._table.columns)
            query = self._query(words, mass, self._table.between(theirs, words))
            query = query._replace(column=query.column[theirs])
            state = Candidates(np.zeros(len(articles)), np.full(len(articles), RELAXED, np.int8))
            found = estimated(query, corpus, state, [(np.inf, -1)] * k, self._table.step)
            yield n, [(distance, articles[at]) for distance, at in found if at >= 0]

    def _first_bounds(self, rows: table.Rows, bags: _Bags) -> np.ndarray:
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
        wide = np.zeros(costs.shape[1])
        wide[: len(mass)] = mass
        return bounds.Query(words, wide, column, costs)


def join(blocks: Iterable[Neighbors], k: int) -> Neighbors:
    none = Neighbors(np.empty((0, k), np.int64), np.empty((0, k)))
    return Neighbors(*map(np.vstack, zip(none, *blocks, strict=True)))


def _bags(weights: sp.csr_matrix) -> _Bags:
    words, spans = weights.indices.astype(np.int32), enumerate(pairwise(weights.indptr.tolist()))
    return {n: (words[a:b], weights.data[a:b]) for n, (a, b) in spans if a < b}


def _arrays(matrix: sp.csr_matrix | sp.csc_matrix) -> bounds.Sparse:
    return bounds.Sparse(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    )
