"""The neighbour search of a whole corpus: resumable from scratch, or extended by new articles."""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from vnfake.device import device_name
from vnfake.graph.cluster import search_on_cluster
from vnfake.progress import track
from vnfake.resources import cores
from vnfake.store.cache import cached
from vnfake.wmd.index import BLOCK, Index, Neighbors, join

RECALL_SAMPLE = 96
TIMED_BLOCKS = 4  # for each core
LEAST_WORK_FOR_GPU = 2 * 10**11  # queries x the corpus's entries: about 35,000 news articles
MINUTE, HOUR = 60, 3600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Search:
    """A corpus, and where to search it: on a Dask ``scheduler``, or here with a ``device``."""

    weights: sp.csr_matrix
    vectors: np.ndarray
    exact: bool = True
    device: str = "cpu"
    scheduler: str | None = None

    def __len__(self) -> int:
        return self.weights.shape[0]

    def whole(self, k: int, checkpoint: Path | None = None) -> Neighbors:
        """Each finished block goes to ``checkpoint``, and the same search run again skips it."""
        if checkpoint is None:
            return join(self._blocks(np.arange(len(self)), k), k)

        def compute(starts: list[str]) -> Iterator[bytes]:
            rows = np.add.outer(list(map(int, starts)), np.arange(BLOCK)).ravel()
            for block in self._blocks(rows[rows < len(self)], k):
                yield np.hstack(block).astype("<f8").tobytes()

        recipe = hashlib.sha256(f"{k} {self.exact}".encode())
        for array in (self.weights.indptr, self.weights.indices, self.weights.data, self.vectors):
            recipe.update(np.ascontiguousarray(array).data)
        starts = [str(start) for start in range(0, len(self), BLOCK)]
        blocks = cached(checkpoint, recipe.hexdigest(), starts, compute, commit_every=1)
        table = np.frombuffer(b"".join(blocks), "<f8").reshape(-1, 2 * k)
        return Neighbors(table[:, :k].astype(np.int64), table[:, k:].copy())

    def extending(self, old: Neighbors) -> Neighbors:
        """What ``whole`` would give, where ``old`` is its result for the first rows alone."""
        known, k = old.indices.shape
        new = join(self._blocks(np.arange(known, len(self)), k), k)
        rivals = Index(self.weights[known:], self.vectors).search(
            self.weights[:known], k, exact=self.exact, within=old.distances[:, -1]
        )
        closer = join(_tracked(rivals, known), k)
        indices = np.hstack([old.indices, np.where(closer.indices < 0, -1, closer.indices + known)])
        distances = np.hstack([old.distances, closer.distances])
        best = np.argsort(distances, axis=1, kind="stable")[:, :k]
        updated = Neighbors(*(np.take_along_axis(both, best, 1) for both in (indices, distances)))
        return join([updated, new], k)

    def recall(self, indices: np.ndarray) -> float:
        """The share of the true neighbours that are in ``indices``, on a sample of articles."""
        rows, k = (
            np.sort(np.random.default_rng(0).permutation(len(self))[:RECALL_SAMPLE]),
            indices.shape[1],
        )
        truth = join(Index(self.weights, self.vectors).search_own(rows, k), k).indices
        found = (truth[:, :, None] == indices[rows, None, :]).any(axis=2)
        return float(found[truth >= 0].mean()) if (truth >= 0).any() else 1.0

    def _blocks(self, rows: np.ndarray, k: int) -> Iterator[Neighbors]:
        if self.scheduler:
            blocks = search_on_cluster(
                self.scheduler, self.weights, self.vectors, rows, k, self.exact
            )
        else:
            is_large = len(rows) * self.weights.nnz >= LEAST_WORK_FOR_GPU
            has_gpu = self.exact and device_name(self.device, is_large=is_large) == "cuda"
            index = Index(self.weights, self.vectors, device="cuda" if has_gpu else None)
            blocks = index.search_own(rows, k, exact=self.exact)
        return _tracked(_forecast(blocks, len(rows)) if self.exact else blocks, len(rows))


def _forecast(blocks: Iterator[Neighbors], rows: int) -> Iterator[Neighbors]:
    """Time the first few blocks of an exact search, and say how long all will take."""
    first, timed = cores(), TIMED_BLOCKS * cores()  # the first also wait for the word table
    for done, block in enumerate(blocks, 1):
        if done == first:
            started = time.monotonic()
        elif done == first + timed:
            _announce((time.monotonic() - started) / timed * (rows / BLOCK - done))
        yield block


def _announce(seconds: float) -> None:
    if seconds >= HOUR:
        log.warning(
            "The exact search will take about %.1f hours. With --approx it would take minutes, "
            "and find nearly all the same neighbours. Ctrl-C keeps the work so far.",
            seconds / HOUR,
        )
    elif seconds >= 2 * MINUTE:
        log.info("The exact search will take about %.0f minutes.", seconds / MINUTE)


def _tracked(blocks: Iterable[Neighbors], rows: int) -> Iterator[Neighbors]:
    with track("Finding neighbours", rows) as advance:
        for block in blocks:
            advance(len(block.indices))
            yield block
