"""The default model as release 0.1.0 stored it. It scores new articles, and cannot be trained.

    H⁽⁰⁾ = ReLU(score · w + c)      H⁽ˡ⁺¹⁾ = ReLU(((1 - α) Â H⁽ˡ⁾ + α H⁽⁰⁾)(I + W⁽ˡ⁾))
    logit = scale · score + bias + Σ (H⁽ˡ⁺¹⁾ - H⁽⁰⁾) θ⁽ˡ⁾

``score`` is a ridge regression on the article's own features.
"""

from dataclasses import dataclass

import numpy as np

from vnfake.models.attachment import LAYERS, FrozenGraph, edge_weights
from vnfake.models.base import Explanation
from vnfake.models.nodes import Nodes
from vnfake.models.ridge import LinearScore
from vnfake.models.state import Arrays, load_fields
from vnfake.models.views import Views

# The stored runs were trained with these.
RESIDUAL = 0.3  # α
OFFSET_SCALE = 0.3  # of c
INITIAL_SCALE = 4.0


@dataclass(frozen=True)
class _Weights:
    """``start + embed`` is w and c, ``mix`` is W, ``hops`` is θ, and ``prior + bias`` the bias."""

    start: np.ndarray
    embed: np.ndarray
    mix: np.ndarray
    hops: np.ndarray
    prior: np.ndarray
    bias: np.ndarray
    log_scale: np.ndarray


class GCNOfFormat1:
    """Has the scoring methods of ``StorableModel``, and is made from a stored run's ``arrays``."""

    def __init__(self, arrays: Arrays) -> None:
        self._views, self._linear = Views.load_state(arrays), LinearScore.load_state(arrays)
        self._graph, self._typical = FrozenGraph.load_state(arrays), arrays["typical"].item()
        self._weights = load_fields(_Weights, "network", arrays)
        self._scale = INITIAL_SCALE * np.exp(self._weights.log_scale.item())

    def explain(self, new: Nodes) -> Explanation:
        """As ``StorableModel.explain``."""
        features = self._views.transform(new)
        intercept = self._weights.prior.item() + self._weights.bias.item()
        influences = self._linear.scaled(self._scale, intercept).by_kind(features)
        influences["neighbors"] = self._hops(new, self._linear.total(features))
        return Explanation.of(influences)

    def token_influences(self, text: str) -> np.ndarray:
        """As ``StorableModel.token_influences``."""
        return self._scale * self._views.token_credit(text, self._linear.weights)

    def _hops(self, new: Nodes, scores: np.ndarray) -> np.ndarray:
        w, c = self._weights.start + self._weights.embed
        first = states = np.maximum(scores[:, None] * w + OFFSET_SCALE * c, 0)
        edges = new.indices, edge_weights(new.distances, self._typical)
        logits = np.zeros(len(scores))
        for layer in range(LAYERS):
            blend = (1 - RESIDUAL) * self._graph.propagate(layer, states, *edges) + RESIDUAL * first
            states = np.maximum(blend + blend @ self._weights.mix[layer], 0)
            logits += (states - first) @ self._weights.hops[layer]
        return logits
