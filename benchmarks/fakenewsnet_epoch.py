"""One training epoch on GossipCop, against the same model in a plain torch-geometric loop.

    python benchmarks/fakenewsnet_epoch.py

Both sides have the same weights, features, batch size and optimiser, and must give the same
scores before they are timed. Their epochs alternate, and the median of each is reported.
"""

import copy
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, relu
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GATv2Conv, global_max_pool, global_mean_pool

from vnfake.fakenewsnet import readers
from vnfake.fakenewsnet.models import fitting
from vnfake.fakenewsnet.models.inputs import Inputs
from vnfake.fakenewsnet.models.networks import RECIPES, Network, PaperNetwork
from vnfake.fakenewsnet.readers.columns import TableOptions
from vnfake.fakenewsnet.readers.reporting import new_report

GOSSIPCOP = Path("../shared/data/fakenewsnet/gossipcop")
ROUNDS = 5


class Peer(torch.nn.Module):
    """A copy of one of our networks, written as torch-geometric's examples are."""

    def __init__(self, ours: Network) -> None:
        super().__init__()
        self.net = copy.deepcopy(ours)
        for n, fused in enumerate(ours.layers):
            self.net.layers[n] = GATv2Conv(fused.in_channels, fused.out_channels, fused.heads)
            self.net.layers[n].load_state_dict(fused.state_dict())

    def forward(self, batch: Batch) -> torch.Tensor:
        net, x, roots = self.net, batch.x, batch.ptr[:-1]
        if isinstance(net, PaperNetwork):
            states = x
            for layer in net.layers:
                states = relu(layer(states, batch.edge_index))
            pooled = net.pooled(global_max_pool(states, batch.batch))
            return net.out(relu(torch.cat([pooled, net.root(x[roots])], 1)))[:, 0]
        x = x * dropout(torch.ones(len(roots), x.shape[1]), 0.25, self.training)[batch.batch]
        states = relu(net.embed(x))
        for layer in net.layers:
            states = states + relu(layer(states, batch.edge_index))
        pools = [pool(states, batch.batch) for pool in (global_max_pool, global_mean_pool)]
        joined = torch.cat([*pools, relu(net.root(x[roots]))], 1)
        return net.out(dropout(joined, 0.3, self.training))[:, 0]


def race(name: str, examples: fitting.Examples) -> None:
    recipe, forest = replace(RECIPES[name], epochs=1), examples.forest
    trees = (forest[torch.tensor([n])] for n in range(len(forest)))
    graphs = [
        Data(tree.x, tree.edges[:, : -len(tree.x)], y=y[None])
        for tree, y in zip(trees, examples.y, strict=True)
    ]
    ours = recipe.build(forest.x.shape[1])
    fitting.fit(ours, recipe, examples, None)  # compiles the kernels, and moves the weights off 0
    peer = Peer(ours).eval()
    expected = peer(Batch.from_data_list(graphs[:50]))
    torch.testing.assert_close(ours(forest[torch.arange(50)]), expected, atol=1e-4, rtol=1e-4)

    loader = DataLoader(graphs, fitting.batch_size(recipe, len(graphs)), shuffle=True)
    optimizer = torch.optim.AdamW(peer.parameters(), recipe.rate, fused=True)

    def peer_epoch() -> None:
        peer.train()
        for batch in loader:
            optimizer.zero_grad()
            binary_cross_entropy_with_logits(peer(batch), batch.y).backward()
            optimizer.step()

    epochs = (lambda: fitting.fit(ours, recipe, examples, None), peer_epoch)
    seconds = [[timed(epoch) for epoch in epochs] for _ in range(ROUNDS)]
    mine, theirs = map(median, zip(*seconds, strict=True))
    print(f"{name}: {mine:.2f} s against {theirs:.2f} s, {theirs / mine:.1f} times as fast")


def timed(epoch) -> float:
    """On one thread, CPU time, which other work on the machine disturbs less."""
    clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter
    started = clock()
    epoch()
    return clock() - started


def main() -> None:
    dataset = readers.read([GOSSIPCOP], TableOptions(), new_report())
    training = dataset.subset([n for n, item in enumerate(dataset.items) if item.split == "train"])
    y = torch.tensor(training.classes(), dtype=torch.float32)
    print(f"{len(y):,} trees, {training.sizes().sum():,} shares, {torch.get_num_threads()} threads")
    for name in ("gatv2", "paper"):
        forest = Inputs.fit(training, RECIPES[name].plain, None, None).forest(training, None)
        race(name, fitting.Examples(forest, y, torch.ones_like(y)))


if __name__ == "__main__":
    main()
