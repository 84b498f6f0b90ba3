"""Passing messages from a trained graph to new articles, in NumPy.

    Â = D^-½ (A + I) D^-½,   where A is the symmetrised K-NN graph and D the row sums of A + I

Training applies Â with torch-geometric. An attached article gets the same formula along one-way
edges from its neighbours, whose degrees and states stay as they were. So nothing that is attached
can affect anything else.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from vnfake.models.state import Arrays, with_prefix

LAYERS = 5
SHARPNESS = 2.0  # how quickly an edge's weight falls with its distance


def edge_weights(distances: np.ndarray, typical: float) -> np.ndarray:
    """Weigh edges of any shape: 1 at the ``typical`` distance, and more the nearer they are."""
    return np.exp(SHARPNESS * (1 - np.square(distances / typical)))


def degrees_of(adjacency: sp.csr_matrix) -> np.ndarray:
    """Return the diagonal of D, of shape (n_nodes,), for A of shape (n_nodes, n_nodes)."""
    return 1 + np.asarray(adjacency.sum(axis=1)).ravel()


@dataclass(frozen=True)
class FrozenGraph:
    """The graph's side of every message, as training left it.

    Attributes
    ----------
    degrees : ndarray of shape (n_nodes,)
        The diagonal of D.
    states : list of ndarray of shape (n_nodes, n_channels)
        What the nodes send in each layer.
    """

    degrees: np.ndarray
    states: list[np.ndarray]

    def propagate(
        self, layer: int, new: np.ndarray, indices: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Apply Â to new articles.

        Parameters
        ----------
        layer : int
        new : ndarray of shape (n_new, n_channels)
            The new articles' own states.
        indices, weights : ndarray of shape (n_new, k)
            Their neighbours in the graph, or -1 for none, and the weights of those edges.

        Returns
        -------
        ndarray of shape (n_new, n_channels)
        """
        weights = np.where(indices >= 0, weights, 0)
        own_degrees = 1 + weights.sum(axis=1, keepdims=True)
        shares = weights / np.sqrt(own_degrees * self.degrees[indices])
        received = np.einsum("nk,nkc->nc", shares, self.states[layer][indices])
        return new / own_degrees + received

    def export_state(self) -> Arrays:
        """Return the arrays to store. Stored states have a middle axis of length one."""
        states = {layer: state[:, None] for layer, state in enumerate(self.states)}
        return {"degrees": self.degrees, **with_prefix("states", states)}

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        """Undo ``export_state``."""
        states = [arrays[f"states.{layer}"].squeeze(1) for layer in range(LAYERS)]
        return cls(arrays["degrees"], states)
