"""Exact transport between two bags of words, always solved by POT's network simplex.

    minimise  Σ flow(i, j) · |xᵢ - yⱼ|   with row sums b, column sums a, and flow ≥ 0

Given nearly optimal potentials, POT is handed only the few edges that they favour, which is about
four times as fast. The answer counts only if its own potentials are feasible on every edge, which
proves it optimal for the whole problem; otherwise the whole problem is solved. The word table's
bytes settle nearly every edge, so few distances are ever computed in full.
"""

from typing import NamedTuple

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


class Problem(NamedTuple):
    """Move ``b`` from the words ``sources`` to ``a`` on ``targets``; each sums to 1.

    ``floors`` is sources x targets. It and the targets' potentials ``g`` are in table units.
    """

    sources: np.ndarray
    b: np.ndarray
    targets: np.ndarray
    a: np.ndarray
    floors: np.ndarray
    g: np.ndarray


@kernel
def ground_costs(vectors: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    costs = np.empty((len(sources), len(targets)))
    for i, source in enumerate(sources):
        for j, target in enumerate(targets):
            costs[i, j] = _apart(vectors, source, target)
    return costs


def optimal_plan(b: np.ndarray, a: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    """The cheapest flow between positive masses that each sum to 1, and its cost."""
    flow, cost, _, _, status = emd_c(b, a, costs, MAX_PIVOTS, 1, None, None)
    if status != _OPTIMAL:
        raise SolverError(
            f"POT stopped with status {status} on articles of {len(b)} and {len(a)} distinct "
            "words, so their distance is unknown. Please report this with the two texts."
        )
    return flow, cost


def optimal_cost(problem: Problem, vectors: np.ndarray, step: float) -> float:
    """The cost of ``optimal_plan``, found faster the better the potentials are."""
    sources, b, targets, a, floors, g = problem
    if min(floors.shape) > EDGES_PER_WORD:
        rows, columns, costs, f, offset = _likely_edges(*problem, vectors, step)
        *_, cost, u, v, status = emd_c_sparse(b, a, rows, columns, costs, MAX_PIVOTS)
        cost += offset
        u += f - _TOLERANCE * cost
        if status == _OPTIMAL and _is_feasible(sources, u, targets, v, floors, g, vectors, step):
            return cost
    return optimal_plan(b, a, ground_costs(vectors, sources, targets))[1]


@kernel
def _apart(vectors: np.ndarray, one: int, other: int) -> float:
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
    floors: np.ndarray,
    g: np.ndarray,
    vectors: np.ndarray,
    step: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """Each word's cheapest edges under the potentials, with more of them for heavier words.

    Their costs come less the potentials. Also returns the sources' potentials, and the value of
    both, which any plan pays.
    """
    reduced, flipped = np.empty(floors.shape, np.float32), np.empty(floors.shape[::-1], np.float32)
    f, offset = np.empty(len(b)), 0.0
    for i in range(len(b)):
        least = np.float32(np.inf)
        for j in range(len(a)):
            least = min(least, np.float32(floors[i, j]) - g[j])
        for j in range(len(a)):
            reduced[i, j] = flipped[j, i] = np.float32(floors[i, j]) - g[j] - least
        f[i] = (least - 1e-3) * step  # so that rounding makes no cost negative
        offset += b[i] * f[i]
    for j in range(len(a)):
        offset += a[j] * g[j] * step
    row_cut, column_cut = _cuts(reduced, b), _cuts(flipped, a)
    chosen, count = np.empty(floors.size + 1, np.int64), 0
    for i in range(len(b)):
        for j in range(len(a)):
            chosen[count] = i << 32 | j
            count += reduced[i, j] <= max(row_cut[i], column_cut[j])
    rows, columns, costs = np.empty(count, np.uint64), np.empty(count, np.uint64), np.empty(count)
    for edge in range(count):
        i, j = chosen[edge] >> 32, chosen[edge] & 0xFFFFFFFF
        rows[edge], columns[edge] = i, j
        costs[edge] = _apart(vectors, sources[i], targets[j]) - f[i] - g[j] * step
    return rows, columns, costs, f, offset


@kernel
def _cuts(reduced: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """For each row, a cost that about its quota of entries do not exceed, by bisection."""
    width = reduced.shape[1]
    cuts = np.empty(len(mass), np.float32)
    for i in range(len(mass)):
        quota = EDGES_PER_WORD - 2 + 3 * mass[i] * width
        low, high = np.float32(0), np.float32(128)
        for _ in range(7):
            middle, below = (low + high) * np.float32(0.5), np.float32(0)
            for j in range(width):
                below += np.float32(reduced[i, j] <= middle)
            low, high = (middle, high) if below < quota else (low, middle)
        cuts[i] = high
    return cuts


@kernel
def _is_feasible(
    sources: np.ndarray,
    u: np.ndarray,
    targets: np.ndarray,
    v: np.ndarray,
    floors: np.ndarray,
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
            if price > floors[i, j] * step and price > _apart(vectors, sources[i], targets[j]):
                return False
    return True
