"""The default model's input layer: features to one score, by ridge regression on the labels.

    minimise  Σ weightᵢ (xᵢ·w + b - targetᵢ)² + RIDGE · (wᵀ (I + boost · V Vᵀ)⁻¹ w + b²)

V holds the corpus's leading principal directions, found without labels. Weights are cheap along
them, which is how unlabelled articles help when labels are few. It is solved in the dual by
conjugate gradients, so time and memory are linear in the labelled articles.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg, svds

from vnfake.errors import VnfakeError
from vnfake.models.state import Arrays, under_prefix, with_prefix
from vnfake.models.views import NO_VARIANCE, TINY, Features

RIDGE = 0.5
DIRECTIONS = 10
DIRECTIONS_SHARE = 0.4  # the variance that the boost adds; the views' own sum to about 1
TOLERANCE = 2e-3  # the relative error at which both solvers stop
MAX_ITERATIONS = 2000


@dataclass(frozen=True)
class LinearScore:
    """A fitted regression: score = Σ (view · weights - average) + offset, over the views.

    Attributes
    ----------
    weights : dict of str to ndarray of shape (n_columns,)
    averages : dict of str to float
        Each view's mean product with its weights, over the corpus.
    offset : float
    """

    weights: dict[str, np.ndarray]
    averages: dict[str, float]
    offset: float

    def by_view(self, features: Features) -> dict[str, np.ndarray]:
        """Return each view's part of the scores of ``features``, of shape (n_articles,)."""
        views = features.views.items()
        return {name: view @ self.weights[name] - self.averages[name] for name, view in views}

    def export_state(self) -> Arrays:
        """Return the arrays to store."""
        averages = {name: np.array(value) for name, value in self.averages.items()}
        return {
            "offset": np.array(self.offset),
            **with_prefix("weights", self.weights),
            **with_prefix("average", averages),
        }

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        """Undo ``export_state``."""
        averages = {name: value.item() for name, value in under_prefix("average", arrays).items()}
        return cls(under_prefix("weights", arrays), averages, arrays["offset"].item())


class Projection:
    """The part of the regression that can be worked out before any label is seen.

    Parameters
    ----------
    features : Features
        Of every node, labelled or not.

    Attributes
    ----------
    matrix : LinearOperator of shape (n_nodes, n_columns)
        The features less their mean.
    """

    def __init__(self, features: Features) -> None:
        self._features, self._mean = features, features.mean()
        self.matrix = features.centred(self._mean)
        self._directions, variance = _leading_directions(self.matrix)
        self._boost = np.float32(DIRECTIONS_SHARE / max(variance, NO_VARIANCE))

    def solve(self, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fit several regressions at once. In each, both classes weigh the same in all.

        Parameters
        ----------
        y : ndarray of shape (n_nodes,)
            1 for fake. The target is +1 for those, and -1 for the others.
        weights : ndarray of shape (n_nodes, n_fits)
            How much each node counts in each fit; 0 hides its label.

        Returns
        -------
        w : ndarray of shape (n_columns, n_fits)
        b : ndarray of shape (n_fits,)
        """
        rows = np.flatnonzero(weights.any(axis=1))
        matrix = self._features.rows(rows).centred(self._mean)
        fake, weights = y[rows, None] == 1, weights[rows]
        own_class = np.where(fake, (weights * fake).sum(axis=0), (weights * ~fake).sum(axis=0))
        root = np.sqrt(weights * weights.sum(axis=0) / np.maximum(2 * own_class, TINY))

        def primal(dual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scaled = dual.reshape(root.shape) * root
            w = matrix.rmatmat(scaled)
            boosted = self._directions @ (self._boost * (self._directions.T @ w))
            return w + boosted, scaled.sum(axis=0)

        def system(dual: np.ndarray) -> np.ndarray:
            w, b = primal(dual)
            return (root * (matrix.matmat(w) + b)).ravel() + RIDGE * dual

        operator = LinearOperator((root.size, root.size), system, dtype=np.float64)
        targets = (root * np.where(fake, 1, -1)).ravel()
        dual, status = cg(operator, targets, rtol=TOLERANCE, maxiter=MAX_ITERATIONS)
        if status != 0:
            raise VnfakeError(
                "The model's regression did not converge, so its scores would be wrong. Check the "
                "features for huge values, or train without --features and --metadata."
            )
        return primal(dual)

    def linear_score(self, w: np.ndarray, b: float) -> LinearScore:
        """Return one fit of ``solve``, with ``w`` of shape (n_columns,), cut into its views."""
        products = self._features.split(self._mean * w)
        averages = {name: float(values.sum()) for name, values in products.items()}
        return LinearScore(self._features.split(w.copy()), averages, float(b))


def _leading_directions(matrix: LinearOperator) -> tuple[np.ndarray, float]:
    """The principal directions, as columns, and the total variance of the rows along them."""
    n_rows, n_columns = matrix.shape
    probe = matrix.rmatvec(np.random.default_rng(0).normal(size=n_rows))
    if probe @ probe < NO_VARIANCE:  # all rows are alike, and ARPACK could not start
        return np.zeros((n_columns, 0), np.float32), 0.0
    _, values, directions = svds(matrix, min(DIRECTIONS, n_rows - 1), tol=TOLERANCE, rng=0)
    variances = np.square(values) / n_rows
    return directions[variances > NO_VARIANCE].T.copy(), float(variances.sum())
