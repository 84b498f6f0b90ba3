"""The graph model and the text model together. Their log-odds add."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.utils.class_weight import compute_sample_weight

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.graph_model import GraphModel, Tools
from vnfake.fakenewsnet.models.text_model import TextModel
from vnfake.fakenewsnet.splits import FEWEST
from vnfake.models.optimization import History


class Logits(NamedTuple):
    """Log-odds of fake from the shares, the words and both. NaN where one has nothing to go on."""

    graph: np.ndarray
    text: np.ndarray
    joint: np.ndarray

    @property
    def p_fake(self) -> np.ndarray:
        return expit(np.nan_to_num(self.joint))


@dataclass(frozen=True)
class Detector:
    """Either part is missing where the training items had nothing for it.

    ``trust`` multiplies the graph model's log-odds, which run high when it had few items.
    """

    graph: GraphModel | None
    text: TextModel | None
    trust: float = 1.0

    @classmethod
    def fit(
        cls,
        recipe: str,
        training: Dataset,
        weight: np.ndarray,
        validation: Dataset,
        seed: int,
        tools: Tools,
        *,
        donor: GraphModel | None = None,
        curves: bool = True,
    ) -> tuple[Self, History]:
        """It is handed no test item. ``weight`` is each training item's in the loss."""
        graph = None
        history: History = {}
        checks = validation.subset(np.flatnonzero(validation.sizes()))
        if len(rows := usable(training, training.sizes() > 0)):
            watched = checks if checks.items and (curves or recipe == "paper") else None
            graph, history = GraphModel.fit(
                recipe, training.subset(rows), weight[rows], watched, seed, tools, donor
            )
        detector = cls(graph, fit_text(training, weight))
        if not graph and not detector.text:
            raise VnfakeError(
                f"Training needs {FEWEST} fake and {FEWEST} real items with shares, or with words."
            )
        if graph and checks.items and not graph.inputs.plain:
            trust = _trust(detector.logits(checks, tools), checks.classes())
            detector = replace(detector, trust=trust)
        return detector, history

    def logits(self, dataset: Dataset, tools: Tools, use: np.ndarray | bool = True) -> Logits:
        """``use`` says for which items the graph model may speak."""
        graph, text = np.full(len(dataset.items), np.nan), np.full(len(dataset.items), np.nan)
        if self.text and dataset.items:
            text = self.text.logits(dataset.items)
        if self.graph and len(rows := np.flatnonzero((dataset.sizes() > 0) & use)):
            graph[rows] = self.trust * self.graph.logits(dataset.subset(rows), tools)
        alone = self.graph is not None and self.graph.inputs.plain
        both = graph if alone else graph + np.nan_to_num(text)
        joint = np.where(np.isnan(graph), text, both)
        return Logits(graph, text, joint)

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        graph, arrays = self.graph.pack() if self.graph else (None, {})
        header = {"graph": graph, "text": bool(self.text), "trust": self.trust}
        return header, arrays | (self.text.pack() if self.text else {})

    @classmethod
    def unpack(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        graph = GraphModel.unpack(header["graph"], arrays) if header["graph"] else None
        return cls(graph, TextModel.unpack(arrays) if header["text"] else None, header["trust"])


def usable(dataset: Dataset, able: np.ndarray) -> np.ndarray:
    """The rows marked ``able``, or none if too few of them are of either class."""
    enough = np.bincount(dataset.classes()[able], minlength=2).min() >= FEWEST
    return np.flatnonzero(able & enough)


def fit_text(
    training: Dataset, weight: np.ndarray, calibration: np.ndarray | None = None
) -> TextModel | None:
    rows = usable(training, np.array([item.has_words for item in training.items], bool))
    if not len(rows):
        return None
    worded = training.subset(rows)
    return TextModel.fit(worded.items, worded.classes(), weight[rows], calibration)


def losses(logit: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each item's cross-entropy, with the two classes weighing the same."""
    signed = np.nan_to_num(logit) * (1 - 2 * y)
    return np.logaddexp(0, signed) * compute_sample_weight("balanced", y)


def _trust(logits: Logits, y: np.ndarray) -> float:
    """The factor with the least validation loss, under a log-normal prior around 1."""

    def cost(power: float) -> float:
        joint = np.exp(power) * logits.graph + np.nan_to_num(logits.text)
        return losses(joint, y).sum() + 2 * power**2

    return float(np.exp(minimize_scalar(cost, bounds=(-4, 1), method="bounded").x))
