"""A short vector for each article, and the edges between articles whose vectors are alike.

The vector is a truncated SVD of the text views, as in latent semantic analysis. It is what the
graph layers carry. Word Mover's Distance links articles that say the same; these edges also link
articles that are written alike. No label is used.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from vnfake.jit import kernel
from vnfake.models.state import Arrays, under_prefix, with_prefix
from vnfake.models.view_kinds import TINY, unit_rows
from vnfake.models.views import TEXT_SHARES, Features
from vnfake.parallel import parallel
from vnfake.selection import smallest

DIMENSIONS = 96
MOST_COLUMNS = 8000  # of each view: the n-grams that the most articles hold
POWER_ITERATIONS = 3
NEIGHBORS = 20
ARTICLES_PER_NEIGHBOR = 10  # a small corpus gets fewer neighbours, so that its edges stay local
MOST_CANDIDATES = 20_000  # neighbours come from this many articles, so that time stays linear
QUERIES_AT_ONCE = 256


@dataclass(frozen=True)
class Embedding:
    """Projects the text views onto their leading singular vectors.

    Attributes
    ----------
    columns : dict of str to ndarray of shape (n_kept,)
        The columns of each view that are used.
    bases : dict of str to ndarray of shape (n_kept, n_dimensions)
    mean : ndarray of shape (n_dimensions,)
    length : ndarray of shape ()
        The median length of a vector, before it is scaled to 1.
    """

    columns: dict[str, np.ndarray]
    bases: dict[str, np.ndarray]
    mean: np.ndarray
    length: np.ndarray

    @classmethod
    def fit(cls, sample: Features) -> Self:
        """Fit on the features of a ``sample`` of the corpus."""
        from sklearn.utils.extmath import randomized_svd

        views = {name: sp.csr_matrix(sample.views[name]) for name in TEXT_SHARES}
        columns = {name: _commonest(view) for name, view in views.items()}
        kept = Features({name: view[:, columns[name]] for name, view in views.items()})
        matrix = sp.hstack(list(kept.views.values()), format="csr")
        *_, basis = randomized_svd(matrix, DIMENSIONS, n_iter=POWER_ITERATIONS, random_state=0)
        basis = basis.T.astype(np.float16)  # half the size on disk, and precise enough
        mean = np.asarray(matrix.mean(axis=0)).ravel() @ basis
        length = np.median(np.linalg.norm(matrix @ basis.astype(np.float32) - mean, axis=1))
        return cls(columns, kept.split(basis), mean, np.array(length + TINY))

    def transform(self, features: Features) -> np.ndarray:
        """Return unit vectors of shape (n_articles, n_dimensions), rounded as they are stored."""
        vectors = -self.mean.astype(np.float64)
        for name, columns in self.columns.items():
            vectors = vectors + features.views[name][:, columns] @ self._precise_bases[name]
        return unit_rows(vectors).astype(np.float16)

    @cached_property
    def _precise_bases(self) -> Arrays:
        return {name: basis.astype(np.float64) for name, basis in self.bases.items()}

    def add_to(self, weights: Arrays, direction: np.ndarray) -> Arrays:
        """Return the views' ``weights``, plus how far each column moves along ``direction``."""
        added = {name: weights[name].copy() for name in self.columns}
        for name, columns in self.columns.items():
            added[name][columns] += self.bases[name] @ direction / self.length
        return added

    def export_state(self) -> Arrays:
        """Return the arrays to store."""
        parts = with_prefix("columns", self.columns) | with_prefix("bases", self.bases)
        return with_prefix("embedding", {"mean": self.mean, "length": self.length, **parts})

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        """Undo ``export_state``."""
        own = under_prefix("embedding", arrays)
        columns, bases = under_prefix("columns", own), under_prefix("bases", own)
        return cls(columns, bases, own["mean"], own["length"].reshape(()))


def most_similar(vectors: np.ndarray, queries: np.ndarray | None = None) -> np.ndarray:
    """Find nearest neighbours by cosine similarity.

    Parameters
    ----------
    vectors : ndarray of shape (n_nodes, n_dimensions)
        Unit rows.
    queries : ndarray of shape (n_queries, n_dimensions), optional
        The default is ``vectors``, and then no row is its own neighbour.

    Returns
    -------
    ndarray of shape (n_queries, n_neighbors)
        Rows of ``vectors``, most similar first.
    """
    count = int(np.clip(len(vectors) // ARTICLES_PER_NEIGHBOR, 1, NEIGHBORS))
    candidates = evenly_spaced(len(vectors), MOST_CANDIDATES)
    # Products of half-precision numbers add up exactly in double, so a batch changes no new
    # article's result. The nodes' own batches never change.
    asked, precision = (vectors, np.float32) if queries is None else (queries, np.float64)
    columns, own = (-vectors[candidates].T).astype(precision), np.full(len(asked), -1)
    if queries is None:
        own[candidates] = np.arange(len(candidates))

    def search(start: int) -> np.ndarray:
        part = slice(start, start + QUERIES_AT_ONCE)
        distances = asked[part].astype(precision) @ columns
        among = np.flatnonzero(own[part] >= 0)
        distances[among, own[part][among]] = np.inf
        return candidates[_smallest_in_rows(distances, count)].astype(np.int32)

    with parallel() as run:
        return np.vstack(list(run(search, range(0, len(asked), QUERIES_AT_ONCE))))


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """Return up to ``most`` of the numbers below ``count``, as an array of shape (n,)."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _commonest(view: sp.csr_matrix) -> np.ndarray:
    """The ``MOST_COLUMNS`` columns that the most rows hold, in order."""
    return np.sort(np.argsort(-view.getnnz(axis=0), kind="stable")[:MOST_COLUMNS])


@kernel
def _smallest_in_rows(values: np.ndarray, count: int) -> np.ndarray:
    found = np.full((len(values), count), -1)
    for row in range(len(values)):
        for rank, column in enumerate(smallest(values[row], count)):
            found[row, rank] = column
    return found
