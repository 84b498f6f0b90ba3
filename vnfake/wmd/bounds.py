"""Lower bounds on Word Mover's Distance, cheapest first, in units of the word table.

Under a metric ground cost, the mass that two articles share on a word can stay where it is, so
only the surplus of each moves: ``b`` from the candidate's words i, ``a`` to the query's words j.
Every bound is the value  Σ bᵢ fᵢ + Σ aⱼ gⱼ  of potentials with  fᵢ + gⱼ ≤ cost(i, j),  which by
weak duality never exceeds the optimum. They differ in how hard they look for good potentials.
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
from vnfake.wmd.table import EPSILON, MAX_COST, TableRows, row

# Sinkhorn's temperature, in table units, and its number of steps, for each round.
ROUNDS = ((8.0, 2), (4.0, 3), (2.0, 5), (1.0, 8))
_NO_DEMAND = np.float32(-4096)  # the potential of a column that needs no mass
_HUGE = np.float32(1e30)
_TINY = np.float32(1e-30)  # keeps a division away from zero
_MIN_EXPONENT = np.float32(-40)  # of 2, for an entry of the entropic plan
_MAX_OVER_RELAXATION = np.float32(4)
MIN_SCALE, MAX_SCALE = 1e-6, 1e6  # the range of Sinkhorn's scaling factors
POTENTIAL_MARGIN = 1e-3  # far more than float32 can have rounded a potential up
SPARE_ROUNDINGS = 8  # a float32 sum is shrunk by one rounding for each term, and by these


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
    """

    words: np.ndarray
    mass: np.ndarray
    column: np.ndarray
    costs: np.ndarray


class Surplus(NamedTuple):
    """What is left to move: ``b`` on the candidate's ``words``, ``a`` on the query's columns."""

    words: np.ndarray
    b: np.ndarray
    a: np.ndarray


@kernel
def relaxed(corpus: Sparse, nearest: np.ndarray) -> np.ndarray:
    """The relaxed WMD: each of an article's words moves to the query's nearest word (g = 0).

    Parameters
    ----------
    corpus : Sparse
        The word weights, articles x words, as CSR.
    nearest : uint8 ndarray of shape (n_words, WIDTH)
        For each word and each query of a block, the cost to the query's nearest word.

    Returns
    -------
    ndarray of shape (WIDTH, n_articles)
        A lower bound for each query and article, in table units.
    """
    count = len(corpus.starts) - 1
    bounds = np.empty((WIDTH, count))
    lanes = np.empty(WIDTH, np.float32)
    for article in range(count):
        start, stop = corpus.starts[article], corpus.starts[article + 1]
        value = splat(np.float32(0))
        for at in range(start, stop):
            distances = to_float(load(nearest, corpus.indices[at] * WIDTH))
            value = value + splat(np.float32(corpus.values[at])) * distances
        store(lanes, 0, value * splat(np.float32(1 - (stop - start + SPARE_ROUNDINGS) * EPSILON)))
        for lane in range(WIDTH):
            bounds[lane, article] = lanes[lane]
    return bounds


@kernel
def add_overflow(
    bounds: np.ndarray, by_word: Sparse, rows: TableRows, words: np.ndarray, mass: np.ndarray
) -> None:
    """Tighten ``relaxed``: an article's surplus on a query word must go to another query word.

    Parameters
    ----------
    bounds : ndarray of shape (n_articles,)
        One query's relaxed bounds. They are raised in place.
    by_word : Sparse
        The word weights, articles x words, as CSC.
    rows : TableRows
        Table rows that include those of ``words``.
    words : int ndarray of shape (n_query_words,)
        The query's words.
    mass : ndarray of shape (n_query_words,)
        Their weights.
    """
    columns = rows.cached.shape[1]
    for j, word in enumerate(words):
        distances, gap = row(rows, word), MAX_COST
        for other in words:
            if other != word:
                gap = min(gap, distances[other] if other < columns else 0)
        for at in range(by_word.starts[word], by_word.starts[word + 1]):
            bounds[by_word.indices[at]] += gap * max(by_word.values[at] - mass[j], 0.0)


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
def greedy(costs: np.ndarray, residual: Surplus) -> float:
    """A bound from greedy potentials, in byte arithmetic.

    One side takes its cheapest costs, and the other the most that is then feasible. Both orders
    are tried.

    Parameters
    ----------
    costs : uint8 ndarray of shape (n_words, width)
        The query's ``costs``.
    residual : Surplus
        The mass that has to move.

    Returns
    -------
    float
        A lower bound on the distance, in table units.
    """
    width = costs.shape[1]
    scratch = np.full((3, width), MAX_COST, np.uint8)
    no_demand, g_first, g_second = scratch[0], scratch[1], scratch[2]
    for j in range(width):
        no_demand[j] = 0 if residual.a[j] > 0 else MAX_COST
    rows_first = columns_first = 0.0
    for i, word in enumerate(residual.words):
        best = splat(np.uint8(MAX_COST))
        for at in range(0, width, WIDTH):
            cost = load(costs, word * width + at)
            best = minimum(best, maximum(cost, load(no_demand, at)))
            store(g_first, at, minimum(load(g_first, at), cost))
        f = reduce_min(best)
        rows_first += f * residual.b[i]
        for at in range(0, width, WIDTH):
            reduced = load(costs, word * width + at) - splat(f)
            store(g_second, at, minimum(load(g_second, at), reduced))
    for i, word in enumerate(residual.words):
        best = splat(np.uint8(MAX_COST))
        for at in range(0, width, WIDTH):
            reduced = load(costs, word * width + at) - load(g_first, at)
            best = minimum(best, maximum(reduced, load(no_demand, at)))
        columns_first += reduce_min(best) * residual.b[i]
    for j in range(width):
        rows_first += g_second[j] * residual.a[j]
        columns_first += g_first[j] * residual.a[j]
    return max(rows_first, columns_first)


@kernel
def sinkhorn(
    costs: np.ndarray, residual: Surplus, known: float, limit: float, g: np.ndarray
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
    g : float32 ndarray of shape (width,)
        Receives the query's potentials.

    Returns
    -------
    bound : float
        A lower bound on the distance, in table units.
    finished : bool
        Whether every round was run.
    """
    mass = residual.b.sum()
    g[:] = 0
    if mass <= 0 or residual.a.sum() <= 0:
        return 0.0, True
    f = np.empty(len(residual.words), np.float32)
    plan = np.empty((len(f), len(g)), np.float32)
    best = max(known, _make_feasible(costs, residual, f, g))
    for temperature, steps in ROUNDS:
        if best > limit:
            return best, False
        _sinkhorn_steps(costs, residual, f, g, plan, temperature, steps)
        best = max(best, _make_feasible(costs, residual, f, g))
    return best, True


@kernel
def _make_feasible(costs: np.ndarray, residual: Surplus, f: np.ndarray, g: np.ndarray) -> float:
    """Two c-transforms: the best f for g, then the best g for that f. Returns their value."""
    width = len(g)
    for j in range(width):
        g[j] = g[j] if residual.a[j] > 0 else _NO_DEMAND
    new_g = np.full(width, _HUGE, np.float32)
    value = 0.0
    for i, word in enumerate(residual.words):
        best = splat(_HUGE)
        for at in range(0, width, WIDTH):
            best = minimum(best, to_float(load(costs, word * width + at)) - load(g, at))
        f[i] = reduce_min(best)
        value += (f[i] - POTENTIAL_MARGIN) * residual.b[i]
        f_i = splat(f[i])
        for at in range(0, width, WIDTH):
            reduced = to_float(load(costs, word * width + at)) - f_i
            store(new_g, at, minimum(load(new_g, at), reduced))
    for j in range(width):
        g[j] = new_g[j] if residual.a[j] > 0 else _NO_DEMAND
        value += new_g[j] * residual.a[j]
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
    scratch = np.empty((3, width), np.float32)
    demand, scale, received = scratch[0], scratch[1], scratch[2]
    for j in range(width):
        demand[j], scale[j] = residual.a[j] / mass, 1
    for _ in range(steps):
        received[:] = 0
        for i in range(len(f)):
            sent = splat(np.float32(0))
            for at in range(0, width, WIDTH):
                sent = sent + load(plan, i * width + at) * load(scale, at)
            share = splat(np.float32(residual.b[i] / (mass * reduce_sum(sent))))
            for at in range(0, width, WIDTH):
                store(received, at, load(received, at) + share * load(plan, i * width + at))
        for j in range(width):
            ratio = demand[j] / (received[j] * scale[j] + _TINY)
            over_relaxed = scale[j] * ratio * np.sqrt(min(ratio, _MAX_OVER_RELAXATION))
            scale[j] = min(max(over_relaxed, np.float32(MIN_SCALE)), np.float32(MAX_SCALE))
    for j in range(width):
        g[j] += temperature * np.log(scale[j])
