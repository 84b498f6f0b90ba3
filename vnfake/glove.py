"""GloVe (Pennington, Socher and Manning, 2014): word vectors from co-occurrence counts.

    minimise  Σ min(1, (Xᵢⱼ / x_max)^¾) · (wᵢ·cⱼ + bᵢ + b̃ⱼ - ln Xᵢⱼ)²   by AdaGrad

Xᵢⱼ adds 1/d for each time that words i and j stand d apart. The words are dealt into ``PARTS``
parts, which cuts X into blocks. The blocks on one diagonal share no parameter, so threads can
train them at once and the result is the same for any number of threads. Time and memory are
linear in the non-zero counts.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.jit import kernel
from vnfake.parallel import parallel

PARTS = 16
X_MAX = 10.0
LEARNING_RATE = 0.1
CLIP = 10.0

_CELL = np.dtype([("word", "u4"), ("context", "u4"), ("log", "f4"), ("weight", "f4")])


class _Occurrences(NamedTuple):
    """Word w stands at ``places[first[w]:first[w + 1]]`` in ``tokens``; -1 pads between texts."""

    tokens: np.ndarray
    places: np.ndarray
    first: np.ndarray


def train(
    tokens: np.ndarray,
    starts: np.ndarray,
    words: int,
    *,
    dimensions: int = 100,
    window: int = 10,
    epochs: int = 25,
    seed: int = 0,
    threads: int | None = None,
    on_epoch: Callable[[float], None] = lambda loss: None,
) -> np.ndarray:
    """Train word vectors.

    Parameters
    ----------
    tokens : int ndarray of shape (n_tokens,)
        All texts, one after another, as word numbers.
    starts : int ndarray of shape (n_texts + 1,)
        Text n is ``tokens[starts[n]:starts[n + 1]]``.
    words : int
        The size of the vocabulary.
    dimensions, window, epochs : int
        The length of a vector, the greatest distance at which words co-occur, and the number
        of passes over the counts.
    seed : int
        The same seed gives the same vectors.
    threads : int, optional
        The number of threads. The default is one for each core.
    on_epoch : callable
        Called with the mean loss after each epoch.

    Returns
    -------
    float32 ndarray of shape (words, dimensions)
        Each word's vector plus its context vector, w + c.
    """
    rng = np.random.default_rng(seed)
    # For each word: its vector, its bias, and then AdaGrad's sum of squares for both.
    state = np.ones((2, PARTS, -(-words // PARTS), 2, dimensions + 1), np.float32)
    state[..., 0, :] = (rng.random(state[..., 0, :].shape, np.float32) - 0.5) / dimensions

    def descend(shift: int, part: int) -> float:
        other = (part + shift) % PARTS
        return _descend(blocks[part][other], state[0, part], state[1, other])

    blocks = cooccurrences(tokens, starts, words, window, seed, threads)
    cells = sum(len(block) for row in blocks for block in row)
    if not cells:
        raise VnfakeError(
            "No two known words stand near each other, so there is nothing to learn word "
            "vectors from. Import longer texts, or give --vectors.",
            vi="Không có hai từ nào đứng gần nhau đủ nhiều để học véc-tơ từ. Hãy nhập bài dài hơn.",
        )
    with parallel(threads) as run:
        for _ in range(epochs):
            shifts = rng.permutation(PARTS)
            loss = sum(sum(run(partial(descend, shift), range(PARTS))) for shift in shifts) / cells
            if not np.isfinite(loss):
                raise VnfakeError("GloVe's loss is not finite. Try another --seed.")
            on_epoch(loss)
    vectors = state[:, :, :, 0, :dimensions].sum(axis=0)
    return vectors.transpose(1, 0, 2).reshape(-1, dimensions)[:words].copy()


def cooccurrences(
    tokens: np.ndarray, starts: np.ndarray, words: int, window: int, seed: int, threads: int | None
) -> list[list[np.ndarray]]:
    """X as PARTS x PARTS shuffled blocks. Word w is number ``w // PARTS`` of part ``w % PARTS``."""
    padded = np.insert(tokens.astype(np.int32), np.repeat(starts, window), -1)
    first = np.concatenate([[0], np.cumsum(np.bincount(tokens, minlength=words))])
    occurrences = _Occurrences(padded, _places(padded, first), first)

    def count(part: int) -> list[np.ndarray]:
        room = np.minimum(np.diff(first)[part::PARTS] * 2 * window, words).sum()
        cells, parts = np.empty(room, _CELL), np.empty(room, np.uint8)
        size = _count(occurrences, part, window, cells, parts)
        order = np.random.default_rng([seed, part]).permutation(size)
        order = order[np.argsort(parts[order], kind="stable")]
        ends = np.cumsum(np.bincount(parts[:size], minlength=PARTS))
        return np.split(cells.view("c16")[order].view(_CELL), ends[:-1])

    with parallel(threads) as run:
        return list(run(count, range(PARTS)))


@kernel
def _places(tokens: np.ndarray, first: np.ndarray) -> np.ndarray:
    places, filled = np.empty(first[-1], np.int64), first.copy()
    for place, word in enumerate(tokens):
        if word >= 0:
            places[filled[word]] = place
            filled[word] += 1
    return places


@kernel
def _count(
    occurrences: _Occurrences, part: int, window: int, cells: np.ndarray, parts: np.ndarray
) -> int:
    tokens, places, first = occurrences
    words = len(first) - 1
    row, seen = np.zeros(words), np.empty(words + 1, np.int32)
    size = 0
    for word in range(part, words, PARTS):
        found = 0
        for place in places[first[word] : first[word + 1]]:
            for side in (-1, 1):
                for distance in range(1, window + 1):
                    context = tokens[place + side * distance]
                    if context < 0:
                        break
                    seen[found] = context
                    found += row[context] == 0
                    row[context] += 1 / distance
        for context in seen[:found]:
            cell, parts[size] = cells[size], context % PARTS
            cell.word, cell.context = word // PARTS, context // PARTS
            root = np.sqrt(min(row[context] / X_MAX, 1.0))
            cell.log, cell.weight = np.log(row[context]), root * np.sqrt(root)
            row[context] = 0
            size += 1
    return size


@kernel
def _descend(cells: np.ndarray, words: np.ndarray, contexts: np.ndarray) -> float:
    """One AdaGrad step for each cell of a block. Returns the summed loss."""
    bias = words.shape[2] - 1
    rate, clip = np.float32(LEARNING_RATE), np.float32(CLIP)
    loss = 0.0
    for n in range(len(cells)):
        i, j = cells[n].word, cells[n].context
        error = words[i, 0, bias] + contexts[j, 0, bias] - cells[n].log
        for d in range(bias):
            error += words[i, 0, d] * contexts[j, 0, d]
        slope = cells[n].weight * error
        loss += slope * error
        slope = min(max(slope, -clip), clip)
        for d in range(bias):
            to_word, to_context = slope * contexts[j, 0, d], slope * words[i, 0, d]
            words[i, 1, d] += to_word * to_word
            contexts[j, 1, d] += to_context * to_context
            words[i, 0, d] -= rate * to_word / np.sqrt(words[i, 1, d])
            contexts[j, 0, d] -= rate * to_context / np.sqrt(contexts[j, 1, d])
        words[i, 1, bias] += slope * slope
        contexts[j, 1, bias] += slope * slope
        words[i, 0, bias] -= rate * slope / np.sqrt(words[i, 1, bias])
        contexts[j, 0, bias] -= rate * slope / np.sqrt(contexts[j, 1, bias])
    return loss
