"""Best-first use of the bounds: only the most promising candidate earns the next, costlier one."""

import heapq
from typing import NamedTuple

import numpy as np

from vnfake.jit import kernel
from vnfake.selection import smallest
from vnfake.wmd.bounds import POTENTIAL_MARGIN, Query, Sparse, greedy, polished, sinkhorn, surplus
from vnfake.wmd.simd import WIDTH, at_most, load, splat

RELAXED, GREEDY, DONE = 0, 1, 2  # the last bound that a candidate has been through
EXPECTED_GAP = 1.0  # how far a finished bound usually lies below the distance, in table units
NEAR_TIE = 0.3  # table units; finished bounds that are closer may be in the wrong order
_FIRST_PER_NEIGHBOR = 3  # candidates that are tried first, to find a limit for the others

Ranking = list[tuple[float, int]]  # (distance, article), nearest first


class Candidates(NamedTuple):
    """For every article, its best bound so far and the stage that gave it. Updated in place."""

    bounds: np.ndarray
    stages: np.ndarray


@kernel
def shortlist(
    query: Query, corpus: Sparse, state: Candidates, best: np.ndarray, slack: float
) -> tuple[list[int], list[np.ndarray]]:
    """Take the articles that could be among the k nearest through every bound.

    Parameters
    ----------
    query : Query
        The query's words, masses and costs.
    corpus : Sparse
        The word weights, articles x words, as CSR.
    state : Candidates
        Each article's best bound so far, and its stage. It is updated in place.
    best : ndarray of shape (k,)
        The k least distances known, in table units, ascending and padded with infinity. It is
        updated in place.
    slack : float
        Each finished bound enters ``best`` with this added, so the limit tightens on an
        estimate. For certainty, solve the shortlist and call again with the true distances
        and an infinite slack.

    Returns
    -------
    articles : list of int
        The articles that passed every bound.
    potentials : list of float32 ndarray of shape (width,)
        The query's potentials g against each of them.
    """
    bounds, stages = state
    articles: list[int] = []
    potentials: list[np.ndarray] = []
    ceilings = [np.float32(np.inf)]
    if slack < np.inf:
        ceilings.insert(0, bounds[smallest(bounds, _FIRST_PER_NEIGHBOR * len(best))[-1]])
    for ceiling in ceilings:
        heap = _open_candidates(state, min(float(ceiling), best[-1]))
        heapq.heapify(heap)
        while heap and heap[0][0] <= best[-1]:
            before, article = heapq.heappop(heap)
            residual = surplus(query, corpus, article)
            f, g = np.empty(len(residual.b), np.float32), np.empty(len(residual.a), np.float32)
            bound = max(before, greedy(query, residual, f, g))
            if stages[article] == RELAXED:
                bounds[article], stages[article] = bound - POTENTIAL_MARGIN, GREEDY
                heapq.heappush(heap, (bounds[article], article))
                continue
            bound, finished = sinkhorn(query.costs, residual, bound, best[-1], f, g)
            bounds[article] = bound - POTENTIAL_MARGIN
            if finished:
                stages[article] = DONE
                articles.append(article)
                potentials.append(g)
                _insert_sorted(best, bounds[article] + slack)
    return articles, potentials


@kernel
def nearest_by_bounds(
    query: Query, corpus: Sparse, state: Candidates, within: float, k: int
) -> Ranking:
    """Rank the candidates by their finished bounds, which stand in for the distances.

    Parameters
    ----------
    query, corpus, state
        As for ``shortlist``.
    within : float
        The distance to beat, in table units.
    k : int
        The number of neighbours.

    Returns
    -------
    Ranking
        Up to k articles. The distances are in table units, and slightly low.
    """
    best = np.full(k, within)
    passed, potentials = shortlist(query, corpus, state, best, 0.0)
    contested = False  # whether the last place is nearly tied with an article that has none
    for n in passed:
        contested |= best[-1] < state.bounds[n] < best[-1] + NEAR_TIE
    for at, n in enumerate(passed):
        if contested and abs(state.bounds[n] - best[-1]) < NEAR_TIE:
            closer = polished(query.costs, surplus(query, corpus, n), potentials[at])
            state.bounds[n] = max(state.bounds[n], closer - POTENTIAL_MARGIN)
    ranked = [(max(float(state.bounds[n]), 0.0), n) for n in passed if state.bounds[n] < within]
    heapq.heapify(ranked)
    return [heapq.heappop(ranked) for _ in range(min(k, len(ranked)))]


@kernel
def _open_candidates(state: Candidates, limit: float) -> list[tuple[float, int]]:
    """The bound and the row of each unfinished article whose bound is at most ``limit``."""
    bounds, stages = state
    found, limits = [], splat(np.float32(limit))  # rounding can only let one more through
    for start in range(0, len(bounds), WIDTH):
        stop = min(start + WIDTH, len(bounds))
        if stop - start < WIDTH or at_most(load(bounds, start), limits):
            for n in range(start, stop):
                if bounds[n] <= limit and stages[n] != DONE:
                    found.append((bounds[n], n))
    return found


@kernel
def _insert_sorted(best: np.ndarray, value: float) -> None:
    for rank in range(len(best)):
        if value < best[rank]:
            best[rank], value = value, best[rank]
