"""Best-first use of the bounds: only the most promising candidate earns the next, costlier one."""

import heapq
from typing import NamedTuple

import numpy as np

from vnfake.jit import kernel
from vnfake.wmd.bounds import Query, Sparse, greedy, sinkhorn, surplus

RELAXED, GREEDY, DONE = 0, 1, 2  # the last bound that a candidate has been through
EXPECTED_GAP = 1.0  # how far a finished bound usually lies below the distance, in table units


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
    heap = [(np.inf, -1)]  # never taken
    for article, bound in enumerate(bounds):
        if bound <= best[-1] and stages[article] != DONE:
            heap.append((bound, article))
    heapq.heapify(heap)
    articles: list[int] = []
    potentials: list[np.ndarray] = []
    while heap[0][0] <= best[-1] and len(heap) > 1:
        before, article = heapq.heappop(heap)
        residual = surplus(query, corpus, article)
        if stages[article] == RELAXED:
            bounds[article], stages[article] = max(before, greedy(query.costs, residual)), GREEDY
            heapq.heappush(heap, (bounds[article], article))
            continue
        g = np.empty(len(residual.a), np.float32)
        bounds[article], finished = sinkhorn(query.costs, residual, before, best[-1], g)
        if finished:
            stages[article] = DONE
            articles.append(article)
            potentials.append(g)
            _insert_sorted(best, bounds[article] + slack)
    return articles, potentials


@kernel
def _insert_sorted(best: np.ndarray, value: float) -> None:
    for rank in range(len(best)):
        if value < best[rank]:
            best[rank], value = value, best[rank]
