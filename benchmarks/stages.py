"""GloVe, segmenting and the paper's GCN, each beside its peer where there is one.

python benchmarks/stages.py [glove] [segmenting] [gcn]
"""

import sys
import tempfile
import time
from pathlib import Path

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
    from torch_geometric.utils import from_scipy_sparse_matrix

    from vnfake.graph.links import links
    from vnfake.models import paper_network
    from vnfake.models.paper import PaperGCN
    from vnfake.training.experiment import Experiment

    experiment = Experiment.of(workspace("vfnd", DATA / "vfnd"))
    nodes = experiment.nodes()
    tasks = [experiment.supervision(experiment.splits("random", 0.5, n)[0], n) for n in range(10)]
    features = torch.tensor(nodes.lexicon.mean_vectors(nodes.counts)).float()
    edges, _ = from_scipy_sparse_matrix(links(nodes.indices))

    def alone(task):
        network, y = paper_network.PaperNetwork(features.shape[1]), torch.tensor(task.y)
        optimizer = torch.optim.Adam(
            network.parameters(),
            lr=paper_network.LEARNING_RATE,
            weight_decay=paper_network.WEIGHT_DECAY,
        )
        for _ in range(paper_network.EPOCHS):
            optimizer.zero_grad()
            logits = network(features, edges)
            torch.nn.functional.cross_entropy(logits, y, ignore_index=-1).backward()
            optimizer.step()

    peer = seconds(lambda: list(map(alone, tasks)))
    ours = seconds(lambda: list(PaperGCN().fit_each(nodes, tasks)))
    print(f"Ten seeds of the paper's GCN: {ours:.1f} s, {peer / ours:.1f}x a loop ({peer:.1f} s)")


if __name__ == "__main__":
    parts = {"glove": time_glove, "segmenting": time_segmenting, "gcn": time_gcn}
    for part in sys.argv[1:] or parts:
        parts[part]()
