"""The default model's node features: several views of each article, side by side.

A sparse view marks the n-grams that occur, weighted by rarity. A dense view is a few numbers,
lifted by random Fourier features so that a linear map over them acts as a Gaussian kernel. Each
view is scaled so that its total variance over the corpus is its share below. No label is used.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator

from vnfake.models import metadata
from vnfake.models.fitted import Arrays, nest, part
from vnfake.models.nodes import Nodes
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
FREQUENCIES = 256


def syllables(text: str) -> list[str]:
    return [token.lower() for token in style.tokens(text)]


def _sparse_views(nodes: Nodes) -> Iterator[tuple[str, sp.csr_matrix]]:
    def grams(items: Iterable, symbols: Callable, longest: int) -> sp.csr_matrix:
        return ngrams.present(map(symbols, items), longest)

    shapes = (["^", *map(style.shape, style.tokens(text)), "$"] for text in nodes.texts)
    yield "syllables", grams(map(syllables, nodes.texts), ngrams.word_symbols, 2)
    yield "words", grams((t.lower().split() for t in nodes.segmented), ngrams.word_symbols, 1)
    yield "characters", grams(nodes.texts, ngrams.character_symbols, 2)
    yield "shapes", grams(shapes, ngrams.word_symbols, 4)
    if nodes.metadata is not None:
        yield "columns", grams(map(metadata.categories, nodes.metadata), ngrams.word_symbols, 1)


def _dense_views(nodes: Nodes, arrays: Arrays) -> Iterator[tuple[str, np.ndarray]]:
    yield "style", np.array([style.measure(text) for text in nodes.texts])
    yield "topic", _unit(nodes.lexicon.weigh(nodes.counts) @ nodes.lexicon.unit_vectors)
    if nodes.encoded is not None:
        yield "encoder", _unit(nodes.encoded)
    if nodes.metadata is not None:
        yield "numbers", metadata.numbers(nodes.metadata, arrays)


class Features(NamedTuple):
    """Nodes x columns for each view. Together they act as one matrix, the views side by side."""

    views: dict[str, sp.csr_matrix | np.ndarray]

    def rows(self, rows: np.ndarray) -> "Features":
        return Features({name: view[rows] for name, view in self.views.items()})

    def split(self, weights: np.ndarray) -> Arrays:
        """Cut an array with a row for each column into each view's rows."""
        ends = np.cumsum([view.shape[1] for view in self.views.values()])
        return dict(zip(self.views, np.split(weights, ends[:-1]), strict=True))

    def mean(self) -> np.ndarray:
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


def fit_views(nodes: Nodes) -> tuple[Arrays, Features]:
    """The corpus's features, and the arrays with which ``describe`` gives a new article's."""
    arrays = metadata.fit(nodes.metadata) if nodes.metadata is not None else {}
    views = {}
    for name, present in _sparse_views(nodes):
        holding = np.bincount(present.indices, minlength=present.shape[1])
        kept = np.flatnonzero(holding > 1)
        rarity = inverse_document_frequency(np.append(holding[kept], 1), len(nodes))
        own = {"kept": kept.astype(np.int32), "rarity": rarity.astype(np.float32)}
        view = _weigh(present, own)
        mean = np.asarray(view.mean(axis=0)).ravel() if len(kept) else np.zeros(0)
        own["scale"] = _scale(name, np.mean(np.diff(present.indptr) > 0) - mean @ mean)
        views[name], arrays = view * own["scale"], arrays | nest(name, own)
    for name, values in _dense_views(nodes, arrays):
        own = {"mean": values.mean(axis=0), "spread": values.std(axis=0) + 1e-9}
        drawn = np.random.default_rng(0).normal(size=(values.shape[1], FREQUENCIES))
        own["frequencies"] = drawn / np.sqrt(max(values.shape[1], 1))
        view = _lift(values, own)
        own["scale"] = _scale(name, view.var(axis=0).sum())
        views[name], arrays = view * own["scale"], arrays | nest(name, own)
    return arrays, Features(views)


def describe(nodes: Nodes, arrays: Arrays) -> Features:
    views = {name: _weigh(present, part(name, arrays)) for name, present in _sparse_views(nodes)}
    for name, values in _dense_views(nodes, arrays):
        views[name] = _lift(values, part(name, arrays))
    return Features({name: view * arrays[f"{name}.scale"] for name, view in views.items()})


def syllable_credit(text: str, own: Arrays, weights: np.ndarray) -> np.ndarray:
    """The syllable view's product with ``weights``, shared out among the text's tokens."""
    symbols = ngrams.word_symbols(syllables(text))
    row = _weigh(ngrams.present([symbols], 2), own) * own["scale"]
    products = dict(zip(own["kept"][row.indices], row.data * weights[row.indices], strict=True))
    columns = ngrams.columns(symbols, 2)
    distinct, which, repeats = np.unique(columns, return_inverse=True, return_counts=True)
    alone, with_next = (np.array([products.get(c, 0.0) for c in distinct]) / repeats)[which].T
    return alone + (with_next + np.roll(with_next, 1)) / 2


def _weigh(present: sp.csr_matrix, own: Arrays) -> sp.csr_matrix:
    """Unit rows of rarities. N-grams too rare to keep share the last one, and only add length."""
    count = len(own["kept"])
    position = np.full(present.shape[1], count, np.int32)
    position[own["kept"]] = np.arange(count)
    columns = position[present.indices]
    weighed = sp.csr_matrix(
        (own["rarity"][columns], columns, present.indptr), (present.shape[0], count + 1)
    )
    squares = sp.csr_matrix((weighed.data**2, columns, present.indptr), weighed.shape)
    lengths = np.sqrt(squares @ np.ones(count + 1, np.float32))
    weighed.data /= np.repeat(lengths, np.diff(present.indptr))
    return weighed[:, :count]


def _lift(values: np.ndarray, own: Arrays) -> np.ndarray:
    standard = np.clip((values - own["mean"]) / own["spread"], -3, 3)
    angles = (standard @ own["frequencies"]).astype(np.float32)
    return np.hstack([np.cos(angles), np.sin(angles)])


def _scale(name: str, variance: float) -> np.ndarray:
    return np.array(np.sqrt(SHARES[name] / variance) if variance > 1e-6 else 0, np.float32)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
