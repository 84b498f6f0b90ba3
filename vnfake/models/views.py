"""The default model's node features: several views of each article, side by side.

A sparse view marks the n-grams that occur, weighted by rarity. A dense view is a few numbers,
lifted by random Fourier features so that a linear map over them acts as a Gaussian kernel. Each
view is scaled so that its total variance over the corpus is its share below. No label is used.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from vnfake.models.metadata import NumericColumns, categories
from vnfake.models.nodes import Nodes
from vnfake.models.state import Arrays, load_fields, under_prefix, with_prefix
from vnfake.text import ngrams, style
from vnfake.text.lexicon import inverse_document_frequency

SHARES = {
    "syllables": 0.4,
    "words": 0.14,
    "characters": 0.2,
    "shapes": 0.14,
    "style": 0.08,
    "topic": 0.06,
    "encoder": 0.1,
    "columns": 0.1,
    "numbers": 0.06,
}
KINDS = {  # how the views are summed up for a reader
    **dict.fromkeys(("syllables", "words", "topic", "encoder"), "wording"),
    **dict.fromkeys(("characters", "shapes", "style"), "style"),
    **dict.fromkeys(("columns", "numbers"), "metadata"),
}
FREQUENCIES = 256  # random Fourier features for each dense view, each as a cosine and a sine
MAX_DEVIATIONS = 3  # a dense view's numbers are clipped this far from their mean
SYLLABLE_GRAM = 2  # the longest n-gram of the syllable view
NO_VARIANCE = 1e-6  # anything less is rounding error
TINY = 1e-9  # keeps a divisor above zero


class Features(NamedTuple):
    """Nodes x columns for each view. Together they act as one matrix, the views side by side."""

    views: dict[str, sp.csr_matrix | np.ndarray]

    def rows(self, rows: np.ndarray) -> "Features":
        """Return the features of the articles numbered ``rows``."""
        return Features({name: view[rows] for name, view in self.views.items()})

    def split(self, weights: np.ndarray) -> Arrays:
        """Cut an array with a row for each column into each view's rows."""
        ends = np.cumsum([view.shape[1] for view in self.views.values()])
        return dict(zip(self.views, np.split(weights, ends[:-1]), strict=True))

    def mean(self) -> np.ndarray:
        """Return the mean row, of shape (n_columns,)."""
        return np.concatenate([np.asarray(v.mean(axis=0)).ravel() for v in self.views.values()])

    def centred(self, mean: np.ndarray) -> LinearOperator:
        """The matrix less ``mean``, without making it dense."""
        views = list(self.views.values())

        def times(weights: np.ndarray) -> np.ndarray:
            weights = weights.astype(np.float32)
            parts = zip(views, self.split(weights).values(), strict=True)
            return sum(view @ own for view, own in parts) - mean @ weights

        def transposed_times(values: np.ndarray) -> np.ndarray:
            values = values.astype(np.float32)
            products = np.concatenate([view.T @ values for view in views])
            return products - np.multiply.outer(mean, values.sum(axis=0))

        shape = (views[0].shape[0], len(mean))
        return LinearOperator(shape, times, transposed_times, times, np.float32, transposed_times)


@dataclass(frozen=True)
class SparseView:
    """Weighs the n-grams that an article holds by their rarity, in a row of unit length.

    Attributes
    ----------
    kept : ndarray of shape (n_columns,)
        The hashes of the n-grams that at least two articles hold.
    rarity : ndarray of shape (n_columns + 1,)
        Their weights. All other n-grams share the last one, and only add to the row's length.
    scale : ndarray of shape ()
    """

    kept: np.ndarray
    rarity: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit_transform(cls, present: sp.csr_matrix, share: float) -> tuple[Self, sp.csr_matrix]:
        """Return the view whose variance over the corpus is ``share``, and the corpus's rows."""
        holding = np.bincount(present.indices, minlength=present.shape[1])
        kept = np.flatnonzero(holding > 1).astype(np.int32)
        rarity = inverse_document_frequency(np.append(holding[kept], 1), present.shape[0])
        unscaled = cls(kept, rarity.astype(np.float32), np.ones((), np.float32))
        rows = unscaled.transform(present)
        mean = np.asarray(rows.mean(axis=0)).ravel() if len(kept) else np.zeros(0)
        mean_square = np.mean(np.diff(present.indptr) > 0)  # a row's length is 1 or 0
        scale = _scale(share, mean_square - mean @ mean)
        return replace(unscaled, scale=scale), rows * scale

    def transform(self, present: sp.csr_matrix) -> sp.csr_matrix:
        """Return shape (n_articles, n_columns) from what ``ngrams.present`` gives."""
        count = len(self.kept)
        position = np.full(present.shape[1], count, np.int32)
        position[self.kept] = np.arange(count)
        columns, shape = position[present.indices], (present.shape[0], count + 1)
        rows = sp.csr_matrix((self.rarity[columns], columns, present.indptr), shape)
        squares = sp.csr_matrix((rows.data**2, columns, present.indptr), shape)
        lengths = np.sqrt(squares @ np.ones(count + 1, np.float32))
        rows.data *= self.scale / np.repeat(lengths, np.diff(present.indptr))
        return rows[:, :count]


@dataclass(frozen=True)
class DenseView:
    """Standardises a few numbers, and lifts them by random Fourier features.

    Attributes
    ----------
    mean, spread : ndarray of shape (n_numbers,)
    frequencies : ndarray of shape (n_numbers, FREQUENCIES)
    scale : ndarray of shape ()
    """

    mean: np.ndarray
    spread: np.ndarray
    frequencies: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit_transform(cls, values: np.ndarray, share: float) -> tuple[Self, np.ndarray]:
        """Return the view whose variance over the corpus is ``share``, and the corpus's rows."""
        width = values.shape[1]
        drawn = np.random.default_rng(0).normal(size=(width, FREQUENCIES))
        mean, spread = values.mean(axis=0), values.std(axis=0) + TINY
        unscaled = cls(mean, spread, drawn / np.sqrt(max(width, 1)), np.ones((), np.float32))
        rows = unscaled.transform(values)
        scale = _scale(share, rows.var(axis=0).sum())
        return replace(unscaled, scale=scale), rows * scale

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Return shape (n_articles, 2 * FREQUENCIES) from shape (n_articles, n_numbers)."""
        standard = np.clip((values - self.mean) / self.spread, -MAX_DEVIATIONS, MAX_DEVIATIONS)
        angles = (standard @ self.frequencies).astype(np.float32)
        return np.hstack([np.cos(angles), np.sin(angles)]) * self.scale


@dataclass(frozen=True)
class Views:
    """The fitted views by name, and which of the imported columns hold numbers."""

    by_name: dict[str, SparseView | DenseView]
    numeric: NumericColumns | None

    @classmethod
    def fit_transform(cls, nodes: Nodes) -> tuple[Self, Features]:
        """Fit every view.

        Parameters
        ----------
        nodes : Nodes
            The whole corpus.

        Returns
        -------
        views : Views
        features : Features
            The corpus's own.
        """
        numeric = None if nodes.metadata is None else NumericColumns.fit(nodes.metadata)
        views, features = cls({}, numeric), Features({})
        for name, raw in views._raw_inputs(nodes):
            kind = SparseView if sp.issparse(raw) else DenseView
            views.by_name[name], features.views[name] = kind.fit_transform(raw, SHARES[name])
        return views, features

    def transform(self, nodes: Nodes) -> Features:
        """Compute features as the corpus's were computed.

        Parameters
        ----------
        nodes : Nodes
            With the same extras as the corpus had.

        Returns
        -------
        Features
        """
        inputs = self._raw_inputs(nodes)
        return Features({name: self.by_name[name].transform(raw) for name, raw in inputs})

    def syllable_credit(self, text: str, weights: np.ndarray) -> np.ndarray:
        """Share out the syllable view's score among a text's tokens.

        Parameters
        ----------
        text : str
        weights : ndarray of shape (n_columns,)
            A weight for each column of that view.

        Returns
        -------
        ndarray of shape (n_tokens,)
            It sums to the view's product with ``weights``. A pair gives half to each token.
        """
        view, symbols = self.by_name["syllables"], ngrams.word_symbols(_syllables(text))
        assert isinstance(view, SparseView)
        row = view.transform(ngrams.present([symbols], SYLLABLE_GRAM))
        products = dict(zip(view.kept[row.indices], row.data * weights[row.indices], strict=True))
        columns = ngrams.columns(symbols, SYLLABLE_GRAM)
        distinct, which, repeats = np.unique(columns, return_inverse=True, return_counts=True)
        each_time = np.array([products.get(column, 0.0) for column in distinct]) / repeats
        alone, with_next = each_time[which].T
        return alone + (with_next + np.roll(with_next, 1)) / 2

    def export_state(self) -> Arrays:
        """Return the arrays to store."""
        arrays = self.numeric.export_state() if self.numeric else {}
        for name, view in self.by_name.items():
            arrays |= with_prefix(name, vars(view))
        return with_prefix("views", arrays)

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        """Undo ``export_state``."""
        arrays = under_prefix("views", arrays)
        views = cls({}, NumericColumns.load_state(arrays) if "numbers.scale" in arrays else None)
        for name in SHARES:
            if f"{name}.kept" in arrays:
                views.by_name[name] = load_fields(SparseView, name, arrays)
            elif f"{name}.frequencies" in arrays:
                views.by_name[name] = load_fields(DenseView, name, arrays)
        return views

    def _raw_inputs(self, nodes: Nodes) -> Iterator[tuple[str, Any]]:
        """Each view's name, with its n-grams as a sparse matrix or its numbers as an array."""
        words = (text.lower().split() for text in nodes.segmented)
        shapes = (["^", *map(style.shape, style.tokens(text)), "$"] for text in nodes.texts)
        yield "syllables", _grams(map(_syllables, nodes.texts), longest=SYLLABLE_GRAM)
        yield "words", _grams(words, longest=1)
        yield "characters", ngrams.present(map(ngrams.character_symbols, nodes.texts), longest=2)
        yield "shapes", _grams(shapes, longest=4)
        yield "style", np.array([style.measure(text) for text in nodes.texts])
        yield "topic", _unit(nodes.lexicon.weigh(nodes.counts) @ nodes.lexicon.unit_vectors)
        if nodes.encoded is not None:
            yield "encoder", _unit(nodes.encoded)
        if self.numeric and nodes.metadata is not None:
            yield "columns", _grams(map(categories, nodes.metadata), longest=1)
            yield "numbers", self.numeric.transform(nodes.metadata)


def _syllables(text: str) -> list[str]:
    return [token.lower() for token in style.tokens(text)]


def _grams(sequences: Iterable[list[str]], longest: int) -> sp.csr_matrix:
    return ngrams.present(map(ngrams.word_symbols, sequences), longest)


def _scale(share: float, variance: float) -> np.ndarray:
    return np.array(np.sqrt(share / variance) if variance > NO_VARIANCE else 0, np.float32)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY)
