"""The default model's layers in torch-geometric, and how they train. ``gcn`` gives the formula."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch_geometric import EdgeIndex
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import from_scipy_sparse_matrix

from vnfake.models.attachment import LAYERS
from vnfake.models.gcn_weights import INITIAL_SCALE, OFFSET_SCALE, RESIDUAL, GCNWeights
from vnfake.models.messages import recording_messages, sparse_products
from vnfake.models.nodes import Supervision
from vnfake.models.optimization import History, Readings, optimize

HIDDEN = 16
EPOCHS = 100
LEARNING_RATE = 0.02
START_SPREAD = 0.7  # the standard deviation of w and c at the start
# Penalties on squared weights, in labelled articles' worth of loss.
GRAPH_PENALTY = 3.0
BIAS_PENALTY = 2.0


class ResidualConv(MessagePassing):
    """One GCNII layer: ((1 - α) Â H + α H⁽⁰⁾)(I + W).

    Unlike ``GCN2Conv``, it takes states of shape (n_nodes, n_copies, n_hidden), and propagates
    all the copies in one sparse product, which is several times faster.
    """

    SUPPORTS_FUSED_EDGE_INDEX = True

    def __init__(self) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.weight = nn.Parameter(torch.zeros(HIDDEN, HIDDEN))

    def forward(self, x: Tensor, x_0: Tensor, edge_index: EdgeIndex, edge_weight: Tensor) -> Tensor:
        smoothed = self.propagate(edge_index, x=x, edge_weight=edge_weight)
        blend = torch.lerp(smoothed, x_0, RESIDUAL)
        return blend + blend @ self.weight

    def message_and_aggregate(
        self, edge_index: EdgeIndex, x: Tensor, edge_weight: Tensor
    ) -> Tensor:
        return edge_index.matmul(x.flatten(1), edge_weight, transpose=True).view_as(x)


class ResidualNetwork(nn.Module):
    """Turns scores of shape (n_nodes, n_copies) into log-odds of fake, of the same shape.

    Parameters
    ----------
    prior : float
        The log-odds of fake among the labels.
    seed : int
    """

    start: Tensor

    def __init__(self, prior: float, seed: int) -> None:
        super().__init__()
        self.prior = prior
        generator = torch.Generator().manual_seed(seed)
        self.register_buffer("start", torch.randn(2, HIDDEN, generator=generator) * START_SPREAD)
        self.embed = nn.Parameter(torch.zeros(2, HIDDEN))
        self.convs = nn.ModuleList(ResidualConv() for _ in range(LAYERS))
        self.hops = nn.Parameter(torch.zeros(LAYERS, HIDDEN))
        self.log_scale = nn.Parameter(torch.zeros(1))
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, scores: Tensor, edge_index: EdgeIndex, edge_weight: Tensor) -> Tensor:
        w, c = self.start + self.embed
        x = x_0 = (scores[..., None] * w + OFFSET_SCALE * c).relu()
        logits = INITIAL_SCALE * self.log_scale.exp() * scores + self.bias + self.prior
        for conv, hop in zip(self.convs, self.hops, strict=True):
            x = conv(x, x_0, edge_index, edge_weight).relu()
            logits = logits + (x - x_0) @ hop
        return logits

    def penalty(self) -> Tensor:
        """Return the scalar that pulls every weight back to where it started."""
        graph = sum(weight.square().sum() for weight in (self.embed, self._mix(), self.hops))
        output = BIAS_PENALTY * self.bias.square() + self.log_scale.square()
        return GRAPH_PENALTY * graph + output.sum()

    def export_weights(self) -> GCNWeights:
        """Return the parameters as arrays."""

        def array(weight: Tensor) -> np.ndarray:
            return weight.detach().cpu().numpy()

        return GCNWeights(
            start=array(self.start),
            embed=array(self.embed),
            mix=array(self._mix()),
            hops=array(self.hops),
            prior=np.array([self.prior], np.float32),
            bias=array(self.bias),
            log_scale=array(self.log_scale),
        )

    def _mix(self) -> Tensor:
        return torch.stack(list(self.convs.parameters()))


class TrainedLayers(NamedTuple):
    """``logits`` has the shape of the scores. ``states`` are what the last copy's nodes sent."""

    weights: GCNWeights
    logits: np.ndarray
    states: list[np.ndarray]
    history: History


@sparse_products()
def train_layers(
    scores: np.ndarray,
    folds: np.ndarray,
    supervision: Supervision,
    adjacency: sp.csr_matrix,
    device: str,
) -> TrainedLayers:
    """Train the layers to predict each label from the copy of the scores that never saw it.

    Parameters
    ----------
    scores : ndarray of shape (n_nodes, n_folds + 1)
        Column f was fitted without the labels of fold f, and the last column with all of them.
    folds : ndarray of shape (n_nodes,)
        Each node's fold, or -1 for none.
    supervision : Supervision
    adjacency : sparse matrix of shape (n_nodes, n_nodes)
        The symmetric edge weights, without self-loops.
    device : str

    Returns
    -------
    TrainedLayers
    """

    def tensor(values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=device)

    # Platt's targets: n labels of a class can show a rate of at most (n + 1) / (n + 2).
    real, fake = (supervision.weight[supervision.y == label].sum() for label in (0, 1))
    targets = np.where(supervision.y == 1, (fake + 1) / (fake + 2), 1 / (real + 2))
    rows = np.flatnonzero(folds >= 0)
    target, weight = tensor(targets[rows]), tensor(supervision.weight[rows])
    total = max(float(weight.sum()), 1.0)
    copies, edges = tensor(scores[:, :-1]), normalised_edges(adjacency, device)
    network = ResidualNetwork(float(np.log(fake / real)), supervision.seed).to(device)

    def batches() -> Iterator[tuple[Tensor, Readings]]:
        logits = network(copies, *edges)[rows, folds[rows]]
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, target, weight, reduction="sum"
        )
        right = float(weight @ ((logits > 0) == (target > 0.5)).float())
        yield (loss + network.penalty()) / total, {"accuracy": right / total}

    optimizer = torch.optim.Adam(network.parameters(), lr=LEARNING_RATE, fused=True)
    history = optimize(network, optimizer, batches, EPOCHS)
    with recording_messages(network) as sent:
        logits = network(tensor(scores), *edges).double().cpu().numpy()
    states = [state[:, -1].copy() for state in sent]
    return TrainedLayers(network.export_weights(), logits, states, history)


def normalised_edges(adjacency: sp.csr_matrix, device: str) -> tuple[EdgeIndex, Tensor]:
    """Compute Â as an ``EdgeIndex``, which keeps its transpose for every backward pass.

    Parameters
    ----------
    adjacency : sparse matrix of shape (n_nodes, n_nodes)
    device : str

    Returns
    -------
    edge_index : EdgeIndex of shape (2, n_edges)
    edge_weight : Tensor of shape (n_edges,)
    """
    pairs, weights = from_scipy_sparse_matrix(adjacency)
    pairs, weights = gcn_norm(pairs.to(device), weights.float().to(device), adjacency.shape[0])
    edge_index, order = EdgeIndex(pairs, sparse_size=adjacency.shape).sort_by("col", stable=True)
    return edge_index.fill_cache_(), weights[order]
