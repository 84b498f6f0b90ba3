"""The first bound, that of ``relaxed``, as torch operations for a GPU.

It is the only step whose time grows with the square of the corpus. The search goes on from it as
always, so the result is the same on any device. The formula is written again here because Numba's
kernels cannot run on the card.

One thread uses the card at a time, which bounds its memory. The CPU takes over for good if the
card fails, if a bound is not finite, or if its first results disagree with the CPU's.
"""

import logging
import threading
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
import torch
from scipy.spatial.distance import cdist

from vnfake.device import first_line, full_precision
from vnfake.wmd.bounds import Sparse
from vnfake.wmd.relaxed import FAR, rounding_margin
from vnfake.wmd.table import MAX_COST, WordTable

CELLS_AT_ONCE = 2**26  # distances between words; about 350 MB on the card
CHECKED_WORDS = 256  # whose distances on the card are compared with exact ones
LEVELS_PER_DOUBLING = 8  # of a word's mass
_MOST_ABOVE_CPU = 1.01  # table units; the CPU rounds its costs down to whole ones, the card not

log = logging.getLogger(__name__)


class GpuBounds:
    """Lower bounds from a card, for as long as it gives true ones.

    Parameters
    ----------
    weights, table, device
        As for ``TorchBounds``.
    """

    def __init__(self, weights: sp.csr_matrix, table: WordTable, device: str) -> None:
        self._weights, self._table, self._device = weights, table, device
        self._lock = threading.Lock()
        self._trusted: TorchBounds | None = None
        self.failed = False

    def bounds(
        self, queries: Sparse, tolls: np.ndarray, on_cpu: Callable[[], np.ndarray]
    ) -> np.ndarray:
        """Bound the distance from each query of a block to each article.

        Parameters
        ----------
        queries, tolls
            As for ``relaxed``.
        on_cpu : callable
            Calls ``relaxed``. It checks the card's first bounds, and stands in for a failed card.

        Returns
        -------
        float32 ndarray of shape (at least n_queries, n_articles)
            The bounds, in table units.
        """
        with self._lock:
            if not self.failed and len(tolls):
                try:
                    return self._checked(queries, tolls, on_cpu)
                except (RuntimeError, FloatingPointError) as error:  # torch's class, and ours
                    log.warning("The GPU failed (%s). The CPU takes over.", first_line(error))
                    self.failed, self._trusted = True, None
        return on_cpu()

    def _checked(
        self, queries: Sparse, tolls: np.ndarray, on_cpu: Callable[[], np.ndarray]
    ) -> np.ndarray:
        card = self._trusted or TorchBounds(self._weights, self._table, self._device)
        with full_precision():
            found = card.bounds(queries, tolls)
            bounds = torch.empty(found.shape, pin_memory=found.is_cuda).copy_(found).numpy()
            is_sound = self._trusted or self._agrees(card, bounds, on_cpu())
        if not (is_sound and found.isfinite().all()):
            raise FloatingPointError("its arithmetic is not precise enough")
        self._trusted = card
        return bounds

    def _agrees(self, card: "TorchBounds", bounds: np.ndarray, on_cpu: np.ndarray) -> bool:
        """Whether neither the card's bounds nor a sample of its distances are too high."""
        points = self._table.points.vectors[:CHECKED_WORDS]
        sample = torch.arange(len(points), device=self._device)
        distances = card.distances(sample, sample).numpy(force=True)
        return bool(
            (distances <= cdist(points, points)).all()
            and (bounds <= on_cpu[: len(bounds)] + _MOST_ABOVE_CPU).all()
        )


class TorchBounds:
    """The first bound, as one sparse product.

    What a word saves by being shared is not in proportion to its mass. So a *token* stands for a
    word at one level of mass, and is credited with the most that any mass of that level saves.

    Parameters
    ----------
    weights : scipy.sparse matrix of shape (n_articles, n_words)
        Each article's word weights. A row sums to 1, or is empty.
    table : WordTable
        Gives the word vectors in table units.
    device : str
        The torch device.
    """

    def __init__(self, weights: sp.csr_matrix, table: WordTable, device: str) -> None:
        self._device, self._columns = device, table.columns
        self._points, self._squares = map(self._tensor, table.points)
        self._starts = self._tensor(weights.indptr).long()
        self._mass = self._tensor(weights.data).float()
        levels = (self._mass.log2() * -LEVELS_PER_DOUBLING).long()
        keys = levels * table.columns + self._tensor(weights.indices)
        keys, self._tokens = keys.unique(return_inverse=True)
        self._token_words = keys % table.columns
        self._least_mass = torch.ones(len(keys), device=device)
        self._least_mass.scatter_reduce_(0, self._tokens, self._mass, "amin")

    def bounds(self, queries: Sparse, tolls: np.ndarray) -> torch.Tensor:
        """Bound the distance from each query to each article.

        Parameters
        ----------
        queries, tolls
            As for ``relaxed``.

        Returns
        -------
        Tensor of shape (n_queries, n_articles)
            The bounds, in table units.
        """
        sizes = np.diff(queries.starts)
        lanes = self._tensor(np.repeat(np.arange(len(sizes)), sizes))
        words = self._tensor(queries.indices.astype(np.int64))
        mass, toll = self._tensor(queries.values).float(), self._tensor(tolls).float()
        cheapest = self._cheapest(self._tensor(queries.starts), words, toll)
        held, own_tolls = torch.zeros((2, len(self._points), len(sizes)), device=self._device)
        held[words, lanes], own_tolls[words, lanes] = mass, toll

        at = self._token_words
        shared = (held[at] / self._least_mass[:, None]).nan_to_num().clamp(max=1)
        rates = cheapest[at] - shared * (cheapest[at] - own_tolls[at]).clamp(min=0)
        paid = torch.nn.functional.embedding_bag(
            self._tokens, rates, self._starts[:-1], mode="sum", per_sample_weights=self._mass
        )
        lengths = self._starts.diff()
        margins = torch.where(lengths > 0, rounding_margin(lengths + int(sizes.max())), -FAR)
        return (paid - (held * own_tolls).sum(0) - margins[:, None]).T.contiguous()

    def distances(self, rows: torch.Tensor, columns: torch.Tensor) -> torch.Tensor:
        """Compute the distances between two sets of words, never too high.

        Parameters
        ----------
        rows, columns : int Tensor of shape (n_rows,) and (n_columns,)

        Returns
        -------
        Tensor of shape (n_rows, n_columns)
            In table units.
        """
        left, right = self._points[rows], self._points[columns]
        squares = torch.addmm(self._squares[columns], left, right.T, alpha=-2)
        return squares.add_(self._squares[rows, None]).clamp_(min=0).sqrt_()

    def _cheapest(
        self, starts: torch.Tensor, words: torch.Tensor, tolls: torch.Tensor
    ) -> torch.Tensor:
        """For each word and each query, the least cost and toll: shape (n_words, n_queries)."""

        def part(columns: torch.Tensor) -> torch.Tensor:
            costs = self.distances(words, columns).add_(tolls[:, None])
            costs.masked_fill_(words[:, None] == columns, MAX_COST)
            return torch.segment_reduce(costs, "min", offsets=starts, initial=MAX_COST).T

        everything = torch.arange(self._columns, device=self._device)
        return torch.cat(list(map(part, everything.split(max(CELLS_AT_ONCE // len(words), 1)))))

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values, device=self._device)
