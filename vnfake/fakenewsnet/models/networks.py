"""The graph networks. Each takes a batch of share trees and gives one logit of fake for each.

In a tree, node 0 is the news, and every link is an edge in both directions.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import cast

import torch
from torch import nn
from torch.nn.functional import dropout, relu
from torch_geometric.data import Batch
from torch_geometric.nn import GATv2Conv, GCNConv, SAGEConv, global_max_pool, global_mean_pool

HEADS = (4, 4, 1)  # of the three attention layers
FEATURE_DROPOUT = 0.25
READOUT_DROPOUT = 0.3
ENSEMBLE_TREES = 1000  # networks x training trees; averaging adds nothing beyond this


class Network(nn.Module):
    """``INPUT_WEIGHTS`` names the weights that have one column for each input feature."""

    INPUT_WEIGHTS: tuple[str, ...]
    layers: nn.ModuleList


class PaperNetwork(Network):
    """Three GATv2 layers (Brody, Alon and Yahav, 2022), then max pooling joined with the root."""

    INPUT_WEIGHTS = ("layers.0.lin_l.weight", "layers.0.lin_r.weight", "root.weight")

    def __init__(self, features: int, width: int = 64) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GATv2Conv(inputs, width // heads, heads)
            for inputs, heads in zip((features, width, width), HEADS, strict=True)
        )
        self.pooled = nn.Linear(width, width)
        self.root = nn.Linear(features, width)
        self.out = nn.Linear(2 * width, 1)

    def forward(self, batch: Batch) -> torch.Tensor:
        hidden = batch.x
        for layer in self.layers:
            hidden = relu(layer(hidden, batch.edge_index))
        pooled = self.pooled(global_max_pool(hidden, batch.batch))
        root = self.root(batch.x[batch.ptr[:-1]])
        return self.out(relu(torch.cat([pooled, root], dim=1))).squeeze(1)


class ResidualNetwork(Network):
    """The paper's three layers, changed to learn from a few dozen trees.

    Each layer adds to its input, so a share keeps its own features. Mean pooling joins max pooling,
    which alone mostly measures size. In training, each tree loses some of its feature columns.
    ``layer`` builds one layer from its width and its number of heads.
    """

    INPUT_WEIGHTS = ("embed.weight", "root.weight")

    def __init__(
        self, features: int, layer: Callable[[int, int], nn.Module], width: int = 32
    ) -> None:
        super().__init__()
        self.embed = nn.Linear(features, width)
        self.root = nn.Linear(features, width)
        self.layers = nn.ModuleList(layer(width, heads) for heads in HEADS)
        self.out = nn.Linear(3 * width, 1)
        nn.init.zeros_(self.out.weight)

    def forward(self, batch: Batch) -> torch.Tensor:
        x = batch.x
        if self.training:
            kept = dropout(x.new_ones(batch.num_graphs, x.shape[1]), FEATURE_DROPOUT)
            x = x * kept[batch.batch]
        hidden = relu(self.embed(x))
        for layer in self.layers:
            hidden = hidden + relu(layer(hidden, batch.edge_index))
        largest = global_max_pool(hidden, batch.batch)
        mean = global_mean_pool(hidden, batch.batch)
        root = relu(self.root(x[batch.ptr[:-1]]))
        joined = dropout(torch.cat([largest, mean, root], dim=1), READOUT_DROPOUT, self.training)
        return self.out(joined).squeeze(1)


@torch.no_grad()
def attention_received(network: Network, batch: Batch) -> torch.Tensor:
    """The attention that each node gets from its neighbours, over all layers and heads.

    The network's layers must be ``GATv2Conv``. The result has shape (nodes,).
    """
    total = batch.x.new_zeros(batch.num_nodes)

    def add_weights(layer: nn.Module, inputs: tuple, weights: torch.Tensor) -> None:
        source, target = inputs[0]  # the layer's edges, with the self-loops that it added
        total.index_add_(0, source, weights.mean(dim=1) * (source != target))

    with ExitStack() as hooks:
        for layer in cast(list[GATv2Conv], network.layers):
            hooks.enter_context(layer.register_edge_update_forward_hook(add_weights))
        network(batch)
    return total


@dataclass(frozen=True)
class Recipe:
    """A network and how it is trained.

    ``as_published`` is the paper's way: raw features, no text, unweighted loss and early stopping.
    """

    build: Callable[[int], Network]
    as_published: bool = False
    most_members: int = 5
    epochs: int = 30
    learning_rate: float = 0.01

    def members(self, trees: int) -> int:
        """How many networks to average for this many training trees."""
        return min(max(ENSEMBLE_TREES // trees, 1), self.most_members)


def _residual(layer: Callable[[int, int], nn.Module]) -> Recipe:
    return Recipe(partial(ResidualNetwork, layer=layer))


RECIPES = {
    "gatv2": _residual(lambda width, heads: GATv2Conv(width, width // heads, heads)),
    "gcn": _residual(lambda width, _: GCNConv(width, width)),
    "sage": _residual(lambda width, _: SAGEConv(width, width)),
    "paper": Recipe(
        PaperNetwork, as_published=True, most_members=1, epochs=200, learning_rate=0.005
    ),
}
