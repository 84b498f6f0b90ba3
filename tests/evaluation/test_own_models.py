import json
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from cards import pretend_to_have_a_card
from conftest import Cli
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from torch_geometric.nn import GCN

from vnfake import api
from vnfake.evaluation.cases import draw_cases
from vnfake.evaluation.compare import compare
from vnfake.evaluation.entrants import entrants
from vnfake.models import own_network
from vnfake.models.registry import model_class
from vnfake.training.experiment import Experiment

PAGE = (Path(__file__).resolve().parents[2] / "docs/evaluating.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(own_network, "EPOCHS", 30)


def forest():
    return make_pipeline(CountVectorizer(), ExtraTreesClassifier(10))


def scores(model, nodes, supervisions):
    (entrant,) = entrants([model])
    return [fit.p_fake_ for fit in entrant.fit_each(3, "cpu", nodes, supervisions)]


def test_an_estimator_is_handed_the_visible_labels_of_the_exported_splits(trained, no_pictures):
    given = []

    class Spy:
        def fit(self, texts, y):
            given.append(sorted(zip(texts, y.tolist(), strict=True)))

        def predict_proba(self, texts):
            return [[0, text.count("!") / 99] for text in texts]

    path, plan = trained.path / "s.jsonl", api.Plan(models=[Spy()], labeled=[0.1, 0.4], seeds=2)
    rows = api.evaluate(trained, plan, splits=path).rows
    splits = list(map(json.loads, path.read_bytes().splitlines()))
    experiment = Experiment.of(trained)
    pairs = zip(experiment.nodes().texts, experiment.y.tolist(), strict=True)
    by_id = dict(zip(experiment.graph.ids, pairs, strict=True))

    assert given == [sorted(map(by_id.get, split["visible"])) for split in splits]
    assert not any(set(split["visible"]) & set(split["test"]) for split in splits)
    assert (splits[3]["seed"], splits[3]["labeled"]) == (1, 0.4)
    texts, y = zip(*map(by_id.get, splits[3]["test"]), strict=True)
    assert rows[1].seeds[1].auc == roc_auc_score(y, [text.count("!") for text in texts])
    assert (rows[1].name, rows[1].visible) == ("Spy", len(splits[3]["visible"]))


@pytest.mark.parametrize("model", [forest, GCN(-1, 8, 2, 1, dropout=0.2)], ids=["texts", "graph"])
def test_hidden_labels_and_earlier_splits_change_no_prediction(experiment, nodes, model):
    earlier, case = draw_cases(experiment, "random", [0.5], 2)
    other = {"fake": "real", "real": "fake", None: "fake"}
    flipped = [
        article if n in case.split.visible else replace(article, label=other[article.label])
        for n, article in enumerate(experiment.articles)
    ]
    _, p_fake = scores(model, nodes, [earlier.supervision, case.supervision])
    (again,) = scores(
        model, nodes, [replace(experiment, articles=flipped).supervision(case.split, 1)]
    )
    np.testing.assert_array_equal(p_fake, again)
    assert roc_auc_score(experiment.y[case.split.test], p_fake[case.split.test]) > 0.7


def test_a_ready_module_loses_what_it_learnt_and_is_left_alone(experiment, nodes):
    supervisions = [experiment.supervision(None, 0)]
    first, second = GCN(96, 8, 2, 2), GCN(96, 8, 2, 2)
    before = [weight.clone() for weight in first.parameters()]
    np.testing.assert_array_equal(*(scores(one, nodes, supervisions) for one in (first, second)))
    assert all(map(torch.equal, before, first.parameters()))


def test_a_plan_takes_single_values_and_a_dict_of_models():
    for model in ("svm", forest, forest(), torch.nn.Sequential(torch.nn.ReLU())):
        plan = api.Plan(models=model, ks=5, labeled=0.5)
        assert (plan.models, plan.ks, plan.labeled) == ([model], [5], [0.5])
    assert [one.name for one in entrants(api.Plan(models={"mine": forest}).models)] == ["mine"]


def test_names_stay_distinct():
    models = ["svm", ("svm", forest), forest(), forest(), "svm", "torch_geometric.nn:GCNConv"]
    found = [(one.name, one.uses_graph) for one in entrants(models)]
    assert found == [
        ("svm", False),
        ("svm (2)", False),
        ("ExtraTreesClassifier", False),
        ("ExtraTreesClassifier (2)", False),
        ("torch_geometric.nn:GCNConv", True),
    ]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("no_such_module:model", "No module named"),
        ("math:pi", "neither an estimator nor a module"),
        (LogisticRegression(), "LogisticRegression failed .ValueError.*starts with a vectorizer"),
        (GCN(-1, 8, 1, 3), r"shape \(100, 3\)"),
    ],
)
def test_a_faulty_model_is_named_with_its_fault(experiment, model, cause):
    with pytest.raises(api.VnfakeError, match=cause):
        compare(experiment, api.Plan(models=[model]), draw_cases(experiment, "random", [0.5], 1))


def test_what_a_model_prints_stays_out_of_the_json(cli, trained, monkeypatch, no_pictures):
    talker = make_pipeline(CountVectorizer(), LogisticRegression(), verbose=True)
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(talker=talker))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    found = cli.json("evaluate", "--model", "mine:talker", "--labeled", 0.5, "--seeds", 1)
    assert found["plan"]["models"] == [found["rows"][0]["model"]] == ["mine:talker"]


def test_the_splits_replace_no_other_file(cli, trained, tmp_path, no_pictures):
    command = ("evaluate", "--model", "majority", "--labeled", 0.5, "--seeds", 1, "--splits")
    (posts := tmp_path / "posts.jsonl").write_text(line := '{"split": "train", "text": "Tin"}')
    assert "not a file of splits" in cli(*command, posts, status=1).stderr
    assert posts.read_text() == line
    cli(*command, tmp_path / "splits.jsonl")
    cli(*command, tmp_path / "splits.jsonl", "--split", "source")
    splits = list(map(json.loads, (tmp_path / "splits.jsonl").read_bytes().splitlines()))
    assert [split["fold"] for split in splits] == list(range(len(splits)))
    assert len({id_ for split in splits for id_ in split["test"]}) == 84


def test_the_examples_in_the_docs(trained, tmp_path, monkeypatch, no_pictures):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    cli = Cli(api.Workspace(trained.path.rename("vnfake-data")))
    blocks = re.findall(r"```(sh|python)\n(.*?)```", PAGE, re.DOTALL)
    Path("my_models.py").write_text("".join(code for _, code in blocks[1:3]))
    names, printed = {}, ""
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            printed += cli(*shlex.split(code.split(" > ")[0])[1:]).stdout
    assert r"\label{tab:evaluation-random}" in printed and "my_models:Sage, K=5" in printed
    assert len(names["split"]["visible"]) == 42
    assert names["logits"].shape == (100, 2)
    # With nothing withheld or masked, the release has what a module is given in a comparison.
    given = own_network.reduced_features(Experiment.of(cli.workspace).nodes())
    np.testing.assert_allclose(names["data"].x_text, given, atol=1e-3)


def test_work_goes_on_on_the_cpu_when_the_card_is_full(trained, monkeypatch, no_pictures):
    def full_on_cuda(kind):
        def prepare(model, nodes, real=kind._prepare):
            if model.device_ == "cuda":
                raise torch.OutOfMemoryError
            real(model, nodes)

        monkeypatch.setattr(kind, "_prepare", prepare)

    pretend_to_have_a_card(monkeypatch)
    monkeypatch.setattr(torch.cuda, "empty_cache", lambda: monkeypatch.setattr(*no_card))
    no_card = (torch.cuda, "is_available", lambda: False)  # for the optimiser, which asks too
    full_on_cuda(own_network.OwnNetwork)
    plan = api.Plan(models=[GCN(-1, 8, 1, 2)], ks=[3], labeled=[0.5], seeds=1)
    assert (
        api.evaluate(trained, plan).rows == api.evaluate(trained, replace(plan, device="cpu")).rows
    )

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    full_on_cuda(model_class("paper"))
    monkeypatch.setattr("vnfake.models.paper_network.EPOCHS", 5)
    assert api.train(trained, model="paper", device="cuda").device == "cpu"
