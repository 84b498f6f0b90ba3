"""From one query's candidates to its neighbours."""

import math

import numpy as np

from vnfake.jit import kernel
from vnfake.wmd import transport
from vnfake.wmd.bounds import Query, Sparse, surplus
from vnfake.wmd.cascade import DONE, Candidates, shortlist
from vnfake.wmd.transport import Problem

Found = list[tuple[float, int]]  # (distance, article), ascending; article -1 is an empty place
Solved = dict[int, dict[int, float]]  # for each of the corpus's rows, distances known from others

_HOPEFUL = 1.0  # how far a finished bound is expected to fall short, in table units
_SAFE = 1 + 1e-8  # keeps a rounded bound from passing the rounded distance that it bounds


def estimated(query: Query, corpus: Sparse, state: Candidates, found: Found, step: float) -> Found:
    """The nearest by their finished bounds, which stand in for the distances."""
    best = np.array([distance / step for distance, _ in found])
    articles, _ = shortlist(query, corpus, state, best, 0.0)
    estimates = np.maximum(state.bounds[articles], 0) * step
    return sorted([*found, *zip(estimates.tolist(), articles, strict=True)])[: len(found)]


class Solver:
    """``step`` is the distance of one table unit. ``solves`` counts POT's solves."""

    def __init__(self, corpus: Sparse, vectors: np.ndarray, step: float) -> None:
        self._corpus, self._vectors, self._step = corpus, vectors, step
        self.solves = 0

    def nearest(
        self, query: Query, state: Candidates, found: Found, row: int, solved: Solved
    ) -> Found:
        """The exact neighbours. ``row`` is the query's own in the corpus, or -1."""
        k, step = len(found), self._step
        known = solved.pop(row, {}).copy()
        state.stages[list(known)] = DONE
        found = sorted([*zip(known.values(), known, strict=True), *found])[:k]
        for slack in (_HOPEFUL, np.inf):
            best = np.array([distance / step * _SAFE for distance, _ in found])
            articles, potentials = shortlist(query, self._corpus, state, best, slack)
            floors = [max(bound * step / _SAFE, 0) for bound in state.bounds[articles].tolist()]
            for floor, article, g in sorted(zip(floors, articles, potentials, strict=True)):
                if (floor, article) > found[-1]:
                    break
                distance = self._solve(query, article, g)
                found = sorted([*found, (distance, article)])[:k]
                if row >= 0:
                    solved.get(article, {})[row] = distance
        return found

    def _solve(self, query: Query, article: int, g: np.ndarray) -> float:
        mass, problem = _pose(query, self._corpus, article, g)
        if not problem.floors.size:
            return 0.0
        self.solves += 1
        return _rounded(mass * transport.optimal_cost(problem, self._vectors, self._step))


@kernel
def _pose(query: Query, corpus: Sparse, article: int, g: np.ndarray) -> tuple[float, Problem]:
    """The mass that has to move, and the problem of moving one unit of it."""
    sources, b, wanted = surplus(query, corpus, article)
    columns, count, supply, demand = np.empty(len(wanted), np.uint32), 0, 0.0, 0.0
    for j, mass in enumerate(wanted):
        columns[count] = j
        count += mass > 0
        demand += mass
    targets, a, own = np.empty(count, np.int32), np.empty(count), np.empty(count, np.float32)
    for j in range(count):
        at = columns[j]
        targets[j], a[j], own[j] = query.words[at], wanted[at] / demand, g[at]
    for mass in b:
        supply += mass
    floors = np.empty((len(b), count), np.uint8)
    for i, word in enumerate(sources):
        b[i] /= supply
        for j in range(count):
            floors[i, j] = query.costs[word, columns[j]]
    return supply, Problem(sources, b, targets, a, floors, own)


def _rounded(distance: float) -> float:
    """Drop the last bits, which depend on the end that a pair was solved from, so that ties tie."""
    fraction, exponent = math.frexp(max(distance, 0.0))
    return math.ldexp(round(fraction * 2**32), exponent - 32)
