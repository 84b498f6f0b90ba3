"""The last step of a search: from one query's candidates to its ranked neighbours."""

import math

import numpy as np

from vnfake.jit import kernel
from vnfake.wmd import transport
from vnfake.wmd.bounds import Query, Sparse, surplus
from vnfake.wmd.cascade import DONE, EXPECTED_GAP, Candidates, shortlist
from vnfake.wmd.transport import TransportProblem

Ranking = list[tuple[float, int]]  # (distance, article), ascending; article -1 is an empty place
SolvedPairs = dict[int, dict[int, float]]  # for each corpus row, the distances known so far

_ROUNDING_MARGIN = 1 + 1e-8  # keeps a rounded bound below the rounded distance that it bounds
_DISTANCE_BITS = 32


def nearest_by_bounds(
    query: Query, corpus: Sparse, state: Candidates, ranking: Ranking, step: float
) -> Ranking:
    """Rank the candidates by their finished bounds, which stand in for the distances.

    Parameters
    ----------
    query : Query
        The query's words, masses and costs.
    corpus : Sparse
        The word weights, articles x words, as CSR.
    state : Candidates
        Each article's best bound so far, and its stage. It is updated in place.
    ranking : Ranking
        The k pairs of (distance, article) to beat.
    step : float
        The distance that one table unit stands for.

    Returns
    -------
    Ranking
        The k nearest, with slightly low distances.
    """
    best = np.array([distance / step for distance, _ in ranking])
    articles, _ = shortlist(query, corpus, state, best, 0.0)
    estimates = np.maximum(state.bounds[articles], 0) * step
    return sorted([*ranking, *zip(estimates.tolist(), articles, strict=True)])[: len(ranking)]


class Refiner:
    """Ranks candidates by their exact distances. ``solves`` counts the calls to POT.

    Parameters
    ----------
    corpus : Sparse
        The word weights, articles x words, as CSR.
    vectors : ndarray of shape (n_words, n_dimensions)
        Word vectors. Moving a word costs the Euclidean distance between them, as given.
    step : float
        The distance that one table unit stands for.
    """

    def __init__(self, corpus: Sparse, vectors: np.ndarray, step: float) -> None:
        self._corpus, self._vectors, self._step = corpus, vectors, step
        self.solves = 0

    def nearest(
        self, query: Query, state: Candidates, ranking: Ranking, row: int, solved: SolvedPairs
    ) -> Ranking:
        """Solve the candidates that no bound rules out.

        Parameters
        ----------
        query : Query
            The query's words, masses and costs.
        state : Candidates
            Each article's best bound so far, and its stage. It is updated in place.
        ranking : Ranking
            The k pairs of (distance, article) to beat.
        row : int
            The query's own row in the corpus, or -1.
        solved : SolvedPairs
            Distances found by other queries. This query takes its own, and adds to the others'.

        Returns
        -------
        Ranking
            The k nearest, with exact distances.
        """
        k, step = len(ranking), self._step
        known = solved.pop(row, {}).copy()
        state.stages[list(known)] = DONE
        ranking = sorted([*zip(known.values(), known, strict=True), *ranking])[:k]
        for slack in (EXPECTED_GAP, np.inf):
            best = np.array([distance / step * _ROUNDING_MARGIN for distance, _ in ranking])
            articles, potentials = shortlist(query, self._corpus, state, best, slack)
            finished = state.bounds[articles].tolist()
            lower_bounds = [max(bound * step / _ROUNDING_MARGIN, 0) for bound in finished]
            for lower_bound, article, g in sorted(
                zip(lower_bounds, articles, potentials, strict=True)
            ):
                if (lower_bound, article) > ranking[-1]:
                    break
                distance = self._solve(query, article, g)
                ranking = sorted([*ranking, (distance, article)])[:k]
                if row >= 0:
                    solved.get(article, {})[row] = distance
        return ranking

    def _solve(self, query: Query, article: int, g: np.ndarray) -> float:
        mass, problem = _transport_problem(query, self._corpus, article, g)
        if not problem.cost_bounds.size:
            return 0.0
        self.solves += 1
        return _rounded(mass * transport.optimal_cost(problem, self._vectors, self._step))


@kernel
def _transport_problem(
    query: Query, corpus: Sparse, article: int, g: np.ndarray
) -> tuple[float, TransportProblem]:
    """The mass that has to move, and the problem of moving one unit of it."""
    sources, b, unmet = surplus(query, corpus, article)
    columns, count = np.empty(len(unmet), np.uint32), 0
    supply = demand = 0.0
    for j, mass in enumerate(unmet):
        columns[count] = j
        count += mass > 0
        demand += mass
    targets, a, potentials = np.empty(count, np.int32), np.empty(count), np.empty(count, np.float32)
    for j in range(count):
        at = columns[j]
        targets[j], a[j], potentials[j] = query.words[at], unmet[at] / demand, g[at]
    for mass in b:
        supply += mass
    cost_bounds = np.empty((len(b), count), np.uint8)
    for i, word in enumerate(sources):
        b[i] /= supply
        for j in range(count):
            cost_bounds[i, j] = query.costs[word, columns[j]]
    return supply, TransportProblem(sources, b, targets, a, cost_bounds, potentials)


def _rounded(distance: float) -> float:
    """Drop the last bits, which depend on the end that a pair was solved from, so that ties tie."""
    fraction, exponent = math.frexp(max(distance, 0.0))
    return math.ldexp(round(fraction * 2**_DISTANCE_BITS), exponent - _DISTANCE_BITS)
