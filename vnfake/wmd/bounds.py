"""Lower bounds on Word Mover's Distance, cheapest first, in units of the word table.

Under a metric ground cost, the mass that two articles share on a word can stay where it is, so
only the surplus of each moves: ``b`` from the candidate's words i, ``a`` to the query's words j.
Every bound is the value  Σ bᵢ fᵢ + Σ aⱼ gⱼ  of potentials with  fᵢ + gⱼ ≤ cost(i, j),  which by
weak duality never exceeds the optimum. They differ in how hard they look for good potentials.
"""

from typing import NamedTuple

import numpy as np

from vnfake.jit import kernel
from vnfake.wmd.lanes import (
    WIDTH,
    floats,
    least,
    load,
    maximum,
    minimum,
    rough_exp2,
    splat,
    store,
    total,
)
from vnfake.wmd.table import FAR, Rows, row

# Sinkhorn's temperature, in table units, and its number of steps, for each round.
ROUNDS = ((8.0, 2), (4.0, 3), (2.0, 5), (1.0, 8))
_CLOSED = np.float32(-4096)  # the potential of a column that needs no mass
_HUGE = np.float32(1e30)


class Sparse(NamedTuple):
    """The arrays of a CSR or CSC matrix."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray


class Query(NamedTuple):
    """``costs`` is corpus words x query words; ``column`` maps a word to its column, or to -1."""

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
    """Every article's words go to their nearest word in the query: g = 0, for all articles.

    ``nearest`` is corpus words x ``WIDTH`` queries, and the result is queries x articles.
    """
    count = len(corpus.starts) - 1
    bounds = np.empty((WIDTH, count))
    lanes = np.empty(WIDTH, np.float32)
    for article in range(count):
        start, stop = corpus.starts[article], corpus.starts[article + 1]
        value = splat(np.float32(0))
        for at in range(start, stop):
            distances = floats(load(nearest, corpus.indices[at] * WIDTH))
            value = value + splat(np.float32(corpus.values[at])) * distances
        store(lanes, 0, value * splat(np.float32(1 - (stop - start + 8) * 2.0**-23)))
        for lane in range(WIDTH):
            bounds[lane, article] = lanes[lane]
    return bounds


@kernel
def add_overflow(
    bounds: np.ndarray, by_word: Sparse, rows: Rows, words: np.ndarray, mass: np.ndarray
) -> None:
    """Tighten ``relaxed``: an article's surplus on a query word must go to another query word."""
    columns = rows.kept.shape[1]
    for j, word in enumerate(words):
        distances, gap = row(rows, word), FAR
        for other in words:
            if other != word:
                gap = min(gap, distances[other] if other < columns else 0)
        for at in range(by_word.starts[word], by_word.starts[word + 1]):
            bounds[by_word.indices[at]] += gap * max(by_word.values[at] - mass[j], 0.0)


@kernel
def surplus(query: Query, corpus: Sparse, article: int) -> Surplus:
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
def greedy(costs: np.ndarray, left: Surplus) -> float:
    """One side takes its cheapest costs, and the other the most that is then feasible.

    Both orders are tried, in bytes.
    """
    width = costs.shape[1]
    scratch = np.full((3, width), FAR, np.uint8)
    closed, g_first, g_second = scratch[0], scratch[1], scratch[2]
    for j in range(width):
        closed[j] = 0 if left.a[j] > 0 else FAR
    rows_first = columns_first = 0.0
    for i, word in enumerate(left.words):
        best = splat(np.uint8(FAR))
        for at in range(0, width, WIDTH):
            cost = load(costs, word * width + at)
            best = minimum(best, maximum(cost, load(closed, at)))
            store(g_first, at, minimum(load(g_first, at), cost))
        f = least(best)
        rows_first += f * left.b[i]
        for at in range(0, width, WIDTH):
            reduced = load(costs, word * width + at) - splat(f)
            store(g_second, at, minimum(load(g_second, at), reduced))
    for i, word in enumerate(left.words):
        best = splat(np.uint8(FAR))
        for at in range(0, width, WIDTH):
            reduced = load(costs, word * width + at) - load(g_first, at)
            best = minimum(best, maximum(reduced, load(closed, at)))
        columns_first += least(best) * left.b[i]
    for j in range(width):
        rows_first += g_second[j] * left.a[j]
        columns_first += g_first[j] * left.a[j]
    return max(rows_first, columns_first)


@kernel
def sinkhorn(
    costs: np.ndarray, left: Surplus, known: float, limit: float, g: np.ndarray
) -> tuple[float, bool]:
    """Potentials from rounds of entropic transport, made feasible after each round.

    Improves on the ``known`` bound until it passes ``limit``. Returns the bound and whether every
    round was run, and leaves the query's potentials in ``g``.
    """
    mass = left.b.sum()
    g[:] = 0
    if mass <= 0 or left.a.sum() <= 0:
        return 0.0, True
    f = np.empty(len(left.words), np.float32)
    plan = np.empty((len(f), len(g)), np.float32)
    best = max(known, _make_feasible(costs, left, f, g))
    for temperature, steps in ROUNDS:
        if best > limit:
            return best, False
        _balance(costs, left, f, g, plan, temperature, steps)
        best = max(best, _make_feasible(costs, left, f, g))
    return best, True


@kernel
def _make_feasible(costs: np.ndarray, left: Surplus, f: np.ndarray, g: np.ndarray) -> float:
    """Two c-transforms: the best f for g, then the best g for that f. Returns their value."""
    width = len(g)
    for j in range(width):
        g[j] = g[j] if left.a[j] > 0 else _CLOSED
    raised = np.full(width, _HUGE, np.float32)
    value = 0.0
    for i, word in enumerate(left.words):
        best = splat(_HUGE)
        for at in range(0, width, WIDTH):
            best = minimum(best, floats(load(costs, word * width + at)) - load(g, at))
        f[i] = least(best)
        value += (f[i] - 1e-3) * left.b[i]  # far more than float32 can have rounded up
        own = splat(f[i])
        for at in range(0, width, WIDTH):
            reduced = floats(load(costs, word * width + at)) - own
            store(raised, at, minimum(load(raised, at), reduced))
    for j in range(width):
        g[j] = raised[j] if left.a[j] > 0 else _CLOSED
        value += raised[j] * left.a[j]
    return value


@kernel
def _balance(
    costs: np.ndarray,
    left: Surplus,
    f: np.ndarray,
    g: np.ndarray,
    plan: np.ndarray,
    temperature: float,
    steps: int,
) -> None:
    """Improve g by over-relaxed Sinkhorn steps. Errors here can loosen a bound, never break it."""
    width, mass = len(g), left.b.sum()
    rate, floor = splat(np.float32(1 / (temperature * np.log(2)))), splat(np.float32(-40))
    for i, word in enumerate(left.words):
        own = splat(f[i])
        for at in range(0, width, WIDTH):
            slack = own + load(g, at) - floats(load(costs, word * width + at))
            store(plan, i * width + at, rough_exp2(maximum(slack * rate, floor)))
    scratch = np.empty((3, width), np.float32)
    wanted, scale, received = scratch[0], scratch[1], scratch[2]
    for j in range(width):
        wanted[j], scale[j] = left.a[j] / mass, 1
    for _ in range(steps):
        received[:] = 0
        for i in range(len(f)):
            sent = splat(np.float32(0))
            for at in range(0, width, WIDTH):
                sent = sent + load(plan, i * width + at) * load(scale, at)
            share = splat(np.float32(left.b[i] / (mass * total(sent))))
            for at in range(0, width, WIDTH):
                store(received, at, load(received, at) + share * load(plan, i * width + at))
        for j in range(width):
            ratio = wanted[j] / (received[j] * scale[j] + np.float32(1e-30))
            stretched = scale[j] * ratio * np.sqrt(min(ratio, np.float32(4)))
            scale[j] = min(max(stretched, np.float32(1e-6)), np.float32(1e6))
    for j in range(width):
        g[j] += temperature * np.log(scale[j])
