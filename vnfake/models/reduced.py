"""All that the default model computes before it sees a label or an edge."""

from collections.abc import Callable

import numpy as np

from vnfake.models.augmentation import Augmenter
from vnfake.models.embedding import Embedding, evenly_spaced
from vnfake.models.nodes import Nodes
from vnfake.models.views import Features, Views
from vnfake.models.wording import batches
from vnfake.parallel import parallel
from vnfake.progress import track
from vnfake.resources import cores

MOST_ROWS = 10_000  # on which the views' scales and the embedding are fitted
MOST_CHARACTERS = 15_000_000  # in those rows
MOST_THREADS = 4  # each holds the features of a batch


class LabelFree:
    """Fits the views and the embedding. Make it through ``Nodes.shared``.

    A small corpus keeps its features. A larger one computes them again when they are needed.

    Parameters
    ----------
    nodes : Nodes
        The whole corpus.

    Attributes
    ----------
    views : Views
    embedding : Embedding
    vectors : ndarray of shape (n_nodes, n_dimensions)
    augmenter : Augmenter
    """

    def __init__(self, nodes: Nodes) -> None:
        # A copy, or the nodes and their shared results would keep each other in memory.
        self._nodes = nodes.nearest(None)
        length = np.mean(list(map(len, nodes.texts))) + 1
        sample = evenly_spaced(len(nodes), min(MOST_ROWS, int(MOST_CHARACTERS / length)))
        self.views, features = Views.fit_transform(self._nodes, sample)
        self.embedding = Embedding.fit(features)
        self._kept = features if len(sample) == len(nodes) else None
        del features
        self.vectors = self.for_all("Reading", lambda _, part: self.embedding.transform(part))
        self.augmenter = Augmenter(self._nodes, self.views)

    def features(self, rows: np.ndarray) -> Features:
        """Return the features of the nodes numbered ``rows``."""
        return self._kept.rows(rows) if self._kept else self.views.transform(self._nodes, rows)

    def for_all(
        self, task: str, compute: Callable[[np.ndarray, Features], np.ndarray]
    ) -> np.ndarray:
        """Stack ``compute(rows, features)`` over all the nodes. ``task`` names the progress bar."""
        rows, results = np.arange(len(self._nodes)), []
        if self._kept:
            return compute(rows, self._kept)
        with track(task, len(rows)) as advance, parallel(min(cores(), MOST_THREADS)) as run:
            for result in run(lambda part: compute(part, self.features(part)), batches(rows)):
                results.append(result)
                advance(len(result))
        return np.concatenate(results)


def reduced_features(nodes: Nodes) -> np.ndarray:
    """Give the vectors that the default model's first layer takes, for other people's networks.

    Parameters
    ----------
    nodes : Nodes
        The whole corpus.

    Returns
    -------
    ndarray of shape (n_nodes, n_dimensions)
        Rows of length 1. There are ``embedding.DIMENSIONS``, or fewer in a smaller corpus.
    """
    return nodes.shared(LabelFree).vectors.astype(np.float32)
