"""The accuracy figures that `vnfake evaluate` cannot give by itself.

python benchmarks/accuracy.py false-alarms   # verdicts on ordinary VnExpress articles
python benchmarks/accuracy.py rare-fakes     # verdicts on ReINTEL, where 17% are fake
python benchmarks/accuracy.py crowded        # VFND with 2,000 unlabelled articles joined
python benchmarks/accuracy.py attached       # articles never seen, against the same as nodes
python benchmarks/accuracy.py ablation       # each part of the model left out, on no test label
"""

import sys
import tempfile
from collections import Counter
from unittest.mock import patch

import numpy as np
from common import DATA, SCRATCH, VIETNEWS, read_rows, workspace, write_rows

from vnfake import api
from vnfake.evaluation.tables import cell
from vnfake.inference.verdict import decide, far_limit, real_limit
from vnfake.models import gcn, projection, views
from vnfake.models.nodes import Nodes
from vnfake.store import ImportReport, Provenance
from vnfake.training import splits
from vnfake.training.experiment import Experiment
from vnfake.training.metrics import estimate, score
from vnfake.wmd import Index

VFND = DATA / "vfnd"


def fits(experiment, seeds, labeled=0.5):
    """The default model and its test rows, for each seed."""
    found = [experiment.splits("random", labeled, seed)[0] for seed in seeds]
    tasks = [experiment.supervision(split, seed) for split, seed in zip(found, seeds, strict=True)]
    fitted = gcn.GCN().fit_each(experiment.nodes(), tasks)
    return list(zip(fitted, (split.test for split in found), strict=True))


def attach(graph, articles):
    return Nodes.attached(graph, Index(graph.weights, graph.lexicon.unit_vectors), articles)


def shown(values, difference=False):
    return cell(estimate(values, lowest=-1 if difference else 0), signed=difference)


def verdicts(experiment, nodes, p_fake, rows):
    far = nodes.distances[:, 0] > far_limit(experiment.graph)
    limit = real_limit(
        experiment.supervision(None, 0).fake_share
    )  # a stratified split keeps the share
    return Counter(decide(nodes.texts[row], p_fake[row], far[row], limit)[0] for row in rows)


def shares(counts):
    return ", ".join(f"{v} {counts[v] / counts.total():.1%}" for v in ("fake", "unsure", "real"))


def false_alarms():
    rows = read_rows(DATA / "vnexpress" / "articles.jsonl.xz")
    topics = sorted({row["category"] for row in rows})
    files = {
        topic: write_rows(SCRATCH / f"{topic}.jsonl", (r for r in rows if r["category"] == topic))
        for topic in topics
    }
    cases = [("vfnd", [], topics)] + [
        (
            f"without-{topic}",
            [(files[t], {"assume": "real"}) for t in topics if t != topic],
            [topic],
        )
        for topic in topics
    ]
    for name, assumed, checked in cases:
        experiment = Experiment.of(workspace(name, VFND, *assumed))
        nodes, runs = experiment.nodes(), fits(experiment, range(20))
        hidden = sum(
            (
                verdicts(experiment, nodes, f.p_fake_, test[experiment.y[test] == 1])
                for f, test in runs
            ),
            Counter(),
        )
        accuracy = shown([score(experiment.y[test], f.p_fake_[test]).accuracy for f, test in runs])
        print(f"{name}: VFND accuracy {accuracy}; hidden fakes: {shares(hidden)}")
        final = gcn.GCN().fit(nodes, experiment.supervision(None, 0))
        for topic in checked:
            new = attach(experiment.graph, list(api.read_inputs([str(files[topic])])))
            p_fake = final.predict_proba(new)[:, 1]
            found = verdicts(experiment, new, p_fake, range(len(new)))
            print(f"  {topic} ({len(new)}), every VFND label seen: {shares(found)}", flush=True)


def rare_fakes():
    experiment = Experiment.of(workspace("reintel", DATA / "reintel"))
    nodes = experiment.nodes()
    for labeled in (0.025, 0.5):
        runs = fits(experiment, range(5), labeled)
        for label, name in enumerate(("real", "fake")):
            each = (
                verdicts(experiment, nodes, f.p_fake_, t[experiment.y[t] == label]) for f, t in runs
            )
            print(f"{labeled:.1%} labelled, hidden {name}: {shares(sum(each, Counter()))}")


def crowded():
    extra = write_rows(SCRATCH / "vietnews-2000.jsonl", read_rows(VIETNEWS, 2000))
    both = workspace("vfnd", VFND), workspace("crowded", VFND, (extra, {"segmented": True}))
    for labeled in (0.1, 0.5):
        alone, joined = (
            np.array([score(s.y[t], f.p_fake_[t]).accuracy for f, t in fits(s, range(20), labeled)])
            for s in map(Experiment.of, both)
        )
        print(f"{labeled:.0%}: alone {shown(alone)}, joined {shown(joined)}", end="")
        print(f", difference {shown(joined - alone, True)}", flush=True)


def attached():
    experiment = Experiment.of(workspace("vfnd", VFND))
    as_nodes, as_new = [], []
    for seed, (fitted, test) in enumerate(fits(experiment, range(10))):
        visible = experiment.splits("random", 0.5, seed)[0].visible
        rest = [
            api.Article(title=a.title, text=a.text, label=a.label if n in visible else None)
            for n, a in enumerate(experiment.articles)
            if n not in test
        ]
        with tempfile.TemporaryDirectory() as folder:
            smaller = api.Workspace.at(folder)
            with smaller.corpus(create=True) as corpus:
                corpus.add(rest, ImportReport(Provenance(key="rest", name="rest")))
            api.build_graph(smaller)
            api.train(smaller, seed=seed)
            p_fake = api.Checker.of(smaller).probabilities([experiment.articles[n] for n in test])
        as_new.append(score(experiment.y[test], p_fake).accuracy)
        as_nodes.append(score(experiment.y[test], fitted.p_fake_[test]).accuracy)
    print(f"as nodes {shown(as_nodes)}, never seen {shown(as_new)}", end="")
    print(f", difference {shown(np.subtract(as_new, as_nodes), True)}")


def ablation():
    """Splits drawn inside the visible 70% of one further seed, as when the design was chosen."""
    changes = {
        "the whole model": patch.dict(views.SHARES),
        "no edges": patch.object(gcn, "GCN", gcn.GCNWithoutEdges),
        "unweighted edges": patch.object(gcn, "SHARPNESS", 0),
        "no principal directions": patch.object(projection, "DIRECTIONS_SHARE", 0),
    }
    for view in ("syllables", "words", "characters", "shapes", "style", "topic"):
        changes[f"no {view}"] = patch.dict(views.SHARES, {view: 0})
    for name, repeats in (("vfnd", 12), ("reintel", 2)):
        experiment = Experiment.of(workspace(name, DATA / name))
        nodes, y, groups = experiment.nodes(), experiment.y, experiment.groups
        pool = splits.random_split(y, groups, 0.7, 100).visible
        cases = [
            splits.Split(seen, pool[~np.isin(groups[pool], groups[seen])])
            for share in (0.1, 0.5)
            for seed in range(repeats)
            for seen in [splits.draw(pool, y, groups, share, seed)]
        ]
        tasks = [experiment.supervision(case, 0) for case in cases]
        for change, applied in changes.items():
            with applied:
                fitted = list(gcn.GCN().fit_each(nodes, tasks))
            aucs = [
                score(y[c.test], f.p_fake_[c.test]).auc for c, f in zip(cases, fitted, strict=True)
            ]
            few, half = np.reshape(aucs, (2, -1)).mean(axis=1)
            print(f"{name}, {change}: AUC {few:.3f} at 10%, {half:.3f} at 50%", flush=True)


if __name__ == "__main__":
    every = (false_alarms, rare_fakes, crowded, attached, ablation)
    parts = {f.__name__.replace("_", "-"): f for f in every}
    for part in sys.argv[1:] or parts:
        parts[part]()
