"""The accuracy figures that `vnfake evaluate` cannot give by itself.

python benchmarks/accuracy.py edges      # AUC at 100 labels, with and without the edges
python benchmarks/accuracy.py verdicts   # fakes caught and false alarms, on text like the labels
python benchmarks/accuracy.py transfer   # VFND's model on other sets, and on altered text
python benchmarks/accuracy.py crowded    # VFND with 2,000 articles from elsewhere joined
python benchmarks/accuracy.py attached   # articles never seen, against the same as nodes
python benchmarks/accuracy.py encoder    # AUC with XLM-R, and the time to encode
python benchmarks/accuracy.py ablation   # each part of the model left out, on no test label
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
from common import DATA, SCRATCH, VIETNEWS, read_rows, workspace, write_rows

from vnfake import api
from vnfake.evaluation.tables import cell
from vnfake.inference.verdict import VERDICTS, decide
from vnfake.models import encoder, gcn, gcn_network
from vnfake.models.nodes import Nodes
from vnfake.models.registry import model_class
from vnfake.store import ImportReport, Provenance
from vnfake.text.language import without_diacritics
from vnfake.training import splits
from vnfake.training.experiment import Experiment
from vnfake.training.metrics import estimate, score
from vnfake.training.train import verdict_basis
from vnfake.wmd import Index

SETS = {
    "vfnd": DATA / "vfnd",
    "reintel": DATA / "reintel",
    "sms": DATA / "sms" / "messages.csv.xz",
    "clickbait": DATA / "clickbait" / "titles.csv.xz",
}
FEW_LABEL_SETS = ("reintel", "sms", "clickbait")
XLM_R = "FacebookAI/xlm-roberta-base"


@cache
def opened(name):
    return Experiment.of(workspace(name, SETS[name]))


def share_for(experiment, labels):
    return labels / np.count_nonzero(experiment.y >= 0)


def fits(experiment, seeds, labeled, model="gcn", nodes=None):
    """For each seed: the fitted model, the labels that it saw, and its test rows."""
    found = [experiment.splits("random", labeled, seed)[0] for seed in range(seeds)]
    seen = [experiment.supervision(split, seed) for seed, split in enumerate(found)]
    fitted = model_class(model)().fit_each(nodes or experiment.nodes(), seen)
    return zip(fitted, seen, (split.test for split in found), strict=True)


def scores(experiment, metric, *how, **options):
    runs = fits(experiment, *how, **options)
    return np.array([getattr(score(experiment.y[t], m.p_fake_[t]), metric) for m, _, t in runs])


def shown(values, difference=False):
    return cell(estimate(list(values), lowest=-1 if difference else 0), signed=difference)


def attach(graph, articles):
    return Nodes.attached(graph, Index(graph.weights, graph.lexicon.unit_vectors), articles)


def judge(basis, nodes, p_fake, rows):
    """How many of ``rows`` get each verdict. Those that are refused count once more, as such."""
    held_out, known = basis
    thresholds, counts = held_out.thresholds(), Counter()
    for row in rows:
        distance = nodes.distances[row, 0] if nodes.indices[row, 0] >= 0 else None
        decision = decide(nodes.texts[row], float(p_fake[row]), distance, thresholds, known)
        counts[decision.verdict] += 1
        counts["refused"] += decision.verdict == "unsure" and decision.reason_code != "too_close"
    return counts


def shares(counts):
    total = sum(counts[verdict] for verdict in VERDICTS)
    return ", ".join(f"{name} {counts[name] / total:.1%}" for name in (*VERDICTS, "refused"))


def edges():
    gains = []
    for name in FEW_LABEL_SETS:
        experiment = opened(name)
        how = {"seeds": 10, "labeled": share_for(experiment, 100), "nodes": experiment.nodes()}
        full, alone, svm = (
            scores(experiment, "auc", model=model, **how)
            for model in ("gcn", "gcn-no-edges", "svm")
        )
        gains.append(full - alone)
        print(f"{name}: gcn {shown(full)}, no edges {shown(alone)}, svm {shown(svm)}", end="")
        print(f", edges add {shown(gains[-1], True)}", flush=True)
    print(f"mean gain {shown(np.mean(gains, axis=0), True)}")


def verdicts():
    for name, labels, seeds in (
        ("vfnd", 136, 20),
        ("reintel", 100, 5),
        ("reintel", 2140, 5),
        ("sms", 600, 10),
        ("clickbait", 600, 5),
    ):
        experiment, real, fake = opened(name), Counter(), Counter()
        nodes = experiment.nodes()
        for model, seen, test in fits(
            experiment, seeds, share_for(experiment, labels), nodes=nodes
        ):
            basis = verdict_basis(model, nodes, seen)
            real += judge(basis, nodes, model.p_fake_, test[experiment.y[test] == 0])
            fake += judge(basis, nodes, model.p_fake_, test[experiment.y[test] == 1])
        print(
            f"{name}, {labels} labels\n  fakes: {shares(fake)}\n  real: {shares(real)}", flush=True
        )


def transfer():
    experiment = opened("vfnd")
    graph, nodes, seen = experiment.graph, experiment.nodes(), experiment.supervision(None, 0)
    model = gcn.GCN().fit(nodes, seen)
    basis = verdict_basis(model, nodes, seen)
    fakes = np.flatnonzero(experiment.y == 1)
    print(f"VFND's fakes, out of fold: {shares(judge(basis, nodes, model.out_of_fold_, fakes))}")
    for path in (DATA / "vnexpress/articles.jsonl.xz", DATA / "vifactcheck/articles.csv.xz"):
        new = attach(graph, list(api.read_inputs([path])))
        counts = judge(basis, new, model.predict_proba(new)[:, 1], range(len(new)))
        print(f"{path.parent.name}: {shares(counts)}", flush=True)

    posts = [article for article in opened("reintel").articles if article.label]
    new, y = attach(graph, posts), splits.classes(posts)
    p_fake = model.predict_proba(new)[:, 1]
    print(f"reintel's real posts: {shares(judge(basis, new, p_fake, np.flatnonzero(y == 0)))}")
    for name in ("gcn", "gcn-no-edges", "svm", "paper"):
        p_fake = model_class(name)().fit(nodes, seen).predict_proba(new)[:, 1]
        print(f"  AUC on reintel, {name}: {score(y, p_fake).auc:.3f}", flush=True)

    changes = {
        "as written": str,
        "without diacritics": without_diacritics,
        "first 20 words": lambda text: " ".join(text.split()[:20]),
    }
    runs = list(fits(experiment, 10, 0.5, nodes=nodes))
    for name, change in changes.items():
        new = attach(graph, [api.Article(text=change(text)) for text in nodes.texts])
        aucs = [score(experiment.y[t], m.predict_proba(new)[t, 1]).auc for m, _, t in runs]
        print(f"VFND's test articles, {name}: AUC {shown(aucs)}", flush=True)


def crowded():
    extra = write_rows(SCRATCH / "vietnews-2000.jsonl", read_rows(VIETNEWS, 2000))
    joined = Experiment.of(workspace("crowded", SETS["vfnd"], (extra, {"segmented": True})))
    own = len(opened("vfnd").articles)
    trusted = [replace(article, label="real", assumed=True) for article in joined.articles[own:]]
    assumed = replace(joined, articles=joined.articles[:own] + trusted)
    for labeled in (0.1, 0.5):
        alone = scores(opened("vfnd"), "accuracy", 10, labeled)
        for name, experiment in (("unlabelled", joined), ("assumed real", assumed)):
            change = scores(experiment, "accuracy", 10, labeled) - alone
            print(f"{labeled:.0%} labelled, with them {name}: {shown(change, True)}", flush=True)


def attached():
    experiment = opened("vfnd")
    as_nodes, as_new = [], []
    for seed, (fitted, _, test) in enumerate(fits(experiment, 10, 0.5)):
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


def with_encoder():
    for name, labels, seeds in (("clickbait", 100, 10), ("reintel", 100, 10), ("reintel", 2140, 5)):
        experiment = opened(name)
        aucs = scores(
            experiment, "auc", seeds, share_for(experiment, labels), nodes=experiment.nodes(XLM_R)
        )
        print(f"{name}, {labels} labels: AUC {shown(aucs)}", flush=True)
    for name in ("clickbait", "reintel"):
        texts, seconds = opened(name).nodes().texts[:60], []
        for encode in (encoder.encode, encoder.encode_middle):
            encode(texts[:1], XLM_R)  # loads the model
            started = time.process_time()
            encode(texts, XLM_R)
            seconds.append(time.process_time() - started)
        print(f"{name}: encoding is {seconds[0] / seconds[1]:.1f} times as fast as the whole model")


def ablation():
    """Splits drawn inside the visible 70% of one further seed, as when the design was chosen."""
    changes = {
        "nothing": patch.object(gcn, "COPY_WEIGHT", gcn.COPY_WEIGHT),
        "edges": patch.object(gcn, "GCN", gcn.GCNWithoutEdges),
        "learnt weights": patch.object(gcn_network, "LEARNING_RATE", 0),
        "altered copies": patch.object(gcn, "COPY_WEIGHT", 0),
    }
    for name in FEW_LABEL_SETS:
        experiment = opened(name)
        nodes, y, groups = experiment.nodes(), experiment.y, experiment.groups
        pool = splits.random_split(y, groups, 0.7, 100).visible
        drawn = [splits.draw(pool, y, groups, share_for(experiment, 100), n) for n in range(6)]
        cases = [splits.Split(seen, pool[~np.isin(groups[pool], groups[seen])]) for seen in drawn]
        seen = [experiment.supervision(case, 0) for case in cases]
        for change, applied in changes.items():
            with applied:
                fitted = zip(cases, gcn.GCN().fit_each(nodes, seen), strict=True)
                aucs = [score(y[case.test], model.p_fake_[case.test]).auc for case, model in fitted]
            print(f"{name}, without {change}: AUC {np.mean(aucs):.3f}", flush=True)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (edges, verdicts, transfer, crowded, attached, ablation)
    }
    parts["encoder"] = with_encoder
    for part in sys.argv[1:] or parts:
        parts[part]()
