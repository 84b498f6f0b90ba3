"""Models x K x label shares x seeds, all on the same splits and one neighbour search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from vnfake.device import pick_device
from vnfake.evaluation.predictions import Predictions
from vnfake.models.nodes import Nodes
from vnfake.models.optimization import History
from vnfake.models.registry import MODELS, model_class
from vnfake.progress import track
from vnfake.training.columns import feature_columns
from vnfake.training.experiment import Experiment
from vnfake.training.metrics import Estimate, Scores, estimates
from vnfake.training.splits import Split

REFERENCE = "svm"


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What ``evaluate`` compares.

    Parameters
    ----------
    models : sequence of str
        Names as for ``vnfake evaluate --model``. The default is all of them.
    ks : sequence of int
        The numbers of neighbours at which each model that uses the graph is run.
    labeled : sequence of float
        The shares of the checked labels that are visible, each at most 0.7.
    seeds : int
        How many splits. Seed n of a random split is that of ``vnfake train --seed n``.
    split : {"random", "source", "time"}
        Test on a random 30%, on each source in turn, or on the latest 30%.
    features, metadata, device
        As for ``train``.
    """

    models: Sequence[str] = tuple(MODELS)
    ks: Sequence[int] = (3, 5)
    labeled: Sequence[float] = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
    seeds: int = 10
    split: str = "random"
    features: str | None = None
    metadata: bool = False
    device: str = "auto"


@dataclass(frozen=True)
class Result:
    """One model at one K (None if it ignores the graph) and one label share, over all seeds.

    ``versus_svm`` holds paired differences, and is empty unless the SVM ran too.
    """

    model: str
    k: int | None
    labeled: float
    metrics: dict[str, Estimate]
    versus_svm: dict[str, Estimate]
    seeds: list[Scores]

    @property
    def name(self) -> str:
        return self.model if self.k is None else f"{self.model}, K={self.k}"


@dataclass(frozen=True)
class Focus:
    """The first model at the largest K and share: its test articles of every seed, pooled."""

    name: str
    y: np.ndarray
    p_fake: np.ndarray
    history: History


@dataclass(frozen=True)
class Comparison:
    """What ``evaluate`` found: ``rows`` has a result for each model, K and label share.

    ``checked`` counts the labels. ``given`` and ``overlap`` are as in ``Split``: the most in any
    one split.
    """

    plan: Plan
    articles: int
    checked: int
    given: int
    overlap: int
    rows: list[Result]
    focus: Focus = field(repr=False)


class _Case(NamedTuple):
    labeled: float
    seed: int
    split: Split


def compare(experiment: Experiment, plan: Plan) -> Comparison:
    """Fit and score every model of the plan."""
    ks, shares, names = sorted(set(plan.ks)), sorted(set(plan.labeled)), dict.fromkeys(plan.models)
    if unknown := names.keys() - MODELS.keys():
        raise ValueError(f"unknown models {sorted(unknown)}; choose from {', '.join(MODELS)}")
    device = pick_device(plan.device).type
    cases = [
        _Case(share, seed, split)
        for share, seed in product(shares, range(plan.seeds))
        for split in experiment.splits(plan.split, share, seed)
    ]
    supervisions = [experiment.supervision(case.split, case.seed, plan.split) for case in cases]
    fullest = max(supervisions, key=lambda supervision: np.sum(supervision.checked >= 0))
    columns = feature_columns(experiment.articles, fullest) if plan.metadata else []
    depth = max(*ks, *(model_class(name).search_depth for name in names))
    nodes = _deepened(experiment, experiment.nodes(plan.features, columns, device), depth)

    variants = [(name, k) for name in names for k in (ks if MODELS[name].uses_graph else [None])]
    results = []
    with track("Evaluating", len(variants)) as advance:
        for name, k in variants:
            tested = {share: Predictions() for share in shares}
            models = model_class(name)(k, device).fit_each(nodes, supervisions)
            for (share, seed, split), model in zip(cases, models, strict=True):
                tested[share].add(seed, experiment.y[split.test], model.p_fake_[split.test])
            for share, predictions in tested.items():
                scores = predictions.scores()
                results.append(Result(name, k, share, estimates(scores), {}, scores))
            if name == plan.models[0]:
                y, p_fake = map(np.concatenate, zip(*predictions.by_seed(), strict=True))
                focus = Focus(results[-1].name, y, p_fake, model.history_)
            advance(1)

    given, overlap = max(c.split.given for c in cases), max(c.split.overlap for c in cases)
    checked = int(np.sum(experiment.y >= 0))
    return Comparison(plan, len(nodes), checked, given, overlap, _paired(results), focus)


def _paired(results: list[Result]) -> list[Result]:
    """The results with their differences from the reference model, if that ran."""
    reference = {one.labeled: one.seeds for one in results if one.model == REFERENCE}
    return [
        replace(one, versus_svm=estimates(one.seeds, reference[one.labeled]))
        if reference and one.model != REFERENCE
        else one
        for one in results
    ]


def _deepened(experiment: Experiment, nodes: Nodes, depth: int) -> Nodes:
    """The nodes with ``depth`` neighbours each, searching again only if the graph has fewer."""
    graph = experiment.graph
    found = (graph.searched_indices, graph.searched_distances)
    if graph.depth < depth:
        from vnfake.graph.search import Search

        found = Search(graph.weights, graph.lexicon.unit_vectors, graph.settings.exact).whole(depth)
    return replace(nodes, indices=found[0], distances=found[1]).nearest(depth)
