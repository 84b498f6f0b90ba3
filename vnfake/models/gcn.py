"""The default model: a five-layer spectral GCN with initial residuals and a weight for each hop.

    H⁽⁰⁾ = ReLU(score · w + c)      H⁽ˡ⁺¹⁾ = ReLU(((1 - α) Â H⁽ˡ⁾ + α H⁽⁰⁾)(I + W⁽ˡ⁾))
    logit = scale · score + bias + Σ (H⁽ˡ⁺¹⁾ - H⁽⁰⁾) θ⁽ˡ⁾

``score`` is the ridge projection of an article's own features. The layers follow GCNII (Chen et
al., 2020) and the read-out GPR-GNN (Chien et al., 2021). θ starts at zero and is pulled back
there, so a graph that tells nothing costs nothing.

The network learns from copies of the graph in which one fold of the labels is hidden, from the
projection too, and is judged only on that fold. It therefore sees labelled articles just as it
will see unlabelled ones, and its output is a calibrated probability.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn

from vnfake.models.fitted import LAYERS, Arrays, Attached, Fitted, freeze, nest, part, thaw
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.optimization import Readings, optimize
from vnfake.models.projection import Projection
from vnfake.models.propagation import OverGraph, Propagate
from vnfake.models.views import KINDS, describe, fit_views

HIDDEN = 16
FOLDS = 5
EPOCHS = 100
RESIDUAL = 0.3
PRIOR = 3.0  # the penalty on the graph's weights, in labelled articles' worth of loss
SHARPNESS = 2.0


class ResidualGCN(nn.Module):
    """Turns nodes x copies of scores into log-odds of fake."""

    prior: torch.Tensor
    start: torch.Tensor

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.register_buffer("prior", torch.zeros(1))
        rng = torch.Generator().manual_seed(seed)
        self.register_buffer("start", torch.randn(2, HIDDEN, generator=rng) * 0.7)
        self.embed = nn.Parameter(torch.zeros(2, HIDDEN))
        self.mix = nn.Parameter(torch.zeros(LAYERS, HIDDEN, HIDDEN))
        self.hops = nn.Parameter(torch.zeros(LAYERS, HIDDEN))
        self.log_scale = nn.Parameter(torch.zeros(1))
        self.bias = nn.Parameter(torch.zeros(1))

    @property
    def scale(self) -> torch.Tensor:
        """Log-odds for each unit of score. It starts where a score of 1 means 98% fake."""
        return 4 * self.log_scale.exp()

    def forward(self, scores: torch.Tensor, propagate: Propagate) -> torch.Tensor:
        embed = self.start + self.embed
        first = states = (scores[..., None] * embed[0] + 0.3 * embed[1]).relu()
        logits = self.scale * scores + self.bias + self.prior
        for layer in range(LAYERS):
            blend = torch.lerp(propagate(layer, states), first, RESIDUAL)
            states = (blend + blend @ self.mix[layer]).relu()
            logits = logits + (states - first) @ self.hops[layer]
        return logits

    def penalty(self) -> torch.Tensor:
        graph = sum(weights.square().sum() for weights in (self.embed, self.mix, self.hops))
        return PRIOR * graph + 2 * self.bias.square().sum() + self.log_scale.square().sum()


def edge_weights(distances: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """1 at the typical distance between neighbours, and more the nearer they are."""
    return np.exp(SHARPNESS * (1 - np.square(distances / typical)))


def fit(nodes: Nodes, tasks: Sequence[Supervision], device: torch.device) -> list[Fitted]:
    views, features = fit_views(nodes)
    projection = Projection(features)
    apart = nodes.distances[(nodes.indices >= 0) & (nodes.distances > 0)]
    typical = np.array(np.median(apart) if len(apart) else 1.0)
    graph = OverGraph(nodes.indices, edge_weights(nodes.distances, typical), device)
    shared = {"typical": typical, **nest("views", views)}
    return [_fit(projection, graph, task, shared, device) for task in tasks]


def attach(arrays: Arrays, new: Nodes) -> Attached:
    parts: Arrays = defaultdict(lambda: np.zeros(len(new)))
    for name, view in describe(new, part("views", arrays)).views.items():
        parts[KINDS[name]] += view @ arrays[f"weights.{name}"] - arrays[f"average.{name}"]
    scores = sum(parts.values()) + arrays["offset"]
    network = ResidualGCN()
    propagate = thaw(network, arrays, new.indices, edge_weights(new.distances, arrays["typical"]))
    logits = network(torch.from_numpy(scores).float()[:, None], propagate)[:, 0].double()

    scale = float(network.scale)
    influences = {kind: scale * score for kind, score in parts.items()}
    usual = scale * arrays["offset"] + float(network.bias + network.prior)
    influences["neighbors"] = logits.numpy() - usual - sum(influences.values())
    influences["baseline"] = np.full(len(new), usual)
    return Attached(logits.sigmoid().numpy(), influences, scale)


def _fit(
    projection: Projection,
    graph: OverGraph,
    task: Supervision,
    shared: Arrays,
    device: torch.device,
) -> Fitted:
    held_out = _folds(task)[:, None] == np.arange(FOLDS + 1)  # the last copy hides nothing
    w, b = projection.solve(task.y, task.weight[:, None] * ~held_out)
    scores = torch.from_numpy(projection.matrix.matmat(w) + b).float().to(device)

    # Platt's targets: n labels of a class can show a rate of at most (n + 1) / (n + 2).
    real, fake = (task.weight[task.y == label].sum() for label in (0, 1))
    targets = np.where(task.y == 1, (fake + 1) / (fake + 2), 1 / (real + 2))
    rows, folds = np.nonzero(held_out)
    target, weight = (torch.tensor(a[rows], device=device).float() for a in (targets, task.weight))
    network = ResidualGCN(task.seed).to(device)
    network.prior += np.log(fake / real)
    copies, total = scores[:, :FOLDS].contiguous(), max(float(weight.sum()), 1.0)

    def batches() -> Iterator[tuple[torch.Tensor, Readings]]:
        logits = network(copies, graph)[rows, folds]
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, target, weight, reduction="sum"
        )
        right = float(weight @ ((logits > 0) == (target > 0.5)).float())
        yield (loss + network.penalty()) / total, {"accuracy": right / total}

    optimizer = torch.optim.Adam(network.parameters(), lr=0.02, fused=True)
    history = optimize(network, optimizer, batches, EPOCHS)
    unseen = np.full(len(task.y), np.nan)
    with torch.no_grad():
        unseen[rows] = network(copies, graph)[rows, folds].sigmoid().cpu().numpy()
        logits = network(scores[:, FOLDS:], graph)[:, 0]
    split, final = projection.features.split, w[:, FOLDS].copy()
    arrays = {
        "offset": np.array(b[FOLDS]),
        **nest("weights", split(final)),
        **nest(
            "average", {k: np.array(v.sum()) for k, v in split(projection.mean * final).items()}
        ),
        **freeze(network, graph),
    }
    return Fitted(logits.double().sigmoid().cpu().numpy(), history, shared | arrays, unseen)


def _folds(task: Supervision) -> np.ndarray:
    """Each labelled node's fold, else -1. Near-copies share one, and each class is dealt evenly.

    A class with a single group stays in no fold, as hiding it would leave nothing to learn from.
    """
    labelled = np.flatnonzero(task.y >= 0)
    _, first, member = np.unique(task.groups[labelled], return_index=True, return_inverse=True)
    kind = task.y[labelled[first]]
    order = np.lexsort([np.random.default_rng(task.seed).random(len(kind)), kind])
    of_group = np.argsort(order) % FOLDS
    of_group[np.bincount(kind)[kind] < 2] = -1
    folds = np.full(len(task.y), -1)
    folds[labelled] = of_group[member]
    return folds
