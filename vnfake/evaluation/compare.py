"""Models x K x label shares x seeds, all on the same splits and one neighbour search."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from vnfake.device import falls_back_to_cpu, require_device
from vnfake.evaluation.cases import Case
from vnfake.evaluation.entrants import entrants
from vnfake.evaluation.predictions import Predictions
from vnfake.evaluation.tables import estimate_fields
from vnfake.frames import Record, Results, Tabular
from vnfake.models.nodes import Nodes
from vnfake.models.optimization import History
from vnfake.models.registry import MODELS
from vnfake.progress import track
from vnfake.store import Article
from vnfake.training.columns import feature_columns
from vnfake.training.experiment import Experiment
from vnfake.training.metrics import Estimate, Scores, estimates
from vnfake.training.mistakes import Mistake, find_mistakes

REFERENCE = "svm"


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What ``evaluate`` compares.

    Parameters
    ----------
    models : sequence
        Names as for ``vnfake evaluate --model``; the default is all of vnfake's own. Or your own
        objects: a scikit-learn estimator over texts, a torch-geometric module over the graph, or a
        class or function that makes one. Give a pair ``(name, object)`` to choose its name, or a
        dict of them. Here and in ``ks`` and ``labeled``, a single value needs no list.
    ks : sequence of int
        The numbers of neighbours at which each model that uses the graph is run.
    labeled : sequence of float
        The shares of the checked labels that are visible, as for ``train``.
    seeds : int
        How many splits. Seed n of a random split is that of ``vnfake train --seed n``.
    split : {"random", "source", "time"}
        Test on a random 30%, on each source in turn, or on the latest 30%.
    features, metadata, device
        As for ``train``.
    """

    models: Sequence[Any] = tuple(MODELS)
    ks: Sequence[int] = (3, 5)
    labeled: Sequence[float] = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
    seeds: int = 10
    split: str = "random"
    features: str | None = None
    metadata: bool = False
    device: str = "auto"

    def __post_init__(self) -> None:
        for name in ("models", "ks", "labeled"):
            object.__setattr__(self, name, _several(getattr(self, name)))
        if not (len(self.models) and len(self.ks) and len(self.labeled)):
            raise ValueError("models, ks and labeled each need at least one value")
        if self.seeds < 1 or min(self.ks) < 1:
            raise ValueError("seeds and each of ks must be at least 1")


def _several(value: Any) -> Sequence[Any]:
    """A lone value, such as a name or a pipeline, as a list of one. A dict gives its pairs."""
    if isinstance(value, Mapping):
        return list(value.items())
    is_model = isinstance(value, str) or hasattr(value, "fit") or callable(value)
    return [value] if is_model or np.isscalar(value) else value


@dataclass(frozen=True)
class Result:
    """One model at one K (None if it ignores the graph) and one label share, over all seeds.

    ``visible`` is how many checked labels the share came to: the mean over its splits.
    ``versus_svm`` holds paired differences, and is empty unless the SVM ran too.
    """

    model: str
    k: int | None
    labeled: float
    visible: int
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
    rows: np.ndarray
    y: np.ndarray
    p_fake: np.ndarray
    history: History


@dataclass(frozen=True)
class Comparison(Tabular):
    """What ``evaluate`` found: ``rows`` has a result for each model, K and label share.

    ``checked`` counts the labels. ``given`` and ``overlap`` are as in ``Split``: the most in any
    one split. In ``plan``, each model is replaced by its name. ``mistakes`` are those of the first
    model at the largest K and share, by its mean score over the seeds that tested each article.
    """

    plan: Plan
    articles: int
    checked: int
    given: int
    overlap: int
    rows: list[Result]
    mistakes: Results[Mistake] = field(repr=False)
    focus: Focus = field(repr=False)

    SHOWN = ("model", "k", "labeled", "visible", "accuracy", "f1", "auc", "auc_low", "auc_high")

    def records(self) -> list[Record]:
        """Every mean and interval at full precision."""
        return [
            {"model": row.model, "k": row.k, "labeled": row.labeled}
            | estimate_fields(row.metrics)
            | estimate_fields(row.versus_svm, "_vs_svm")
            | {"visible": row.visible}
            for row in self.rows
        ]


class _Tested(NamedTuple):
    """What one fit said about the test articles of its case."""

    case: Case
    p_fake: np.ndarray
    history: History


def compare(experiment: Experiment, plan: Plan, cases: Sequence[Case]) -> Comparison:
    """Fit and score every model of the plan on each case."""
    require_device(plan.device)
    return _compare(experiment, plan, cases, plan.device)


@falls_back_to_cpu
def _compare(experiment: Experiment, plan: Plan, cases: Sequence[Case], device: str) -> Comparison:
    models, ks = entrants(plan.models), sorted(set(plan.ks))
    # Folds by outlet only serve the thresholds of verdicts, which no score here depends on.
    supervisions = [case.supervision._replace(outlets=None) for case in cases]
    fullest = max(supervisions, key=lambda supervision: np.sum(supervision.checked >= 0))
    columns = feature_columns(experiment.articles, fullest) if plan.metadata else []
    depth = max(*ks, *(model.search_depth for model in models))
    nodes = _deepened(experiment, experiment.nodes(plan.features, columns, device), depth)

    variants = [(model, k) for model in models for k in (ks if model.uses_graph else [None])]
    found: dict[tuple[str, int | None], list[_Tested]] = {(m.name, k): [] for m, k in variants}
    with track("Evaluating", len(variants) * len(cases)) as advance:
        # The user's own come first, so that a fault in one shows before a long wait.
        for model, k in sorted(variants, key=lambda variant: not variant[0].is_own):
            fits = model.fit_each(k, device, nodes, supervisions)
            for case, fit in zip(cases, fits, strict=True):
                found[model.name, k].append(
                    _Tested(case, fit.p_fake_[case.split.test], fit.history_)
                )
                advance(1)

    results = [
        result
        for (name, k), tested in found.items()
        for result in _results(name, k, tested, experiment.y)
    ]
    first = [result for result in results if result.model == models[0].name][-1]
    focus = _focus(first, found[first.model, first.k], experiment.y)
    return Comparison(
        plan=replace(plan, models=[model.name for model in models]),
        articles=len(nodes),
        checked=int(np.sum(experiment.y >= 0)),
        given=max(case.split.given for case in cases),
        overlap=max(case.split.overlap for case in cases),
        rows=_paired(results),
        mistakes=_mistakes(focus, experiment.articles),
        focus=focus,
    )


def _results(name: str, k: int | None, tested: list[_Tested], y: np.ndarray) -> Iterator[Result]:
    """One model's result at each label share."""
    for share in sorted({one.case.labeled for one in tested}):
        own, predictions = [one for one in tested if one.case.labeled == share], Predictions()
        for case, p_fake, _ in own:
            predictions.add(case.seed, y[case.split.test], p_fake)
        visible = round(fmean(len(one.case.split.visible) for one in own))
        scores = predictions.scores()
        yield Result(name, k, share, visible, estimates(scores), {}, scores)


def _focus(result: Result, tested: list[_Tested], y: np.ndarray) -> Focus:
    own = [one for one in tested if one.case.labeled == result.labeled]
    rows = np.concatenate([one.case.split.test for one in own])
    p_fake = np.concatenate([one.p_fake for one in own])
    return Focus(result.name, rows, y[rows], p_fake, own[-1].history)


def _mistakes(focus: Focus, articles: Sequence[Article]) -> Results[Mistake]:
    rows, which, times = np.unique(focus.rows, return_inverse=True, return_counts=True)
    means = np.bincount(which, focus.p_fake) / times
    return find_mistakes(focus.name, [articles[row] for row in rows], means)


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
    """The nodes with ``depth`` neighbours each, searching again only if the graph has fewer.

    The workspace's cache keeps that search for as long as the graph's words stay the same.
    """
    graph = experiment.graph
    found = (graph.searched_indices, graph.searched_distances)
    if graph.depth < depth:
        from vnfake.graph.search import Search

        search = Search(graph.weights, graph.lexicon.unit_vectors, graph.settings.exact)
        found = search.whole(depth, experiment.workspace.cache_file)
    return replace(nodes, indices=found[0], distances=found[1]).nearest(depth)
