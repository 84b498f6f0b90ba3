"""The model for an item that nobody has shared yet: logistic regression on hashed TF-IDF."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import normalize as unit_rows

from vnfake.fakenewsnet.items import Item
from vnfake.text.lexicon import inverse_document_frequency
from vnfake.text.normalize import normalize

MAX_CHARACTERS = 50_000  # of a text
_BLOCK = 1 << 20
_CHARACTER_WEIGHT = 0.7
_FOLDS = 5

_COUNTING = {"n_features": _BLOCK, "alternate_sign": False, "norm": None}
_WORDS = HashingVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), **_COUNTING)
_CHARACTERS = HashingVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, **_COUNTING)


@dataclass(frozen=True)
class TextModel:
    """Words and word pairs of the title and text, beside the title's character 1- to 4-grams.

    ``columns`` are the hashes seen in training. The last of ``weights`` is the intercept.
    ``calibration`` is the slope and offset that make out-of-fold margins into log-odds.
    """

    columns: np.ndarray
    idf: np.ndarray
    weights: np.ndarray
    calibration: np.ndarray

    @classmethod
    def fit(
        cls,
        items: Sequence[Item],
        y: np.ndarray,
        weight: np.ndarray,
        calibration: np.ndarray | None = None,
    ) -> Self:
        counts = _count(items)
        columns, holders = np.unique(counts.indices, return_counts=True)
        idf = inverse_document_frequency(holders, len(items))
        blank = cls(columns, idf, np.empty(0), np.empty(0))
        x = blank._features(counts)
        if calibration is None:
            calibration = _calibrate(x, y, weight)
        return replace(blank, weights=_regress(x, y, weight), calibration=calibration)

    def logits(self, items: Sequence[Item]) -> np.ndarray:
        """NaN for an item with no words."""
        margin = _margin(self._features(_count(items)), self.weights)
        slope, offset = self.calibration
        return np.where([item.has_words for item in items], slope * margin + offset, np.nan)

    def pack(self) -> dict[str, np.ndarray]:
        return {f"text.{name}": value for name, value in asdict(self).items()}

    @classmethod
    def unpack(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(*(arrays[f"text.{field.name}"] for field in fields(cls)))

    def _features(self, counts: sp.csr_matrix) -> sp.csr_matrix:
        x = counts[:, self.columns]
        x.data = (1 + np.log(x.data)) * self.idf[x.indices]
        is_word = self.columns < _BLOCK
        words, characters = (unit_rows(x @ sp.diags(own * 1.0)) for own in (is_word, ~is_word))
        return words + _CHARACTER_WEIGHT * characters


def _count(items: Sequence[Item]) -> sp.csr_matrix:
    whole = [normalize(f"{item.title}\n{item.text[:MAX_CHARACTERS]}") for item in items]
    titles = [normalize((item.title or item.text)[:300]) for item in items]
    return sp.hstack([_WORDS.transform(whole), _CHARACTERS.transform(titles)], format="csr")


def _regress(x: sp.csr_matrix, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    model = LogisticRegression(
        C=10, class_weight="balanced", solver="liblinear", dual=True, max_iter=1000, random_state=0
    )
    model.fit(x, y, sample_weight=weight)
    return np.append(model.coef_[0], model.intercept_)


def _margin(x: sp.csr_matrix, weights: np.ndarray) -> np.ndarray:
    return x @ weights[:-1] + weights[-1]


def _calibrate(x: sp.csr_matrix, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Platt scaling. Words that say nothing get a slope near 0, and never one below it."""
    margin = np.empty(len(y))
    folds = StratifiedKFold(min(_FOLDS, np.bincount(y).min()), shuffle=True, random_state=0)
    for seen, held in folds.split(x, y):
        margin[held] = _margin(x[held], _regress(x[seen], y[seen], weight[seen]))
    width = max(margin.std(), 1e-3)
    line = LogisticRegression(class_weight="balanced").fit(margin[:, None] / width, y, weight)
    slope = line.coef_[0, 0] / width
    return np.array([slope, line.intercept_[0]]) if slope > 0 else np.zeros(2)
