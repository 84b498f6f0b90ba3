"""Exact transport between two bags of words, always solved by POT's network simplex.

    minimise  Σ flow(i, j) · |xᵢ - yⱼ|   with row sums b, column sums a, and flow ≥ 0

Given nearly optimal potentials, POT is handed only the few edges that they favour, which is about
four times as fast. The answer counts only if its own potentials are feasible on every edge, which
proves it optimal for the whole problem; otherwise the whole problem is solved.
"""

import numpy as np
from ot.lp.emd_wrap import emd_c, emd_c_sparse

from vnfake.errors import VnfakeError
from vnfake.jit import kernel

MAX_PIVOTS = 10**8
EDGES_PER_WORD = 8
_OPTIMAL = 1
_TOLERANCE = 1e-12


class SolverError(VnfakeError):
    """POT did not reach the optimum, so there is no distance to report."""


def ground_costs(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Euclidean distances between the rows of two float64 arrays, accurate near zero too."""
    costs = x @ y.T
    _products_to_distances(costs, x, y)
    return costs


def optimal_plan(b: np.ndarray, a: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    """The cheapest flow between positive masses with equal sums, and its cost."""
    mass = b.sum()
    flow, cost, _, _, status = emd_c(b / mass, a / a.sum(), costs, MAX_PIVOTS, 1, None, None)
    if status != _OPTIMAL:
        raise SolverError(
            f"POT stopped with status {status} on articles of {len(b)} and {len(a)} distinct "
            "words, so their distance is unknown. Please report this with the two texts."
        )
    return flow * mass, cost * mass


def optimal_cost(b: np.ndarray, a: np.ndarray, costs: np.ndarray, g: np.ndarray) -> float:
    """The cost of ``optimal_plan``, found faster the better the potentials ``g`` of ``a`` are."""
    if min(costs.shape) > 2 * EDGES_PER_WORD:
        mass = b.sum()
        b_unit, a_unit = b / mass, a / a.sum()
        rows, columns, reduced, offset = _likely_edges(b_unit, a_unit, costs, g)
        *_, cost, u, v, status = emd_c_sparse(
            b_unit, a_unit, rows, columns, reduced[rows, columns], MAX_PIVOTS
        )
        if status == _OPTIMAL and _is_feasible(reduced, u, v, _TOLERANCE * (offset + cost)):
            return (offset + cost) * mass
    return optimal_plan(b, a, costs)[1]


@kernel
def _products_to_distances(products: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    left, right = (x * x).sum(axis=1), (y * y).sum(axis=1)
    for i in range(len(x)):
        line = products[i]
        for j in range(len(y)):
            line[j] = left[i] + right[j] - 2 * line[j]
        for j in range(len(y)):
            if line[j] < 1e-3 * (left[i] + right[j]):  # the subtraction has eaten the digits
                line[j] = 0
                for axis in range(x.shape[1]):
                    line[j] += (x[i, axis] - y[j, axis]) ** 2
        for j in range(len(y)):
            line[j] = np.sqrt(line[j])


@kernel
def _likely_edges(
    b: np.ndarray, a: np.ndarray, costs: np.ndarray, g: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Each word's cheapest edges under the potentials, with more of them for heavier words.

    Also returns the costs less the potentials, and the potentials' value, which any plan pays.
    """
    reduced = np.empty_like(costs)
    offset = 0.0
    for i in range(len(b)):
        f = np.inf
        for j in range(len(a)):
            f = min(f, costs[i, j] - g[j])
        for j in range(len(a)):
            reduced[i, j] = costs[i, j] - g[j] - f
        offset += b[i] * f
    for j in range(len(a)):
        offset += a[j] * g[j]
    row_cut, column_cut = _cuts(reduced, b), _cuts(reduced.T.copy(), a)
    edges, count = np.empty((2, costs.size + 1), np.uint64), 0
    for i in range(len(b)):
        for j in range(len(a)):
            if reduced[i, j] <= max(row_cut[i], column_cut[j]):
                edges[0, count], edges[1, count] = i, j
                count += 1
    return edges[0, :count].copy(), edges[1, :count].copy(), reduced, offset


@kernel
def _cuts(reduced: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """For each row, a cost that about its quota of entries do not exceed, by bisection."""
    width = reduced.shape[1]
    cuts = np.empty(len(mass))
    for i in range(len(mass)):
        line, quota = reduced[i], EDGES_PER_WORD - 2 + 3 * mass[i] * width
        low, high = 0.0, 2 * line.sum() / width
        for _ in range(7):
            middle, below = (low + high) / 2, 0
            for j in range(width):
                below += line[j] <= middle
            low, high = (middle, high) if below < quota else (low, middle)
        cuts[i] = high
    return cuts


@kernel
def _is_feasible(costs: np.ndarray, u: np.ndarray, v: np.ndarray, tolerance: float) -> bool:
    feasible = 0
    for i in range(len(u)):
        for j in range(len(v)):
            feasible += costs[i, j] - u[i] - v[j] >= -tolerance
    return feasible == costs.size
