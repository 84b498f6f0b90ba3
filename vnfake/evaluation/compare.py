"""Models x K x label shares x seeds, all on the same splits and one neighbour search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from vnfake.device import pick_device
from vnfake.models import COMPARED
from vnfake.models.catalogue import MODELS, VOTE_DEPTH
from vnfake.models.nodes import Extras, Nodes
from vnfake.models.optimization import History
from vnfake.progress import track
from vnfake.training.experiment import Study
from vnfake.training.metrics import Estimate, Scores, estimates, score

REFERENCE = "svm"


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Seeds run from 0, so seed n of a random split is the one of ``vnfake train --seed n``."""

    models: Sequence[str] = COMPARED
    ks: Sequence[int] = (3, 5)
    labeled: Sequence[float] = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
    seeds: int = 10
    split: str = "random"
    features: str | None = None
    metadata: bool = False
    device: str = "auto"


@dataclass(frozen=True)
class Row:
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
    """``given`` and ``overlap`` are as in ``Split``: the most in any one split."""

    plan: Plan
    articles: int
    checked: int
    given: int
    overlap: int
    rows: list[Row]
    focus: Focus = field(repr=False)


def compare(study: Study, plan: Plan) -> Comparison:
    ks, shares, models = (
        sorted(set(plan.ks)),
        sorted(set(plan.labeled)),
        [*dict.fromkeys(plan.models)],
    )
    if unknown := set(models) - MODELS.keys():
        raise ValueError(f"unknown models {sorted(unknown)}; choose from {', '.join(MODELS)}")
    device = pick_device(plan.device)
    cases = [
        (share, seed, split)
        for share, seed in product(shares, range(plan.seeds))
        for split in study.splits(plan.split, share, seed)
    ]
    tasks = [study.supervision(split, seed, plan.split) for _, seed, split in cases]
    nodes = study.nodes(Extras(plan.features, plan.metadata), device.type)
    nodes = _deepened(study, nodes, max(*ks, VOTE_DEPTH if "knn" in models else 1))

    variants = [(name, k) for name in models for k in (ks if MODELS[name].uses_graph else [None])]
    rows = []
    with track("Evaluating", len(variants)) as advance:
        for name, k in variants:
            fitted = MODELS[name].at(k or 0)(nodes, tasks, device)
            for share in shares:
                seeds: list[list[np.ndarray]] = [[] for _ in range(plan.seeds)]
                for (own, seed, split), one in zip(cases, fitted, strict=True):
                    if own == share:
                        seeds[seed].append(np.stack([study.y, one.p_fake])[:, split.test])
                pooled = [np.hstack(parts) for parts in seeds]
                scores = [score(y.astype(int), p_fake) for y, p_fake in pooled]
                rows.append(Row(name, k, share, estimates(scores), {}, scores))
            if name == models[0]:
                y, p_fake = np.hstack(pooled)
                focus = Focus(rows[-1].name, y.astype(int), p_fake, fitted[-1].history)
            advance(1)

    reference = {row.labeled: row.seeds for row in rows if row.model == REFERENCE}
    if reference:
        rows = [
            row
            if row.model == REFERENCE
            else replace(row, versus_svm=estimates(row.seeds, reference[row.labeled]))
            for row in rows
        ]
    given, overlap = np.max([(split.given, split.overlap) for *_, split in cases], axis=0).tolist()
    return Comparison(plan, len(nodes), int(np.sum(study.y >= 0)), given, overlap, rows, focus)


def _deepened(study: Study, nodes: Nodes, depth: int) -> Nodes:
    """The nodes with ``depth`` neighbours each, searching again only if the graph has fewer."""
    graph = study.graph
    found = (graph.searched_indices, graph.searched_distances)
    if graph.depth < depth:
        from vnfake.graph.search import Search

        found = Search(graph.weights, graph.lexicon.unit_vectors, graph.settings.exact).whole(depth)
    return replace(nodes, indices=found[0], distances=found[1]).nearest(depth)
