"""Best-first use of the bounds: only the most promising candidate earns the next, costlier one."""

import heapq
from typing import NamedTuple

import numpy as np

from vnfake.jit import kernel
from vnfake.wmd.bounds import Query, Sparse, greedy, sinkhorn, surplus

RELAXED, GREEDY, DONE = 0, 1, 2  # the last bound that a candidate has been through


class Candidates(NamedTuple):
    """For every article, its best bound so far and the stage that gave it. Updated in place."""

    bounds: np.ndarray
    stages: np.ndarray


@kernel
def shortlist(
    query: Query, corpus: Sparse, state: Candidates, best: np.ndarray, slack: float
) -> tuple[list[int], list[np.ndarray]]:
    """Take through every bound the articles that could join ``best``; return them and their g.

    ``best`` holds the k least distances known, ascending, padded with infinity. Finished bounds
    plus ``slack`` enter it as they come, so the limit tightens on a guess. A caller who needs
    certainty solves the finalists and calls again, with true distances and an infinite slack.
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
        left = surplus(query, corpus, article)
        if stages[article] == RELAXED:
            bounds[article], stages[article] = max(before, greedy(query.costs, left)), GREEDY
            heapq.heappush(heap, (bounds[article], article))
            continue
        g = np.empty(len(left.a), np.float32)
        bounds[article], finished = sinkhorn(query.costs, left, before, best[-1], g)
        if finished:
            stages[article] = DONE
            articles.append(article)
            potentials.append(g)
            _admit(best, bounds[article] + slack)
    return articles, potentials


@kernel
def _admit(best: np.ndarray, value: float) -> None:
    for rank in range(len(best)):
        if value < best[rank]:
            best[rank], value = value, best[rank]
