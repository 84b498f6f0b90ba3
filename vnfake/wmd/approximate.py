"""Preselecting likely neighbours without any bound, for the approximate search.

Shared mass moves for free. The rest costs about the typical distance between words, and less
where the centroids (mean word vectors) of the two articles are close:

    estimate = typical · (1 - shared mass) + CENTROID_WEIGHT · |centroid₁ - centroid₂|

On news, nearly every true neighbour is among the best few dozen estimates. Only those articles'
words are measured against the query's, so the cost does not grow with the vocabulary.
"""

import numpy as np
import scipy.sparse as sp

from vnfake.jit import kernel
from vnfake.wmd.bounds import Sparse
from vnfake.wmd.table import TYPICAL_COST, WordTable

CENTROID_WEIGHT = 0.4
_PER_NEIGHBOR = 2
_SPARE_CANDIDATES = 10
_SHORT_QUERY_BUDGET = 2000  # more candidates: this number divided by the query's words
_SHORTEST_QUERY = 10  # words; a shorter query gets no more candidates than this one


def candidate_count(k: int, words: int) -> int:
    """How many articles to preselect. A short query has poor estimates, so it gets more.

    Parameters
    ----------
    k : int
        The number of neighbours.
    words : int
        The query's number of distinct words.

    Returns
    -------
    int
        The number of candidates.
    """
    for_short_queries = _SHORT_QUERY_BUDGET // max(words, _SHORTEST_QUERY)
    return _PER_NEIGHBOR * k + _SPARE_CANDIDATES + for_short_queries


class Preselector:
    """Picks the articles with the lowest estimated distance to a query.

    Parameters
    ----------
    weights : scipy.sparse matrix of shape (n_articles, n_words)
        Each article's word weights. A row sums to 1, or is empty.
    by_word : Sparse
        The same weights, as CSC.
    table : WordTable
        Gives the word vectors in table units.
    """

    def __init__(self, weights: sp.csr_matrix, by_word: Sparse, table: WordTable) -> None:
        self._by_word, self._points = by_word, table.points[: weights.shape[1]]
        self._centroids = weights.astype(np.float32) @ self._points
        self._squares = np.square(self._centroids).sum(axis=1)
        self._squares[np.diff(weights.indptr) == 0] = np.inf

    def centroid_distances(self, queries: sp.csr_matrix) -> np.ndarray:
        """The squared distances between the centroids of queries and articles.

        Parameters
        ----------
        queries : scipy.sparse matrix of shape (n_queries, n_words)
            Word weights.

        Returns
        -------
        float32 ndarray of shape (n_queries, n_articles)
            In squared table units, with infinity for an empty article.
        """
        centroids = queries.astype(np.float32) @ self._points
        squares = (-2 * centroids) @ self._centroids.T
        squares += self._squares
        squares += np.square(centroids).sum(axis=1, keepdims=True)
        return squares

    def candidates(
        self, words: np.ndarray, mass: np.ndarray, centroid_distances: np.ndarray, k: int
    ) -> np.ndarray:
        """Preselect one query's candidates.

        Parameters
        ----------
        words : int ndarray of shape (n_query_words,)
            The query's words.
        mass : ndarray of shape (n_query_words,)
            Their weights.
        centroid_distances : float32 ndarray of shape (n_articles,)
            This query's row of ``centroid_distances``. Infinity leaves an article out.
        k : int
            The number of neighbours.

        Returns
        -------
        int ndarray of shape (n_candidates,)
            Rows of the corpus, ascending.
        """
        estimates = _estimates(self._by_word, words, mass, centroid_distances)
        return np.sort(_smallest(estimates, candidate_count(k, len(words))))


@kernel
def subcorpus(corpus: Sparse, articles: np.ndarray, words: int) -> tuple[Sparse, np.ndarray]:
    """Copy some articles into a corpus of their own, with their words numbered anew.

    Parameters
    ----------
    corpus : Sparse
        The word weights, articles x words, as CSR.
    articles : int ndarray of shape (n_candidates,)
        The rows to copy.
    words : int
        The size of the corpus's vocabulary.

    Returns
    -------
    subcorpus : Sparse
        Candidates x their words, as CSR.
    old_numbers : int ndarray of shape (n_candidate_words,)
        The number that each of its words has in the whole corpus.
    """
    starts = np.zeros(len(articles) + 1, np.int64)
    for n, article in enumerate(articles):
        starts[n + 1] = starts[n] + corpus.starts[article + 1] - corpus.starts[article]
    indices, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1])
    new_numbers, old_numbers, count = np.zeros(words, np.uint32), np.empty(starts[-1], np.int64), 0
    for n, article in enumerate(articles):
        for at in range(starts[n], starts[n + 1]):
            source = corpus.starts[article] + at - starts[n]
            word = corpus.indices[source]
            if not new_numbers[word]:
                old_numbers[count], new_numbers[word] = word, count + 1
                count += 1
            indices[at], values[at] = new_numbers[word] - 1, corpus.values[source]
    return Sparse(starts, indices, values), old_numbers[:count]


@kernel
def _estimates(
    by_word: Sparse, words: np.ndarray, mass: np.ndarray, centroid_distances: np.ndarray
) -> np.ndarray:
    """Each article's estimate, in units of the typical distance, less 1."""
    estimates, weight = (
        np.empty_like(centroid_distances),
        np.float32(CENTROID_WEIGHT / TYPICAL_COST),
    )
    for article in range(len(centroid_distances)):
        estimates[article] = weight * np.sqrt(max(centroid_distances[article], np.float32(0)))
    starts, articles, values = by_word
    for j, word in enumerate(words):
        own = mass[j]
        for at in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
            estimates[articles[at]] -= np.float32(min(values[at], own))
    return estimates


@kernel
def _smallest(estimates: np.ndarray, count: int) -> np.ndarray:
    """Up to ``count`` articles with the least finite estimates. Ties go to the lower index."""
    best, found = np.empty(count + 1, np.int64), 0
    limit = np.float32(np.inf)
    for article, estimate in enumerate(estimates):
        if estimate < limit:
            at = found
            while at and estimates[best[at - 1]] > estimate:
                best[at] = best[at - 1]
                at -= 1
            best[at], found = article, min(found + 1, count)
            limit = estimates[best[count - 1]] if found == count else limit
    return best[:found]
