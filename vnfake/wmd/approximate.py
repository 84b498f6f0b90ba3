"""The approximate search: a few likely neighbours, ranked by a bound that is nearly the distance.

Shared mass moves for free. The rest costs about the typical distance between words, and less
where the centroids (mean word vectors) of the two articles are close:

    estimate = typical · (1 - shared mass) + CENTROID_WEIGHT · |centroid₁ - centroid₂|

``postings`` names the articles worth an estimate, and those with the best estimates are ranked.
No step looks at the whole corpus or the whole vocabulary.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from vnfake.jit import kernel
from vnfake.selection import smallest
from vnfake.wmd.bounds import Query, Sparse
from vnfake.wmd.cascade import GREEDY, Candidates, nearest_by_bounds
from vnfake.wmd.postings import Postings, most_shared
from vnfake.wmd.simd import padded
from vnfake.wmd.table import MAX_COST, TYPICAL_COST, Points, costs_between, gathered

CENTROID_WEIGHT = 0.35
ESTIMATED = 200  # articles for each query, and this many more for each neighbour:
ESTIMATED_PER_NEIGHBOR = 10
MOST_RANKED = 40  # articles for each query, and this many more for each neighbour:
RANKED_PER_NEIGHBOR = 2
# An estimate may be off by this many table units over the square root of the query's words,
# and for any query by the second number.
ESTIMATE_ERROR, LEAST_ERROR = 70.0, 7.0


class Preselector(NamedTuple):
    """What the approximate search knows of a corpus.

    ``centroids`` has shape (n_articles, n_dimensions), in table units. ``spare`` holds articles to
    consider where too few share a word with the query.
    """

    corpus: Sparse
    postings: Postings
    points: Points
    centroids: np.ndarray
    spare: np.ndarray

    @classmethod
    def of(cls, weights: sp.csr_matrix, corpus: Sparse, points: Points) -> Self:
        """Prepare word ``weights`` of shape (n_articles, n_words), whose arrays are ``corpus``."""
        centroids = weights.astype(np.float32) @ points.vectors[: weights.shape[1]]
        sizes = np.diff(weights.indptr)
        spare = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        return cls(corpus, Postings.of(weights), points, centroids, spare)


@kernel
def search(
    index: Preselector, queries: Sparse, own: np.ndarray, within: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Find likely nearest neighbours for a block of queries.

    Parameters
    ----------
    index : Preselector
    queries : Sparse
        The word weights, queries x words, as CSR.
    own, within : ndarray of shape (n_queries,)
        Each query's row in the corpus (or -1), and its distance to beat in table units.
    k : int
        The number of neighbours.

    Returns
    -------
    indices, distances : ndarray of shape (n_queries, k)
        Nearest first, in table units, and slightly low. A missing one is -1, at infinity.
    """
    indices, distances = np.full((len(own), k), -1), np.full((len(own), k), np.inf)
    totals, vocabulary = np.zeros(len(index.centroids), np.uint16), len(index.points.squares)
    dense, numbers = np.zeros(vocabulary), np.zeros(vocabulary, np.uint32)
    for n in range(len(own)):
        start, stop = queries.starts[n], queries.starts[n + 1]
        words, mass = queries.indices[start:stop].view(np.int32), queries.values[start:stop]
        others = _worth_an_estimate(index, words, mass, own[n], k, totals)
        if start == stop or not others:
            continue
        articles = _preselect(index, words, mass, others, k, dense)
        corpus, query = _on_their_own(index, articles, words, mass, numbers)
        stages = np.full(len(articles), GREEDY, np.int8)
        state = Candidates(np.zeros(len(articles), np.float32), stages)
        for rank, (distance, at) in enumerate(
            nearest_by_bounds(query, corpus, state, within[n], k)
        ):
            indices[n, rank], distances[n, rank] = articles[at], distance
    return indices, distances


@kernel
def _worth_an_estimate(
    index: Preselector, words: np.ndarray, mass: np.ndarray, own: int, k: int, totals: np.ndarray
) -> list[int]:
    """The other articles that share the most mass with a query, and spare ones if they are few."""
    count = ESTIMATED + ESTIMATED_PER_NEIGHBOR * k
    articles = most_shared(index.postings, words, mass, count, totals)
    for spare in index.spare[: count - len(articles)]:
        if spare not in articles:
            articles.append(spare)
    return [article for article in articles if article != own]


@kernel
def _preselect(
    index: Preselector,
    words: np.ndarray,
    mass: np.ndarray,
    articles: list[int],
    k: int,
    dense: np.ndarray,
) -> list[int]:
    """The ``articles`` whose estimates could be among the k best. ``dense`` is a zero a word."""
    corpus, estimates = index.corpus, np.empty(len(articles), np.float32)
    centroid = np.zeros(index.centroids.shape[1], np.float32)
    for j, word in enumerate(words):
        dense[word] = mass[j]
        for axis in range(len(centroid)):
            centroid[axis] += np.float32(mass[j]) * index.points.vectors[word, axis]
    for n, article in enumerate(articles):
        shared, square = 0.0, np.float32(0)
        for at in range(np.uint64(corpus.starts[article]), np.uint64(corpus.starts[article + 1])):
            shared += min(corpus.values[at], dense[corpus.indices[at]])
        for axis in range(len(centroid)):
            square += (index.centroids[article, axis] - centroid[axis]) ** 2
        estimates[n] = TYPICAL_COST * (1 - shared) + CENTROID_WEIGHT * np.sqrt(square)
    for word in words:
        dense[word] = 0

    best = smallest(estimates, MOST_RANKED + RANKED_PER_NEIGHBOR * k)
    error = max(ESTIMATE_ERROR / np.sqrt(len(words)), LEAST_ERROR)
    limit = estimates[best[min(k, len(best)) - 1]] + error
    return [articles[n] for n in best if estimates[n] <= limit]


@kernel
def _on_their_own(
    index: Preselector,
    articles: list[int],
    words: np.ndarray,
    mass: np.ndarray,
    numbers: np.ndarray,
) -> tuple[Sparse, Query]:
    """A corpus of only ``articles``, with their words numbered anew, and the query against it.

    ``numbers`` is memory to work in, a zero for each word.
    """
    corpus, starts = index.corpus, np.zeros(len(articles) + 1, np.int64)
    for n, article in enumerate(articles):
        starts[n + 1] = starts[n] + corpus.starts[article + 1] - corpus.starts[article]
    indices, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1])
    used, count = np.empty(starts[-1], np.int32), 0
    for n, article in enumerate(articles):
        for at in range(starts[n], starts[n + 1]):
            source = corpus.starts[article] + at - starts[n]
            word = corpus.indices[source]
            if not numbers[word]:
                used[count], numbers[word] = word, count + 1
                count += 1
            indices[at], values[at] = numbers[word] - 1, corpus.values[source]

    width = padded(len(words))
    costs, column = np.zeros((count, width), np.uint8), np.full(count, -1, np.int32)
    costs_between(gathered(index.points, used[:count]), gathered(index.points, words), costs)
    padded_mass = np.zeros(width)
    for j, word in enumerate(words):
        padded_mass[j] = mass[j]
        if numbers[word]:
            column[numbers[word] - 1], costs[numbers[word] - 1, j] = j, MAX_COST
    for word in used[:count]:
        numbers[word] = 0
    query = Query(words, padded_mass, column, costs, np.zeros(width, np.uint8))
    return Sparse(starts, indices, values), query
