from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from torch_geometric.nn import GCN2Conv, GCNConv

from vnfake.device import pick_device
from vnfake.errors import VnfakeError
from vnfake.graph.links import links
from vnfake.models import gcn_network, metadata, paper_network, projection, views
from vnfake.models.attachment import FrozenGraph
from vnfake.models.gcn import GCN, grouped_folds
from vnfake.models.messages import recording_messages, sparse_products
from vnfake.models.nodes import ASSUMED_SHARE, Supervision
from vnfake.models.optimization import optimize
from vnfake.models.paper import PaperGCN
from vnfake.models.registry import MODELS, STORABLE, model_class
from vnfake.models.side_by_side import side_by_side
from vnfake.training.experiment import Experiment

PATH = np.array([[1], [0], [1]])  # 0 - 1 - 2, with the second edge one-way
PATH_EDGES = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])


@pytest.fixture(scope="module")
def experiment(trained_once):
    return Experiment.of(trained_once)


@pytest.fixture(scope="module")
def nodes(experiment):
    return experiment.nodes()


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(paper_network, "EPOCHS", 60)


def task(experiment, seed=0):
    return experiment.supervision(experiment.splits("random", 0.5, seed)[0], seed)


@sparse_products()
def test_the_default_models_layer_is_gcn2conv_on_each_copy_forwards_and_backwards():
    torch.manual_seed(0)
    ours, theirs = gcn_network.ResidualConv(), GCN2Conv(16, alpha=gcn_network.RESIDUAL)
    ours.weight.data = theirs.weight1.data - torch.eye(16)
    x, x_0 = torch.randn(3, 2, 16, requires_grad=True), torch.randn(3, 2, 16)
    found = ours(x, x_0, *gcn_network.normalised_edges(links(PATH), "cpu"))
    expected = torch.stack([theirs(x[:, n], x_0[:, n], PATH_EDGES) for n in range(2)], dim=1)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().sum(), x) for y in (found, expected))
    )


def test_an_attached_node_gets_the_same_formula_from_frozen_neighbours():
    graph = FrozenGraph.of(links(PATH), [np.array([[1.0], [10.0], [100.0]])])
    found = graph.propagate(0, np.array([[6.0]]), np.array([[1, 2, -1]]), np.ones((1, 3)))
    assert found.item() == pytest.approx(6 / 3 + 10 / np.sqrt(3 * 3) + 100 / np.sqrt(3 * 2))


@sparse_products()
def test_a_member_of_the_wide_network_is_five_plain_gcnconv_layers():
    features = torch.linspace(-2, 2, 21).view(3, 7)
    wide = side_by_side(lambda: paper_network.PaperNetwork(7), [0, 1]).eval()
    adjacency = torch.tensor(links(PATH).toarray()).float().to_sparse_csr()
    found = wide(features, adjacency)[:, 2:]
    found.square().sum().backward()

    torch.manual_seed(1)
    alone = paper_network.PaperNetwork(7).eval()
    widths = [layer.out_channels for layer in alone.children() if type(layer) is GCNConv]
    assert widths == [16, 16, 16, 16, 2]
    expected = alone(features, PATH_EDGES)
    expected.square().sum().backward()
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(wide.conv1.lin.weight.grad[1], alone.conv1.lin.weight.grad.T)
    with recording_messages(alone) as sent:
        alone(features, PATH_EDGES)
    np.testing.assert_allclose(sent[0], alone.conv1.lin(features).detach())


def test_dropout_in_the_wide_network_halves_and_doubles():
    kept = side_by_side(lambda: paper_network.PaperNetwork(7), [0, 1]).dropout(torch.ones(500, 32))
    assert kept.unique().tolist() == [0, 2] and kept.mean() == pytest.approx(1, abs=0.03)
    assert not kept[:, :16].equal(kept[:, 16:])


@pytest.mark.parametrize("name", MODELS)
def test_fitting_each_gives_what_fitting_one_gives(experiment, nodes, name):
    first, second = model_class(name)(3).fit_each(nodes, [task(experiment, n) for n in (0, 1)])
    alone = model_class(name)(3).fit(nodes, task(experiment, 0))
    np.testing.assert_allclose(first.p_fake_, alone.p_fake_, atol=1e-3)
    probabilities = first.predict_proba(nodes)
    np.testing.assert_allclose(probabilities, alone.predict_proba(nodes), atol=1e-3)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    if name != "majority":
        assert np.corrcoef(probabilities[:, 1], first.p_fake_)[0, 1] > 0.9
        assert not np.allclose(first.p_fake_, second.p_fake_)


@pytest.mark.parametrize("name", MODELS)
def test_changing_hidden_labels_changes_no_prediction(experiment, name):
    (split,) = experiment.splits("random", 0.5, 0)
    other = {"fake": "real", "real": "fake", None: "fake"}
    flipped = [
        article if n in split.visible else replace(article, label=other[article.label])
        for n, article in enumerate(experiment.articles)
    ]
    first, second = (
        model_class(name)(5).fit(one.nodes(), one.supervision(split, 0)).p_fake_
        for one in (experiment, replace(experiment, articles=flipped))
    )
    np.testing.assert_array_equal(first, second)
    accuracy = np.mean((first > 0.5)[split.test] == experiment.y[split.test])
    assert accuracy == 0.5 if name == "majority" else accuracy > 0.6


@pytest.mark.parametrize("name", STORABLE)
def test_a_node_attached_by_its_own_edges_gets_its_training_score(experiment, nodes, name):
    """This ties the NumPy that scores new articles to the layers that were trained."""
    ring = (np.arange(len(nodes))[:, None] + [-1, 1]) % len(nodes)
    lengths = np.random.default_rng(0).uniform(0.5, 1, len(nodes))
    nodes = replace(nodes, indices=ring, distances=np.c_[np.roll(lengths, 1), lengths])
    model = model_class(name)().fit(nodes, task(experiment))
    loaded = model_class(name).load_state(model.export_state())
    np.testing.assert_allclose(loaded.predict_proba(nodes)[:, 1], model.p_fake_, atol=1e-5)


def test_influences_add_up_and_token_influences_are_the_syllables_score(experiment, nodes):
    model = GCN().fit(nodes, task(experiment))
    p_fake, influences = model.explain(nodes)
    np.testing.assert_allclose(sum(influences.values()), np.log(p_fake / (1 - p_fake)), atol=1e-6)
    score = model.views_.transform(nodes).views["syllables"][3] @ model.linear_.weights["syllables"]
    found = model.token_influences(nodes.texts[3]).sum()
    assert found == pytest.approx(model.weights_.scale * score[0], abs=1e-4)


def test_folds_keep_groups_whole_and_deal_each_class_evenly():
    y, groups = np.repeat([0, 1, -1], 20), np.arange(60) // 2
    folds = grouped_folds(Supervision.of(y, np.full(60, -1), groups, 0))
    assert (folds[::2] == folds[1::2]).all() and (folds[40:] == -1).all()
    assert np.bincount(folds[:20]).tolist() == np.bincount(folds[20:40]).tolist() == [4] * 5


def test_the_leading_directions_are_the_principal_components():
    x = np.random.default_rng(0).normal(size=(60, 30)).astype(np.float32) * np.arange(30) / 30
    features = views.Features({"a": x})
    directions, variance = projection._leading_directions(features.centred(features.mean()))
    pca = PCA(projection.DIRECTIONS).fit(x)
    expected = pca.components_.T @ pca.components_
    np.testing.assert_allclose(directions @ directions.T, expected, atol=0.01)
    assert variance == pytest.approx(pca.explained_variance_.sum() * 59 / 60, rel=1e-3)


@pytest.mark.parametrize("rows", [[[1, 2], [1, 2]], [[1, 2], [3, 4]], [[1, 2]] * 9 + [[0, 0]] * 9])
def test_the_projection_takes_features_of_low_rank(rows):
    features = views.Features({"a": np.repeat(rows, 20, axis=1).astype(np.float32)})
    y = np.arange(len(rows)) % 2
    w, b = projection.Projection(features).solve(y, np.ones((len(rows), 1)))
    assert np.isfinite(w).all() and np.isfinite(b).all()


def test_a_regression_that_does_not_converge_is_refused(experiment, nodes, monkeypatch):
    monkeypatch.setattr(projection, "MAX_ITERATIONS", 1)
    with pytest.raises(VnfakeError, match="did not converge"):
        GCN().fit(nodes, task(experiment))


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


def test_random_labels_give_no_confidence(experiment, nodes):
    y = np.random.default_rng(0).integers(2, size=len(nodes))
    y[70:] = -1
    fitted = GCN().fit(nodes, Supervision.of(y, np.full(len(y), -1), experiment.groups, 0))
    assert fitted.p_fake_[70:].min() > 0.15 and fitted.p_fake_[70:].max() < 0.85


def test_one_label_of_each_kind_is_enough_to_run(experiment, nodes):
    y = np.full(len(nodes), -1)
    y[np.argmax(experiment.y == 0)], y[np.argmax(experiment.y == 1)] = 0, 1
    fitted = GCN().fit(nodes, Supervision.of(y, np.full(len(y), -1), experiment.groups, 0))
    assert ((fitted.p_fake_ > 0.5) == y)[y >= 0].all()
    assert fitted.p_fake_[y < 0].max() < 0.9


def test_assumed_labels_have_a_small_total_weight():
    checked, assumed = np.r_[[1, 0] * 10, [-1] * 500], np.r_[[-1] * 20, [0] * 500]
    weight = Supervision.of(checked, assumed, np.arange(520), 0).weight
    assert weight[20:].sum() == pytest.approx(ASSUMED_SHARE * weight[:20].sum())


def test_metadata_is_read_as_numbers_or_categories():
    rows = [{"likes": "54 like", "user": "a1"}, {"likes": 0, "user": "7f"}, {"likes": "unknown"}]
    expected = [[np.arcsinh(54), 0], [0, 0], [0, 1]]
    np.testing.assert_allclose(metadata.NumericColumns.fit(rows).transform(rows), expected)
    assert list(map(metadata.categories, rows)) == [["user=a1"], ["user=7f"], ["likes=unknown"]]


def test_thousands_marks_are_told_from_decimal_marks_by_the_column():
    rows = [{"a": "1.200", "b": "1.200"}, {"a": "3,000", "b": "2,5"}, {"a": 40.0, "b": 0.25}]
    found = np.sinh(metadata.NumericColumns.fit(rows).transform(rows)[:, :2])
    np.testing.assert_allclose(found, [[1200, 1.2], [3000, 2.5], [40, 0.25]])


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
@pytest.mark.parametrize("model", [GCN, PaperGCN])
def test_cuda_agrees_with_the_cpu(experiment, nodes, model):
    cpu, cuda = (model(device=d).fit(nodes, task(experiment)) for d in ("cpu", "cuda"))
    np.testing.assert_allclose(cuda.p_fake_, cpu.p_fake_, atol=0.05)
