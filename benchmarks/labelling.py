"""AUC on ReINTEL against the number of labels, suggested or drawn at random.

    python benchmarks/labelling.py [--workspace DIR] [--seeds 5] [--figure curve.png]

The data set's labels stand in for the person who answers. 30% of them are the test part, the same
for every seed. Each seed sets a quarter of the rest aside for validation and may ask about the
others. Change the rule for picking by the validation figures only.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import brier_score_loss, roc_auc_score

from vnfake.commands import main as vnfake
from vnfake.labelling.picking import pick
from vnfake.models.gcn import GCN
from vnfake.store import Workspace
from vnfake.training import figures, splits
from vnfake.training.experiment import Experiment

SUGGESTED = [*range(20, 401, 20), 500, 600, 700, 800]  # the model is retrained at each
RANDOM = [40, 100, 200, 400, 600, 800, 1200, 1600]


class Simulation:
    def __init__(self, experiment, seeds):
        self.experiment, self.nodes = experiment, experiment.nodes()
        y, groups = experiment.y, experiment.groups
        self.test = splits.random_split(y, groups, splits.MAX_LABELED, 0).test
        rest = np.flatnonzero((y >= 0) & ~np.isin(groups, groups[self.test]))
        of_rest = np.where(np.isin(np.arange(len(y)), rest), y, splits.UNLABELLED)
        self.validation = [splits.draw(rest, of_rest, groups, 0.25, seed) for seed in range(seeds)]
        self.pools = [np.setdiff1d(rest, aside) for aside in self.validation]

    def fit(self, asked):
        """p(fake) from each (seed, rows); None where the rows hold only one class."""
        tasks = {
            n: self.experiment.supervision(splits.Split(np.array(rows), self.test), seed)
            for n, (seed, rows) in enumerate(asked)
            if len(set(self.experiment.y[rows])) == 2
        }
        fitted = GCN().fit_each(self.nodes, list(tasks.values()))
        scores = {n: model.p_fake_ for n, model in zip(tasks, fitted, strict=True)}
        return [scores.get(n) for n in range(len(asked))]

    def random(self):
        orders = [np.random.default_rng(n).permutation(pool) for n, pool in enumerate(self.pools)]
        return {n: self.fit([(s, order[:n]) for s, order in enumerate(orders)]) for n in RANDOM}

    def suggested(self):
        graph, everyone = self.experiment.graph, np.arange(len(self.nodes))
        asked, latest, curve = [[] for _ in self.pools], [None] * len(self.pools), {}
        for size in SUGGESTED:
            for rows, pool, p_fake in zip(asked, self.pools, latest, strict=True):
                labelled = np.isin(everyone, rows)
                rows += pick(
                    size - len(rows),
                    graph.indices,
                    self.experiment.groups,
                    askable=np.isin(everyone, pool) & ~labelled,
                    labelled=labelled,
                    p_fake=p_fake,
                )
            latest = curve[size] = self.fit(list(enumerate(asked)))
        return curve

    def scored(self, curve, parts, metric=roc_auc_score):
        """For each size, a score for each seed. With no model, every article gets one half."""
        y = self.experiment.y
        return {
            size: np.array(
                [
                    metric(y[rows], np.full(len(rows), 0.5) if p is None else p[rows])
                    for p, rows in zip(scores, parts, strict=True)
                ]
            )
            for size, scores in curve.items()
        }


def report(name, random, suggested):
    print(f"{name} AUC\nlabels  random         suggested")
    for size in RANDOM:
        cells = (
            f"{c[size].mean():.3f} ± {c[size].std():.3f}" for c in (random, suggested) if size in c
        )
        print(f"{size:6}  {'  '.join(cells)}")
    goal = random[800].mean()
    needed = next((size for size, aucs in suggested.items() if aucs.mean() >= goal), None)
    print(f"Suggested labels that reach the {goal:.3f} of 800 random ones: {needed}\n", flush=True)


def draw(random, suggested, path):
    figure, (plot,) = figures.panels(1, 7, 4)
    for name, curve in (("Suggested by vnfake label", suggested), ("Drawn at random", random)):
        sizes = [size for size in curve if size >= RANDOM[0]]
        aucs = np.array([curve[size] for size in sizes])
        mean, spread = aucs.mean(axis=1), aucs.std(axis=1)
        plot.plot(sizes, mean, marker="o", markersize=3, label=name)
        low, high = np.clip([mean - spread, mean + spread], 0, 1)
        plot.fill_between(sizes, low, high, alpha=0.15, linewidth=0)
    plot.axhline(random[800].mean(), color="#555555", ls="--", lw=1, label="800 random labels")
    plot.set(xlabel="Labels", ylabel="Test AUC", title="ReINTEL: AUC for the labels spent")
    plot.set_xlim(left=0)
    plot.legend(frameon=False, loc="lower right")
    figures.save(figure, path)


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workspace", help="holds ReINTEL and its graph; else one is built")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--figure", type=Path)
    args = parser.parse_args()
    if not args.workspace:
        for words in (["import", "../shared/data/reintel"], ["build-graph"]):
            vnfake(["--dir", scratch, *words], standalone_mode=False)

    run = Simulation(Experiment.of(Workspace.at(args.workspace or scratch)), args.seeds)
    curves, test = (run.random(), run.suggested()), [run.test] * args.seeds
    report("Validation", *(run.scored(curve, run.validation) for curve in curves))
    on_test = [run.scored(curve, test) for curve in curves]
    report("Test", *on_test)
    random, suggested = (run.scored(curve, test, brier_score_loss) for curve in curves)
    print(
        f"Test Brier score: {suggested[400].mean():.3f} with 400 suggested labels, "
        f"{random[400].mean():.3f} with 400 random ones, {random[800].mean():.3f} with 800"
    )
    if args.figure:
        draw(*on_test, args.figure)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
