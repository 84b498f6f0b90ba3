"""The default model's layers in torch-geometric, and how their weights are learnt.

``gcn`` gives the formula. The output layer is a ridge regression, whose leave-one-out error has a
closed form. That error is the loss, so every weight here is judged on labels that it did not see.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from vnfake.models.attachment import LAYERS
from vnfake.models.messages import sparse_products
from vnfake.models.optimization import History, Readings, optimize
from vnfake.models.products import SymmetricProduct, csr_tensor
from vnfake.models.views import EXTRA_SHARES, SHARES

EPOCHS = 15
LEARNING_RATE = 0.15
LAYER_SHARE = 0.1  # the variance that each layer starts with; the text views' sum to about 1
RIDGE = 1 / 3  # the output layer's first penalty, as a share of the variance of all its inputs
# Standard deviations of the priors on the logarithm of each weight.
PRIOR = 0.5
EXTRA_PRIOR = 1.0  # less is known beforehand of an encoder or of imported columns
EDGE_PRIOR = 1.0

Edges = Tensor  # Â, in CSR form


class MixedConv(MessagePassing):
    """One layer: unit rows of Σₑ πₑ Âₑ H, where π is a learnt share for each kind of edge.

    Parameters
    ----------
    kinds : int
        How many kinds of edge there are.
    """

    def __init__(self, kinds: int) -> None:
        super().__init__(aggr="sum")
        self.edge_logits = nn.Parameter(torch.zeros(kinds))

    def forward(self, x: Tensor, graphs: Sequence[Edges]) -> Tensor:
        mixed = torch.zeros_like(x)
        for share, adjacency in zip(self.edge_logits.softmax(0), graphs, strict=True):
            mixed = mixed + share * self.propagate(adjacency, x=x)
        return nn.functional.normalize(mixed)

    def message_and_aggregate(self, edge_index: Edges, x: Tensor) -> Tensor:
        return SymmetricProduct.apply(edge_index, x)


class Network(nn.Module):
    """Five layers, and a weight for each input of the output layer.

    Parameters
    ----------
    views : sequence of str
    kinds : int
        How many kinds of edge there are.
    """

    view_priors: Tensor

    def __init__(self, views: Sequence[str], kinds: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(MixedConv(kinds) for _ in range(LAYERS))
        self.log_view_weights = nn.Parameter(torch.zeros(len(views)))
        self.log_graph_weight = nn.Parameter(torch.zeros(()))
        self.log_layer_weights = nn.Parameter(torch.zeros(LAYERS))
        self.log_ridge = nn.Parameter(torch.zeros(()))
        priors = [EXTRA_PRIOR if name in EXTRA_SHARES else PRIOR for name in views]
        self.register_buffer("view_priors", torch.tensor(priors))

    def forward(self, x: Tensor, graphs: Sequence[Edges], rows: Tensor) -> Tensor:
        """Return every layer's output at ``rows``, of shape (n_layers, n_rows, n_dimensions)."""
        outputs = []
        for conv in self.convs:
            x = conv(x, graphs)
            outputs.append(x[rows])
        return torch.stack(outputs)

    def weights(self) -> Tensor:
        """Return how much each view counts, and then each layer."""
        layers = LAYER_SHARE * (self.log_graph_weight + self.log_layer_weights).exp()
        return torch.cat([self.log_view_weights.exp(), layers])

    def edge_logits(self) -> Tensor:
        """Return shape (n_layers, n_kinds)."""
        return torch.stack(list(self.convs.parameters()))

    def penalty(self) -> Tensor:
        """Return the negative log-prior of all the parameters."""
        deviations = (
            self.log_view_weights / self.view_priors,
            self.log_graph_weight / PRIOR,
            self.log_layer_weights / PRIOR,
            self.log_ridge / PRIOR,
            self.edge_logits() / EDGE_PRIOR,
        )
        return torch.stack([deviation.square().sum() for deviation in deviations]).sum() / 2


class LearntWeights(NamedTuple):
    """``inputs`` has a weight for each view, then each layer. ``edge_shares`` is π by layer."""

    inputs: np.ndarray
    edge_shares: np.ndarray
    ridge: float
    history: History


@sparse_products()
def learn_weights(
    kernels: Mapping[str, np.ndarray],
    vectors: np.ndarray,
    operators: Sequence[sp.csr_matrix],
    rows: np.ndarray,
    y: np.ndarray,
) -> LearntWeights:
    """Learn how much each view, each layer and each kind of edge counts.

    Parameters
    ----------
    kernels : mapping of str to ndarray of shape (n_rows, n_rows)
        For each view, the inner products of the labelled ``rows``.
    vectors : ndarray of shape (n_nodes, n_dimensions)
        The input of the first layer.
    operators : sequence of sparse matrix of shape (n_nodes, n_nodes)
        Â for each kind of edge.
    rows, y : ndarray of shape (n_rows,)
        Labelled nodes of both classes, none a near-copy of another, and their labels.

    Returns
    -------
    LearntWeights
    """

    def tensor(values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32)

    graphs = [csr_tensor(operator) for operator in operators]
    network = Network(list(kernels), len(graphs))
    x, view_kernels = tensor(vectors), tensor(np.stack(list(kernels.values())))
    labelled, targets = torch.tensor(rows), tensor(2 * y - 1)
    balance = tensor(len(y) / (2 * np.bincount(y)[y]))  # both classes weigh the same
    variances = tensor(np.array([SHARES[name] for name in kernels] + [1] * LAYERS))

    def ridge() -> Tensor:
        return RIDGE * network.log_ridge.exp() * (network.weights() @ variances)

    def batches() -> Iterator[tuple[Tensor, Readings]]:
        of_views, of_layers = network.weights().split([len(kernels), LAYERS])
        scaled = network(x, graphs, labelled) * of_layers.sqrt()[:, None, None]
        side_by_side = scaled.transpose(0, 1).flatten(1)
        kernel = torch.tensordot(of_views, view_kernels, 1) + side_by_side @ side_by_side.T
        errors = leave_one_out_errors(kernel, targets, ridge() / balance)
        error = (balance * errors.square()).mean()
        accuracy = (balance * (errors * targets < 1)).mean()
        readings = {"loss": error.item(), "accuracy": accuracy.item()}
        yield error.log() / 2 + network.penalty() / len(y), readings

    optimizer = torch.optim.Adam(network.parameters(), lr=LEARNING_RATE, fused=True)
    history = optimize(network, optimizer, batches, EPOCHS)
    with torch.no_grad():
        shares = network.edge_logits().softmax(1).numpy()
        return LearntWeights(network.weights().numpy(), shares, ridge().item(), history)


def leave_one_out_errors(kernel: Tensor, targets: Tensor, penalties: Tensor) -> Tensor:
    """Compute each target less what kernel ridge regression on the other rows predicts for it.

    Parameters
    ----------
    kernel : Tensor of shape (n_rows, n_rows)
    targets, penalties : Tensor of shape (n_rows,)

    Returns
    -------
    Tensor of shape (n_rows,)
    """
    inverse = torch.linalg.inv(kernel + 1 + penalties.diag())  # the 1 is the intercept's
    return inverse @ targets / inverse.diagonal()
