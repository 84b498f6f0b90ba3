"""The network of Nguyen and Do in torch-geometric, and how it trains.

    H⁽ˡ⁺¹⁾ = dropout(ReLU(Â H⁽ˡ⁾ W⁽ˡ⁾ + b⁽ˡ⁾))   for five layers, the last one bare

The loss is cross-entropy on the visible labels.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv
from torch_geometric.utils import from_scipy_sparse_matrix, to_torch_csr_tensor

from vnfake.models.messages import recording_messages, sparse_products
from vnfake.models.nodes import Supervision
from vnfake.models.optimization import History, Readings, optimize
from vnfake.models.side_by_side import layer_parameters, side_by_side

HIDDEN = 16
DROPOUT = 0.5
EPOCHS = 1000
LEARNING_RATE = 0.005
WEIGHT_DECAY = 5e-4


class PaperNetwork(nn.Module):
    """Turns features of shape (n_nodes, n_features) into logits of real and fake, (n_nodes, 2).

    The layers keep the first graph that they are given.
    """

    def __init__(self, n_features: int) -> None:
        super().__init__()
        self.conv1 = GCNConv(n_features, HIDDEN, cached=True)
        self.conv2 = GCNConv(HIDDEN, HIDDEN, cached=True)
        self.conv3 = GCNConv(HIDDEN, HIDDEN, cached=True)
        self.conv4 = GCNConv(HIDDEN, HIDDEN, cached=True)
        self.conv5 = GCNConv(HIDDEN, 2, cached=True)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        x = self.dropout(self.conv1(x, edge_index).relu())
        x = self.dropout(self.conv2(x, edge_index).relu())
        x = self.dropout(self.conv3(x, edge_index).relu())
        x = self.dropout(self.conv4(x, edge_index).relu())
        return self.conv5(x, edge_index)


class TrainedNetwork(NamedTuple):
    """Each list has an array for each layer. ``logits`` has shape (n_nodes, 2)."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]
    states: list[np.ndarray]
    logits: np.ndarray
    history: History


@sparse_products()
def train_networks(
    features: np.ndarray, adjacency: sp.csr_matrix, supervisions: Sequence[Supervision], device: str
) -> list[TrainedNetwork]:
    """Train one network for each set of labels. Each ends as it would if trained alone.

    Parameters
    ----------
    features : ndarray of shape (n_nodes, n_features)
    adjacency : sparse matrix of shape (n_nodes, n_nodes)
        The symmetric edges, without self-loops.
    supervisions : sequence of Supervision
    device : str

    Returns
    -------
    list of TrainedNetwork
        Their one history is the mean over all of them.
    """

    def tensor(values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=device)

    (n_nodes, n_features), count = features.shape, len(supervisions)
    x = tensor(features)
    pairs, _ = from_scipy_sparse_matrix(adjacency)
    edges = to_torch_csr_tensor(pairs, size=n_nodes).to(device)
    y = tensor(np.column_stack([one.y == 1 for one in supervisions]))
    weight = tensor(np.column_stack([one.weight / one.weight.sum() for one in supervisions]))
    seeds = [one.seed for one in supervisions]
    network = side_by_side(lambda: PaperNetwork(n_features), seeds).to(device)

    def batches() -> Iterator[tuple[Tensor, Readings]]:
        real, fake = network(x, edges).view(n_nodes, count, 2).unbind(dim=2)
        margin = fake - real  # its binary cross-entropy is the two-class cross-entropy
        loss = nn.functional.binary_cross_entropy_with_logits(margin, y, weight, reduction="sum")
        right = float((weight * ((margin > 0) == y)).sum())
        yield loss, {"loss": loss.item() / count, "accuracy": right / count}

    optimizer = torch.optim.Adam(
        network.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )
    history = optimize(network, optimizer, batches, EPOCHS)
    with recording_messages(network) as sent:
        logits = network(x, edges).double().cpu().numpy()

    def share_of(member: int, wide: np.ndarray) -> np.ndarray:
        return wide.reshape(n_nodes, count, -1)[:, member]

    return [
        TrainedNetwork(
            *layer_parameters(network, member),
            states=[share_of(member, state) for state in sent],
            logits=share_of(member, logits),
            history=history,
        )
        for member in range(count)
    ]
