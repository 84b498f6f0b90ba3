"""Exact nearest neighbours under Word Mover's Distance (Kusner et al., 2015).

Lower bounds rule out all but a handful of candidates for each article, and POT solves those.
Time grows with articles² x words per article, at a few nanoseconds each; memory is linear.

>>> import numpy as np, scipy.sparse as sp
>>> weights = sp.csr_matrix([[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]])
>>> indices, distances = nearest_neighbors(weights, np.array([[0.0], [1.0], [4.0]]), k=1)
>>> indices.ravel().tolist(), distances.ravel().tolist()
([1, 0, 1], [0.5, 0.5, 3.5])
"""

import numpy as np
import scipy.sparse as sp

from vnfake.wmd.index import Index, Neighbors, join

__all__ = ["Index", "Neighbors", "nearest_neighbors"]


def nearest_neighbors(
    weights: sp.csr_matrix, vectors: np.ndarray, k: int, *, exact: bool = True
) -> Neighbors:
    """Each article's k nearest others, as ``(indices, distances)``, both articles x k.

    ``weights`` is articles x words with rows summing to 1. The ground cost is the Euclidean
    distance between ``vectors`` as given. Nearest come first, and ties go to the lower index. A
    missing neighbour (an empty row, or k above N - 1) is index -1 at distance infinity. With
    ``exact=False`` nothing is solved exactly, and the distances are slightly low estimates.
    """
    index = Index(weights, vectors)
    return join(index.search_own(np.arange(len(index)), k, exact=exact), k)
