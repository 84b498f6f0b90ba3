"""A user's torch-geometric module over the graph, as a model to compare.

It trains as in Kipf and Welling (2017), but without validation labels.
"""

import inspect
from collections.abc import Callable, Iterator
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.utils import from_scipy_sparse_matrix

from vnfake.device import seeded
from vnfake.graph.links import links
from vnfake.models.base import NodeClassifier
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.optimization import Readings, optimize
from vnfake.models.reduced import reduced_features
from vnfake.models.views import LinearView
from vnfake.store import LABELS

EPOCHS = 200
LEARNING_RATE = 0.01
WEIGHT_DECAY = 5e-4


class OwnNetwork(NodeClassifier):
    """Trains a new copy of a network. The network sees no label; only its loss does.

    Parameters
    ----------
    network : torch.nn.Module, or a callable that makes one
        ``network(x, edge_index)`` gives the logits of real and fake, of shape (n_nodes, 2), or one
        logit of fake for each node. A callable is given the number of features, and then the number
        of classes if it needs a second argument.
    k, device
        As for ``NodeClassifier``.
    """

    fewest_nodes_for_gpu = 0  # nothing is known of how heavy the network is

    def __init__(self, network: Callable[..., nn.Module], k: int | None, device: str) -> None:
        super().__init__(k, device)
        self.network = network

    def _prepare(self, nodes: Nodes) -> None:
        blocks = [reduced_features(nodes)]
        if nodes.encoded is not None:
            blocks.append(LinearView.fit_transform(nodes.encoded, share=1)[1])
        self._x = torch.from_numpy(np.hstack(blocks)).to(self.device_)
        edges, _ = from_scipy_sparse_matrix(links(nodes.indices[:, : self.k]))
        self._edges = edges.to(self.device_)

    def _learn(self, supervision: Supervision) -> None:
        y, weight = (
            torch.tensor(values, dtype=torch.float32, device=self.device_)
            for values in (supervision.y == 1, supervision.weight / supervision.weight.sum())
        )

        def batches() -> Iterator[tuple[Tensor, Readings]]:
            log_odds = self._log_odds(network)
            loss = nn.functional.binary_cross_entropy_with_logits(
                log_odds, y, weight, reduction="sum"
            )
            yield loss, {"accuracy": float(weight @ ((log_odds > 0) == y).float())}

        with seeded(supervision.seed, self.device_):
            network = self._untrained().to(self.device_)
            with torch.no_grad():
                self._log_odds(network)  # lazy layers learn their sizes
            optimizer = torch.optim.Adam(
                network.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY
            )
            self.history_ = optimize(network, optimizer, batches, EPOCHS)
            with torch.no_grad():
                self.p_fake_ = self._log_odds(network).double().sigmoid().numpy(force=True)

    def _untrained(self) -> nn.Module:
        """A copy with new weights, so that nothing learnt from other labels is left in it."""
        if not isinstance(self.network, nn.Module):
            sizes = (self._x.shape[1], len(LABELS))
            return self.network(*sizes[: required_arguments(self.network)])
        network = deepcopy(self.network)
        for module in network.modules():
            if hasattr(module, "reset_parameters"):
                module.reset_parameters()  # type: ignore[operator]
        return network

    def _log_odds(self, network: nn.Module) -> Tensor:
        count, logits = len(self._x), network(self._x.clone(), self._edges)
        if logits.shape == (count, len(LABELS)):
            return logits[:, 1] - logits[:, 0]
        if logits.shape not in ((count,), (count, 1)):
            raise ValueError(f"its output has shape {tuple(logits.shape)}, and not ({count}, 2)")
        return logits.flatten()


def required_arguments(function: Callable[..., object]) -> int:
    """Count the arguments that a class or function must be given.

    Parameters
    ----------
    function : callable

    Returns
    -------
    int
    """
    return sum(
        one.default is one.empty and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        for one in inspect.signature(function).parameters.values()
    )
