"""``compare``: the paper's table, with every row on the same items and the same splits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vnfake.fakenewsnet import feedback_store
from vnfake.fakenewsnet.baselines import TITLES, Benchmark
from vnfake.fakenewsnet.copies import copy_groups
from vnfake.fakenewsnet.models.base import ENCODER, Runtime
from vnfake.fakenewsnet.splits import split
from vnfake.fakenewsnet.storage import DatasetStore
from vnfake.progress import track
from vnfake.store import Workspace
from vnfake.training.metrics import Estimate, estimate, estimates, score


@dataclass(frozen=True)
class ModelScores:
    """``f1`` is the fake class's. ``against_date`` is accuracy where the date-only row errs."""

    model: str
    title: str
    scores: dict[str, Estimate]
    against_date: Estimate | None


@dataclass(frozen=True)
class Comparison:
    """The counts are the first seed's. ``left_out`` items lack what one of the rows needs."""

    dataset: str
    split: str
    seeds: int
    training_items: int
    test_items: int
    overlap: int
    left_out: int
    rows: list[ModelScores]


def compare(
    workspace: Workspace,
    *,
    data: str | None = None,
    models: Sequence[str] = (),
    seeds: int = 5,
    encoder: str | None = ENCODER,
    device: str = "auto",
) -> Comparison:
    current = feedback_store.load(DatasetStore.find(workspace, data))
    benchmark = Benchmark(current.dataset, models, Runtime.of(workspace, device, encoder))
    groups = copy_groups(benchmark.dataset.items)
    splits = [split(benchmark.dataset, groups, seed, current.item_flags) for seed in range(seeds)]
    scores, against = defaultdict(list), defaultdict(list)
    with track("Comparing", seeds * len(benchmark.models)) as advance:
        for seed, sides in enumerate(splits):
            y, correct = benchmark.y[sides.test], {}
            for name, p_fake in benchmark.scores(sides, seed):
                scores[name].append(score(y, p_fake))
                correct[name] = (p_fake > 0.5) == y
                advance(1)
            if "date" in correct and not correct["date"].all():
                for name, right in correct.items():
                    against[name].append(float(np.mean(right[~correct["date"]])))
    rows = [
        ModelScores(
            name, TITLES[name], estimates(own), estimate(against[name]) if against else None
        )
        for name, own in scores.items()
    ]
    first = splits[0]
    return Comparison(
        benchmark.dataset.name,
        "given" if first.given else "random",
        seeds,
        len(first.train),
        len(first.test),
        first.overlap,
        benchmark.left_out,
        rows,
    )
