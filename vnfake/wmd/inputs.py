"""Checking the arrays that callers give, once, before any compiled code sees them."""

import numpy as np
import scipy.sparse as sp


def checked_vectors(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float64)
    if vectors.ndim != 2 or not vectors.size:
        raise ValueError(f"vectors must be words x dimensions, not of shape {vectors.shape}")
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise ValueError(f"the vector of word {bad[0]} is not finite")
    return vectors


def checked_weights(weights: sp.csr_matrix, words: int) -> sp.csr_matrix:
    """A float64 copy without stored zeros, whose rows sum to 1 as closely as float64 allows."""
    if not sp.issparse(weights):
        raise TypeError(f"weights must be a SciPy sparse matrix, not {type(weights).__name__}")
    if weights.shape[1] != words:
        raise ValueError(f"weights has {weights.shape[1]} columns, but there are {words} vectors")
    weights = sp.csr_matrix(weights, dtype=np.float64, copy=True)
    weights.check_format()
    weights.sum_duplicates()
    weights.eliminate_zeros()
    if not (weights.data > 0).all():
        raise ValueError("weights must not be negative or NaN")
    sums, sizes = np.asarray(weights.sum(axis=1)).ravel(), np.diff(weights.indptr)
    if len(bad := np.flatnonzero((np.abs(sums - 1) > 1e-3) & (sizes > 0))):
        raise ValueError(f"row {bad[0]} of weights sums to {sums[bad[0]]:g}; divide it by its sum")
    weights.data /= np.repeat(sums, sizes)
    return weights
