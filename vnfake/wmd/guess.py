"""Likely neighbours without any bound, for the approximate search.

Shared mass moves for free and the rest costs about the typical distance between words, less so
where the two centroids are close:

    guess = typical · (1 - shared mass) + CENTROIDS · |centroid of one - centroid of other|

On news, nearly every true neighbour is among the best few dozen guesses. Only those articles' words
are measured against the query's, so the cost does not grow with the vocabulary.
"""

import numpy as np
import scipy.sparse as sp

from vnfake.jit import kernel
from vnfake.wmd.bounds import Sparse
from vnfake.wmd.table import TYPICAL, WordTable

CENTROIDS = 0.4


def worth_trying(k: int, words: int) -> int:
    """How many guesses to follow up. A short query shares too little for a good guess."""
    return 2 * k + 10 + 2000 // max(words, 10)


class Guesser:
    def __init__(self, weights: sp.csr_matrix, by_word: Sparse, table: WordTable) -> None:
        self._by_word, self._points = by_word, table.points[: weights.shape[1]]
        self._centroids = weights.astype(np.float32) @ self._points
        self._squares = np.square(self._centroids).sum(axis=1)
        self._squares[np.diff(weights.indptr) == 0] = np.inf

    def apart(self, queries: sp.csr_matrix) -> np.ndarray:
        """Queries x articles: the squared distance between their centroids."""
        centroids = queries.astype(np.float32) @ self._points
        squares = (-2 * centroids) @ self._centroids.T
        squares += self._squares
        squares += np.square(centroids).sum(axis=1, keepdims=True)
        return squares

    def likeliest(
        self, words: np.ndarray, mass: np.ndarray, apart: np.ndarray, k: int
    ) -> np.ndarray:
        """In corpus order. ``apart`` is this query's row; infinity passes an article over."""
        guesses = _guesses(self._by_word, words, mass, apart)
        return np.sort(_least(guesses, worth_trying(k, len(words))))


@kernel
def excerpt(corpus: Sparse, articles: np.ndarray, words: int) -> tuple[Sparse, np.ndarray]:
    """These articles as a corpus of their own, and the number that each of its words had."""
    starts = np.zeros(len(articles) + 1, np.int64)
    for n, article in enumerate(articles):
        starts[n + 1] = starts[n] + corpus.starts[article + 1] - corpus.starts[article]
    indices, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1])
    place, kept, count = np.zeros(words, np.uint32), np.empty(starts[-1], np.int64), 0
    for n, article in enumerate(articles):
        for at in range(starts[n], starts[n + 1]):
            source = corpus.starts[article] + at - starts[n]
            word = corpus.indices[source]
            if not place[word]:
                kept[count], place[word] = word, count + 1
                count += 1
            indices[at], values[at] = place[word] - 1, corpus.values[source]
    return Sparse(starts, indices, values), kept[:count]


@kernel
def _guesses(by_word: Sparse, words: np.ndarray, mass: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """In units of the typical distance, less 1."""
    guesses, worth = np.empty_like(apart), np.float32(CENTROIDS / TYPICAL)
    for article in range(len(apart)):
        guesses[article] = worth * np.sqrt(max(apart[article], np.float32(0)))
    starts, articles, values = by_word
    for j, word in enumerate(words):
        own = mass[j]
        for at in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
            guesses[articles[at]] -= np.float32(min(values[at], own))
    return guesses


@kernel
def _least(guesses: np.ndarray, count: int) -> np.ndarray:
    """Up to ``count`` articles with the least finite guesses. Ties go to the lower index."""
    best, found = np.empty(count + 1, np.int64), 0
    limit = np.float32(np.inf)
    for article, guess in enumerate(guesses):
        if guess < limit:
            at = found
            while at and guesses[best[at - 1]] > guess:
                best[at] = best[at - 1]
                at -= 1
            best[at], found = article, min(found + 1, count)
            limit = guesses[best[count - 1]] if found == count else limit
    return best[:found]
