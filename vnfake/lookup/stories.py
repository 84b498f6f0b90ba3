"""Grouping posts into stories, so that many rewordings of one rumour are read once.

Two posts are as similar as the cosine of the sets of syllable pairs in their openings. Stories are
the clusters of average linkage, which does not chain unlike posts through a shared footer.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from vnfake.parallel import parallel
from vnfake.text import terms
from vnfake.text.lexicon import Tokens

OPENING = 80  # syllables of each post that are compared
SIMILARITY = 0.2  # the least mean similarity at which two clusters join
SHORTEST = 12  # pairs; a shorter post counts as this long, so that a set phrase is not enough
MOST_POSTS_WITH_PAIR = 1000  # in the first pass, a commoner pair is not counted
BLOCK = 3000  # posts that are clustered at once, which bounds the memory
ROWS_AT_ONCE = 200  # that are compared with all the others


def story_numbers(texts: Sequence[str], known_ids: Sequence[str | None]) -> list[int]:
    """A story number for each text, counting from 1 in order of first appearance.

    Texts that the corpus knows by the same article, ``known_ids[n]``, are one story too.
    """
    if not texts:
        return []
    vectors = _vectors(texts)
    clusters = np.arange(len(texts))
    for rows in _linked_sets(vectors):
        distances = squareform(1 - _similarities(vectors[rows]), checks=False)
        tree = linkage(distances.clip(0), "average")
        clusters[rows] = rows[_first_equal(fcluster(tree, 1 - SIMILARITY, "distance"))]
    same_known = _first_equal(id_ or (text,) for id_, text in zip(known_ids, texts, strict=True))
    links = np.stack([np.tile(np.arange(len(texts)), 2), np.concatenate([clusters, same_known])])
    stories = _first_equal(_components(links, len(texts)))
    return (np.unique(stories, return_inverse=True)[1] + 1).tolist()


def _vectors(texts: Sequence[str]) -> sp.csr_matrix:
    """A row for each text, whose dot product with another row is their similarity."""
    openings = (terms.pairs(terms.syllables(text)[:OPENING]) for text in texts)
    holds = Tokens.of(openings).counts().sign()
    return sp.diags(1 / np.sqrt(np.maximum(holds.getnnz(axis=1), SHORTEST))) @ holds


def _similarities(vectors: sp.csr_matrix) -> np.ndarray:
    """Of each row with each, in time that does not depend on the number of columns."""
    used, columns = np.unique(vectors.indices, return_inverse=True)
    narrow = sp.csr_matrix((vectors.data, columns, vectors.indptr), (vectors.shape[0], len(used)))
    return (narrow @ narrow.T).toarray()


def _linked_sets(vectors: sp.csr_matrix) -> Iterator[np.ndarray]:
    """The sets of rows that similar pairs connect. No cluster reaches beyond one of them."""
    rarer = vectors[:, vectors.getnnz(axis=0) <= MOST_POSTS_WITH_PAIR]
    transposed = rarer.T.tocsr()

    def links_from(start: int) -> np.ndarray:
        products = (rarer[start : start + ROWS_AT_ONCE] @ transposed).tocoo()
        similar = products.data >= SIMILARITY
        return np.stack([products.row[similar] + start, products.col[similar]])

    with parallel() as run:
        links = list(run(links_from, range(0, vectors.shape[0], ROWS_AT_ONCE)))
    members: defaultdict[int, list[int]] = defaultdict(list)
    for row, component in enumerate(_components(np.hstack(links), vectors.shape[0])):
        members[component].append(row)
    for rows in members.values():
        if len(rows) > 1:
            yield from np.array_split(rows, 1 + len(rows) // BLOCK)


def _components(links: np.ndarray, size: int) -> list[int]:
    graph = sp.coo_matrix((np.ones(links.shape[1]), links), shape=(size, size))
    return connected_components(graph, directed=False)[1].tolist()


def _first_equal(values: Iterable[Hashable]) -> list[int]:
    """For each value, the position of the first that equals it."""
    first: dict[Hashable, int] = {}
    return [first.setdefault(value, position) for position, value in enumerate(values)]
