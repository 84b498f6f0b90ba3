"""From items to trees of node features, scaled by what the training items were like."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch_geometric.data import Data

from vnfake.fakenewsnet.items import Dataset, Item
from vnfake.fakenewsnet.models import spread
from vnfake.fakenewsnet.models.base import Encode, Runtime

BIO_COMPONENTS = 16

_QUANTILES = (np.arange(256) + 0.5) / 256
_SMALLEST_DEVIATION = 1e-6  # a column that varies less is constant
_LARGEST_SCORE = 6  # standard deviations
# A delay is also spread over overlapping bins of its logarithm, from 0 seconds to two years.
_BINNED = ("delay", "gap before", "gap after")
_BIN_WIDTH, _BIN_HEIGHT = 1.5, 2
_BIN_CENTRES = np.arange(0, 19, _BIN_WIDTH, dtype=np.float32)
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Scaler:
    """``(x - centre) * factor``, after turning the first columns into ranks among ``knots``.

    An unknown value becomes 0, and so does every value of a column that never varied.
    """

    knots: np.ndarray  # (ranked columns, quantiles)
    centre: np.ndarray  # (columns,)
    factor: np.ndarray  # (columns,)

    @classmethod
    def standard(cls, x: np.ndarray, ranked: int) -> Self:
        """Give standard scores. The first ``ranked`` columns become quantile ranks before that."""
        knots = np.zeros((ranked, len(_QUANTILES)), np.float32)
        for n, column in enumerate(x.T[:ranked]):
            if len(known := column[~np.isnan(column)]):
                knots[n] = np.quantile(known, _QUANTILES)
        values = np.ma.masked_invalid(_ranks(x, knots))
        centre = values.mean(axis=0, dtype=np.float64).filled(0)
        deviation = values.std(axis=0, dtype=np.float64).filled(0)
        factor = (deviation > _SMALLEST_DEVIATION) / np.maximum(deviation, _SMALLEST_DEVIATION)
        return cls(knots, centre.astype(np.float32), factor.astype(np.float32))

    @classmethod
    def at_most_one(cls, x: np.ndarray) -> Self:
        """Only shrink the columns that reach past 1."""
        largest = np.abs(np.nan_to_num(x)).max(axis=0, initial=1)
        is_known = ~np.isnan(x).all(axis=0)
        return cls(np.empty((0, len(_QUANTILES))), np.zeros_like(largest), is_known / largest)

    def transform(self, x: np.ndarray) -> np.ndarray:
        """Scale an array of shape (rows, columns)."""
        scores = (_ranks(x, self.knots) - self.centre) * self.factor
        return np.nan_to_num(scores).clip(-_LARGEST_SCORE, _LARGEST_SCORE)


def _ranks(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Mid-ranks, as ``scipy.stats.percentileofscore(kind="mean")`` gives, by binary search."""
    x = x.copy()
    for n, quantiles in enumerate(knots):
        below = np.searchsorted(quantiles, x[:, n], "left")
        up_to = np.searchsorted(quantiles, x[:, n], "right")
        x[:, n] = np.where(np.isnan(x[:, n]), np.nan, (below + up_to) / (2 * len(quantiles)))
    return x


@dataclass(frozen=True)
class NodeFeatures:
    """A share's features are its profile, its profile text and how it spread. The root's are the
    mean of its shares', with its own values for the profile columns where the data gives them.

    ``as_published`` is the paper's recipe: profile, profile text and delay, not standardised.
    ``needs`` names what nearly all training items had, so that one without it cannot be judged.
    """

    columns: list[str]
    as_published: bool
    encoder: str | None
    needs: list[str]
    bio_axes: np.ndarray  # (the encoder's dimensions + a constant, principal components)
    shares: Scaler
    roots: Scaler
    phobert_newlines: bool = False  # true for a run of 0.1.0; see ``models.encoder.encode``

    @classmethod
    def fit(cls, training: Dataset, as_published: bool, runtime: Runtime) -> Self:
        """Learn the scales, and the main directions of profile text, from the training items."""
        items, width = training.items, len(training.columns)
        encode = runtime.text_encoder(runtime.encoder)
        axes = _bio_axes(items, encode)
        encoder = runtime.encoder if axes.size else None
        missing = [_missing(item) for item in items]
        needs = [
            need
            for need in ("times", "profiles")
            if np.mean([need not in lacking for lacking in missing]) >= _NEARLY_ALL
        ]
        of_shares = _unscaled(items, as_published, encode if encoder else None, axes)
        given = [item.root_profile for item in items if item.root_profile]
        of_roots = np.array(given or [(np.nan,) * width], np.float32)
        shares, roots = (
            Scaler.at_most_one(x) if as_published else Scaler.standard(x, width)
            for x in (of_shares, of_roots)
        )
        return cls(training.columns, as_published, encoder, needs, axes, shares, roots)

    @property
    def names(self) -> list[str]:
        """The name of each column of a tree's ``x``."""
        bios = [f"bio {n}" for n in range(self.bio_axes.shape[1])]
        names = [*self.columns, *bios, *_spread_names(self.as_published)]
        scaled = [name for name, kept in zip(names, self._kept, strict=True) if kept]
        bins = [f"{name} bin {n}" for name in self._binned for n in range(len(_BIN_CENTRES))]
        return [*scaled, *bins, "root"]

    def lacks(self, item: Item) -> list[str]:
        """What ``item``, given with this model's columns, would need for a sound score."""
        return [need for need in _missing(item) if need in self.needs]

    def transform(self, dataset: Dataset, runtime: Runtime) -> list[Data]:
        """A tree for each item, with ``x`` of shape (1 + shares, names). Each needs a share."""
        items = dataset.with_columns(self.columns).items
        encode = runtime.text_encoder(self.encoder, self.phobert_newlines)
        unscaled = _unscaled(items, self.as_published, encode, self.bio_axes)
        bins = [_bins(unscaled[:, _spread_column(name)]) for name in self._binned]
        scaled = self.shares.transform(unscaled)[:, self._kept]
        shares = np.hstack([scaled, *bins], dtype=np.float32)

        sizes = dataset.sizes()
        starts = np.cumsum(sizes) - sizes
        roots = np.add.reduceat(shares, starts) / sizes[:, None]
        given = [n for n, item in enumerate(items) if item.root_profile]
        if given and self.roots.factor.any():
            profiles = np.array([items[n].root_profile for n in given], np.float32)
            profiles = self.roots.transform(profiles)[:, self._kept[: len(self.columns)]]
            roots[given, : profiles.shape[1]] = profiles

        is_root = np.insert(np.zeros((len(shares), 1), bool), starts, True, axis=0)
        x = torch.from_numpy(np.hstack([np.insert(shares, starts, roots, axis=0), is_root]))
        return [
            Data(x=nodes, edge_index=_edges(item.shares.parent))
            for item, nodes in zip(items, x.split((sizes + 1).tolist()), strict=True)
        ]

    def export_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted state as JSON values and arrays."""
        header = {
            "columns": self.columns,
            "plain": self.as_published,
            "encoder": self.encoder,
            "needs": self.needs,
            "phobert_newlines": self.phobert_newlines,
        }
        arrays = {f"shares.{part}": value for part, value in asdict(self.shares).items()}
        arrays |= {f"roots.{part}": value for part, value in asdict(self.roots).items()}
        return header, arrays | {"bio_axes": self.bio_axes}

    @classmethod
    def load_state(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """The features that ``export_state`` described."""
        shares = Scaler(*(arrays[f"shares.{part.name}"] for part in fields(Scaler)))
        roots = Scaler(*(arrays[f"roots.{part.name}"] for part in fields(Scaler)))
        settings = header["columns"], header["plain"], header["encoder"], header["needs"]
        return cls(
            *settings, arrays["bio_axes"], shares, roots, header.get("phobert_newlines", True)
        )

    @property
    def _kept(self) -> np.ndarray:
        """Which unscaled columns varied in training."""
        return self.shares.factor > 0

    @property
    def _binned(self) -> list[str]:
        if self.as_published:
            return []
        return [name for name in _BINNED if self._kept[_spread_column(name)]]


def _spread_names(as_published: bool) -> Sequence[str]:
    return spread.NAMES[:1] if as_published else spread.NAMES


def _spread_column(name: str) -> int:
    """Its place among the unscaled columns, counted from the end."""
    return spread.NAMES.index(name) - len(spread.NAMES)


def _bins(log_delay: np.ndarray) -> np.ndarray:
    """Triangular bins, of shape (shares, bins). An unknown delay is in none."""
    distance = np.abs(log_delay[:, None] - _BIN_CENTRES) / _BIN_WIDTH
    return _BIN_HEIGHT * np.fmax(0, 1 - distance)


def _edges(parent: np.ndarray) -> torch.Tensor:
    """Both directions of every link. Share n is node n + 1, so the parent ``NEWS`` is node 0."""
    upwards = np.stack([np.arange(len(parent)), parent]) + 1
    return torch.from_numpy(np.hstack([upwards, upwards[::-1]]))


def _missing(item: Item) -> list[str]:
    values = {"times": item.shares.time, "profiles": item.shares.profile}
    return [name for name, given in values.items() if np.isnan(given).all()]


def _bio_axes(items: list[Item], encode: Encode | None) -> np.ndarray:
    """The principal components of the profile texts' vectors; the last row is the offset."""
    bios = sorted({bio for item in items for bio in item.shares.bios} - {""})
    if not encode or len(bios) < 2:
        return np.empty((0, 0), np.float32)
    vectors = encode(bios)
    pca = PCA(min(BIO_COMPONENTS, len(bios) - 1, vectors.shape[1]), random_state=0).fit(vectors)
    return np.vstack([pca.components_.T, -pca.mean_ @ pca.components_.T])


def _unscaled(
    items: list[Item], as_published: bool, encode: Encode | None, axes: np.ndarray
) -> np.ndarray:
    """A row for every share: its profile, its profile text and how it spread."""
    profile = np.concatenate([item.shares.profile for item in items])
    timing = np.concatenate([spread.features(item) for item in items])
    bios = [bio for item in items for bio in item.shares.bios]
    distinct = sorted({"", *bios})
    projected = np.full((len(distinct), axes.shape[1]), np.nan, np.float32)
    if encode and distinct[1:]:
        projected[1:] = encode(distinct[1:]) @ axes[:-1] + axes[-1]
    row = {bio: n for n, bio in enumerate(distinct)}
    of_bios = projected[[row[bio] for bio in bios]]
    return np.hstack([profile, of_bios, timing[:, : len(_spread_names(as_published))]])
