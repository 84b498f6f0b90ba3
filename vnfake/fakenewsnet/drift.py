"""``drift``: train up to a year, test on each later one, and check the paper's main claim.

The claim is that the graph model keeps its F1 while text models decay. It is judged on macro F1,
since the fake class's F1 also moves with the share of fake items in a year.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet import feedback_store
from vnfake.fakenewsnet.baselines import TEXT, TITLES, Benchmark
from vnfake.fakenewsnet.copies import copy_groups
from vnfake.fakenewsnet.items import Item
from vnfake.fakenewsnet.models.base import ENCODER, Runtime
from vnfake.fakenewsnet.splits import (
    VALIDATION_SHARE,
    Split,
    can_train,
    hold_out,
    require_enough,
)
from vnfake.fakenewsnet.storage import DatasetStore
from vnfake.progress import track
from vnfake.store import Workspace
from vnfake.training import figures
from vnfake.training.metrics import score

PAPER_YEAR = 2015
HELD_OUT = 0.25  # of the training years, to show where each model starts
ENOUGH = 10  # items of each class, for a period to count in the verdict
DECAY = 0.05  # a fall in macro F1 that is more than this


@dataclass(frozen=True)
class Period:
    """Test items of one year, or held out of the training years. Scores are means, by model."""

    name: str
    fake: int
    real: int
    f1: dict[str, float]
    macro_f1: dict[str, float]


@dataclass(frozen=True)
class Cut:
    """``holds`` is None where the data cannot say."""

    until: int
    training_fake: int
    training_real: int
    periods: list[Period]
    holds: bool | None
    finding: str


@dataclass(frozen=True)
class Drift:
    dataset: str
    seeds: int
    undated: int
    cuts: list[Cut]
    figure: Path


def drift(
    workspace: Workspace,
    *,
    data: str | None = None,
    until: Sequence[int] = (),
    seeds: int = 3,
    out: Path | None = None,
    encoder: str | None = ENCODER,
    device: str = "auto",
) -> Drift:
    """With no ``until``, the last year but one, and the paper's year if it has enough items."""
    store = DatasetStore.find(workspace, data)
    whole = feedback_store.load(store).dataset
    dated = whole.subset([n for n, item in enumerate(whole.items) if item.date is not None])
    if len(set(map(_year, dated.items))) < 2:
        raise VnfakeError(
            f"Drift needs items from two years or more, and {whole.name} has no such dates. "
            "Import shares with times, or news with a published column."
        )
    benchmark = Benchmark(dated, (), Runtime.of(workspace, device, encoder))
    benchmark.models = [n for n in benchmark.models if n in (*TEXT, "gatv2", "gatv2+text")]
    years, groups = (
        np.array(list(map(_year, benchmark.dataset.items))),
        copy_groups(benchmark.dataset.items),
    )
    if not until:
        until = np.unique(years)[-2:][:1].tolist()
        if until[0] > PAPER_YEAR and can_train(benchmark.y[years <= PAPER_YEAR], ENOUGH):
            until = [PAPER_YEAR, *until]
    cuts = [_cut(benchmark, years, groups, year, seeds) for year in sorted(set(until))]
    out = out or store.folder / "drift.png"
    figures.save(_figure(cuts), out)
    return Drift(whole.name, seeds, len(whole.items) - len(dated.items), cuts, out)


def judge(periods: Sequence[Period]) -> tuple[bool | None, str]:
    """Compare the first and last periods that have enough of both classes."""
    fair = [period for period in periods if min(period.fake, period.real) >= ENOUGH]
    text = [name for name in periods[0].macro_f1 if name in TEXT]
    if "gatv2" not in periods[0].macro_f1 or not text:
        return None, "The claim needs both titles and shares to be checked."
    if len(fair) < 2:
        return None, f"Fewer than two periods have {ENOUGH} test items of each class to judge by."
    first, last = fair[0], fair[-1]
    graph = [period.macro_f1["gatv2"] for period in (first, last)]
    words = [fmean(period.macro_f1[name] for name in text) for period in (first, last)]
    keeps, decays = graph[0] - graph[1] <= DECAY, words[0] - words[1] > DECAY
    verdict = {
        (True, True): "holds: the graph model keeps its score and the text models decay",
        (True, False): "does not hold: the graph model keeps its score, but so do the text models",
        (False, True): "does not hold: the graph model decays too",
        (False, False): "does not hold: only the graph model decays",
    }[keeps, decays]
    return keeps and decays, (
        f"The claim {verdict}. From {first.name} to {last.name}, macro F1 goes from {graph[0]:.2f} "
        f"to {graph[1]:.2f} for GATv2, and from {words[0]:.2f} to {words[1]:.2f} for the mean of "
        "the text models."
    )


def _year(item: Item) -> int:
    return datetime.fromtimestamp(item.date or 0, UTC).year


def _cut(
    benchmark: Benchmark, years: np.ndarray, groups: np.ndarray, until: int, seeds: int
) -> Cut:
    y, early = benchmark.y, np.flatnonzero(years <= until)
    later = np.flatnonzero((years > until) & ~np.isin(groups, groups[early]))
    if not len(later) or not len(early):
        raise VnfakeError(f"--until must be from {years.min()} to {years.max() - 1}, not {until}.")
    held = hold_out(early, y, groups, HELD_OUT, 0)
    rest = np.setdiff1d(early, held)
    validation = hold_out(rest, y, groups, VALIDATION_SHARE, 0)
    sides = Split(np.setdiff1d(rest, validation), validation, np.concatenate([held, later]))
    require_enough(y[sides.train], f"A cut at {until}")

    p_fake = defaultdict(list)
    with track(f"Training up to {until}", seeds * len(benchmark.models)) as advance:
        for seed in range(seeds):
            for name, scores in benchmark.scores(sides, seed):
                p_fake[name].append(scores)
                advance(1)
    periods, period_of = [], np.maximum(years[sides.test], until)
    for year in np.unique(period_of):
        truth = y[sides.test][rows := period_of == year]
        scored = {name: [score(truth, p[rows]) for p in own] for name, own in p_fake.items()}
        f1, macro_f1 = (
            {name: fmean(getattr(s, metric) for s in own) for name, own in scored.items()}
            for metric in ("f1", "macro_f1")
        )
        name = f"≤{until}" if year == until else str(year)
        periods.append(Period(name, int(truth.sum()), int((1 - truth).sum()), f1, macro_f1))
    real, fake = np.bincount(y[sides.train]).tolist()
    return Cut(until, fake, real, periods, *judge(periods))


def _figure(cuts: list[Cut]) -> Figure:
    figure, plots = figures.panels(2, height=3.1 + 0.7 / len(cuts), rows=len(cuts))
    for cut, *pair in zip(cuts, plots[::2], plots[1::2], strict=True):
        ticks = [f"{p.name}\n{p.fake:,} fake\n{p.real:,} real" for p in cut.periods]
        for plot, metric, title in zip(
            pair, ("f1", "macro_f1"), ("Fake-class F1", "Macro F1"), strict=True
        ):
            for name, colour in zip(reversed(cut.periods[0].f1), figures.PALETTE, strict=False):
                values = [getattr(period, metric)[name] for period in cut.periods]
                style = {"linestyle": "--", "linewidth": 1} if name in TEXT else {"linewidth": 2}
                plot.plot(
                    ticks,
                    values,
                    marker="o",
                    markersize=3,
                    color=colour,
                    label=TITLES[name],
                    **style,
                )
            plot.set(ylim=(0, 1.02), title=f"{title}, trained up to {cut.until}")
            plot.tick_params(labelsize=8)
    handles = figure.axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure
