"""The default model: five graph layers over two kinds of edge, under a linear output layer.

    H⁽⁰⁾ = a short vector for each article, from a truncated SVD of its features X
    H⁽ˡ⁺¹⁾ = unit rows of (π⁽ˡ⁾ Â_wmd + (1 - π⁽ˡ⁾) Â_similar) H⁽ˡ⁾        for five layers
    score = X w + Σ H⁽ˡ⁾ θ⁽ˡ⁾ + b

As in SGC (Wu et al., 2019), a layer has no weight matrix, which a hundred labels could not fit. As
in jumping knowledge networks (Xu et al., 2018), the output reads every layer. Training has three
steps, all on the visible labels alone:

1. ``gcn_network`` learns π, and how much each view of X and each layer counts.
2. ``ridge`` fits w and θ, on the labelled articles and on ``augmentation``'s copies of them.
3. ``folds`` turns the score into a probability, from fits that each hid a fifth of the labels.
"""

from dataclasses import fields
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.special import expit

from vnfake.models.augmentation import COPY_WEIGHT
from vnfake.models.base import Explanation, StorableModel
from vnfake.models.embedding import Embedding
from vnfake.models.folds import FOLDS, grouped_folds, platt_scaling
from vnfake.models.gcn_layers import Layers, TwoGraphs
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.reduced import LabelFree
from vnfake.models.ridge import LinearScore, fit_ridge
from vnfake.models.state import Arrays, load_fields, with_prefix
from vnfake.models.views import Features, Views

MOST_LABELS = 600  # from which step 1 learns; its time grows with their cube
MOST_NODES = 10_000  # of the graph that step 1 runs on: those labels, and the nodes nearest them
MOST_ASSUMED = 10_000  # labels that are used. Together they weigh little, so more add nothing


class GCN(StorableModel):
    """The default model. ``Model`` describes its parameters and methods.

    Attributes
    ----------
    views_ : Views
        Turns articles into X.
    embedding_ : Embedding
        Turns X into H⁽⁰⁾.
    layers_ : Layers
    input_weights_ : dict of str to float
        How much training found each view and each layer to count.
    log_odds_ : LinearScore
        The output layer, scaled to give log-odds of fake.
    out_of_fold_ : ndarray of shape (n_nodes,)
        p(fake) of each labelled node while its label was hidden, and NaN for the others.
    """

    takes_extras = reads_without_diacritics = learns_in_threads = True

    def _prepare(self, nodes: Nodes) -> None:
        self._corpus = nodes.shared(LabelFree)
        self.views_, self.embedding_ = self._corpus.views, self._corpus.embedding
        self._graphs = TwoGraphs.of(nodes.nearest(self.k), self._corpus.vectors)

    def _learn(self, supervision: Supervision) -> None:
        supervision = supervision.with_assumed_at_most(MOST_ASSUMED)
        labelled = np.flatnonzero(supervision.y >= 0)
        features = self._corpus.features(labelled)
        sample = _distinct_sample(supervision)
        sampled = features.rows(np.searchsorted(labelled, sample))
        ridge = self._learn_weights(sample, sampled, supervision.y[sample])
        inputs = self._inputs(labelled, features)

        y, groups, seed = supervision.y, supervision.groups, supervision.seed
        dealings = [grouped_folds(y, groups, seed)]
        if supervision.outlets is not None:
            dealings.append(grouped_folds(y, supervision.outlets, seed))
        shown = [folds != fold for folds in dealings for fold in range(FOLDS)]
        *hiding, final = self._fit_outputs(inputs, supervision, [*shown, y >= 0], ridge)
        unseen = np.full((len(dealings), len(y)), np.nan)
        for n, (fit, seen) in enumerate(zip(hiding, shown, strict=True)):
            hidden = ~seen[labelled]
            unseen[n // FOLDS, labelled[hidden]] = fit.total(inputs)[hidden]

        rows = supervision.trusted_rows()
        scale, intercept = platt_scaling(unseen[0, rows], y[rows], supervision.weight[rows])
        self.log_odds_ = final.scaled(scale, intercept)
        self.p_fake_ = expit(self._corpus.for_all("Scoring", self._log_odds).astype(np.float64))
        by_group, by_outlet = expit(scale * unseen[[0, -1]] + intercept)
        self.out_of_fold_ = by_group
        self.held_out_ = np.where(np.isnan(by_outlet), by_group, by_outlet)

    def _inputs(self, rows: np.ndarray, features: Features) -> Features:
        """The output layer's inputs for the graph's own ``rows``, whose views are ``features``."""
        return _joined(features, [output[rows] for output in self.layers_.outputs])

    def _log_odds(self, rows: np.ndarray, features: Features) -> np.ndarray:
        return self.log_odds_.total(self._inputs(rows, features))

    def _learn_weights(self, rows: np.ndarray, features: Features, y: np.ndarray) -> float:
        """Set ``layers_`` and ``input_weights_``, and return the penalty for the output layer."""
        from vnfake.models.gcn_network import learn_weights

        kernels = {}
        for name, view in features.views.items():
            products = view @ view.T
            kernels[name] = _centred(products.toarray() if sp.issparse(products) else products)
        vectors, operators, places = self._graphs.around(rows, MOST_NODES)
        learnt = learn_weights(kernels, vectors, operators, places, y)
        self.layers_, self.history_ = Layers(self._graphs, learnt.edge_shares), learnt.history
        names = _joined(features, self.layers_.outputs).views
        self.input_weights_ = dict(zip(names, learnt.inputs.tolist(), strict=True))
        return learnt.ridge

    def _fit_outputs(
        self, inputs: Features, supervision: Supervision, shown: list[np.ndarray], ridge: float
    ) -> list[LinearScore]:
        """An output layer for each mask of nodes whose labels are ``shown``.

        ``inputs`` has a row for each labelled node.
        """
        labelled = np.flatnonzero(supervision.y >= 0)
        trusted = supervision.trusted_rows()
        copies, originals = self._corpus.augmenter.copies(trusted, supervision.seed)
        no_wmd_edges = np.empty((len(originals), 0), np.int64)
        copies = self._with_layers(copies, no_wmd_edges, no_wmd_edges)
        rows = np.concatenate([labelled, originals])
        weights = supervision.weight[rows, None] * np.column_stack(shown)[rows]
        weights[len(labelled) :] *= COPY_WEIGHT

        factors = {name: np.sqrt(weight) for name, weight in self.input_weights_.items()}
        examples = inputs.stacked(copies).scaled(factors)
        fits = fit_ridge(examples, supervision.y[rows], weights, ridge)
        return [fit.of_unscaled(factors) for fit in fits]

    def _with_layers(
        self, features: Features, nearest: np.ndarray, distances: np.ndarray
    ) -> Features:
        """The output layer's inputs for articles that are attached to the graph."""
        vectors = self.embedding_.transform(features)
        return _joined(features, self.layers_.attach(vectors, nearest, distances))

    def _p_fake(self, new: Nodes) -> np.ndarray:
        return self.explain(new).p_fake

    def explain(self, new: Nodes) -> Explanation:
        inputs = self._with_layers(self.views_.transform(new), new.indices, new.distances)
        return Explanation.of(self.log_odds_.by_kind(inputs))

    def token_influences(self, text: str) -> np.ndarray:
        return self.views_.token_credit(text, self._wording_weights)

    @cached_property
    def _wording_weights(self) -> Arrays:
        """w, plus an estimate of what each n-gram adds through the layers.

        Words also choose an article's neighbours. The estimate takes those to be like the article.
        """
        weights = self.log_odds_.weights
        theta = np.sum([w for name, w in weights.items() if name not in self.views_.by_name], 0)
        return self.embedding_.add_to(weights, theta)

    def export_state(self) -> Arrays:
        graphs = {field.name: getattr(self._graphs, field.name) for field in fields(TwoGraphs)}
        return {
            "edge_shares": self.layers_.edge_shares,
            **self.views_.export_state(),
            **self.embedding_.export_state(),
            **self.log_odds_.export_state(),
            **with_prefix("graphs", graphs),
        }

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        model = cls()
        model.views_ = Views.load_state(arrays)
        model.embedding_ = Embedding.load_state(arrays)
        model.log_odds_ = LinearScore.load_state(arrays)
        model._graphs = load_fields(TwoGraphs, "graphs", arrays)
        model.layers_ = Layers(model._graphs, arrays["edge_shares"])
        return model


class GCNWithoutEdges(GCN):
    """The default model with no edge of either kind. The difference is what the graph adds."""

    def __init__(self, k: int | None = None, device: str = "cpu") -> None:
        super().__init__(0, device)


def _joined(features: Features, outputs: list[np.ndarray]) -> Features:
    """The inputs of the output layer: the views, and each layer's output as one more."""
    return Features(features.views | {f"layer{n}": output for n, output in enumerate(outputs, 1)})


def _distinct_sample(supervision: Supervision) -> np.ndarray:
    """Labelled rows of both classes, without near-copies, which would predict each other."""
    rows = np.random.default_rng(supervision.seed).permutation(supervision.trusted_rows())
    sample = []
    for label in (0, 1):
        own = rows[supervision.y[rows] == label]
        first = np.unique(supervision.groups[own], return_index=True)[1]
        sample.append(own[np.sort(first)])
    rare, common = sorted(sample, key=len)
    rare = rare[: MOST_LABELS // 2]
    return np.concatenate([rare, common[: MOST_LABELS - len(rare)]])


def _centred(kernel: np.ndarray) -> np.ndarray:
    means = kernel.mean(axis=0)
    return kernel - means - means[:, None] + means.mean()
