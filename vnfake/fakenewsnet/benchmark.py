"""Fitting several models on the same splits, and scoring the same test items with each."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from vnfake.errors import VnfakeError
from vnfake.evaluation.predictions import Predictions
from vnfake.fakenewsnet.copies import copy_groups
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.base import Runtime
from vnfake.fakenewsnet.models.detector import Detector
from vnfake.fakenewsnet.models.graph_model import GraphModel
from vnfake.fakenewsnet.models.networks import RECIPES
from vnfake.fakenewsnet.models.text_model import TextModel
from vnfake.fakenewsnet.registry import MODELS
from vnfake.fakenewsnet.splits import can_train
from vnfake.models.text_baselines import CLASSIFIERS, fake_scores, tfidf
from vnfake.progress import track
from vnfake.training.splits import Split

ENCODER_PENALTY = 0.01  # scikit-learn's C, for the regression on an encoder's vectors

log = logging.getLogger(__name__)


class Benchmark:
    """The chosen models, and the labelled items that all of them can judge.

    With no ``models``, it takes all that the data allows. ``left_out`` counts the labelled items
    that lack the words or shares that one of them needs.
    """

    def __init__(self, dataset: Dataset, models: Sequence[str], runtime: Runtime) -> None:
        dataset = dataset.subset(dataset.classes() >= 0)
        if not dataset.items:
            raise VnfakeError(f"{dataset.name} has no labels. Import a table with a label column.")
        has = {
            "words": dataset.has_words(),
            "shares": dataset.sizes() > 0,
            "dates": np.array([item.date is not None for item in dataset.items]),
        }
        present = {need for need, rows in has.items() if can_train(dataset.classes()[rows])}
        for name in models:
            if missing := MODELS[name].needs - present:
                raise VnfakeError(f"{name} needs {min(missing)}, and {dataset.name} has too few.")
        possible = [name for name, model in MODELS.items() if model.needs <= present]
        self.models = [name for name in possible if name in models or not models]
        if not self.models:
            raise VnfakeError(f"{dataset.name} has too few items of each class. Label more.")
        kept = np.ones(len(dataset.items), bool)
        for need in {need for name in self.models for need in MODELS[name].needs} - {"dates"}:
            kept &= has[need]
        self.dataset, self.left_out = dataset.subset(kept), int((~kept).sum())
        self.y, self.groups = self.dataset.classes(), copy_groups(self.dataset.items)
        self._runtime, self._headlines = runtime, [item.headline for item in self.dataset.items]
        if "distilbert" in self.models and not models:
            try:
                _ = self._vectors
            except VnfakeError as error:
                if runtime.encoder:
                    log.warning("The DistilBERT row is left out. %s", error)
                self.models.remove("distilbert")

    def run(self, splits: Sequence[Split], task: str) -> dict[str, Predictions]:
        """Each model's predictions, with seed n on split n. ``task`` names the progress bar."""
        predictions = {name: Predictions() for name in self.models}
        with track(task, len(splits) * len(self.models)) as advance:
            for seed, split in enumerate(splits):
                for name, p_fake in self._fit_each(split, seed):
                    predictions[name].add(seed, self.y[split.test], p_fake)
                    advance(1)
        return predictions

    def _fit_each(self, split: Split, seed: int) -> Iterator[tuple[str, np.ndarray]]:
        """Each model's name, and its score of each test item."""
        sides = split.visible, split.validation, split.test
        training, validation, test = map(self.dataset.subset, sides)
        default = None  # one detector serves the two rows of the default model
        for name in self.models:
            if name in ("gatv2", "gatv2+text"):
                if default is None:
                    detector = Detector("gatv2", self._runtime, seed)
                    detector.fit(training, np.ones(len(split.visible)), validation, curves=False)
                    default = detector.log_odds(test)
                yield name, expit(default.graph if name == "gatv2" else default.joint)
            elif name in RECIPES:
                graph = GraphModel(name, self._runtime, seed)
                stops_early = graph.recipe.as_published and validation.items
                graph.fit(training, validation=validation if stops_early else None)
                yield name, graph.predict_proba(test)[:, 1]
            elif name == "text":
                yield name, TextModel().fit(training).predict_proba(test)[:, 1]
            else:
                yield name, self._baseline(name, split)

    def _baseline(self, name: str, split: Split) -> np.ndarray:
        """The scores of a scikit-learn classifier: on titles, or on one number for a shortcut."""
        if name in CLASSIFIERS:
            x, model = (
                np.array(self._headlines, object),
                make_pipeline(tfidf(), CLASSIFIERS[name]()),
            )
        elif name == "distilbert":
            regression = LogisticRegression(C=ENCODER_PENALTY, max_iter=1000)
            x, model = self._vectors, make_pipeline(StandardScaler(), regression)
        else:
            dates = [item.date for item in self.dataset.items]
            x = np.array(dates if name == "date" else self.dataset.sizes(), float)[:, None]
            model = DecisionTreeClassifier(max_depth=1, random_state=0)  # one threshold
        return fake_scores(model.fit(x[split.visible], self.y[split.visible]), x[split.test])

    @cached_property
    def _vectors(self) -> np.ndarray:
        if not (encode := self._runtime.text_encoder(self._runtime.encoder)):
            raise VnfakeError("The DistilBERT row needs an encoder. Drop --encoder none.")
        return encode(self._headlines)
