"""The GCN of Nguyen and Do, as they give it. Its layers are in ``paper_network``.

The paper names no node features; these are the standardised mean GloVe vectors.
"""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np
from scipy.special import softmax

from vnfake.graph.links import links
from vnfake.models.attachment import LAYERS, FrozenGraph, degrees_of
from vnfake.models.base import StorableModel
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.state import Arrays
from vnfake.models.view_kinds import TINY

NODES_AT_ONCE = 36_000  # summed over the networks that train side by side; more overflow the cache
FEWEST_NODES_FOR_A_THREAD = 6_000  # with fewer, threads mostly wait for Python's lock


class PaperGCN(StorableModel):
    """The paper's model. ``Model`` describes its parameters and methods.

    Attributes
    ----------
    mean_, spread_ : ndarray of shape (n_features,)
        They standardise an article's mean word vector.
    weights_ : list of ndarray of shape (n_in, n_out)
    biases_ : list of ndarray of shape (n_out,)
    graph_ : FrozenGraph
    """

    fewest_nodes_for_gpu = 10_000
    weights_: list[np.ndarray]
    biases_: list[np.ndarray]
    graph_: FrozenGraph

    def fit_each(self, nodes: Nodes, supervisions: Sequence[Supervision]) -> Iterator[Self]:
        """As ``Model.fit_each``. Networks that train side by side share their mean history."""
        from vnfake.models.threads import in_threads, thread_count  # imports torch

        self._start(nodes)
        for_each_thread = math.ceil(len(supervisions) / thread_count(self.device_))
        size = max(for_each_thread, FEWEST_NODES_FOR_A_THREAD // len(nodes))
        size = max(min(size, NODES_AT_ONCE // len(nodes)), 1)
        batches = [supervisions[n : n + size] for n in range(0, len(supervisions), size)]
        for models in in_threads(self._fitted_copies, batches, self.device_):
            yield from models

    def _fitted_copies(self, supervisions: Sequence[Supervision]) -> list[Self]:
        models = [copy(self) for _ in supervisions]
        self._train(models, supervisions)
        return models

    def _prepare(self, nodes: Nodes) -> None:
        vectors = nodes.lexicon.mean_vectors(nodes.counts)
        self.mean_, self.spread_ = vectors.mean(axis=0), vectors.std(axis=0) + TINY
        self._features, self._adjacency = self._transform(nodes), links(nodes.indices[:, : self.k])

    def _learn(self, supervision: Supervision) -> None:
        self._train([self], [supervision])

    def _train(self, models: Sequence[Self], supervisions: Sequence[Supervision]) -> None:
        from vnfake.models.paper_network import train_networks

        networks = train_networks(self._features, self._adjacency, supervisions, self.device_)
        for model, trained in zip(models, networks, strict=True):
            model.weights_, model.biases_ = trained.weights, trained.biases
            model.graph_ = FrozenGraph(degrees_of(self._adjacency), trained.states)
            model.p_fake_, model.history_ = softmax(trained.logits, axis=1)[:, 1], trained.history

    def _p_fake(self, new: Nodes) -> np.ndarray:
        x, indices = self._transform(new), new.indices[:, : self.k]
        for layer, (weight, bias) in enumerate(zip(self.weights_, self.biases_, strict=True)):
            logits = self.graph_.propagate(layer, x @ weight, indices, np.ones(indices.shape))
            logits += bias
            x = np.maximum(logits, 0)
        return softmax(logits, axis=1)[:, 1]

    def _transform(self, nodes: Nodes) -> np.ndarray:
        return (nodes.lexicon.mean_vectors(nodes.counts) - self.mean_) / self.spread_

    def export_state(self) -> Arrays:
        arrays = {"mean": self.mean_, "spread": self.spread_, **self.graph_.export_state()}
        for layer in range(LAYERS):  # the stored format has a first axis of length one
            arrays[f"network.weights.{layer}"] = self.weights_[layer][None]
            arrays[f"network.biases.{layer}"] = self.biases_[layer][None]
        return arrays

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        model = cls()
        model.mean_, model.spread_ = arrays["mean"], arrays["spread"]
        model.graph_ = FrozenGraph.load_state(arrays)
        model.weights_ = [arrays[f"network.weights.{n}"].squeeze(0) for n in range(LAYERS)]
        model.biases_ = [arrays[f"network.biases.{n}"].squeeze(0) for n in range(LAYERS)]
        return model
