"""The default model's trained layers, as arrays that score new articles without torch."""

from dataclasses import dataclass

import numpy as np

from vnfake.models.attachment import LAYERS, FrozenGraph

# Stored runs were trained with these, so a change would change their scores.
RESIDUAL = 0.3  # α: the share of H⁽⁰⁾ in each layer
OFFSET_SCALE = 0.3  # c is this small beside w, so that most units bend near a score of 0
INITIAL_SCALE = 4.0  # log-odds for each unit of score: a score of 1 starts as 98% fake


@dataclass(frozen=True)
class GCNWeights:
    """The parameters of ``gcn_network.ResidualNetwork``. ``gcn`` gives the formula.

    Attributes
    ----------
    start, embed : ndarray of shape (2, n_hidden)
        w and c: their random start, and what training added.
    mix : ndarray of shape (n_layers, n_hidden, n_hidden)
        W.
    hops : ndarray of shape (n_layers, n_hidden)
        θ.
    prior, bias : ndarray of shape (1,)
        The log-odds of fake among the labels, and what training added.
    log_scale : ndarray of shape (1,)
    """

    start: np.ndarray
    embed: np.ndarray
    mix: np.ndarray
    hops: np.ndarray
    prior: np.ndarray
    bias: np.ndarray
    log_scale: np.ndarray

    @property
    def scale(self) -> float:
        """Log-odds for each unit of score."""
        return INITIAL_SCALE * np.exp(self.log_scale.item())

    @property
    def intercept(self) -> float:
        """Log-odds at a score of 0, before the graph is heard."""
        return self.prior.item() + self.bias.item()

    def hop_logits(
        self, scores: np.ndarray, graph: FrozenGraph, indices: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Run the layers for new articles.

        Parameters
        ----------
        scores : ndarray of shape (n_new,)
        graph : FrozenGraph
        indices, weights : ndarray of shape (n_new, k)
            As for ``FrozenGraph.propagate``.

        Returns
        -------
        ndarray of shape (n_new,)
            The log-odds that the layers add: Σ (H⁽ˡ⁺¹⁾ - H⁽⁰⁾) θ⁽ˡ⁾.
        """
        w, c = self.start + self.embed
        first = states = np.maximum(scores[:, None] * w + OFFSET_SCALE * c, 0)
        logits = np.zeros(len(scores))
        for layer in range(LAYERS):
            smoothed = graph.propagate(layer, states, indices, weights)
            blend = (1 - RESIDUAL) * smoothed + RESIDUAL * first
            states = np.maximum(blend + blend @ self.mix[layer], 0)
            logits += (states - first) @ self.hops[layer]
        return logits
