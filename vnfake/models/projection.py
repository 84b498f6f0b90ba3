"""The default model's input layer: features to one score, by ridge regression on the labels.

    minimise  Σ weightᵢ (xᵢ·w + b - targetᵢ)² + RIDGE · (wᵀ (I + boost · V Vᵀ)⁻¹ w + b²)

V holds the corpus's leading principal directions, found without labels. Weights are cheap along
them, which is how unlabelled articles help when labels are few. It is solved in the dual by
conjugate gradients, so time and memory are linear in the labelled articles.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from vnfake.models.views import Features

RIDGE = 0.5
DIRECTIONS = 10
DIRECTIONS_SHARE = 0.4


class Projection:
    """Holds what can be worked out before any label is seen."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self.mean = features.mean()
        self.matrix = features.centred(self.mean)
        self._directions = _leading_directions(self.matrix)
        variance = np.square(self.matrix @ self._directions).sum(axis=1).mean()
        self._boost = np.float32(DIRECTIONS_SHARE / max(variance, 1e-6))

    def solve(self, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One (w, b) for each column of the nodes x fits ``weights``; both classes weigh alike."""
        rows = np.flatnonzero(weights.any(axis=1))
        matrix = self.features.rows(rows).centred(self.mean)
        fake = y[rows, None] == 1
        weights = weights[rows]
        own_class = np.where(fake, (weights * fake).sum(axis=0), (weights * ~fake).sum(axis=0))
        root = np.sqrt(weights * weights.sum(axis=0) / np.maximum(2 * own_class, 1e-12))

        def primal(dual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scaled = dual.reshape(root.shape) * root
            w = matrix.rmatmat(scaled)
            return w + self._directions @ (self._boost * (self._directions.T @ w)), scaled.sum(0)

        def system(dual: np.ndarray) -> np.ndarray:
            w, b = primal(dual)
            return (root * (matrix.matmat(w) + b)).ravel() + RIDGE * dual

        operator = LinearOperator((root.size, root.size), system, dtype=np.float64)
        return primal(cg(operator, (root * np.where(fake, 1, -1)).ravel(), rtol=2e-3)[0])


def _leading_directions(matrix: LinearOperator) -> np.ndarray:
    """Columns x DIRECTIONS, by randomised subspace iteration (Halko et al., 2011)."""
    basis = np.random.default_rng(0).normal(size=(matrix.shape[0], 3 * DIRECTIONS))
    for _ in range(4):
        basis = np.linalg.qr(matrix.matmat(matrix.rmatmat(basis)))[0]
    wide = matrix.rmatmat(basis)
    squares, rotation = np.linalg.eigh((wide.T @ wide).astype(np.float64))
    best = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1][:DIRECTIONS]
    return wide @ (rotation[:, best] / np.sqrt(squares[best])).astype(np.float32)
