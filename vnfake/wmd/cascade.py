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


class Caution(NamedTuple):
    """``slack`` is how far a final bound is expected to fall short, in table units.

    ``daring`` above 0 gives up exactness: each stage is trusted to raise a bound by that share of
    the least rise that it has given any candidate of this query.
    """

    slack: float
    daring: float


HOPEFUL = Caution(slack=1.0, daring=0.0)
CERTAIN = Caution(slack=np.inf, daring=0.0)
APPROXIMATE = Caution(slack=0.0, daring=0.8)
_RISES_NEEDED = (24, 8)  # for each stage, before its least rise is trusted


@kernel
def shortlist(
    query: Query, corpus: Sparse, state: Candidates, best: np.ndarray, caution: Caution
) -> tuple[list[int], list[np.ndarray]]:
    """Take through every bound the articles that could join ``best``; return them and their g.

    ``best`` holds the k least distances known, ascending, padded with infinity. Finished bounds
    (plus slack) enter it as they come, so the limit tightens on a guess. A caller who needs
    certainty solves the finalists and calls again, with true distances and ``CERTAIN``.
    """
    bounds, stages = state
    heaps = (_heap(state, RELAXED, best[-1]), _heap(state, GREEDY, best[-1]))
    least_rise, rises, trusted = np.full(2, np.inf), np.zeros(2), np.zeros(2)
    articles: list[int] = []
    potentials: list[np.ndarray] = []
    while True:
        cheap, costly = heaps[0][0][0] + trusted.sum(), heaps[1][0][0] + trusted[1]
        if min(cheap, costly) > best[-1] or min(cheap, costly) == np.inf:
            return articles, potentials
        stage = RELAXED if cheap <= costly else GREEDY
        before, article = heapq.heappop(heaps[stage])
        left = surplus(query, corpus, article)
        if stage == RELAXED:
            bounds[article], stages[article] = max(before, greedy(query.costs, left)), GREEDY
            heapq.heappush(heaps[GREEDY], (bounds[article], article))
        else:
            g = np.empty(len(left.a), np.float32)
            bounds[article], finished = sinkhorn(query.costs, left, before, best[-1], g)
            if not finished:
                continue
            stages[article] = DONE
            articles.append(article)
            potentials.append(g)
            best[-1] = min(best[-1], bounds[article] + caution.slack)
            best.sort()
        least_rise[stage] = min(least_rise[stage], bounds[article] - before)
        rises[stage] += 1
        if rises[stage] >= _RISES_NEEDED[stage]:
            trusted[stage] = caution.daring * least_rise[stage]


@kernel
def _heap(state: Candidates, stage: int, limit: float) -> list[tuple[float, int]]:
    """The candidates at a stage that are within the limit, above one that is never taken."""
    heap = [(np.inf, -1)]
    for article, bound in enumerate(state.bounds):
        if bound <= limit and state.stages[article] == stage:
            heap.append((bound, article))
    heapq.heapify(heap)
    return heap
