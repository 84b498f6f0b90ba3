"""Exact transport between two bags of words, always solved by POT's network simplex.

    minimise  Σ flow(i, j) · |xᵢ - yⱼ|   with row sums b, column sums a, and flow ≥ 0

Given nearly optimal potentials, POT is handed only the few edges that they favour, which is about
four times as fast. The answer counts only if its own potentials are feasible on every edge, which
proves it optimal for the whole problem; otherwise the whole problem is solved. The word table's
bytes decide nearly every edge, so few distances are ever computed in full.
"""

from typing import NamedTuple

import numpy as np
from ot.lp.emd_wrap import emd_c, emd_c_sparse

from vnfake.errors import VnfakeError
from vnfake.jit import kernel
from vnfake.wmd.bounds import POTENTIAL_MARGIN

MAX_PIVOTS = 10**8
EDGES_PER_WORD = 8
_OPTIMAL = 1  # POT's status
_TOLERANCE = 1e-12
_BASE_EDGES = EDGES_PER_WORD - 2  # every word's quota of edges
_EDGES_PER_SHARE = 3  # more edges for each average word that its mass could fill
_BISECTIONS = 7  # down to one table unit


class SolverError(VnfakeError):
    """POT did not reach the optimum, so there is no distance to report."""


class TransportProblem(NamedTuple):
    """Move the masses ``b`` on the words ``sources`` to ``a`` on ``targets``. Each sums to 1.

    ``cost_bounds``, of shape (n_sources, n_targets), holds the costs rounded down. ``g``, of shape
    (n_targets,), holds the targets' potentials. Both are in table units.
    """

    sources: np.ndarray
    b: np.ndarray
    targets: np.ndarray
    a: np.ndarray
    cost_bounds: np.ndarray
    g: np.ndarray


@kernel
def ground_costs(vectors: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The Euclidean distance from each source word to each target word.

    Parameters
    ----------
    vectors : ndarray of shape (n_words, n_dimensions)
        Word vectors.
    sources : int ndarray of shape (n_sources,)
        Rows of ``vectors``.
    targets : int ndarray of shape (n_targets,)
        Rows of ``vectors``.

    Returns
    -------
    ndarray of shape (n_sources, n_targets)
        The cost of moving one unit of mass.
    """
    costs = np.empty((len(sources), len(targets)))
    for i, source in enumerate(sources):
        for j, target in enumerate(targets):
            costs[i, j] = _distance(vectors, source, target)
    return costs


def optimal_plan(b: np.ndarray, a: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    """Solve a whole transport problem.

    Parameters
    ----------
    b : float64 ndarray of shape (n_sources,)
        Positive masses to move, which sum to 1.
    a : float64 ndarray of shape (n_targets,)
        Positive masses to fill, which sum to 1.
    costs : float64 ndarray of shape (n_sources, n_targets)
        The cost of moving one unit of mass.

    Returns
    -------
    flow : ndarray of shape (n_sources, n_targets)
        The cheapest plan.
    cost : float
        Its total cost.

    Raises
    ------
    SolverError
        If POT stops before the optimum.
    """
    flow, cost, _, _, status = emd_c(b, a, costs, MAX_PIVOTS, 1, None, None)
    if status != _OPTIMAL:
        raise SolverError(
            f"POT stopped with status {status} on articles of {len(b)} and {len(a)} distinct "
            "words, so their distance is unknown. Please report this with the two texts."
        )
    return flow, cost


def optimal_cost(problem: TransportProblem, vectors: np.ndarray, step: float) -> float:
    """The cost of ``optimal_plan``, found faster the better the problem's potentials are.

    Parameters
    ----------
    problem : TransportProblem
        The words, masses and potentials.
    vectors : ndarray of shape (n_words, n_dimensions)
        Word vectors. Moving a word costs the Euclidean distance between them, as given.
    step : float
        The distance that one table unit stands for.

    Returns
    -------
    float
        The exact optimum.
    """
    sources, b, targets, a, cost_bounds, g = problem
    if min(cost_bounds.shape) > EDGES_PER_WORD:
        rows, columns, costs, f, offset = _likely_edges(*problem, vectors, step)
        *_, cost, u, v, status = emd_c_sparse(b, a, rows, columns, costs, MAX_PIVOTS)
        cost += offset
        u += f - _TOLERANCE * cost
        if status == _OPTIMAL and _is_feasible(
            sources, u, targets, v, cost_bounds, g, vectors, step
        ):
            return cost
    return optimal_plan(b, a, ground_costs(vectors, sources, targets))[1]


@kernel
def _distance(vectors: np.ndarray, one: int, other: int) -> float:
    square = 0.0
    for axis in range(vectors.shape[1]):
        square += (vectors[one, axis] - vectors[other, axis]) ** 2
    return np.sqrt(square)


@kernel
def _likely_edges(
    sources: np.ndarray,
    b: np.ndarray,
    targets: np.ndarray,
    a: np.ndarray,
    cost_bounds: np.ndarray,
    g: np.ndarray,
    vectors: np.ndarray,
    step: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """Each word's cheapest edges under the potentials, with more of them for heavier words.

    Their costs come less the potentials. Also returns the sources' potentials, and the value of
    both, which any plan pays.
    """
    reduced, reduced_t = (
        np.empty(cost_bounds.shape, np.float32),
        np.empty(cost_bounds.shape[::-1], np.float32),
    )
    f, offset = np.empty(len(b)), 0.0
    for i in range(len(b)):
        least = np.float32(np.inf)
        for j in range(len(a)):
            least = min(least, np.float32(cost_bounds[i, j]) - g[j])
        for j in range(len(a)):
            reduced[i, j] = reduced_t[j, i] = np.float32(cost_bounds[i, j]) - g[j] - least
        f[i] = (least - POTENTIAL_MARGIN) * step  # so that rounding makes no cost negative
        offset += b[i] * f[i]
    for j in range(len(a)):
        offset += a[j] * g[j] * step
    row_limits, column_limits = _row_thresholds(reduced, b), _row_thresholds(reduced_t, a)
    chosen, count = np.empty(cost_bounds.size + 1, np.int64), 0
    for i in range(len(b)):
        for j in range(len(a)):
            chosen[count] = i << 32 | j
            count += reduced[i, j] <= max(row_limits[i], column_limits[j])
    rows, columns, costs = np.empty(count, np.uint64), np.empty(count, np.uint64), np.empty(count)
    for edge in range(count):
        i, j = chosen[edge] >> 32, chosen[edge] & 0xFFFFFFFF
        rows[edge], columns[edge] = i, j
        costs[edge] = _distance(vectors, sources[i], targets[j]) - f[i] - g[j] * step
    return rows, columns, costs, f, offset


@kernel
def _row_thresholds(reduced: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """For each row, a cost that about its quota of entries do not exceed, by bisection."""
    width = reduced.shape[1]
    thresholds = np.empty(len(mass), np.float32)
    for i in range(len(mass)):
        quota = _BASE_EDGES + _EDGES_PER_SHARE * mass[i] * width
        low, high = np.float32(0), np.float32(2**_BISECTIONS)
        for _ in range(_BISECTIONS):
            middle, below = (low + high) * np.float32(0.5), np.float32(0)
            for j in range(width):
                below += np.float32(reduced[i, j] <= middle)
            low, high = (middle, high) if below < quota else (low, middle)
        thresholds[i] = high
    return thresholds


@kernel
def _is_feasible(
    sources: np.ndarray,
    u: np.ndarray,
    targets: np.ndarray,
    v: np.ndarray,
    cost_bounds: np.ndarray,
    g: np.ndarray,
    vectors: np.ndarray,
    step: float,
) -> bool:
    """Whether no edge costs less than ``u`` of its source and ``v`` and ``g`` of its target."""
    for j in range(len(v)):
        v[j] += g[j] * step
    for i in range(len(u)):
        for j in range(len(v)):
            price = u[i] + v[j]
            if price > cost_bounds[i, j] * step and price > _distance(
                vectors, sources[i], targets[j]
            ):
                return False
    return True
