"""The graph's edges without their direction."""

import numpy as np
import scipy.sparse as sp


def links(indices: np.ndarray, weights: np.ndarray | None = None) -> sp.csr_matrix:
    """The symmetric adjacency of each row's neighbours. An edge weighs 1 unless told otherwise."""
    rows, ranks = np.nonzero(indices >= 0)
    values = np.ones(len(rows)) if weights is None else weights[rows, ranks]
    one_way = sp.csr_matrix((values, (rows, indices[rows, ranks])), (len(indices),) * 2)
    return one_way.maximum(one_way.T)
