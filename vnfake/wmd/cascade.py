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
    """How hard to prune. The cheap bounds are multiplied by ``relaxed`` and ``greedy``, so above 1
    they are guesses. ``slack`` is how far a final bound is expected to fall short."""

    relaxed: float
    greedy: float
    slack: float


EXACT = Caution(relaxed=1.0, greedy=1.0, slack=1.0)
APPROXIMATE = Caution(relaxed=1.06, greedy=1.015, slack=0.0)


@kernel
def shortlist(
    query: Query, corpus: Sparse, state: Candidates, best: np.ndarray, caution: Caution
) -> tuple[list[int], list[np.ndarray]]:
    """Take through every bound the articles that could join ``best``; return them and their g.

    ``best`` holds the k least distances known, ascending, padded with infinity. Finished bounds
    (plus slack) enter it as they come, so the limit tightens on a guess. A caller who needs
    certainty calls again with true distances, and infinite slack.
    """
    bounds, stages = state
    heap = [(bounds[n], n) for n in range(len(bounds)) if stages[n] != DONE]
    heap = [entry for entry in heap if entry[0] <= best[-1]]
    heapq.heapify(heap)
    articles, potentials = [], []
    while heap and heap[0][0] <= best[-1]:
        _, article = heapq.heappop(heap)
        left = surplus(query, corpus, article)
        if stages[article] == RELAXED:
            bounds[article] = max(bounds[article], greedy(query.costs, left) * caution.greedy)
            stages[article] = GREEDY
            if bounds[article] <= best[-1]:
                heapq.heappush(heap, (bounds[article], article))
            continue
        g = np.empty(len(left.a), np.float32)
        bounds[article], finished = sinkhorn(query.costs, left, best[-1], g)
        if finished:
            stages[article] = DONE
            articles.append(article)
            potentials.append(g)
            best[-1] = min(best[-1], bounds[article] + caution.slack)
            best.sort()
    return articles, potentials
