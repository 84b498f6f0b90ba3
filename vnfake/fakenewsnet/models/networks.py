"""The networks. Each takes a ``Forest`` and gives one logit of fake for each tree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import torch
from torch import nn
from torch.nn.functional import dropout, relu
from torch_geometric.nn import GCNConv, SAGEConv, global_mean_pool

from vnfake.fakenewsnet.models.attention import FusedGATv2, max_pool
from vnfake.fakenewsnet.models.forest import Forest

HEADS = (4, 4, 1)

Layer = Callable[[int, int, int], nn.Module]  # from inputs, outputs and heads


class Network(nn.Module):
    """``READS_FEATURES`` names the weights that have one column for each input feature."""

    READS_FEATURES: tuple[str, ...]
    layers: nn.ModuleList

    def forward(self, forest: Forest) -> torch.Tensor:
        *_, last = self.states(forest)
        return self.read_out(forest, last)[:, 0]

    def states(self, forest: Forest) -> Iterator[torch.Tensor]:
        """What goes into each layer, then what comes out of the last."""
        raise NotImplementedError

    def read_out(self, forest: Forest, states: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def attention(self, forest: Forest) -> torch.Tensor:
        """The weight that each node is given by its neighbours, over all layers and heads."""
        source, target = forest.edges
        total = forest.x.new_zeros(len(forest.x))
        for layer, states in zip(self.layers, self.states(forest), strict=False):
            assert isinstance(layer, FusedGATv2)
            weights = layer.attend(states, forest.edges)[1].mean(dim=1)
            total.index_add_(0, source, weights * (source != target))
        return total


class PaperNetwork(Network):
    """Three GATv2 layers, then max pooling joined with the root's own features."""

    READS_FEATURES = ("layers.0.lin_l.weight", "layers.0.lin_r.weight", "root.weight")

    def __init__(self, features: int, width: int = 64) -> None:
        super().__init__()
        sizes = zip((features, width, width), HEADS, strict=True)
        self.layers = nn.ModuleList(FusedGATv2(inputs, width, heads) for inputs, heads in sizes)
        self.pooled, self.root = nn.Linear(width, width), nn.Linear(features, width)
        self.out = nn.Linear(2 * width, 1)

    def states(self, forest: Forest) -> Iterator[torch.Tensor]:
        yield (states := forest.x)
        for layer in self.layers:
            yield (states := layer(states, forest.edges).relu_())

    def read_out(self, forest: Forest, states: torch.Tensor) -> torch.Tensor:
        pooled = self.pooled(max_pool(states, forest.owner, len(forest)))
        return self.out(relu(torch.cat([pooled, self.root(forest.x[forest.roots])], dim=1)))


class ResidualNetwork(Network):
    """The paper's three layers, changed to learn from a few dozen trees.

    Each layer adds to its input, so a share keeps its own features. Mean pooling joins max pooling,
    which alone mostly measures size. In training, each tree loses a quarter of its feature columns.
    """

    READS_FEATURES = ("embed.weight", "root.weight")

    def __init__(self, features: int, layer: Layer = FusedGATv2, width: int = 32) -> None:
        super().__init__()
        self.embed, self.root = nn.Linear(features, width), nn.Linear(features, width)
        self.layers = nn.ModuleList(layer(width, width, heads) for heads in HEADS)
        self.out = nn.Linear(3 * width, 1)
        nn.init.zeros_(self.out.weight)

    def forward(self, forest: Forest) -> torch.Tensor:
        if self.training:
            kept = dropout(forest.x.new_ones(len(forest), forest.x.shape[1]), 0.25)
            forest = Forest(forest.x * kept.index_select(0, forest.owner), forest.up, forest.sizes)
        return super().forward(forest)

    def states(self, forest: Forest) -> Iterator[torch.Tensor]:
        yield (states := self.embed(forest.x).relu_())
        for layer in self.layers:
            yield (states := states + layer(states, forest.edges).relu_())

    def read_out(self, forest: Forest, states: torch.Tensor) -> torch.Tensor:
        pools = [pool(states, forest.owner, len(forest)) for pool in (max_pool, global_mean_pool)]
        joined = torch.cat([*pools, relu(self.root(forest.x[forest.roots]))], dim=1)
        return self.out(dropout(joined, 0.3, self.training))


def _gcn(inputs: int, outputs: int, heads: int) -> nn.Module:
    return GCNConv(inputs, outputs, add_self_loops=False)


class _Sage(SAGEConv):
    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__(inputs, outputs)

    def forward(self, x: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return super().forward(x, edges[:, : -len(x)])  # it has its own weight for the node itself


@dataclass(frozen=True)
class Recipe:
    """``plain`` is the paper's way: raw features, no text, unweighted loss and early stopping."""

    build: Callable[[int], Network]
    plain: bool = False
    most_members: int = 5
    epochs: int = 30
    rate: float = 0.01

    def members(self, trees: int) -> int:
        """Averaging steadies a model of a few dozen trees; at a thousand it adds nothing."""
        return min(max(1000 // trees, 1), self.most_members)


RECIPES = {
    "gatv2": Recipe(ResidualNetwork),
    "gcn": Recipe(partial(ResidualNetwork, layer=_gcn)),
    "sage": Recipe(partial(ResidualNetwork, layer=_Sage)),
    "paper": Recipe(PaperNetwork, plain=True, most_members=1, epochs=200, rate=0.005),
}
