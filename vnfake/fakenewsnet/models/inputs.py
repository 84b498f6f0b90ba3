"""From items to node features, scaled by what the training items were like."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch
from sklearn.decomposition import PCA

from vnfake.fakenewsnet.items import Dataset, Item
from vnfake.fakenewsnet.models import spread
from vnfake.fakenewsnet.models.forest import Forest

Encode = Callable[[Sequence[str], str], np.ndarray]  # texts and an encoder's name, to vectors

BIO_AXES = 16
_KNOTS = (np.arange(256) + 0.5) / 256
_CLIP = 6
# A delay is also spread over overlapping bins of its logarithm, from 0 seconds to two years.
_BINNED = ("delay", "gap before", "gap after")
_BIN_WIDTH = 1.5
_BINS = np.arange(0, 19, _BIN_WIDTH, dtype=np.float32)
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Scale:
    """``(x - centre) * factor``, after turning the first columns into ranks among ``knots``.

    An unknown value becomes 0, and so does every value of a column that never varied.
    """

    knots: np.ndarray
    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, ranked: int, plain: bool) -> Self:
        """Standard scores; if ``plain``, only shrink the columns that reach past 1."""
        if plain:
            largest = np.abs(np.nan_to_num(x)).max(axis=0, initial=1)
            known = ~np.isnan(x).all(axis=0)
            return cls(np.empty((0, len(_KNOTS))), np.zeros_like(largest), known / largest)
        knots = np.zeros((ranked, len(_KNOTS)), np.float32)
        for n, column in enumerate(x.T[:ranked]):
            if len(values := column[~np.isnan(column)]):
                knots[n] = np.quantile(values, _KNOTS)
        seen = np.ma.masked_invalid(_ranks(x, knots))
        centre, width = (f(axis=0, dtype=np.float64).filled(0) for f in (seen.mean, seen.std))
        factor = np.where(width > 1e-6, 1 / np.maximum(width, 1e-6), 0)
        return cls(knots, centre.astype(np.float32), factor.astype(np.float32))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.nan_to_num((_ranks(x, self.knots) - self.centre) * self.factor).clip(
            -_CLIP, _CLIP
        )


def _ranks(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    x = x.copy()
    for n, own in enumerate(knots):
        rank = np.searchsorted(own, x[:, n], "left") + np.searchsorted(own, x[:, n], "right")
        x[:, n] = np.where(np.isnan(x[:, n]), np.nan, rank / (2 * len(own)))
    return x


@dataclass(frozen=True)
class Inputs:
    """A share is its profile, its profile text and how it spread. A root is the mean of its shares,
    with its own values for the profile columns where the data gives them.

    ``plain`` is the paper's recipe: profile, profile text and delay, with no standardising.
    ``needs`` names what nearly all training items had, so that one without it cannot be judged.
    """

    columns: list[str]
    plain: bool
    encoder: str | None
    needs: list[str]
    bio_axes: np.ndarray  # the encoder's dimensions and a constant x principal components
    shares: Scale
    roots: Scale

    @classmethod
    def fit(cls, training: Dataset, plain: bool, encoder: str | None, encode: Encode) -> Self:
        items, width = training.items, len(training.columns)
        bios = sorted({bio for item in items for bio in item.shares.bios} - {""})
        axes = np.empty((0, 0), np.float32)
        if encoder and len(bios) > 1:
            vectors = encode(bios, encoder)
            pca = PCA(min(BIO_AXES, len(bios) - 1, vectors.shape[1]), random_state=0).fit(vectors)
            axes = np.vstack([pca.components_.T, -pca.mean_ @ pca.components_.T])
        encoder = encoder if axes.size else None
        lacking = [_lacking(item) for item in items]
        needs = [
            n
            for n in ("times", "profiles")
            if np.mean([n not in own for own in lacking]) >= _NEARLY_ALL
        ]
        raw = _raw(items, plain, encoder, axes, encode)
        own = np.array(
            [item.root_profile for item in items if item.root_profile] or [(np.nan,) * width],
            np.float32,
        )
        scales = Scale.fit(raw, width, plain), Scale.fit(own, width, plain)
        return cls(training.columns, plain, encoder, needs, axes, *scales)

    @property
    def names(self) -> list[str]:
        """The columns of a forest's ``x``."""
        bios = [f"bio {n}" for n in range(self.bio_axes.shape[1])]
        names = [*self.columns, *bios, *_spread_names(self.plain)]
        bins = [f"{name} bin {n}" for name in self._binned for n in range(len(_BINS))]
        return [
            *(name for name, kept in zip(names, self._kept, strict=True) if kept),
            *bins,
            "root",
        ]

    def lacks(self, item: Item) -> list[str]:
        """What ``item``, given with this model's columns, would need for a sound score."""
        return [need for need in _lacking(item) if need in self.needs]

    def forest(self, dataset: Dataset, encode: Encode) -> Forest:
        """Every item must have a share."""
        items = dataset.with_columns(self.columns).items
        raw = _raw(items, self.plain, self.encoder, self.bio_axes, encode)
        delays = (raw[:, [spread.NAMES.index(name) - len(spread.NAMES)]] for name in self._binned)
        bins = [2 * np.fmax(0, 1 - np.abs(delay - _BINS) / _BIN_WIDTH) for delay in delays]
        shares = np.hstack([self.shares(raw)[:, self._kept], *bins], dtype=np.float32)

        sizes = dataset.sizes()
        starts = np.cumsum(sizes) - sizes
        roots = np.add.reduceat(shares, starts) / sizes[:, None]
        if given := [
            n for n, item in enumerate(items) if item.root_profile and self.roots.factor.any()
        ]:
            own = self.roots(np.array([items[n].root_profile for n in given], np.float32))
            own = own[:, self._kept[: len(self.columns)]]
            roots[given, : own.shape[1]] = own
        up = np.concatenate([item.shares.parent - np.arange(len(item.shares)) for item in items])
        up = np.insert(up, starts, 0)
        x = np.hstack([np.insert(shares, starts, roots, axis=0), (up == 0)[:, None]])
        return Forest(*map(torch.from_numpy, (x, up, sizes + 1)))

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {name: getattr(self, name) for name in ("columns", "plain", "encoder", "needs")}
        arrays = {
            f"{name}.{part}": value
            for name in ("shares", "roots")
            for part, value in asdict(getattr(self, name)).items()
        }
        return header, arrays | {"bio_axes": self.bio_axes}

    @classmethod
    def unpack(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        shares, roots = (
            Scale(*(arrays[f"{name}.{part}"] for part in ("knots", "centre", "factor")))
            for name in ("shares", "roots")
        )
        return cls(**header, bio_axes=arrays["bio_axes"], shares=shares, roots=roots)

    @property
    def _kept(self) -> np.ndarray:
        return self.shares.factor > 0

    @property
    def _binned(self) -> list[str]:
        if self.plain:
            return []
        return [n for n in _BINNED if self._kept[spread.NAMES.index(n) - len(spread.NAMES)]]


def _spread_names(plain: bool) -> Sequence[str]:
    return spread.NAMES[:1] if plain else spread.NAMES


def _lacking(item: Item) -> list[str]:
    values = {"times": item.shares.time, "profiles": item.shares.profile}
    return [name for name, own in values.items() if np.isnan(own).all()]


def _raw(
    items: list[Item], plain: bool, encoder: str | None, axes: np.ndarray, encode: Encode
) -> np.ndarray:
    """All the shares x profile, profile text and spread, unscaled."""
    profile = np.concatenate([item.shares.profile for item in items])
    timing = np.concatenate([spread.describe(item) for item in items])
    bios = [bio for item in items for bio in item.shares.bios]
    distinct = sorted({"", *bios})
    placed = np.full((len(distinct), axes.shape[1]), np.nan, np.float32)
    if encoder and distinct[1:]:
        placed[1:] = encode(distinct[1:], encoder) @ axes[:-1] + axes[-1]
    row = {bio: n for n, bio in enumerate(distinct)}
    described = placed[[row[bio] for bio in bios]]
    return np.hstack([profile, described, timing[:, : len(_spread_names(plain))]])
