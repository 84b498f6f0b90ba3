from dataclasses import replace

import numpy as np
import pytest
import torch
from cards import needs_cuda, pretend_to_have_a_card
from torch_geometric.nn import GCNConv

from vnfake.device import device_name
from vnfake.errors import VnfakeError
from vnfake.graph.links import links
from vnfake.models import metadata, paper_network
from vnfake.models.attachment import FrozenGraph, degrees_of
from vnfake.models.gcn import GCN
from vnfake.models.messages import recording_messages, sparse_products
from vnfake.models.nodes import ASSUMED_SHARE, Supervision
from vnfake.models.optimization import optimize
from vnfake.models.paper import PaperGCN
from vnfake.models.registry import MODELS, STORABLE, model_class
from vnfake.models.side_by_side import side_by_side

PATH = np.array([[1], [0], [1]])  # 0 - 1 - 2, with the second edge one-way
PATH_EDGES = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(paper_network, "EPOCHS", 60)


def task(experiment, seed=0):
    return experiment.supervision(experiment.splits("random", 0.5, seed)[0], seed)


def test_an_attached_node_gets_the_same_formula_from_frozen_neighbours():
    graph = FrozenGraph(degrees_of(links(PATH)), [np.array([[1.0], [10.0], [100.0]])])
    found = graph.propagate(0, np.array([[6.0]]), np.array([[1, 2, -1]]), np.ones((1, 3)))
    assert found.item() == pytest.approx(6 / 3 + 10 / np.sqrt(3 * 3) + 100 / np.sqrt(3 * 2))


@pytest.mark.parametrize("members", [2, 9])
@sparse_products()
def test_a_member_of_the_wide_network_is_five_plain_gcnconv_layers(members):
    features = torch.linspace(-2, 2, 21).view(3, 7)
    wide = side_by_side(lambda: paper_network.PaperNetwork(7), range(members)).eval()
    adjacency = torch.tensor(links(PATH).toarray()).float().to_sparse_csr()
    found = wide(features, adjacency)[:, 2:4]
    found.square().sum().backward()

    torch.manual_seed(1)
    alone = paper_network.PaperNetwork(7).eval()
    widths = [layer.out_channels for layer in alone.children() if type(layer) is GCNConv]
    assert widths == [16, 16, 16, 16, 2]
    expected = alone(features, PATH_EDGES)
    expected.square().sum().backward()
    torch.testing.assert_close(found, expected)
    for name in ("conv1", "conv3", "conv5"):
        ours, theirs = (getattr(network, name).lin.weight.grad for network in (wide, alone))
        torch.testing.assert_close(ours[1], theirs.T)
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
def test_a_node_attached_by_its_own_edges_gets_its_training_score(
    experiment, nodes, name, monkeypatch
):
    """This ties the NumPy that scores new articles to the layers that were trained."""
    ring = (np.arange(len(nodes))[:, None] + [-1, 1]) % len(nodes)
    wider = (np.arange(len(nodes))[:, None] + [-3, -2, 2, 3]) % len(nodes)
    monkeypatch.setattr(
        "vnfake.models.gcn_layers.most_similar",
        lambda _, new=wider: wider[np.arange(len(new)) % len(wider)],
    )
    lengths = np.random.default_rng(0).uniform(0.5, 1, len(nodes))
    nodes = replace(nodes, indices=ring, distances=np.c_[np.roll(lengths, 1), lengths])
    model = model_class(name)().fit(nodes, task(experiment))
    loaded = model_class(name).load_state(model.export_state())
    np.testing.assert_allclose(loaded.predict_proba(nodes)[:, 1], model.p_fake_, atol=1e-5)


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
        device_name("cuda")


@needs_cuda
def test_cuda_agrees_with_the_cpu(experiment, nodes):
    cpu, cuda = (PaperGCN(device=d).fit(nodes, task(experiment)) for d in ("cpu", "cuda"))
    assert cuda.device_ == "cuda"
    np.testing.assert_allclose(cuda.p_fake_, cpu.p_fake_, atol=0.05)


@pytest.mark.parametrize(
    ("model", "asked", "fewest", "used"),
    [
        (PaperGCN, "auto", 100, "cuda"),
        (PaperGCN, "auto", 101, "cpu"),
        (PaperGCN, "cuda", 101, "cuda"),
        (PaperGCN, "cpu", 100, "cpu"),
        (GCN, "cuda", GCN.fewest_nodes_for_gpu, "cpu"),
    ],
)
def test_a_card_is_used_where_it_is_faster(nodes, monkeypatch, model, asked, fewest, used):
    pretend_to_have_a_card(monkeypatch)
    monkeypatch.setattr(model, "fewest_nodes_for_gpu", fewest)
    monkeypatch.setattr(model, "_prepare", lambda *_: None)
    monkeypatch.setattr(model, "_learn", lambda *_: None)
    assert model(device=asked).fit(nodes, None).device_ == used
