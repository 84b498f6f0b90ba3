"""Distances between words, rounded down to one byte each.

A transport cost only falls when ground costs do, so every lower bound taken on this table holds
for the true distances. Bytes let the bounds work on 32 words at a time, and make it affordable to
keep the rows of common words, which every article asks for.

The cost from a word to itself is stored as the highest. Shared mass is cancelled before anything
moves, so no plan uses that entry, and a word's nearest word is then always another one.
"""

from typing import NamedTuple

import numpy as np

from vnfake.jit import kernel
from vnfake.parallel import ParallelMap
from vnfake.wmd.simd import WIDTH, load, padded, store, transpose_tile

MAX_COST = 255  # one byte
TYPICAL_COST = MAX_COST / 1.25  # the usual distance between two words
CACHE_BYTES = 2**28
EPSILON = 2.0**-23  # the relative size of one float32 rounding
_SPARE_ROUNDINGS = 16
_TILES_AT_ONCE = 16
_ROWS_AT_ONCE = 96


class Points(NamedTuple):
    """Word vectors in table units, and a little less than the square of each one's length."""

    vectors: np.ndarray
    squares: np.ndarray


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
        points = np.zeros((padded(len(vectors)), vectors.shape[1]), np.float32)
        points[: len(vectors)] = centred / self.step
        # |x|² + |y|² - 2xy can be off by this share of |x|² + |y|² in float32.
        margin = (vectors.shape[1] + _SPARE_ROUNDINGS) * EPSILON
        squares = np.square(points, dtype=np.float64).sum(axis=1) * (1 - margin)
        self.points = Points(points, squares.astype(np.float32))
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
        slots = np.zeros(len(self.points.squares), np.int32)
        slots[missing] = np.arange(len(missing))
        return TableRows(cached, self._compute(missing, run), slots)

    def _compute(self, words: np.ndarray, run: ParallelMap) -> np.ndarray:
        rows = np.empty((len(words), self.columns), np.uint8)
        columns = Points(*(field[: self.columns] for field in self.points))
        words = words.astype(np.int32)

        def fill(start: int) -> None:
            part = slice(start, start + _ROWS_AT_ONCE)
            costs_between(gathered(self.points, words[part]), columns, rows[part])

        list(run(fill, range(0, len(words), _ROWS_AT_ONCE)))
        own = np.flatnonzero(words < self.columns)
        rows[own, words[own]] = MAX_COST
        return rows


@kernel
def gathered(points: Points, words: np.ndarray) -> Points:
    """Copy the ``points`` of ``words``, an int32 array of shape (n_words,)."""
    dimensions = points.vectors.shape[1]
    copy = Points(np.empty((len(words), dimensions), np.float32), np.empty(len(words), np.float32))
    for i, word in enumerate(words):
        copy.squares[i] = points.squares[word]
        for axis in range(dimensions):
            copy.vectors[i, axis] = points.vectors[word, axis]
    return copy


@kernel
def costs_between(rows: Points, columns: Points, out: np.ndarray) -> None:
    """Compute the distances between two sets of words, rounded down.

    Parameters
    ----------
    rows, columns : Points
    out : uint8 ndarray of shape (n_rows, at least n_columns)
        Receives the costs.
    """
    products = rows.vectors @ columns.vectors.T
    for i, own in enumerate(rows.squares):
        product, result = products[i], out[i]
        for j in range(len(product)):
            square = own + columns.squares[j] - np.float32(2) * product[j]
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
def buffer(size: int) -> np.ndarray:
    """Allocate ``size`` bytes for ``transposed``. Unlike NumPy's, they are aligned for vectors."""
    return np.empty(size, np.uint8)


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
        A view of ``buffer``, padded with arbitrary costs to a multiple of ``WIDTH`` columns.
    """
    columns, width = rows.cached.shape[1], padded(len(words))
    out = buffer[: columns * width].reshape(columns, width)
    size, span = WIDTH * WIDTH, _TILES_AT_ONCE
    tiles = np.empty(span * size, np.uint8)
    for start in range(0, columns, span * WIDTH):
        count = min(span, (columns - start) // WIDTH)
        for first in range(0, width, WIDTH):
            for lane in range(min(WIDTH, len(words) - first)):
                word = words[first + lane]
                for tile in range(count):
                    at = start + tile * WIDTH
                    if word < len(rows.cached):
                        value = load(rows.cached, word * columns + at)
                    else:
                        value = load(rows.extra, rows.slots[word] * columns + at)
                    store(tiles, tile * size + lane * WIDTH, value)
            for tile in range(count):
                transpose_tile(
                    tiles, tile * size, out, (start + tile * WIDTH) * width + first, width
                )
    return out
