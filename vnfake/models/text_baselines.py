"""Classic text classifiers, to hold every network against. They need no graph."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "naive-bayes": lambda: MultinomialNB(alpha=0.1),
    "logistic": lambda: LogisticRegression(C=10, class_weight="balanced", max_iter=1000),
    "svm": lambda: LinearSVC(class_weight="balanced", random_state=0),
}


class TextFeatures:
    """TF-IDF of all the texts, labelled or not: computed once and shared by every split."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    @cached_property
    def words(self) -> sp.csr_matrix:
        """Lower-case words and pairs of words."""
        return self._tfidf(token_pattern=r"\w+", ngram_range=(1, 2))

    @cached_property
    def words_and_characters(self) -> sp.csr_matrix:
        """``words`` beside character 1- to 4-grams with their case kept."""
        characters = self._tfidf(analyzer="char", ngram_range=(1, 4), lowercase=False)
        return sp.hstack([self.words, characters], format="csr")

    def _tfidf(self, **options: Any) -> sp.csr_matrix:
        return TfidfVectorizer(sublinear_tf=True, **options).fit_transform(self._texts)


def classify(
    name: str, features: Any, y: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    """Fit ``CLASSIFIERS[name]`` on the rows where ``y`` is not -1, and score every row.

    A score above one half means fake. The SVM's is its squashed margin, not a probability.
    """
    seen = y >= 0
    model = CLASSIFIERS[name]()
    model.fit(features[seen], y[seen], sample_weight=None if weight is None else weight[seen])
    if hasattr(model, "predict_proba"):
        return model.predict_proba(features)[:, 1]
    return expit(model.decision_function(features))
