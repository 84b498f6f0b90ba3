"""The neighbour search of a whole corpus: resumable from scratch, or extended by new articles."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from vnfake.graph.graph import Graph
from vnfake.progress import track
from vnfake.store.cache import cached
from vnfake.wmd.index import BLOCK, Index, Neighbors, join

RECALL_SAMPLE = 96


def search_all(index: Index, k: int, exact: bool, checkpoint: Path, recipe: str) -> Neighbors:
    """Each block goes to ``checkpoint`` when done, and a rerun with that ``recipe`` skips it."""

    def compute(starts: list[str]) -> Iterator[bytes]:
        rows = np.add.outer(list(map(int, starts)), np.arange(BLOCK)).ravel()
        rows = rows[rows < len(index)]
        for block in _tracked(index.search_own(rows, k, exact=exact), len(rows)):
            yield np.hstack(block).astype("<f8").tobytes()

    starts = [str(start) for start in range(0, len(index), BLOCK)]
    blocks = cached(checkpoint, f"{recipe} {k} {exact}", starts, compute, commit_every=1)
    table = np.frombuffer(b"".join(blocks), "<f8").reshape(-1, 2 * k)
    return Neighbors(table[:, :k].astype(np.int64), table[:, k:].copy())


def search_added(
    old: Neighbors, weights: sp.csr_matrix, vectors: np.ndarray, exact: bool
) -> Neighbors:
    """What ``search_all`` would give, where ``old`` is its result for the first rows alone."""
    known, k = old.indices.shape
    added = np.arange(known, weights.shape[0])
    new = join(_tracked(Index(weights, vectors).search_own(added, k, exact=exact), len(added)), k)
    rivals = Index(weights[known:], vectors).search(
        weights[:known], k, exact=exact, within=old.distances[:, -1]
    )
    closer = join(_tracked(rivals, known), k)
    indices = np.hstack([old.indices, np.where(closer.indices < 0, -1, closer.indices + known)])
    distances = np.hstack([old.distances, closer.distances])
    best = np.argsort(distances, axis=1, kind="stable")[:, :k]
    updated = Neighbors(*(np.take_along_axis(both, best, 1) for both in (indices, distances)))
    return join([updated, new], k)


def search_deeper(graph: Graph, k: int) -> Neighbors:
    """More neighbours than the graph holds, found as its own were and not stored."""
    index = Index(graph.weights, graph.lexicon.unit_vectors)
    blocks = index.search_own(np.arange(len(index)), k, exact=graph.settings.exact)
    return join(_tracked(blocks, len(index)), k)


def sampled_recall(index: Index, indices: np.ndarray) -> float:
    """The share of true neighbours that an approximate search found, on a sample of articles."""
    rows = np.sort(np.random.default_rng(0).permutation(len(index))[:RECALL_SAMPLE])
    truth = join(index.search_own(rows, indices.shape[1]), indices.shape[1]).indices
    found = (truth[:, :, None] == indices[rows, None, :]).any(axis=2)
    return float(found[truth >= 0].mean()) if (truth >= 0).any() else 1.0


def _tracked(blocks: Iterable[Neighbors], rows: int) -> Iterator[Neighbors]:
    with track("Finding neighbours", rows) as advance:
        for block in blocks:
            advance(len(block.indices))
            yield block
