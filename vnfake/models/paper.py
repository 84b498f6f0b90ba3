"""The GCN of Nguyen and Do, as they give it.

    H⁽ˡ⁺¹⁾ = dropout(ReLU(Â H⁽ˡ⁾ W⁽ˡ⁾ + b⁽ˡ⁾))   for five layers, the last one bare

16 hidden units, dropout 0.5, Adam at 0.005 with weight decay 5e-4, 1,000 epochs, cross-entropy.
The paper names no node features; these are the standardised mean GloVe vectors. The layers are
torch-geometric's ``GCNConv`` with an axis added, so that many seeds train side by side.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from vnfake.models.fitted import LAYERS, Arrays, Attached, Fitted, freeze, thaw
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.optimization import Readings, optimize
from vnfake.models.propagation import OverGraph, Propagate

HIDDEN = 16
EPOCHS = 1000
NODES_AT_ONCE = 60_000  # summed over the seeds that train side by side


class PaperGCN(nn.Module):
    """One independent network for each seed. Takes nodes x features, gives nodes x seeds x 2."""

    def __init__(self, features: int, seeds: Sequence[int]) -> None:
        super().__init__()
        self.rngs = [np.random.default_rng(seed) for seed in seeds]
        self.weights, self.biases = nn.ParameterList(), nn.ParameterList()
        for shape in pairwise([features, *[HIDDEN] * (LAYERS - 1), 2]):
            limit = np.sqrt(6 / sum(shape))  # Glorot
            drawn = np.stack([rng.uniform(-limit, limit, shape) for rng in self.rngs])
            self.weights.append(torch.from_numpy(drawn).float())
            self.biases.append(torch.zeros(len(seeds), shape[1]))

    def forward(self, features: torch.Tensor, propagate: Propagate) -> torch.Tensor:
        kept = self._dropout(len(features)).to(features.device) if self.training else None
        states = torch.einsum("nf,sfh->nsh", features, self.weights[0])
        for layer in range(LAYERS):
            if layer:
                states = states.relu() if kept is None else states.relu() * kept[layer - 1]
                states = torch.einsum("nsf,sfh->nsh", states, self.weights[layer])
            states = propagate(layer, states) + self.biases[layer]
        return states

    def _dropout(self, nodes: int) -> torch.Tensor:
        """0 or 2 for each hidden unit. At a rate of one half, one random bit decides."""
        size = (LAYERS - 1, nodes, HIDDEN // 8)
        drawn = np.stack([rng.integers(256, size=size, dtype=np.uint8) for rng in self.rngs], 2)
        bits = np.unpackbits(drawn.ravel()).reshape(*drawn.shape[:3], HIDDEN)
        return torch.from_numpy(bits + bits).float()


def fit(nodes: Nodes, tasks: Sequence[Supervision], device: torch.device) -> list[Fitted]:
    at_once = max(NODES_AT_ONCE // len(nodes), 1)
    batches = (tasks[start : start + at_once] for start in range(0, len(tasks), at_once))
    return [fitted for batch in batches for fitted in _fit_together(nodes, batch, device)]


def _fit_together(nodes: Nodes, tasks: Sequence[Supervision], device: torch.device) -> list[Fitted]:
    """Each result's history is the mean over all the tasks."""
    means = nodes.lexicon.mean_vectors(nodes.counts)
    scaling = {"mean": means.mean(axis=0), "spread": means.std(axis=0) + 1e-9}
    features = _features(means, scaling).to(device)
    graph = OverGraph(nodes.indices, np.ones(nodes.indices.shape), device)
    network = PaperGCN(features.shape[1], [task.seed for task in tasks]).to(device)
    y = torch.tensor(np.stack([task.y == 1 for task in tasks], 1), device=device).float()
    share = np.stack([task.weight / task.weight.sum() for task in tasks], 1)
    weight = torch.tensor(share, device=device).float()

    def batches() -> Iterator[tuple[torch.Tensor, Readings]]:
        margin = _margin(network(features, graph))
        loss = nn.functional.binary_cross_entropy_with_logits(margin, y, weight, reduction="sum")
        right = float((weight * ((margin > 0) == y)).sum())
        yield loss, {"loss": loss.item() / len(tasks), "accuracy": right / len(tasks)}

    optimizer = torch.optim.Adam(network.parameters(), lr=0.005, weight_decay=5e-4, fused=True)
    history = optimize(network, optimizer, batches, EPOCHS)
    with torch.no_grad():
        p_fake = _margin(network(features, graph)).double().sigmoid().cpu().numpy()
    return [
        Fitted(p_fake[:, member], history, scaling | freeze(network, graph, member))
        for member in range(len(tasks))
    ]


def attach(arrays: Arrays, new: Nodes) -> Attached:
    features = _features(new.lexicon.mean_vectors(new.counts), arrays)
    network = PaperGCN(features.shape[1], [0])
    propagate = thaw(network, arrays, new.indices, np.ones(new.indices.shape))
    return Attached(_margin(network(features, propagate))[:, 0].double().sigmoid().numpy())


def _features(means: np.ndarray, scaling: Arrays) -> torch.Tensor:
    return torch.from_numpy((means - scaling["mean"]) / scaling["spread"]).float()


def _margin(logits: torch.Tensor) -> torch.Tensor:
    """The log-odds of fake. Its binary cross-entropy is the two-class cross-entropy."""
    return logits[..., 1] - logits[..., 0]
