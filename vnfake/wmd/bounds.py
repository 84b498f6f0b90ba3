"""Lower bounds on Word Mover's Distance, cheapest first, in units of the word table.

Under a metric ground cost, the mass that two articles share on a word can stay where it is, so
only the surplus of each moves: ``b`` from the candidate's words i, ``a`` to the query's words j.
Every bound is the value  Σ bᵢ fᵢ + Σ aⱼ gⱼ  of potentials with  fᵢ + gⱼ ≤ cost(i, j),  which by
weak duality never exceeds the optimum. They differ in how hard they look for good potentials.

All start from the query's *tolls*: the potentials -gⱼ that are best against the corpus as a whole.
A word that lies near many others cannot take all their mass, so it charges for it.
"""

from typing import NamedTuple

import numpy as np

from vnfake.jit import kernel
from vnfake.wmd.simd import (
    WIDTH,
    fast_exp2,
    load,
    maximum,
    minimum,
    reduce_min,
    reduce_sum,
    splat,
    store,
    to_float,
)
from vnfake.wmd.table import MAX_COST

# Sinkhorn's temperature, in table units, and its number of steps, for each round.
ROUNDS = ((7.0, 2), (4.0, 3), (2.0, 5), (1.0, 8))
FINE_ROUNDS = ((2.0, 12), (1.2, 14), (0.6, 12))  # more, to decide a near-tie without POT
TOLL_ROUND = (8.0, 6)  # the same, for a query's tolls
_ROWS_AT_ONCE = 16  # of the entropic plan, which then stay in the fastest cache
_NO_DEMAND = np.float32(-4096)  # the potential of a column that needs no mass
_HUGE = np.float32(1e30)
_TINY = np.float32(1e-30)  # keeps a division away from zero
_MIN_EXPONENT = np.float32(-40)  # of 2, for an entry of the entropic plan
_MAX_OVER_RELAXATION = np.float32(4)
_MIN_SCALE, _MAX_SCALE = np.float32(1e-6), np.float32(1e6)  # of Sinkhorn's scaling factors
POTENTIAL_MARGIN = 1e-3  # far more than float32 can have rounded a potential up


class Sparse(NamedTuple):
    """The arrays of a CSR or CSC matrix."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray


class Query(NamedTuple):
    """One query, padded to a ``width`` that is a multiple of ``WIDTH``.

    ``words`` has shape (n_query_words,) and ``mass`` (width,). ``costs``, of shape
    (n_words, width), holds the table's distance from every word to each of the query's.
    ``column``, of shape (n_words,), gives a word's column in ``costs``, or -1 if it has none.
    ``tolls``, of shape (width,), holds bytes.
    """

    words: np.ndarray
    mass: np.ndarray
    column: np.ndarray
    costs: np.ndarray
    tolls: np.ndarray


class Surplus(NamedTuple):
    """What is left to move: ``b`` on the candidate's ``words``, ``a`` on the query's columns."""

    words: np.ndarray
    b: np.ndarray
    a: np.ndarray


@kernel
def find_tolls(costs: np.ndarray, mass: np.ndarray, tolls: np.ndarray) -> None:
    """Find a query's tolls by entropic transport from a sample of the corpus's words.

    Any tolls give true bounds; good ones give tight bounds.

    Parameters
    ----------
    costs : uint8 ndarray of shape (n_sampled, width)
        The cost from each sampled word to each of the query's.
    mass : ndarray of shape (width,)
        The query's weights, padded with zeros.
    tolls : uint8 ndarray of shape (n_query_words,)
        Receives the tolls. The least is 0.
    """
    count, width = costs.shape
    sample = Surplus(np.empty(count, np.int32), np.empty(count), mass)
    f, g = np.empty(count, np.float32), np.empty(width, np.float32)
    for i in range(count):
        sample.words[i], sample.b[i] = i, 1 / count
    for j in range(width):
        g[j] = _NO_DEMAND * (mass[j] <= 0)
    _make_feasible(costs, sample, f, g)
    _sinkhorn_steps(costs, sample, f, g, np.empty((count, width), np.float32), *TOLL_ROUND)
    highest = max(g)
    for j in range(len(tolls)):
        tolls[j] = min(round(highest - g[j]), MAX_COST)


@kernel
def surplus(query: Query, corpus: Sparse, article: int) -> Surplus:
    """Cancel the mass that an article and the query share.

    Parameters
    ----------
    query : Query
        The query's words, masses and costs.
    corpus : Sparse
        The word weights, articles x words, as CSR.
    article : int
        The article's row.

    Returns
    -------
    Surplus
        ``words`` and ``b`` of shape (n_sources,), and ``a`` of shape (width,).
    """
    start, stop = corpus.starts[article], corpus.starts[article + 1]
    words, b = np.empty(stop - start, np.int32), np.empty(stop - start)
    a, count = query.mass.copy(), 0
    for at in range(start, stop):
        word, mass = corpus.indices[at], corpus.values[at]
        j = query.column[word]
        if j >= 0:
            mass, a[j] = mass - a[j], max(a[j] - mass, 0.0)
        words[count], b[count] = word, mass
        count += mass > 0
    return Surplus(words[:count], b[:count], a)


@kernel
def greedy(query: Query, residual: Surplus, f: np.ndarray, g: np.ndarray) -> float:
    """A bound from greedy potentials, in byte arithmetic.

    Each word pays its cheapest cost and toll. Then each toll falls as far as stays feasible.

    Parameters
    ----------
    query : Query
        The query's costs and tolls.
    residual : Surplus
        The mass that has to move.
    f, g : float32 ndarray of shape (n_sources,) and (width,)
        Receive the potentials.

    Returns
    -------
    float
        A lower bound on the distance, in table units.
    """
    costs, width = query.costs, len(g)
    tolls, slack = np.empty(width, np.uint8), np.full(width, MAX_COST, np.uint8)
    for j in range(width):
        tolls[j] = query.tolls[j] if residual.a[j] > 0 else MAX_COST
    value = 0.0
    for i, word in enumerate(residual.words):
        best = splat(np.uint8(MAX_COST))
        for at in range(0, width, WIDTH):
            best = minimum(best, load(costs, word * width + at) + load(tolls, at))
        f[i] = least = reduce_min(best)
        value += least * residual.b[i]
        for at in range(0, width, WIDTH):
            reduced = load(costs, word * width + at) + load(tolls, at) - splat(least)
            store(slack, at, minimum(load(slack, at), reduced))
    for j in range(width):
        g[j] = np.float32(slack[j]) - np.float32(tolls[j]) + _NO_DEMAND * (residual.a[j] <= 0)
        value += g[j] * residual.a[j]
    return value - POTENTIAL_MARGIN


@kernel
def sinkhorn(
    costs: np.ndarray,
    residual: Surplus,
    known: float,
    limit: float,
    f: np.ndarray,
    g: np.ndarray,
) -> tuple[float, bool]:
    """A bound from rounds of entropic transport, with the potentials made feasible after each.

    Parameters
    ----------
    costs : uint8 ndarray of shape (n_words, width)
        The query's ``costs``.
    residual : Surplus
        The mass that has to move.
    known : float
        The best bound so far.
    limit : float
        Stop as soon as the bound is above this.
    f, g : float32 ndarray of shape (n_sources,) and (width,)
        Feasible potentials to start from. They are improved in place.

    Returns
    -------
    bound : float
        A lower bound on the distance, in table units.
    finished : bool
        Whether every round was run.
    """
    if residual.b.sum() <= 0 or residual.a.sum() <= 0:
        return 0.0, True
    best, plan = known, np.empty((len(f), len(g)), np.float32)
    for temperature, steps in ROUNDS:
        if best > limit:
            return best, False
        _sinkhorn_steps(costs, residual, f, g, plan, temperature, steps)
        best = max(best, _make_feasible(costs, residual, f, g))
    return best, True


@kernel
def polished(costs: np.ndarray, residual: Surplus, g: np.ndarray) -> float:
    """Continue a finished ``sinkhorn`` bound until it is within rounding of the table's optimum.

    Parameters
    ----------
    costs, residual, g
        As ``sinkhorn`` left them.

    Returns
    -------
    float
        A lower bound on the distance, in table units.
    """
    if residual.b.sum() <= 0 or residual.a.sum() <= 0:
        return 0.0
    f, plan = np.empty(len(residual.b), np.float32), np.empty((len(residual.b), len(g)), np.float32)
    best = _make_feasible(costs, residual, f, g)
    for temperature, steps in FINE_ROUNDS:
        _sinkhorn_steps(costs, residual, f, g, plan, temperature, steps)
        best = max(best, _make_feasible(costs, residual, f, g))
    return best


@kernel
def _make_feasible(costs: np.ndarray, residual: Surplus, f: np.ndarray, g: np.ndarray) -> float:
    """Two c-transforms: the best f for g, then the best g for that f. Returns their value."""
    width, value = len(g), 0.0
    for i, word in enumerate(residual.words):
        best = splat(_HUGE)
        for at in range(0, width, WIDTH):
            best = minimum(best, to_float(load(costs, word * width + at)) - load(g, at))
        f[i] = reduce_min(best)
        value += (f[i] - POTENTIAL_MARGIN) * residual.b[i]
    for at in range(0, width, WIDTH):
        best = splat(_HUGE)
        for i, word in enumerate(residual.words):
            best = minimum(best, to_float(load(costs, word * width + at)) - splat(f[i]))
        store(g, at, best)
    for j in range(width):
        value += g[j] * residual.a[j]
        g[j] += _NO_DEMAND * (residual.a[j] <= 0)
    return value


@kernel
def _sinkhorn_steps(
    costs: np.ndarray,
    residual: Surplus,
    f: np.ndarray,
    g: np.ndarray,
    plan: np.ndarray,
    temperature: float,
    steps: int,
) -> None:
    """Improve g by over-relaxed Sinkhorn steps. Errors here can loosen a bound, never break it."""
    width, mass = len(g), residual.b.sum()
    rate = splat(np.float32(1 / (temperature * np.log(2))))
    floor = splat(_MIN_EXPONENT)
    for i, word in enumerate(residual.words):
        f_i = splat(f[i])
        for at in range(0, width, WIDTH):
            slack = f_i + load(g, at) - to_float(load(costs, word * width + at))
            store(plan, i * width + at, fast_exp2(maximum(slack * rate, floor)))
    scratch, sending = np.empty((3, width), np.float32), np.empty((2, len(f)), np.float32)
    demand, scale, received = scratch[0], scratch[1], scratch[2]
    supply, share = sending[0], sending[1]
    for i in range(len(f)):
        supply[i] = residual.b[i] / mass
    for j in range(width):
        demand[j], scale[j] = residual.a[j] / mass, 1
    for _ in range(steps):
        received[:] = 0
        for first in range(0, len(f), _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, len(f))
            for i in range(first, last):
                sent = splat(np.float32(0))
                for at in range(0, width, WIDTH):
                    sent = sent + load(plan, i * width + at) * load(scale, at)
                share[np.uint64(i)] = supply[np.uint64(i)] / reduce_sum(sent)
            for at in range(0, width, WIDTH):
                total = load(received, at)
                for i in range(first, last):
                    total = total + splat(share[np.uint64(i)]) * load(plan, i * width + at)
                store(received, at, total)
        for j in range(width):
            ratio = demand[j] / (received[j] * scale[j] + _TINY)
            over_relaxed = scale[j] * ratio * np.sqrt(min(ratio, _MAX_OVER_RELAXATION))
            scale[j] = min(max(over_relaxed, _MIN_SCALE), _MAX_SCALE)
    for j in range(width):
        g[j] += temperature * np.log(scale[j])
