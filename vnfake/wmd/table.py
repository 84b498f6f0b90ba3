"""Distances between words, rounded down to one byte each.

A transport cost only falls when ground costs do, so every lower bound taken on this table holds
for the true distances. Bytes let the bounds work on 32 words at a time, and make it affordable to
keep the rows of common words, which every article asks for.
"""

from typing import NamedTuple

import numpy as np

from vnfake.jit import ParallelMap, kernel
from vnfake.wmd.simd import WIDTH, interleave, load, minimum, padded, store

MAX_COST = 255  # one byte
TYPICAL_COST = MAX_COST / 1.1  # the usual distance between two words
CACHE_BYTES = 2**28
EPSILON = 2.0**-23  # the relative size of one float32 rounding
_SPARE_ROUNDINGS = 16
_TILES_AT_ONCE = 8
_ROWS_AT_ONCE = 96


class TableRows(NamedTuple):
    """Rows of the table. Word w's is ``cached[w]`` if that exists, else ``extra[slots[w]]``."""

    cached: np.ndarray
    extra: np.ndarray
    slots: np.ndarray


class WordTable:
    """The table of distances between words. Rows are computed when they are needed.

    ``step`` is the distance that one *table unit* stands for. The scale ends a little above the
    typical distance. Anything farther counts as ``MAX_COST``, which is still a lower bound.

    Parameters
    ----------
    vectors : ndarray of shape (n_words, n_dimensions)
        Word vectors, commonest word first.
    columns : int
        How many of the first words get a column: those that the corpus uses.
    """

    def __init__(self, vectors: np.ndarray, columns: int) -> None:
        centred = vectors - vectors[:columns].mean(axis=0)
        typical = np.sqrt(2 * np.square(centred[:columns]).sum(axis=1).mean())
        self.step = float(typical / TYPICAL_COST) or 1.0
        self.points = np.zeros((padded(len(vectors)), vectors.shape[1]), np.float32)
        self.points[: len(vectors)] = centred / self.step
        # |x|² + |y|² - 2xy can be off by this share of |x|² + |y|² in float32.
        margin = (vectors.shape[1] + _SPARE_ROUNDINGS) * EPSILON
        squares = np.square(self.points, dtype=np.float64).sum(axis=1)
        self.squares = (squares * (1 - margin)).astype(np.float32)
        self.columns = padded(columns)
        self._cached = np.empty((0, self.columns), np.uint8)

    def cache_rows(self, words: int, run: ParallelMap) -> None:
        """Keep the rows of the commonest words, unless at least half as many are kept already.

        Parameters
        ----------
        words : int
            How many rows to keep, as far as ``CACHE_BYTES`` allows.
        run : callable
            The ``map`` that computes the rows, which may use threads.
        """
        count = min(words, CACHE_BYTES // self.columns)
        if count > 2 * len(self._cached):
            self._cached = self._compute(np.arange(count), run)

    def rows(self, words: np.ndarray, run: ParallelMap = map) -> TableRows:
        """The cached rows, and those of any other ``words``.

        Parameters
        ----------
        words : int ndarray of shape (n,)
            The words whose rows are needed. They may repeat.
        run : callable
            The ``map`` that computes the rows, which may use threads.

        Returns
        -------
        TableRows
            Rows of bytes, each of shape (columns,).
        """
        cached = self._cached  # another thread may replace it
        missing = np.unique(words[words >= len(cached)])
        slots = np.zeros(len(self.points), np.int32)
        slots[missing] = np.arange(len(missing))
        return TableRows(cached, self._compute(missing, run), slots)

    def between(self, others: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Compute the costs between two sets of words, without the cache.

        Parameters
        ----------
        others : int ndarray of shape (n_others,)
            The candidates' words.
        words : int ndarray of shape (n_query_words,)
            The query's words.

        Returns
        -------
        uint8 ndarray of shape (n_others, width)
            The costs, padded to a multiple of ``WIDTH`` columns.
        """
        words = words[np.minimum(np.arange(padded(len(words))), len(words) - 1)]
        out = np.empty((len(others), len(words)), np.uint8)
        self._fill(out, others, self.points[words], self.squares[words])
        return out

    def _compute(self, words: np.ndarray, run: ParallelMap) -> np.ndarray:
        rows = np.empty((len(words), self.columns), np.uint8)

        def fill(start: int) -> None:
            part = slice(start, start + _ROWS_AT_ONCE)
            self._fill(rows[part], words[part], self.points[: self.columns], self.squares)

        list(run(fill, range(0, len(words), _ROWS_AT_ONCE)))
        return rows

    def _fill(
        self, out: np.ndarray, words: np.ndarray, points: np.ndarray, squares: np.ndarray
    ) -> None:
        _round_down(self.points.take(words, 0) @ points.T, self.squares[words], squares, out)


@kernel
def _round_down(products: np.ndarray, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        own, product, result = left[i], products[i], out[i]
        for j in range(len(result)):
            square = own + right[j] - np.float32(2) * product[j]
            square = min(max(square, np.float32(0)), np.float32(MAX_COST * MAX_COST))
            result[j] = np.int32(np.sqrt(square))


@kernel
def row(rows: TableRows, word: int) -> np.ndarray:
    """One word's costs to all columns.

    Parameters
    ----------
    rows : TableRows
        Table rows that include the word's.
    word : int
        The word.

    Returns
    -------
    uint8 ndarray of shape (columns,)
        A view of the row.
    """
    return rows.cached[word] if word < len(rows.cached) else rows.extra[rows.slots[word]]


@kernel
def nearest(rows: TableRows, words: np.ndarray) -> np.ndarray:
    """For each column, the cost to the nearest of ``words``.

    Parameters
    ----------
    rows : TableRows
        Table rows that include those of ``words``.
    words : int ndarray of shape (n_query_words,)
        The query's words.

    Returns
    -------
    uint8 ndarray of shape (columns,)
        The least cost.
    """
    best = np.full(rows.cached.shape[1], MAX_COST, np.uint8)
    for word in words:
        distances = row(rows, word)
        for at in range(0, len(best), WIDTH):
            store(best, at, minimum(load(best, at), load(distances, at)))
    return best


@kernel
def transposed(rows: TableRows, words: np.ndarray, buffer: np.ndarray) -> np.ndarray:
    """The costs from every column to ``words``, so that an article's costs are whole rows.

    Parameters
    ----------
    rows : TableRows
        Table rows that include those of ``words``.
    words : int ndarray of shape (n_query_words,)
        The query's words.
    buffer : uint8 ndarray of shape (at least columns * width,)
        The memory to write into.

    Returns
    -------
    uint8 ndarray of shape (columns, width)
        A view of ``buffer``, padded to a multiple of ``WIDTH`` columns.
    """
    columns, width = rows.cached.shape[1], -(-len(words) // WIDTH) * WIDTH
    out = buffer[: columns * width].reshape(columns, width)
    size, span = WIDTH * WIDTH, _TILES_AT_ONCE
    tiles, spare = np.empty(span * size, np.uint8), np.empty(size, np.uint8)
    for start in range(0, columns, span * WIDTH):
        count = min(span, (columns - start) // WIDTH)
        for first in range(0, width, WIDTH):
            for lane in range(WIDTH):
                word = words[min(first + lane, len(words) - 1)]
                for tile in range(count):
                    at = start + tile * WIDTH
                    if word < len(rows.cached):
                        value = load(rows.cached, word * columns + at)
                    else:
                        value = load(rows.extra, rows.slots[word] * columns + at)
                    store(tiles, tile * size + lane * WIDTH, value)
            for tile in range(count):
                # Five perfect shuffles of a 32 x 32 tile swap its row and column indices.
                for _ in range(2):
                    _shuffle(tiles, tile * size, spare, 0, WIDTH)
                    _shuffle(spare, 0, tiles, tile * size, WIDTH)
                _shuffle(tiles, tile * size, buffer, (start + tile * WIDTH) * width + first, width)
    return out


@kernel
def _shuffle(source: np.ndarray, start: int, target: np.ndarray, at: int, stride: int) -> None:
    for lane in range(WIDTH // 2):
        upper = load(source, start + lane * WIDTH)
        lower = load(source, start + (lane + WIDTH // 2) * WIDTH)
        first, second = interleave(upper, lower)
        store(target, at + 2 * lane * stride, first)
        store(target, at + (2 * lane + 1) * stride, second)
