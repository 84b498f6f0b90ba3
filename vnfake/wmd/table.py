"""Distances between words, rounded down to one byte each.

A transport cost only falls when ground costs do, so every lower bound taken on this table holds
for the true distances. Bytes let the bounds work on 32 words at a time, and make it affordable to
keep the rows of common words, which every article asks for.
"""

from typing import NamedTuple

import numpy as np

from vnfake.jit import ParallelMap, kernel
from vnfake.wmd.lanes import WIDTH, interleave, load, minimum, padded, store

FAR = 255
TYPICAL = FAR / 1.1  # the usual distance between two words
KEPT_BYTES = 2**28
_ROWS_AT_ONCE = 96


class Rows(NamedTuple):
    """Word ``w``'s row is ``kept[w]`` if there is one, else ``extra[slots[w]]``."""

    kept: np.ndarray
    extra: np.ndarray
    slots: np.ndarray


class WordTable:
    """Rows for any word, with a column for each of the first ``columns``, commonest first.

    ``step`` is the distance that one unit stands for. The scale ends a little above the typical
    distance; anything farther counts as ``FAR``, which is still a lower bound.
    """

    def __init__(self, vectors: np.ndarray, columns: int) -> None:
        centred = vectors - vectors[:columns].mean(axis=0)
        typical = np.sqrt(2 * np.square(centred[:columns]).sum(axis=1).mean())
        self.step = float(typical / TYPICAL) or 1.0
        self.points = np.zeros((padded(len(vectors)), vectors.shape[1]), np.float32)
        self.points[: len(vectors)] = centred / self.step
        # |x|² + |y|² - 2xy can be off by this share of |x|² + |y|² in float32.
        margin = (vectors.shape[1] + 16) * 2.0**-23
        squares = np.square(self.points, dtype=np.float64).sum(axis=1)
        self.squares = (squares * (1 - margin)).astype(np.float32)
        self.columns = padded(columns)
        self._kept = np.empty((0, self.columns), np.uint8)

    def keep(self, words: int, run: ParallelMap) -> None:
        """Store the rows of the ``words`` commonest words, as far as ``KEPT_BYTES`` allows.

        A small gain is not worth computing them all again.
        """
        count = min(words, KEPT_BYTES // self.columns)
        if count > 2 * len(self._kept):
            self._kept = self._compute(np.arange(count), run)

    def rows(self, words: np.ndarray, run: ParallelMap = map) -> Rows:
        kept = self._kept  # another thread may replace it
        missing = np.unique(words[words >= len(kept)])
        slots = np.zeros(len(self.points), np.int32)
        slots[missing] = np.arange(len(missing))
        return Rows(kept, self._compute(missing, run), slots)

    def between(self, others: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Like ``transposed``, but from ``others`` alone, and computed afresh."""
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
            square = min(max(square, np.float32(0)), np.float32(FAR * FAR))
            result[j] = np.int32(np.sqrt(square))


@kernel
def row(rows: Rows, word: int) -> np.ndarray:
    return rows.kept[word] if word < len(rows.kept) else rows.extra[rows.slots[word]]


@kernel
def nearest(rows: Rows, words: np.ndarray) -> np.ndarray:
    """For each column, the distance to the nearest of ``words``."""
    best = np.full(rows.kept.shape[1], FAR, np.uint8)
    for word in words:
        distances = row(rows, word)
        for at in range(0, len(best), WIDTH):
            store(best, at, minimum(load(best, at), load(distances, at)))
    return best


@kernel
def transposed(rows: Rows, words: np.ndarray, buffer: np.ndarray) -> np.ndarray:
    """The table from every column to ``words``, padded to whole lanes, written into ``buffer``.

    Any article's cost matrix against ``words`` is then a set of contiguous rows.
    """
    columns, width = rows.kept.shape[1], -(-len(words) // WIDTH) * WIDTH
    out = buffer[: columns * width].reshape(columns, width)
    size, span = WIDTH * WIDTH, 8
    tiles, spare = np.empty(span * size, np.uint8), np.empty(size, np.uint8)
    for start in range(0, columns, span * WIDTH):
        count = min(span, (columns - start) // WIDTH)
        for first in range(0, width, WIDTH):
            for lane in range(WIDTH):
                word = words[min(first + lane, len(words) - 1)]
                for tile in range(count):
                    at = start + tile * WIDTH
                    if word < len(rows.kept):
                        value = load(rows.kept, word * columns + at)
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
