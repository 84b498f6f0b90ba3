"""The kernels against torch-geometric, and the features against sums done on paper."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from fakenewsnet import made_up
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import GATv2Conv, global_max_pool
from torch_geometric.utils import to_undirected

from vnfake.fakenewsnet.items import Item, Share
from vnfake.fakenewsnet.models import fitting, spread
from vnfake.fakenewsnet.models.attention import FusedGATv2, max_pool
from vnfake.fakenewsnet.models.forest import Forest
from vnfake.fakenewsnet.models.inputs import Inputs
from vnfake.fakenewsnet.models.networks import RECIPES, PaperNetwork
from vnfake.fakenewsnet.readers.reporting import new_report
from vnfake.fakenewsnet.trees import build_cascade

SIZES = st.lists(st.integers(1, 9), min_size=1, max_size=5)


def random_forest(sizes, features=5):
    torch.manual_seed(sum(sizes))
    up = [int(torch.randint(-n, 0, ())) if n else 0 for size in sizes for n in range(size)]
    return Forest(torch.randn(len(up), features), torch.tensor(up), torch.tensor(sizes))


@pytest.mark.parametrize("heads", [4, 1])
@given(sizes=SIZES)
def test_fused_attention_and_its_gradients_are_torch_geometrics(heads, sizes):
    forest = random_forest(sizes)
    ours, theirs = FusedGATv2(5, 32, heads), GATv2Conv(5, 32 // heads, heads)
    theirs.load_state_dict(ours.state_dict())
    child = forest.up.nonzero()[:, 0]
    edges = to_undirected(torch.stack([child, child + forest.up[child]]), num_nodes=sum(sizes))
    x, pull = forest.x.requires_grad_(), torch.randn(len(sizes), 32)
    results = []
    for layer, links, pool in ((ours, forest.edges, max_pool), (theirs, edges, global_max_pool)):
        states = layer(x, links)
        loss = (pool(states, forest.owner, len(sizes)) * pull).sum() + states.square().mean()
        results.append((states, *torch.autograd.grad(loss, [x, *layer.parameters()])))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_huge_scores_do_not_overflow():
    forest = random_forest([6])
    _, weights = FusedGATv2(5, 32, 4).attend(forest.x * 1e6, forest.edges)
    totals = torch.zeros(6, 4).index_add_(0, forest.edges[1], weights)
    torch.testing.assert_close(totals, torch.ones(6, 4))


@given(SIZES)
def test_a_trees_score_does_not_depend_on_its_batch(sizes):
    forest, network = random_forest(sizes), PaperNetwork(5, width=32).eval()
    alone = [network(forest[torch.tensor([n])]) for n in range(len(sizes))]
    backwards = network(forest[torch.arange(len(sizes)).flip(0)])
    torch.testing.assert_close(torch.cat(alone), backwards.flip(0))


def test_blocks_hold_every_tree_in_order(monkeypatch):
    monkeypatch.setattr("vnfake.fakenewsnet.models.forest.NODES_AT_ONCE", 8)
    forest = random_forest([3, 20, 1, 7, 2])
    blocks = list(forest.blocks())
    assert len(blocks) > 1
    assert torch.equal(torch.cat([block.x for block in blocks]), forest.x)


def test_spread_by_hand():
    shares = [Share("a", 100, "", "x"), Share("b", 105, "a", "y"), Share("c", 105, "b", "x")]
    item = Item("n", published=90, shares=build_cascade([*shares, Share("d")], 0, 90, new_report()))
    found = dict(zip(spread.NAMES, np.expm1(spread.describe(item)).T, strict=True))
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


@pytest.mark.parametrize("plain", [False, True])
def test_dates_and_ids_are_not_features(read, tmp_path, plain):
    news, shares = made_up.world(8)
    before, _ = read(made_up.tables(tmp_path, news, shares))
    for share in shares:
        share["time"] += 12_345_677 * int(share["news_id"][1:])
        share.update({key: share[key][::-1] for key in ("share_id", "parent_id", "user")})
    after, _ = read(made_up.tables(tmp_path, [row | {"url": ""} for row in news], shares))
    one, other = (Inputs.fit(d, plain, None, None).forest(d, None) for d in (before, after))
    assert torch.equal(one.x, other.x)
    assert torch.equal(one.up, other.up)


def test_the_papers_recipe_stops_ten_epochs_after_its_best_and_keeps_it():
    def noise(sizes):
        forest = random_forest(sizes)
        return fitting.Examples(forest, torch.arange(len(sizes)) % 2.0, torch.ones(len(sizes)))

    training, validation = noise([4] * 20), noise([5] * 20)
    network = PaperNetwork(5, width=32)
    assert [layer.heads for layer in network.layers] == [4, 4, 1]
    losses = fitting.fit(network, RECIPES["paper"], training, validation)["validation loss"]
    assert len(losses) == np.argmin(losses) + 11
    final = torch.nn.BCEWithLogitsLoss()(network(validation.forest), validation.y)
    assert final.item() == pytest.approx(min(losses), rel=1e-5)


@pytest.mark.parametrize("name", RECIPES)
def test_inherited_weights_follow_their_features_by_name(name):
    donor, heir = RECIPES[name].build(3), RECIPES[name].build(2)
    fitting.inherit(heir, ["c", "new"], donor, ["a", "b", "c"])
    assert torch.equal(heir.root.weight[:, 0], donor.root.weight[:, 2])
    for mine, theirs in zip(heir.layers[1].parameters(), donor.layers[1].parameters(), strict=True):
        assert torch.equal(mine, theirs)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_gives_the_cpus_scores_and_trains():
    forest, network = random_forest([4, 9, 2, 6]), PaperNetwork(5)
    expected, cuda = fitting.logits(network, forest), torch.device("cuda")
    found = fitting.logits(network.to(cuda), forest.to(cuda))
    torch.testing.assert_close(found.cpu(), expected, atol=1e-4, rtol=1e-4)
    y = torch.arange(4, device=cuda) % 2.0
    examples = fitting.Examples(forest.to(cuda), y, torch.ones_like(y))
    history = fitting.fit(network, replace(RECIPES["paper"], epochs=20), examples, None)
    assert history["training loss"][-1] < history["training loss"][0]
