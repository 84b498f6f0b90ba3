"""The bulk of the bounds as batched torch operations, for a GPU.

It hands the search a tight lower bound for every article in place of the first, loose one. The
search then goes on as always, so the result is exact on any device, but only a handful of
candidates are left for the CPU. The bounds are those of ``bounds``, over thousands of pairs at
once; they are written again here because Numba's kernels cannot run on the card.
"""

import numpy as np
import scipy.sparse as sp
import torch

from vnfake.wmd.bounds import ROUNDS
from vnfake.wmd.table import FAR, WordTable

LONGEST = 1024  # distinct words; a longer article keeps its first bound, so padding stays small
CELLS_AT_ONCE = 2**25
_MARGIN = 0.05  # table units; covers float32 sums over LONGEST words
_SLACK = 1.0


class _Bags:
    """A CSR matrix on the device."""

    def __init__(self, matrix: sp.csr_matrix, device: torch.device) -> None:
        self.starts = torch.tensor(matrix.indptr, device=device).long()
        self.sizes = self.starts.diff()
        self.words = torch.tensor(np.append(matrix.indices, 0), device=device).long()
        self.mass = torch.tensor(np.append(matrix.data, 0), device=device).float()

    def padded(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Words and masses, rows x the longest of them. Padding has no mass."""
        along = torch.arange(max(int(self.sizes[rows].max()), 1), device=rows.device)
        at = torch.where(along < self.sizes[rows, None], self.starts[rows, None] + along, -1)
        return self.words[at], self.mass[at]


class Screen:
    def __init__(self, weights: sp.csr_matrix, table: WordTable, device: str) -> None:
        if torch.get_float32_matmul_precision() != "highest":
            raise ValueError("exact bounds need torch's float32 matmul precision to be 'highest'")
        self._device = torch.device(device)
        self._corpus = _Bags(weights, self._device)
        self._points = torch.tensor(table.points, device=self._device)
        self._squares = torch.tensor(table.squares, device=self._device)

    def bounds(self, weights: sp.csr_matrix, own: np.ndarray, k: int) -> np.ndarray:
        """Queries x articles, in table units. ``own`` is each query's row in the corpus, or -1."""
        queries, corpus = _Bags(weights, self._device), self._corpus
        bounds = self._relaxed(queries)
        fit = [(bags.sizes > 0) & (bags.sizes <= LONGEST) for bags in (queries, corpus)]
        rows = torch.arange(len(corpus.sizes), device=self._device)
        open_ = fit[0][:, None] & fit[1] & (rows != torch.tensor(own, device=self._device)[:, None])

        def least(among: torch.Tensor, count: int) -> torch.Tensor:
            values = bounds.masked_fill(~among, torch.inf)
            return values.topk(min(count, len(rows)), largest=False).values[:, -1:]

        likely = open_ & (bounds <= least(open_, 4 * k))
        self._tighten(bounds, queries, likely, len(ROUNDS))
        limit = least(likely, k) + _SLACK
        for rounds in (0, 1, len(ROUNDS)):
            self._tighten(bounds, queries, open_ & ~likely & (bounds <= limit), rounds)
        return bounds.double().cpu().numpy()

    def _costs(self, left: torch.Tensor | slice, right: torch.Tensor) -> torch.Tensor:
        squares = self._squares[left][..., None] + self._squares[right][..., None, :]
        return (squares - 2 * self._points[left] @ self._points[right].mT).clamp(0, FAR**2).sqrt()

    def _relaxed(self, queries: _Bags) -> torch.Tensor:
        nearest = torch.full(
            (len(self._points), len(queries.sizes)), float(FAR), device=self._device
        )
        starts = queries.starts.tolist()
        for n in range(len(queries.sizes)):
            for words in queries.words[starts[n] : starts[n + 1]].split(LONGEST // 4):
                if len(words):
                    nearest[:, n] = nearest[:, n].minimum(self._costs(slice(None), words).amin(1))
        corpus = self._corpus
        sums = torch.nn.functional.embedding_bag(
            corpus.words, nearest, corpus.starts[:-1], mode="sum", per_sample_weights=corpus.mass
        )
        return sums.T * (1 - (corpus.sizes + 8) * 2.0**-23)

    def _tighten(
        self, bounds: torch.Tensor, queries: _Bags, pairs: torch.Tensor, rounds: int
    ) -> None:
        found = pairs.nonzero()
        if not len(found):
            return
        sizes, order = self._corpus.sizes[found[:, 1]].sort()
        cells = int(sizes[-1]) * max(int(queries.sizes[found[:, 0]].max()), self._points.shape[1])
        for batch in found[order].split(max(CELLS_AT_ONCE // cells, 1)):
            query, article = batch.T
            (words, b), (wanted, a) = self._corpus.padded(article), queries.padded(query)
            shared = torch.minimum(b[:, :, None], a[:, None]) * (
                words[:, :, None] == wanted[:, None]
            )
            value = _dual(self._costs(words, wanted), b - shared.sum(2), a - shared.sum(1), rounds)
            bounds[query, article] = bounds[query, article].maximum(value - _MARGIN)


def _dual(costs: torch.Tensor, b: torch.Tensor, a: torch.Tensor, rounds: int) -> torch.Tensor:
    """For each pair, the value of feasible potentials after ``rounds`` of Sinkhorn steps."""
    b, a = b[:, :, None], a[:, None, :]

    def feasible(g: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        f = (costs - g.masked_fill(a <= 0, -torch.inf)).amin(2, keepdim=True)
        g = (costs - f.masked_fill(b <= 0, -torch.inf)).amin(1, keepdim=True)
        return f, g

    f, g = feasible(costs.masked_fill(b <= 0, FAR).amin(1, keepdim=True))
    for temperature, steps in ROUNDS[:rounds]:
        plan, scale = ((f + g - costs) / temperature).clamp(-25, 0).exp(), (a > 0).float()
        for _ in range(steps):
            scale = a / ((b / (plan @ scale.mT)).mT @ plan)
        f, g = feasible(g + temperature * scale.clamp(1e-6, 1e6).log())
    value = (f * b).sum((1, 2)) + (g * a).sum((1, 2))
    return value.nan_to_num(0, 0, 0)  # nothing is left to move, so zero is the distance
