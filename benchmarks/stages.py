"""GloVe, segmenting and the paper's GCN, each beside its peer where there is one.

python benchmarks/stages.py [glove] [segmenting] [gcn]
"""

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from common import DATA, VIETNEWS, read_rows, workspace

from vnfake import glove
from vnfake.graph.segments import segmented
from vnfake.store import Article
from vnfake.text.lexicon import Tokens
from vnfake.text.segment import words


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def time_glove():
    tokens = Tokens.of(words(f"{row['title']} {row['text']}") for row in read_rows(VIETNEWS))
    tokens = tokens.restricted(tokens.frequent(2))
    starts = tokens.starts[tokens.starts <= 3_800_000]
    numbers, size = tokens.numbers[: starts[-1]], len(tokens.words)
    glove.train(numbers[: starts[9]], starts[:10], size, epochs=1)
    took = seconds(lambda: glove.train(numbers, starts, size, epochs=10))
    print(f"GloVe: {len(numbers):,} tokens, {size:,} words, 10 epochs: {took:.1f} s")


def time_segmenting():
    from underthesea import word_tokenize

    rows = read_rows(DATA / "vnexpress" / "articles.jsonl.xz")
    articles = [Article(title=row["title"], text=row["text"]) for row in rows]
    word_tokenize("xin chào")
    peer = seconds(lambda: [word_tokenize(article.content) for article in articles])
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache.sqlite")
        first, again = (seconds(lambda: list(segmented(articles, cache))) for _ in range(2))
    print(f"Segmenting {len(articles):,} articles: {first:.1f} s, {peer / first:.2f}x one", end=" ")
    print(f"underthesea process ({peer:.1f} s); again {again:.2f} s")


def time_gcn():
    from torch_geometric.nn import GCNConv
    from torch_geometric.utils import to_undirected

    from vnfake.models import paper
    from vnfake.models.nodes import Extras
    from vnfake.training.experiment import Study

    study = Study.of(workspace("vfnd", DATA / "vfnd"))
    nodes = study.nodes(Extras(), "cpu")
    tasks = [study.supervision(study.splits("random", 0.5, n)[0], n) for n in range(10)]
    features = torch.tensor(nodes.lexicon.mean_vectors(nodes.counts)).float()
    pairs = np.stack([np.repeat(np.arange(len(nodes)), 5), nodes.indices.ravel()])
    edges = to_undirected(torch.tensor(pairs))

    def plain(task):
        sizes = pairwise([features.shape[1], 16, 16, 16, 16, 2])
        layers = torch.nn.ModuleList(GCNConv(*size, cached=True) for size in sizes)
        optimizer = torch.optim.Adam(layers.parameters(), lr=0.005, weight_decay=5e-4)
        y = torch.tensor(task.y)
        for _ in range(paper.EPOCHS):
            states = layers[0](features, edges)
            for layer in layers[1:]:
                states = layer(torch.nn.functional.dropout(states.relu()), edges)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(states, y, ignore_index=-1).backward()
            optimizer.step()

    peer = seconds(lambda: list(map(plain, tasks)))
    ours = seconds(lambda: paper.fit(nodes, tasks, torch.device("cpu")))
    print(f"Ten seeds of the paper's GCN: {ours:.1f} s, {peer / ours:.1f}x GCNConv ({peer:.1f} s)")


if __name__ == "__main__":
    parts = {"glove": time_glove, "segmenting": time_segmenting, "gcn": time_gcn}
    for part in sys.argv[1:] or parts:
        parts[part]()
