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
import torch
from common import DATA, SCRATCH, VIETNEWS, read_rows, workspace, write_rows

from vnfake import api
from vnfake.inference.verdict import decide, far_limit, real_limit
from vnfake.models import gcn, projection, views
from vnfake.models.nodes import Extras, Nodes
from vnfake.store import ImportReport, Provenance
from vnfake.training import splits
from vnfake.training.experiment import Study
from vnfake.training.metrics import estimate, score
from vnfake.wmd import Index

CPU = torch.device("cpu")
VFND = DATA / "vfnd"


def fits(study, seeds, labeled=0.5):
    """The default model and its test rows, for each seed."""
    found = [study.splits("random", labeled, seed)[0] for seed in seeds]
    tasks = [study.supervision(split, seed) for split, seed in zip(found, seeds, strict=True)]
    fitted = gcn.fit(study.nodes(Extras(), "cpu"), tasks, CPU)
    return list(zip(fitted, (split.test for split in found), strict=True))


def attach(graph, articles):
    return Nodes.attached(graph, Index(graph.weights, graph.lexicon.unit_vectors), articles)


def shown(values):
    found = estimate(values)
    return f"{found.mean:.3f} ± {found.high - found.mean:.3f}"


def verdicts(study, nodes, p_fake, rows):
    far = nodes.distances[:, 0] > far_limit(study.graph)
    limit = real_limit(study.supervision(None, 0).fake_share)  # a stratified split keeps the share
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
        study = Study.of(workspace(name, VFND, *assumed))
        nodes, runs = study.nodes(Extras(), "cpu"), fits(study, range(20))
        hidden = sum(
            (verdicts(study, nodes, f.p_fake, test[study.y[test] == 1]) for f, test in runs),
            Counter(),
        )
        accuracy = shown([score(study.y[test], f.p_fake[test]).accuracy for f, test in runs])
        print(f"{name}: VFND accuracy {accuracy}; hidden fakes: {shares(hidden)}")
        (final,) = gcn.fit(nodes, [study.supervision(None, 0)], CPU)
        for topic in checked:
            new = attach(study.graph, list(api.read_inputs([str(files[topic])])))
            p_fake = gcn.attach(final.arrays, new).p_fake
            found = verdicts(study, new, p_fake, range(len(new)))
            print(f"  {topic} ({len(new)}), every VFND label seen: {shares(found)}", flush=True)


def rare_fakes():
    study = Study.of(workspace("reintel", DATA / "reintel"))
    nodes = study.nodes(Extras(), "cpu")
    for labeled in (0.025, 0.5):
        runs = fits(study, range(5), labeled)
        for label, name in enumerate(("real", "fake")):
            each = (verdicts(study, nodes, f.p_fake, t[study.y[t] == label]) for f, t in runs)
            print(f"{labeled:.1%} labelled, hidden {name}: {shares(sum(each, Counter()))}")


def crowded():
    extra = write_rows(SCRATCH / "vietnews-2000.jsonl", read_rows(VIETNEWS, 2000))
    both = workspace("vfnd", VFND), workspace("crowded", VFND, (extra, {"segmented": True}))
    for labeled in (0.1, 0.5):
        alone, joined = (
            np.array([score(s.y[t], f.p_fake[t]).accuracy for f, t in fits(s, range(20), labeled)])
            for s in map(Study.of, both)
        )
        print(f"{labeled:.0%}: alone {shown(alone)}, joined {shown(joined)}", end="")
        print(f", difference {shown(joined - alone)}", flush=True)


def attached():
    study = Study.of(workspace("vfnd", VFND))
    as_nodes, as_new = [], []
    for seed, (fitted, test) in enumerate(fits(study, range(10))):
        visible = study.splits("random", 0.5, seed)[0].visible
        rest = [
            api.Article(title=a.title, text=a.text, label=a.label if n in visible else None)
            for n, a in enumerate(study.articles)
            if n not in test
        ]
        with tempfile.TemporaryDirectory() as folder:
            smaller = api.Workspace.at(folder)
            with smaller.corpus(create=True) as corpus:
                corpus.add(rest, ImportReport(Provenance(key="rest", name="rest")))
            api.build_graph(smaller)
            api.train(smaller, seed=seed)
            p_fake = api.Checker.of(smaller).probabilities([study.articles[n] for n in test])
        as_new.append(score(study.y[test], p_fake).accuracy)
        as_nodes.append(score(study.y[test], fitted.p_fake[test]).accuracy)
    print(f"as nodes {shown(as_nodes)}, never seen {shown(as_new)}", end="")
    print(f", difference {shown(np.subtract(as_new, as_nodes))}")


def ablation():
    """Splits drawn inside the visible 70% of one further seed, as when the design was chosen."""
    changes = {
        "the whole model": patch.dict(views.SHARES),
        "no edges": patch.object(gcn, "edge_weights", lambda d, _: np.zeros(d.shape)),
        "unweighted edges": patch.object(gcn, "SHARPNESS", 0),
        "no principal directions": patch.object(projection, "DIRECTIONS_SHARE", 0),
    }
    for view in ("syllables", "words", "characters", "shapes", "style", "topic"):
        changes[f"no {view}"] = patch.dict(views.SHARES, {view: 0})
    for name, repeats in (("vfnd", 12), ("reintel", 2)):
        study = Study.of(workspace(name, DATA / name))
        nodes, y, groups = study.nodes(Extras(), "cpu"), study.y, study.groups
        pool = splits.random_split(y, groups, 0.7, 100).visible
        cases = [
            splits.Split(seen, pool[~np.isin(groups[pool], groups[seen])])
            for share in (0.1, 0.5)
            for seed in range(repeats)
            for seen in [splits.take(pool, y, groups, splits.quota(y, share), seed)]
        ]
        for change, applied in changes.items():
            with applied:
                fitted = gcn.fit(nodes, [study.supervision(case, 0) for case in cases], CPU)
            aucs = [
                score(y[c.test], f.p_fake[c.test]).auc for c, f in zip(cases, fitted, strict=True)
            ]
            few, half = np.reshape(aucs, (2, -1)).mean(axis=1)
            print(f"{name}, {change}: AUC {few:.3f} at 10%, {half:.3f} at 50%", flush=True)


if __name__ == "__main__":
    every = (false_alarms, rare_fakes, crowded, attached, ablation)
    parts = {f.__name__.replace("_", "-"): f for f in every}
    for part in sys.argv[1:] or parts:
        parts[part]()
