"""The first and cheapest bound, for a block of queries against every article at once.

It is the relaxed WMD of Kusner et al. with tolls: each of an article's words moves to the query
word whose cost and toll are least, and the query then pays all its tolls back. Mass that the two
share does neither. Each lane of a vector serves one query.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from vnfake.jit import kernel
from vnfake.wmd.bounds import Sparse, find_tolls
from vnfake.wmd.simd import WIDTH, load, minimum, padded, splat, store, to_float, transpose_tile
from vnfake.wmd.table import EPSILON, MAX_COST, TableRows, row

FAR = 1e30  # the bound for an empty article
_SPARE_ROUNDINGS = 8
_LARGEST_SUM = 4 * MAX_COST  # of the sizes of all the terms of one bound


@register_jitable
def rounding_margin(terms: Any) -> Any:
    """Return the most that float32 can add to a bound of so many ``terms``, in table units."""
    return (terms + _SPARE_ROUNDINGS) * EPSILON * _LARGEST_SUM


@kernel
def block_tolls(queries: Sparse, rows: TableRows, sample: np.ndarray) -> np.ndarray:
    """Find the tolls of a block of queries.

    Parameters
    ----------
    queries : Sparse
        The word weights, queries x words, as CSR.
    rows : TableRows
        Table rows that include those of the queries' words.
    sample : int32 ndarray of shape (n_sampled,)
        Words, drawn in proportion to their mass in the corpus.

    Returns
    -------
    uint8 ndarray of shape (n_entries,)
        A toll for each of ``queries.values``.
    """
    tolls = np.empty(len(queries.values), np.uint8)
    for n in range(len(queries.starts) - 1):
        start, count = queries.starts[n], queries.starts[n + 1] - queries.starts[n]
        if not count:
            continue
        width = padded(count)
        mass, costs = np.zeros(width), np.zeros((len(sample), width), np.uint8)
        for j in range(count):
            mass[j], distances = queries.values[start + j], row(rows, queries.indices[start + j])
            for i, other in enumerate(sample):
                costs[i, j] = distances[other]
        find_tolls(costs, mass, tolls[start : start + count])
    return tolls


@kernel
def relaxed(corpus: Sparse, queries: Sparse, tolls: np.ndarray, rows: TableRows) -> np.ndarray:
    """Bound the distance from each query of a block to each article.

    Parameters
    ----------
    corpus, queries : Sparse
        The word weights of the articles, and of up to ``WIDTH`` queries, as CSR.
    tolls : uint8 ndarray of shape (n_entries,)
        From ``block_tolls``.
    rows : TableRows
        Table rows that include those of the queries' words.

    Returns
    -------
    float32 ndarray of shape (WIDTH, n_articles)
        The bounds, in table units.
    """
    cheapest = _cheapest(queries, tolls, rows)
    # Each word that a query holds has a slot. Slot 0, which all other words share, has no mass.
    slots, used = np.zeros(len(cheapest), np.uint32), 1
    masses = np.zeros((len(tolls) + 1, WIDTH), np.float32)
    savings = np.zeros((len(tolls) + 1, WIDTH), np.float32)  # for each unit of shared mass
    paid_back, longest = np.zeros(WIDTH, np.float32), 0
    for lane in range(len(queries.starts) - 1):
        longest = max(longest, queries.starts[lane + 1] - queries.starts[lane])
        for at in range(queries.starts[lane], queries.starts[lane + 1]):
            word, toll = queries.indices[at], np.float32(tolls[at])
            paid_back[lane] += toll * queries.values[at]
            if word < len(slots):
                if not slots[word]:
                    slots[word], used = used, used + 1
                masses[slots[word], lane] = queries.values[at]
                savings[slots[word], lane] = cheapest[word, lane] - toll

    count = len(corpus.starts) - 1
    bounds, lanes = np.empty((WIDTH, count), np.float32), np.empty(WIDTH, np.float32)
    for article in range(count):
        start, stop = corpus.starts[article], corpus.starts[article + 1]
        margin = rounding_margin(stop - start + longest)
        value = splat(np.float32(-margin if stop > start else FAR)) - load(paid_back, 0)
        for at in range(np.uint64(start), np.uint64(stop)):
            word, mass = corpus.indices[at], splat(np.float32(corpus.values[at]))
            slot = slots[word] * WIDTH
            saved = minimum(mass, load(masses, slot)) * load(savings, slot)
            value = value + (mass * to_float(load(cheapest, word * WIDTH)) - saved)
        store(lanes, 0, value)
        for lane in range(WIDTH):
            bounds[lane, article] = lanes[lane]
    return bounds


@kernel
def _cheapest(queries: Sparse, tolls: np.ndarray, rows: TableRows) -> np.ndarray:
    """For each word and each query, the least cost and toll: shape (n_words, WIDTH)."""
    columns = rows.cached.shape[1]
    tiles, best = np.empty((columns, WIDTH), np.uint8), np.empty(columns, np.uint8)
    for lane in range(len(queries.starts) - 1):
        best[:] = MAX_COST
        for at in range(queries.starts[lane], queries.starts[lane + 1]):
            distances, toll = row(rows, queries.indices[at]), splat(tolls[at])
            for start in range(0, columns, WIDTH):
                store(best, start, minimum(load(best, start), load(distances, start) + toll))
        for start in range(0, columns, WIDTH):
            store(tiles, (start + lane) * WIDTH, load(best, start))
    cheapest = np.empty((columns, WIDTH), np.uint8)
    for start in range(0, tiles.size, WIDTH * WIDTH):
        transpose_tile(tiles, start, cheapest, start, WIDTH)
    return cheapest
