"""The default model: a ridge regression, whose score five graph layers then smooth.

    H⁽⁰⁾ = ReLU(score · w + c)      H⁽ˡ⁺¹⁾ = ReLU(((1 - α) Â H⁽ˡ⁾ + α H⁽⁰⁾)(I + W⁽ˡ⁾))
    logit = scale · score + bias + Σ (H⁽ˡ⁺¹⁾ - H⁽⁰⁾) θ⁽ˡ⁾

``score`` is the ridge projection of an article's own features. The layers follow GCNII (Chen et
al., 2020) and the read-out GPR-GNN (Chien et al., 2021). θ starts at zero and is pulled back
there, so the graph counts only as far as the labels support it.

The network learns from copies of the graph in which one fold of the labels is hidden, from the
projection too, and is judged only on that fold. It therefore sees labelled articles just as it
will see unlabelled ones, and its output is a calibrated probability.

The features are in ``views``, the regression in ``projection`` and the layers in ``gcn_network``.
"""

from collections import defaultdict
from typing import Self

import numpy as np
from scipy.special import expit

from vnfake.graph.links import links
from vnfake.models.attachment import FrozenGraph
from vnfake.models.base import Explanation, StorableModel
from vnfake.models.gcn_weights import GCNWeights
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.projection import LinearScore, Projection
from vnfake.models.state import Arrays, load_fields, with_prefix
from vnfake.models.views import KINDS, Views

FOLDS = 5
SHARPNESS = 2.0  # how quickly an edge's weight falls with its distance


class GCN(StorableModel):
    """The default model. ``Model`` describes its parameters and methods.

    Attributes
    ----------
    views_ : Views
        Turns articles into features.
    linear_ : LinearScore
        Turns features into one score.
    weights_ : GCNWeights
        The layers, which turn scores into log-odds.
    graph_ : FrozenGraph
    typical_distance_ : float
        The median distance between neighbours, at which an edge weighs 1.
    out_of_fold_ : ndarray of shape (n_nodes,)
        p(fake) of each labelled node while its label was hidden, and NaN for the others.
    """

    takes_extras = True

    def _prepare(self, nodes: Nodes) -> None:
        nodes = nodes.nearest(self.k)
        self.views_, features = Views.fit_transform(nodes)
        self._projection = Projection(features)
        apart = nodes.distances[(nodes.indices >= 0) & (nodes.distances > 0)]
        self.typical_distance_ = float(np.median(apart)) if len(apart) else 1.0
        self._adjacency = links(nodes.indices, self._edge_weights(nodes))

    def _learn(self, supervision: Supervision) -> None:
        from vnfake.models.gcn_network import train_layers

        # One copy of the scores for each fold, and a last one for which no label is hidden.
        folds = grouped_folds(supervision)
        shown = folds[:, None] != np.arange(FOLDS + 1)
        w, b = self._projection.solve(supervision.y, supervision.weight[:, None] * shown)
        scores = self._projection.matrix.matmat(w) + b
        self.linear_ = self._projection.linear_score(w[:, -1], b[-1])

        trained = train_layers(scores, folds, supervision, self._adjacency, self.device)
        self.weights_, self.history_ = trained.weights, trained.history
        self.graph_ = FrozenGraph.of(self._adjacency, trained.states)
        p_fake = expit(trained.logits)
        self.p_fake_ = p_fake[:, -1]
        self.out_of_fold_ = np.where(folds >= 0, p_fake[np.arange(len(folds)), folds], np.nan)

    def _p_fake(self, new: Nodes) -> np.ndarray:
        return self.explain(new).p_fake

    def explain(self, new: Nodes) -> Explanation:
        new, scale = new.nearest(self.k), self.weights_.scale
        by_view = self.linear_.by_view(self.views_.transform(new))
        scores = sum(by_view.values(), np.full(len(new), self.linear_.offset))
        influences: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(new)))
        for name, score in by_view.items():
            influences[KINDS[name]] += scale * score
        influences["neighbors"] = self.weights_.hop_logits(
            scores, self.graph_, new.indices, self._edge_weights(new)
        )
        influences["baseline"] += scale * self.linear_.offset + self.weights_.intercept
        return Explanation(expit(sum(influences.values())), dict(influences))

    def token_influences(self, text: str) -> np.ndarray:
        credit = self.views_.syllable_credit(text, self.linear_.weights["syllables"])
        return self.weights_.scale * credit

    def export_state(self) -> Arrays:
        return {
            "typical": np.array(self.typical_distance_),
            **self.views_.export_state(),
            **self.linear_.export_state(),
            **self.graph_.export_state(),
            **with_prefix("network", vars(self.weights_)),
        }

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        model = cls()
        model.typical_distance_ = arrays["typical"].item()
        model.views_ = Views.load_state(arrays)
        model.linear_ = LinearScore.load_state(arrays)
        model.graph_ = FrozenGraph.load_state(arrays)
        model.weights_ = load_fields(GCNWeights, "network", arrays)
        return model

    def _edge_weights(self, nodes: Nodes) -> np.ndarray:
        """1 at the typical distance between neighbours, and more the nearer they are."""
        return np.exp(SHARPNESS * (1 - np.square(nodes.distances / self.typical_distance_)))


class GCNWithoutEdges(GCN):
    """The default model with K = 0. The difference between the two is what the graph adds."""

    def __init__(self, k: int | None = None, device: str = "cpu") -> None:
        super().__init__(0, device)


def grouped_folds(supervision: Supervision) -> np.ndarray:
    """Deal the labelled nodes into folds, evenly for each class, with near-copies together.

    A class with a single group stays in no fold, as hiding it would leave nothing to learn from.
    scikit-learn's ``StratifiedGroupKFold`` refuses so few labels, and is slow with many.

    Parameters
    ----------
    supervision : Supervision

    Returns
    -------
    ndarray of shape (n_nodes,)
        Each node's fold, or -1 for none.
    """
    labelled = np.flatnonzero(supervision.y >= 0)
    groups = supervision.groups[labelled]
    _, first, member = np.unique(groups, return_index=True, return_inverse=True)
    group_class = supervision.y[labelled[first]]
    shuffle = np.random.default_rng(supervision.seed).random(len(group_class))
    group_fold = np.argsort(np.lexsort([shuffle, group_class])) % FOLDS
    group_fold[np.bincount(group_class)[group_class] < 2] = -1
    folds = np.full(len(supervision.y), -1)
    folds[labelled] = group_fold[member]
    return folds
