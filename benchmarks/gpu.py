"""Run the GPU tests, then time each stage on the card and on this machine's CPU.

    make gpu-check
    python benchmarks/gpu.py --scale 0.05     # a quick look

The texts are vietnews, or made-up ones where that is absent. Labels, share trees and the encoder's
weights are random, and nothing is downloaded. With no card, only the CPU is timed.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
import transformers
from common import VIETNEWS, read_rows
from torch_geometric.data import Data

from vnfake.device import device_name, seeded
from vnfake.fakenewsnet.models import fitting
from vnfake.fakenewsnet.models.networks import RECIPES
from vnfake.graph.fit import fit_lexicon
from vnfake.graph.graph import GraphSettings
from vnfake.models import encoder
from vnfake.models.gcn import GCN
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.paper import PaperGCN
from vnfake.resources import cores
from vnfake.text.lexicon import Tokens
from vnfake.text.segment import unsegment, words
from vnfake.wmd import Index, nearest_neighbors
from vnfake.wmd.index import join

TESTS = [
    "tests/wmd/test_gpu.py",
    "tests/models/test_networks.py",
    "tests/models/test_encoder.py",
    "tests/fakenewsnet/test_networks.py",
]
K = 5
TEXTS_MIXED = 3  # in each article or post of a large corpus
TREE_EPOCHS = 5


def made_up_texts(count, rng, vocabulary=20_000, topics=100):
    """Half of a text's words follow Zipf's law, and half its topic's own order of the words."""
    orders = [rng.permutation(vocabulary) for _ in range(topics)]
    ranks = (vocabulary ** rng.random((count, 2, 200))).astype(int) - 1
    drawn = ([*own[0], *orders[n % topics][own[1]]] for n, own in enumerate(ranks))
    return [" ".join(f"tu{word}" for word in rng.permutation(text)) for text in drawn]


def make_nodes(count, rng):
    if VIETNEWS.exists():
        texts = [row["text"] for row in read_rows(VIETNEWS, count)]
    else:
        texts = made_up_texts(count, rng)
    lexicon = fit_lexicon(Tokens.of(map(words, texts)), GraphSettings(), None)
    counts = lexicon.count(map(words, texts))
    found = nearest_neighbors(lexicon.weigh(counts), lexicon.unit_vectors, K, exact=False)
    return Nodes(texts, texts, lexicon, counts, *found)


def mixed(nodes, count, length, rng):
    """Word counts of ``count`` new texts. Each draws ``length`` words from three of the nodes."""
    counts = nodes.counts[nodes.counts.getnnz(axis=1) > 0]
    sources = rng.integers(counts.shape[0], size=(count, TEXTS_MIXED, 1))
    along = rng.random((count, TEXTS_MIXED, length // TEXTS_MIXED))
    at = (counts.indptr[sources] + along * np.diff(counts.indptr)[sources]).astype(int).ravel()
    rows = np.arange(count).repeat(len(at) // count)
    return sp.csr_matrix((counts.data[at], (rows, counts.indices[at])), (count, counts.shape[1]))


def graph_stage(nodes, counts, queries):
    """Only the first few articles are searched for."""
    weights = nodes.lexicon.weigh(counts)
    indexes, found = {}, []

    def search(device):
        if device not in indexes:
            card = None if device == "cpu" else device
            indexes[device] = Index(weights, nodes.lexicon.unit_vectors, device=card)
        found.append(join(indexes[device].search_own(np.arange(queries), K), K))
        np.testing.assert_array_equal(found[-1].indices, found[0].indices)
        if device != "cpu" and indexes[device]._gpu_bounds.failed:
            raise RuntimeError("the search gave up on the card")

    return search


def model_stage(kind, nodes, rng, count=None):
    """Train on ``nodes``, or on ``count`` mixed texts with random neighbours."""
    if count:
        texts, neighbors = [""] * count, rng.integers(count, size=(count, K))
        counts = mixed(nodes, count, 30, rng)
        nodes = Nodes(texts, texts, nodes.lexicon, counts, neighbors, np.ones(neighbors.shape))
    y = np.where(rng.random(len(nodes)) < 0.2, rng.integers(2, size=len(nodes)), -1)
    supervision = Supervision.of(y, np.full(len(y), -1), np.arange(len(y)), 0)
    return lambda device: kind(device=device).fit(nodes.nearest(None), supervision)


def save_encoder(nodes, folder):
    """An encoder of the size of BERT base and XLM-R base, with the corpus's syllables as tokens."""
    syllables = {syllable for word in nodes.lexicon.words for syllable in word.split("_")}
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(syllables)]
    (folder / "vocab.txt").write_text("\n".join(tokens), "utf-8")
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens))).save_pretrained(folder)


def encoder_stage(texts, folder):
    return lambda device: encoder.encode_middle(texts, str(folder), None, device)


def trees_stage(count, rng, features=32):
    def tree(size):
        children = np.arange(1, size)
        edges = torch.tensor(np.stack([(children * rng.random(size - 1)).astype(int), children]))
        both = torch.cat([edges, edges.flip(0)], 1)
        return Data(torch.randn(size, features), both, y=float(rng.integers(2)), weight=1.0)

    trees = list(map(tree, rng.integers(5, 120, count).tolist()))
    recipe = replace(RECIPES["gatv2"], epochs=TREE_EPOCHS)

    def fit(device):
        with seeded(0, device):
            fitting.fit(recipe.build(features), recipe, trees, None, torch.device(device))

    return fit


def seconds(stage, device):
    """The time of a second run, after the first has compiled and loaded what it needs."""
    stage(device)
    started = time.perf_counter()
    stage(device)
    return time.perf_counter() - started


def stages(scale, folder):
    """Each stage's name, the stage, and whether it can use a card."""
    rng = np.random.default_rng(0)

    def scaled(*sizes):
        return [int(scale * size) for size in sizes]

    nodes = make_nodes(*scaled(5000), rng)
    for kind, length, *sizes in (("articles", 210, 100_000, 4096), ("posts", 30, 10**6, 2048)):
        count, queries = scaled(*sizes)
        stage = graph_stage(nodes, mixed(nodes, count, length, rng), queries)
        yield f"Exact search, {queries:,} of {count:,} {kind}", stage, True
    yield f"Default GCN, {len(nodes):,} articles", model_stage(GCN, nodes, rng), False
    for count in scaled(5000, 30_000):
        yield f"The paper's GCN, {count:,} articles", model_stage(PaperGCN, nodes, rng, count), True
    save_encoder(nodes, folder)
    articles = list(map(unsegment, nodes.texts[: scaled(1024)[0]]))
    posts = [" ".join(text.split()[: rng.integers(5, 120)]) for text in articles]
    for kind, texts in (("articles", articles), ("posts", posts)):
        yield f"Encoder, {len(texts):,} {kind}", encoder_stage(texts, folder), True
    for count in scaled(500, 4000):
        yield f"GATv2, {TREE_EPOCHS} epochs on {count:,} trees", trees_stage(count, rng), True


def main(scale, folder):
    has_card = device_name("auto") == "cuda"
    failed = has_card and subprocess.call(
        [sys.executable, "-m", "pytest", "-q", "-k", "cuda", *TESTS]
    )
    card = torch.cuda.get_device_name() if has_card else "no GPU, so no GPU test was run"
    print(f"{cores()} cores; {card}; torch {torch.__version__}")
    transformers.logging.disable_progress_bar()
    for name, stage, uses_card in stages(scale, folder):
        on_cpu = seconds(stage, "cpu")
        row = f"  {name:42} CPU {on_cpu:6.2f} s"
        if has_card and uses_card:
            on_card = seconds(stage, "cuda")
            row += f"   GPU {on_card:6.2f} s   {on_cpu / on_card:5.1f}x"
        print(row, flush=True)
    return int(failed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of every size")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(parser.parse_args().scale, Path(scratch)))
