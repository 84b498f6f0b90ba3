"""``compare``: the paper's table, with every row on the same items and the same splits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vnfake.fakenewsnet import ledger, runs
from vnfake.fakenewsnet.baselines import TITLES, Bench
from vnfake.fakenewsnet.shelf import Shelf
from vnfake.fakenewsnet.splits import copies, split
from vnfake.progress import track
from vnfake.store import Workspace
from vnfake.training.metrics import Estimate, estimate, estimates, score


@dataclass(frozen=True)
class Row:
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
    rows: list[Row]


def compare(
    workspace: Workspace,
    *,
    data: str | None = None,
    models: Sequence[str] = (),
    seeds: int = 5,
    encoder: str | None = runs.ENCODER,
    device: str = "auto",
) -> Comparison:
    current = ledger.current(Shelf.find(workspace, data))
    bench = Bench(current.dataset, models, runs.tools(workspace, device, encoder))
    groups = copies(bench.dataset.items)
    splits = [split(bench.dataset, groups, seed, current.item_flags) for seed in range(seeds)]
    scores, against = defaultdict(list), defaultdict(list)
    with track("Comparing", seeds * len(bench.models)) as advance:
        for seed, sides in enumerate(splits):
            y, correct = bench.y[sides.test], {}
            for name, p_fake in bench.scores(sides, seed):
                scores[name].append(score(y, p_fake))
                correct[name] = (p_fake > 0.5) == y
                advance(1)
            if "date" in correct and not correct["date"].all():
                for name, right in correct.items():
                    against[name].append(float(np.mean(right[~correct["date"]])))
    rows = [
        Row(name, TITLES[name], estimates(own), estimate(against[name]) if against else None)
        for name, own in scores.items()
    ]
    first = splits[0]
    return Comparison(
        bench.dataset.name,
        "given" if first.given else "random",
        seeds,
        len(first.train),
        len(first.test),
        first.overlap,
        bench.left_out,
        rows,
    )
