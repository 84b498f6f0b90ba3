"""Every model that ``evaluate`` can compare, behind one interface.

A model takes the nodes and several sets of visible labels, and scores every node for each set.
To add one, write such a function, and list it in ``MODELS`` and in ``vnfake.models.COMPARED``.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.semi_supervised import LabelSpreading

from vnfake.graph.links import links
from vnfake.models import gcn, paper
from vnfake.models.fitted import Fitted
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.text_baselines import TextFeatures, classify

VOTE_DEPTH = 30  # how many nearest articles the vote looks through for labelled ones

Fit = Callable[[Nodes, Sequence[Supervision], torch.device], list[Fitted]]


class Model(NamedTuple):
    """``at`` makes the model for a K. One that ignores the graph is run for a single K."""

    at: Callable[[int], Fit]
    uses_graph: bool


def _on_graph(fit: Fit) -> Callable[[int], Fit]:
    return lambda k: lambda nodes, tasks, device: fit(nodes.nearest(k), tasks, device)


def _each(scores: Callable[[Nodes, Supervision], np.ndarray]) -> Fit:
    return lambda nodes, tasks, _: [Fitted(scores(nodes, task)) for task in tasks]


def _text(name: str, view: str) -> Fit:
    def fit(nodes: Nodes, tasks: Sequence[Supervision], _: torch.device) -> list[Fitted]:
        features = getattr(TextFeatures(nodes.texts), view)
        return [Fitted(classify(name, features, task.y, task.weight)) for task in tasks]

    return fit


def majority(nodes: Nodes, task: Supervision) -> np.ndarray:
    return np.full(len(nodes), np.average(task.y == 1, weights=task.weight))


def vote(nodes: Nodes, task: Supervision, k: int) -> np.ndarray:
    """The share of fake among the k nearest labelled articles. The majority breaks ties."""
    weight = np.where(nodes.indices >= 0, task.weight[nodes.indices], 0)
    weight *= np.cumsum(weight > 0, axis=1) <= k
    fake = (weight * (task.y[nodes.indices] == 1)).sum(axis=1)
    return (fake + 1e-6 * majority(nodes, task)) / (weight.sum(axis=1) + 1e-6)


def spread(nodes: Nodes, task: Supervision) -> np.ndarray:
    """Label spreading (Zhou et al., 2004). The majority answers where no label reaches."""
    model = LabelSpreading(lambda *_: links(nodes.indices), alpha=0.8, max_iter=500)
    shares = model.fit(np.zeros((len(nodes), 1)), task.y).label_distributions_
    return np.where(shares.any(axis=1), shares[:, 1], majority(nodes, task))


MODELS = {
    "gcn": Model(_on_graph(gcn.fit), True),
    "gcn-no-edges": Model(lambda _: _on_graph(gcn.fit)(0), False),
    "paper": Model(_on_graph(paper.fit), True),
    "svm": Model(lambda _: _text("svm", "words_and_characters"), False),
    "logistic": Model(lambda _: _text("logistic", "words"), False),
    "naive-bayes": Model(lambda _: _text("naive-bayes", "words"), False),
    "knn": Model(lambda k: _each(lambda nodes, task: vote(nodes, task, k)), True),
    "label-spreading": Model(_on_graph(_each(spread)), True),
    "majority": Model(lambda _: _each(majority), False),
}
