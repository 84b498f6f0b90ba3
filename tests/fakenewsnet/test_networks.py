"""The networks and their training, and the features against sums done on paper."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from cards import needs_cuda
from fakenewsnet import made_up
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import percentileofscore
from torch_geometric.data import Batch, Data
from torch_geometric.utils import to_undirected

from vnfake.fakenewsnet.items import Dataset, Item, Share
from vnfake.fakenewsnet.models import fitting, spread
from vnfake.fakenewsnet.models.base import CPU, Runtime
from vnfake.fakenewsnet.models.networks import RECIPES, PaperNetwork
from vnfake.fakenewsnet.models.node_features import NodeFeatures, Scaler
from vnfake.fakenewsnet.readers.reporting import new_report
from vnfake.fakenewsnet.trees import build_cascade

SIZES = st.lists(st.integers(2, 9), min_size=1, max_size=5)


def random_trees(sizes, features=5):
    """Trees with random features, and classes that alternate."""
    torch.manual_seed(sum(sizes))
    trees = []
    for n, size in enumerate(sizes):
        links = torch.tensor([[child, int(torch.randint(child, ()))] for child in range(1, size)])
        x = torch.randn(size, features)
        trees.append(Data(x, to_undirected(links.T), y=float(n % 2), weight=1.0))
    return trees


@given(SIZES)
def test_a_trees_score_does_not_depend_on_its_batch(sizes):
    trees, network = random_trees(sizes), PaperNetwork(5, width=32).eval()
    alone = [network(Batch.from_data_list([tree])) for tree in trees]
    backwards = network(Batch.from_data_list(trees[::-1]))
    torch.testing.assert_close(torch.cat(alone), backwards.flip(0))


def test_scoring_batches_hold_every_tree_in_order(monkeypatch):
    monkeypatch.setattr(fitting, "NODES_AT_ONCE", 8)
    trees = random_trees([3, 20, 2, 7, 2])
    batches = list(fitting.scoring_batches(trees, CPU))
    assert len(batches) > 1
    assert torch.equal(torch.cat([batch.x for batch in batches]), Batch.from_data_list(trees).x)


def test_a_tree_has_its_root_first_and_each_link_both_ways():
    shares = [Share("a", 100), Share("b", 105, "a"), Share("c", 109)]
    dataset = Dataset("", [Item("n", shares=build_cascade(shares, 0, None, new_report()))])
    (tree,) = NodeFeatures.fit(dataset, False, Runtime()).transform(dataset, Runtime())
    assert sorted(tree.edge_index.T.tolist()) == [[0, 1], [0, 3], [1, 0], [1, 2], [2, 1], [3, 0]]
    assert tree.x[:, -1].tolist() == [1, 0, 0, 0]
    torch.testing.assert_close(tree.x[0, :-1], tree.x[1:, :-1].mean(dim=0))


def test_ranked_columns_are_standard_scores_of_scipys_percentiles():
    x = np.random.default_rng(0).poisson(3, (500, 1)).astype(np.float32)
    scaler = Scaler.standard(x, ranked=1)
    ranks = percentileofscore(scaler.knots[0], x[:, 0], kind="mean")
    expected = (ranks - ranks.mean()) / ranks.std()
    np.testing.assert_allclose(scaler.transform(x)[:, 0], expected, atol=1e-5)


def test_spread_by_hand():
    shares = [Share("a", 100, "", "x"), Share("b", 105, "a", "y"), Share("c", 105, "b", "x")]
    item = Item("n", published=90, shares=build_cascade([*shares, Share("d")], 0, 90, new_report()))
    found = dict(zip(spread.NAMES, np.expm1(spread.features(item)).T, strict=True))
    nan = np.nan
    for name, values in {
        "delay": [0, 5, 5, nan],
        "parent delay": [nan, 5, 0, nan],
        "published delay": [10, 15, 15, nan],
        "gap before": [nan, 5, 5, nan],
        "gap after": [5, nan, nan, nan],
        "earlier": [0, 1, 1, nan],
        "same second": [1, 2, 2, nan],
        "depth": [1, 2, 3, 1],
        "children": [1, 1, 0, 0],
        "same user": [2, 1, 2, nan],
        "within 10 s": [3, 3, 3, nan],
    }.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-5, err_msg=name)


@pytest.mark.parametrize("as_published", [False, True])
def test_dates_and_ids_are_not_features(read, tmp_path, as_published):
    news, shares = made_up.world(8)
    before, _ = read(made_up.tables(tmp_path, news, shares))
    for share in shares:
        share["time"] += 12_345_677 * int(share["news_id"][1:])
        share.update({key: share[key][::-1] for key in ("share_id", "parent_id", "user")})
    after, _ = read(made_up.tables(tmp_path, [row | {"url": ""} for row in news], shares))
    one, other = (
        Batch.from_data_list(NodeFeatures.fit(d, as_published, Runtime()).transform(d, Runtime()))
        for d in (before, after)
    )
    assert torch.equal(one.x, other.x)
    assert torch.equal(one.edge_index, other.edge_index)


def test_the_papers_recipe_stops_ten_epochs_after_its_best_and_keeps_it():
    training, validation = random_trees([4] * 20), random_trees([5] * 20)
    network = PaperNetwork(5, width=32)
    assert [layer.heads for layer in network.layers] == [4, 4, 1]
    losses = fitting.fit(network, RECIPES["paper"], training, validation, CPU)["validation loss"]
    assert len(losses) == np.argmin(losses) + 11
    batch = Batch.from_data_list(validation)
    final = torch.nn.BCEWithLogitsLoss()(network(batch), batch.y)
    assert final.item() == pytest.approx(min(losses), rel=1e-5)


@pytest.mark.parametrize("name", RECIPES)
def test_pretrained_weights_follow_their_features_by_name(name):
    pretrained, network = RECIPES[name].build(3), RECIPES[name].build(2)
    fitting.copy_weights(network, ["c", "new"], pretrained, ["a", "b", "c"])
    assert torch.equal(network.root.weight[:, 0], pretrained.root.weight[:, 2])
    for mine, theirs in zip(
        network.layers[1].parameters(), pretrained.layers[1].parameters(), strict=True
    ):
        assert torch.equal(mine, theirs)


@needs_cuda
def test_cuda_gives_the_cpus_scores_and_trains():
    trees, network, cuda = random_trees([4, 9, 2, 6]), PaperNetwork(5), torch.device("cuda")
    expected = network(Batch.from_data_list(trees))
    found = network.to(cuda)(Batch.from_data_list(trees).to(cuda))
    torch.testing.assert_close(found.cpu(), expected, atol=1e-4, rtol=1e-4)
    history = fitting.fit(network, replace(RECIPES["paper"], epochs=20), trees, None, cuda)
    assert history["training loss"][-1] < history["training loss"][0]
