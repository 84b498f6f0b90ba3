"""Passing messages over the graph, and from the graph to attached articles.

    Â = D^-½ (A + I) D^-½,   where A is the symmetrised K-NN graph and D the row sums of A + I

An attached article gets the same formula along one-way edges from its neighbours, whose degrees
and states stay as they were. So nothing that is attached can affect anything else.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from vnfake.graph.links import links

# Takes a layer's number and its nodes x ... states, and returns Â times them.
Propagate = Callable[[int, torch.Tensor], torch.Tensor]


class OverGraph:
    """Propagation among the graph's own nodes. ``states`` holds each layer's last input."""

    def __init__(self, indices: np.ndarray, weights: np.ndarray, device: torch.device) -> None:
        from torch_geometric.nn.conv.gcn_conv import gcn_norm

        count, both = len(indices), links(indices, weights).tocoo()
        self.degrees = 1 + np.asarray(both.sum(axis=1)).ravel()
        pairs = torch.from_numpy(np.stack(both.coords).astype(np.int64))
        pairs, values = gcn_norm(pairs, torch.from_numpy(both.data).float(), count)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
            self.matrix = (
                torch.sparse_coo_tensor(pairs, values, (count, count)).to_sparse_csr().to(device)
            )
        self.states: dict[int, torch.Tensor] = {}

    def __call__(self, layer: int, states: torch.Tensor) -> torch.Tensor:
        self.states[layer] = states.detach()
        return _Symmetric.apply(self.matrix, states.flatten(1)).view(states.shape)


def attached(
    indices: np.ndarray, weights: np.ndarray, degrees: np.ndarray, states: list[np.ndarray]
) -> Propagate:
    """Propagation into new articles from a graph's frozen ``degrees`` and layer ``states``."""
    weights = np.where(indices >= 0, weights, 0)
    own = 1 + weights.sum(axis=1, keepdims=True)
    shares = torch.from_numpy(weights / np.sqrt(own * degrees[indices])).float()

    def propagate(layer: int, new: torch.Tensor) -> torch.Tensor:
        neighbours = torch.from_numpy(states[layer][indices]).flatten(2)
        received = (shares[..., None] * neighbours).sum(dim=1)
        return (new.flatten(1) / torch.from_numpy(own).float() + received).view(new.shape)

    return propagate


class _Symmetric(torch.autograd.Function):
    """A product with a symmetric sparse matrix, whose gradient needs no transposing."""

    @staticmethod
    def forward(ctx: Any, matrix: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        ctx.matrix = matrix
        return matrix @ states

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, ctx.matrix @ gradients[0]
