"""The rows of the paper's table: each learns from one split and scores the same test items."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.models.detector import Detector
from vnfake.fakenewsnet.models.graph_model import GraphModel
from vnfake.fakenewsnet.models.text_model import TextModel
from vnfake.fakenewsnet.splits import Split, can_train
from vnfake.models.text_baselines import classify

TEXT = ("naive-bayes", "svm", "logistic", "distilbert", "text")
GRAPH = ("paper", "gcn", "sage", "gatv2", "gatv2+text")
SHORTCUTS = ("date", "size")
MODELS = (*TEXT, *GRAPH, *SHORTCUTS)
TITLES = {
    "naive-bayes": "Naive Bayes, titles",
    "svm": "Linear SVM, titles",
    "logistic": "Logistic regression, titles",
    "distilbert": "DistilBERT, titles",
    "text": "Text model",
    "paper": "GATv2, paper's recipe",
    "gcn": "GCN, shares",
    "sage": "GraphSAGE, shares",
    "gatv2": "GATv2, shares",
    "gatv2+text": "GATv2 and text (default)",
    "date": "Date only (shortcut)",
    "size": "Size only (shortcut)",
}

log = logging.getLogger(__name__)


class Benchmark:
    """The labelled items that every chosen model can judge, and what is computed once for them."""

    def __init__(self, dataset: Dataset, models: Sequence[str], runtime: Runtime) -> None:
        """With no ``models``, all that the data allows. ``self.models`` is in the table's order."""
        dataset = dataset.subset(np.flatnonzero(dataset.classes() >= 0))
        if not dataset.items:
            raise VnfakeError(f"{dataset.name} has no labels. Import a table with a label column.")
        has = {
            "words": dataset.has_words(),
            "shares": dataset.sizes() > 0,
            "dates": np.array([item.date is not None for item in dataset.items]),
        }
        present = {need for need, able in has.items() if can_train(dataset.classes()[able])}
        for name in models:
            if missing := _needs(name) - present:
                raise VnfakeError(f"{name} needs {min(missing)}, and {dataset.name} has too few.")
        self.models = [n for n in MODELS if (n in models if models else _needs(n) <= present)]
        if not self.models:
            raise VnfakeError(f"{dataset.name} has too few items of each class. Label more.")
        needs = {need for name in self.models for need in _needs(name)} - {"dates"}
        kept = np.all([np.ones(len(dataset.items), bool), *(has[need] for need in needs)], axis=0)
        self.dataset, self.left_out = dataset.subset(np.flatnonzero(kept)), int((~kept).sum())
        self.y, self._runtime = self.dataset.classes(), runtime
        self._titles = [item.headline for item in self.dataset.items]
        if "distilbert" in self.models:
            try:
                _ = self._vectors
            except VnfakeError as error:
                if models:
                    raise
                if runtime.encoder:
                    log.warning("The DistilBERT row is left out. %s", error)
                self.models.remove("distilbert")

    def scores(self, sides: Split, seed: int) -> Iterator[tuple[str, np.ndarray]]:
        """Each model's name with its score of each test item, above one half for fake."""
        training, test = self.dataset.subset(sides.train), self.dataset.subset(sides.test)
        validation, weight = self.dataset.subset(sides.validation), np.ones(len(sides.train))
        if {"gatv2", "gatv2+text"} & set(self.models):
            detector = Detector("gatv2", self._runtime, seed)
            default = detector.fit(training, weight, validation, curves=False).log_odds(test)
        for name in self.models:
            if name.startswith("gatv2"):
                yield name, expit(default.graph if name == "gatv2" else default.joint)
            elif name in GRAPH:
                graph = GraphModel(name, self._runtime, seed)
                stops_early = graph.recipe.as_published and validation.items
                graph.fit(training, weight, validation if stops_early else None)
                yield name, graph.predict_proba(test)[:, 1]
            elif name == "text":
                yield name, TextModel().fit(training).predict_proba(test)[:, 1]
            else:
                yield name, self.simple(name, sides)

    def simple(self, name: str, sides: Split) -> np.ndarray:
        """The scores of a model that has no random part."""
        if name in SHORTCUTS:
            x = self._dates if name == "date" else self.dataset.sizes()[:, None]
        elif name == "distilbert":
            x = self._vectors
        else:
            # Naive Bayes reads rows as counts, so they must keep their length.
            norm = None if name == "naive-bayes" else "l2"
            words = TfidfVectorizer(token_pattern=r"\w+|^\W+$", norm=norm)
            x = words.fit([self._titles[n] for n in sides.train]).transform(self._titles)
        if name == "svm":
            visible = np.full(len(self.y), -1)
            visible[sides.train] = self.y[sides.train]
            return classify(name, x, visible)[sides.test]
        model = _CLASSIFIERS[name]().fit(x[sides.train], self.y[sides.train])
        return model.predict_proba(x[sides.test])[:, 1]

    @cached_property
    def _vectors(self) -> np.ndarray:
        if not self._runtime.encoder:
            raise VnfakeError("The DistilBERT row needs an encoder. Drop --encoder none.")
        return self._runtime.encode(self._titles, self._runtime.encoder)

    @cached_property
    def _dates(self) -> np.ndarray:
        return np.array([[item.date] for item in self.dataset.items], np.float64)


def _one_threshold() -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_depth=1, random_state=0)


# Logistic regression keeps scikit-learn's defaults, which give the paper's figure.
_CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "naive-bayes": lambda: MultinomialNB(alpha=5),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "distilbert": lambda: make_pipeline(
        StandardScaler(), LogisticRegression(C=0.01, max_iter=1000)
    ),
    "date": _one_threshold,
    "size": _one_threshold,
}


def _needs(name: str) -> set[str]:
    if name == "date":
        return {"dates"}
    return {"words"} if name in TEXT else {"shares", "words"} if "+" in name else {"shares"}
