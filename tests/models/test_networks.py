from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.linear_model import Ridge
from torch_geometric.nn import GCNConv

from vnfake.device import pick_device
from vnfake.errors import VnfakeError
from vnfake.models import catalogue, gcn, metadata, paper, projection, views
from vnfake.models.nodes import ASSUMED_SHARE, Extras, Supervision
from vnfake.models.optimization import optimize
from vnfake.models.propagation import OverGraph, attached
from vnfake.training.experiment import Study

CPU = torch.device("cpu")
PATH = np.array([[1], [0], [1]])  # 0 - 1 - 2, with the second edge one-way


@pytest.fixture(scope="module")
def study(trained_once):
    return Study.of(trained_once)


@pytest.fixture(scope="module")
def nodes(study):
    return study.nodes(Extras(), "cpu")


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(paper, "EPOCHS", 60)


def task(study, seed=0):
    return study.supervision(study.splits("random", 0.5, seed)[0], seed)


def test_the_normalised_adjacency_of_three_nodes():
    edge = 1 / np.sqrt(6)
    expected = [[1 / 2, edge, 0], [edge, 1 / 3, edge], [0, edge, 1 / 2]]
    np.testing.assert_allclose(
        OverGraph(PATH, np.ones((3, 1)), CPU)(0, torch.eye(3)), expected, 1e-6
    )


def test_an_attached_node_gets_the_same_formula_from_frozen_neighbours():
    states = [np.array([[1.0], [10.0], [100.0]], np.float32)]
    propagate = attached(np.array([[1, 2, -1]]), np.ones((1, 3)), np.array([2, 3, 2]), states)
    expected = 6 / 3 + 10 / np.sqrt(3 * 3) + 100 / np.sqrt(3 * 2)
    assert propagate(0, torch.tensor([[6.0]])).item() == pytest.approx(expected)


def test_the_papers_network_is_five_gcnconv_layers_forwards_and_backwards():
    network, features = paper.PaperGCN(7, [0, 1]).eval(), torch.linspace(-2, 2, 21).view(3, 7)
    ours = network(features, OverGraph(PATH, np.ones((3, 1)), CPU))[:, 1]
    ours.square().sum().backward()

    layers = [GCNConv(*weight.shape[1:]) for weight in network.weights]
    assert [layer.out_channels for layer in layers] == [16, 16, 16, 16, 2]
    states = features
    for n, layer in enumerate(layers):
        layer.lin.weight.data = network.weights[n][1].detach().T
        states = layer(states.relu() if n else states, torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]))
    states.square().sum().backward()
    torch.testing.assert_close(ours, states)
    torch.testing.assert_close(network.weights[0].grad[1], layers[0].lin.weight.grad.T)


def test_seeds_trained_side_by_side_do_not_affect_each_other(study, nodes):
    together = paper.fit(nodes, [task(study, 0), task(study, 1)], CPU)
    (alone,) = paper.fit(nodes, [task(study, 1)], CPU)
    np.testing.assert_allclose(together[1].p_fake, alone.p_fake, atol=1e-3)


@pytest.mark.parametrize("name", catalogue.MODELS)
def test_changing_hidden_labels_changes_no_prediction(study, name):
    (split,) = study.splits("random", 0.5, 0)
    other = {"fake": "real", "real": "fake", None: "fake"}
    flipped = [
        article if n in split.visible else replace(article, label=other[article.label])
        for n, article in enumerate(study.articles)
    ]
    first, second = (
        catalogue.MODELS[name].at(5)(one.nodes(Extras(), "cpu"), [one.supervision(split, 0)], CPU)[
            0
        ]
        for one in (study, replace(study, articles=flipped))
    )
    np.testing.assert_array_equal(first.p_fake, second.p_fake)
    accuracy = np.mean((first.p_fake > 0.5)[split.test] == study.y[split.test])
    assert accuracy == 0.5 if name == "majority" else accuracy > 0.6


@pytest.mark.parametrize("model", [gcn, paper])
def test_without_edges_attaching_reproduces_training(study, nodes, model):
    alone = nodes.nearest(0)
    (fitted,) = model.fit(alone, [task(study)], CPU)
    np.testing.assert_allclose(model.attach(fitted.arrays, alone).p_fake, fitted.p_fake, atol=1e-4)


def test_influences_add_up_and_syllable_credit_is_the_views_score(study, nodes):
    (fitted,) = gcn.fit(nodes, [task(study)], CPU)
    scored = gcn.attach(fitted.arrays, nodes)
    log_odds = np.log(scored.p_fake / (1 - scored.p_fake))
    np.testing.assert_allclose(sum(scored.influences.values()), log_odds, atol=1e-6)
    own, weights = gcn.part("views", fitted.arrays), fitted.arrays["weights.syllables"]
    credit = views.syllable_credit(nodes.texts[3], gcn.part("syllables", own), weights)
    expected = views.describe(nodes, own).views["syllables"][3] @ weights
    assert credit.sum() == pytest.approx(expected[0], abs=1e-5)


def test_the_projection_is_weighted_ridge_regression(monkeypatch):
    monkeypatch.setattr(projection, "DIRECTIONS_SHARE", 0)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(50, 12)).astype(np.float32) / 3, (np.arange(50) % 4 == 0).astype(int)
    features = views.Features({"a": sp.csr_matrix(x[:, :5]), "b": x[:, 5:]})
    w, b = projection.Projection(features).solve(y, (np.arange(50) < 40)[:, None] * 1.0)
    design = np.c_[x - x.mean(axis=0), np.ones(50)][:40]
    expected = Ridge(projection.RIDGE, fit_intercept=False)
    expected.fit(design, 2 * y[:40] - 1, sample_weight=np.where(y[:40], 2, 2 / 3))
    np.testing.assert_allclose(np.append(w, b), expected.coef_, atol=0.02)


def test_random_labels_give_no_confidence(study, nodes):
    y = np.random.default_rng(0).integers(2, size=len(nodes))
    y[70:] = -1
    (fitted,) = gcn.fit(nodes, [Supervision.of(y, np.full(len(y), -1), study.groups, 0)], CPU)
    assert fitted.p_fake[70:].min() > 0.15 and fitted.p_fake[70:].max() < 0.85


def test_one_label_of_each_kind_is_enough_to_run(study, nodes):
    y = np.full(len(nodes), -1)
    y[np.argmax(study.y == 0)], y[np.argmax(study.y == 1)] = 0, 1
    (fitted,) = gcn.fit(nodes, [Supervision.of(y, np.full(len(y), -1), study.groups, 0)], CPU)
    assert ((fitted.p_fake > 0.5) == y)[y >= 0].all()
    assert fitted.p_fake[y < 0].max() < 0.9


def test_assumed_labels_have_a_small_total_weight():
    checked, assumed = np.r_[[1, 0] * 10, [-1] * 500], np.r_[[-1] * 20, [0] * 500]
    weight = Supervision.of(checked, assumed, np.arange(520), 0).weight
    assert weight[20:].sum() == pytest.approx(ASSUMED_SHARE * weight[:20].sum())


def test_metadata_is_read_as_numbers_or_categories():
    rows = [{"likes": "54 like", "user": "a1"}, {"likes": 0, "user": "7f"}, {"likes": "unknown"}]
    expected = [[np.arcsinh(54), 0], [0, 0], [0, 1]]
    np.testing.assert_allclose(metadata.numbers(rows, metadata.fit(rows)), expected)
    assert list(map(metadata.categories, rows)) == [["user=a1"], ["user=7f"], ["likes=unknown"]]


def test_thousands_marks_are_told_from_decimal_marks_by_the_column():
    rows = [{"a": "1.200", "b": "1.200"}, {"a": "3,000", "b": "2,5"}, {"a": 40.0, "b": 0.25}]
    found = np.sinh(metadata.numbers(rows, metadata.fit(rows))[:, :2])
    np.testing.assert_allclose(found, [[1200, 1.2], [3000, 2.5], [40, 0.25]])


def test_a_row_number_is_no_feature():
    rows = [{"no": n, "likes": n % 4 * 3} for n in range(30)]
    assert metadata.numbers(rows, metadata.fit(rows)).shape == (30, 2)


def test_early_stopping_puts_back_the_best_weights():
    network, seen = torch.nn.Linear(1, 1), []

    def validate():
        seen.append(network.bias.item())
        return {"loss": abs(len(seen) - 3)}

    optimizer = torch.optim.SGD(network.parameters(), 1)
    history = optimize(
        network, optimizer, lambda: [(network.bias.sum(), {})], 99, validate=validate, patience=2
    )
    assert history["validation loss"] == [2, 1, 0, 1, 2]
    assert network.bias.item() == seen[2]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_asking_for_absent_cuda_is_explained():
    with pytest.raises(VnfakeError, match="--device cpu"):
        pick_device("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("model", [gcn, paper])
def test_cuda_agrees_with_the_cpu(study, nodes, model):
    cpu, cuda = (model.fit(nodes, [task(study)], pick_device(d))[0] for d in ("cpu", "auto"))
    np.testing.assert_allclose(cuda.p_fake, cpu.p_fake, atol=0.05)
