"""The model for an item that nobody has shared yet: logistic regression on hashed TF-IDF."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import normalize as unit_rows

from vnfake.fakenewsnet.items import HEADLINE_LENGTH, Dataset
from vnfake.fakenewsnet.models.base import ItemClassifier
from vnfake.text.lexicon import inverse_document_frequency
from vnfake.text.normalize import normalize

MAX_CHARACTERS = 50_000  # of a text

_HASHES = 1 << 20  # for words, and as many again for characters
_CHARACTER_WEIGHT = 0.7
_FOLDS = 5
_SMALLEST_DEVIATION = 1e-3  # of the margins

_COUNTING = {"n_features": _HASHES, "alternate_sign": False, "norm": None}
_WORDS = HashingVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), **_COUNTING)
_CHARACTERS = HashingVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, **_COUNTING)


class TextModel(ItemClassifier):
    """Words and word pairs of the title and text, beside the headline's character 1- to 4-grams.

    Parameters
    ----------
    calibration : an earlier model's ``calibration_``, to use in place of fitting one

    Attributes
    ----------
    columns_, idf_ : of shape (hashes,); those seen in training, and their weights
    weights_ : of shape (hashes + 1,); the last is the intercept
    calibration_ : the slope and the offset that turn a margin into log-odds
    """

    columns_: np.ndarray
    idf_: np.ndarray
    weights_: np.ndarray
    calibration_: np.ndarray

    def __init__(self, calibration: np.ndarray | None = None) -> None:
        self.calibration = calibration

    def fit(self, training: Dataset, weight: np.ndarray | None = None) -> Self:
        """Learn from labelled items with words. ``weight``, of shape (items,), is in the loss."""
        counts, y = _count(training), training.classes()
        self.columns_, frequency = np.unique(counts.indices, return_counts=True)
        self.idf_ = inverse_document_frequency(frequency, len(y))
        x = self._tfidf(counts)
        regression = _regression().fit(x, y, sample_weight=weight)
        self.weights_ = np.append(regression.coef_[0], regression.intercept_)
        given = self.calibration
        self.calibration_ = _calibrate(x, y, weight) if given is None else given
        return self

    def decision_function(self, dataset: Dataset) -> np.ndarray:
        """The log-odds of fake, of shape (items,). NaN for an item with no words."""
        margin = self._tfidf(_count(dataset)) @ self.weights_[:-1] + self.weights_[-1]
        slope, offset = self.calibration_
        return np.where(dataset.has_words(), slope * margin + offset, np.nan)

    def export_state(self) -> dict[str, np.ndarray]:
        """The fitted state as arrays."""
        return {
            "text.columns": self.columns_,
            "text.idf": self.idf_,
            "text.weights": self.weights_,
            "text.calibration": self.calibration_,
        }

    @classmethod
    def load_state(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The fitted model that ``export_state`` described."""
        model = cls()
        model.columns_, model.idf_ = arrays["text.columns"], arrays["text.idf"]
        model.weights_, model.calibration_ = arrays["text.weights"], arrays["text.calibration"]
        return model

    def _tfidf(self, counts: sp.csr_matrix) -> sp.csr_matrix:
        """Words and characters each have unit length, before characters are weighted down."""
        x = counts[:, self.columns_]
        x.data = (1 + np.log(x.data)) * self.idf_[x.indices]
        is_word = (self.columns_ < _HASHES).astype(float)
        words = unit_rows(x @ sp.diags(is_word))
        characters = unit_rows(x @ sp.diags(1 - is_word))
        return words + _CHARACTER_WEIGHT * characters


def _count(dataset: Dataset) -> sp.csr_matrix:
    whole = [normalize(f"{item.title}\n{item.text[:MAX_CHARACTERS]}") for item in dataset.items]
    headlines = [normalize(item.headline[:HEADLINE_LENGTH]) for item in dataset.items]
    return sp.hstack([_WORDS.transform(whole), _CHARACTERS.transform(headlines)], format="csr")


def _regression() -> LogisticRegression:
    return LogisticRegression(
        C=10, class_weight="balanced", solver="liblinear", dual=True, max_iter=1000, random_state=0
    )


def _calibrate(x: sp.csr_matrix, y: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """Platt scaling of out-of-fold margins, with the two classes weighing the same.

    Words that say nothing get a slope near 0, and never one below it.
    """
    folds = StratifiedKFold(min(_FOLDS, np.bincount(y).min()), shuffle=True, random_state=0)
    margin = cross_val_predict(
        _regression(), x, y, cv=folds, method="decision_function", params={"sample_weight": weight}
    )
    deviation = max(margin.std(), _SMALLEST_DEVIATION)
    line = LogisticRegression(class_weight="balanced").fit(margin[:, None] / deviation, y, weight)
    slope = line.coef_[0, 0] / deviation
    return np.array([slope, line.intercept_[0]]) if slope > 0 else np.zeros(2)
