"""The graph model and the text model together. Their log-odds add."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.utils.class_weight import compute_sample_weight

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset
from vnfake.fakenewsnet.models.base import ItemClassifier, Runtime
from vnfake.fakenewsnet.models.graph_model import GraphModel
from vnfake.fakenewsnet.models.text_model import TextModel
from vnfake.fakenewsnet.splits import FEWEST, can_train

# The graph weight's logarithm has a normal prior around 0, and is looked for within bounds.
_PRIOR_PRECISION = 4
_LOG_WEIGHT_BOUNDS = (-4, 1)


class LogOdds(NamedTuple):
    """Of fake, from the shares, the words and both. NaN where one has nothing to go on."""

    graph: np.ndarray
    text: np.ndarray
    joint: np.ndarray


class Detector(ItemClassifier):
    """Judges an item by its shares, its words or both. Its parameters are ``GraphModel``'s.

    Attributes
    ----------
    graph_, text_ : the two models; either is None where the training items had nothing for it
    graph_weight_ : multiplies the graph model's log-odds, which run high when it had few items
    """

    graph_: GraphModel | None
    text_: TextModel | None
    graph_weight_: float

    def __init__(
        self, name: str, runtime: Runtime, seed: int = 0, pretrained: GraphModel | None = None
    ) -> None:
        self.name, self.runtime, self.seed, self.pretrained = name, runtime, seed, pretrained

    def fit(
        self, training: Dataset, weight: np.ndarray, validation: Dataset, *, curves: bool = True
    ) -> Self:
        """Learn from labelled items. It is never handed a test item.

        Parameters
        ----------
        training : the items to learn from
        weight : each one's weight in the loss, of shape (items,)
        validation : the items that set ``graph_weight_``, or stop the paper's recipe
        curves : whether to score them after every epoch, even if nothing depends on it
        """
        self.graph_, self.text_, self.graph_weight_ = None, fit_text(training, weight), 1.0
        has_shares, validation = training.sizes() > 0, validation.subset(validation.sizes() > 0)
        if can_train(training.classes()[has_shares]):
            graph = GraphModel(self.name, self.runtime, self.seed, self.pretrained)
            watch = validation.items and (curves or graph.recipe.as_published)
            self.graph_ = graph.fit(
                training.subset(has_shares), weight[has_shares], validation if watch else None
            )
            if validation.items and self.adds_text:
                self.graph_weight_ = _graph_weight(self.log_odds(validation), validation.classes())
        elif not self.text_:
            raise VnfakeError(
                f"Training needs {FEWEST} fake and {FEWEST} real items with shares, or with words."
            )
        return self

    @property
    def adds_text(self) -> bool:
        """Whether words count for an item that the graph model judges. In the paper they do not."""
        return self.graph_ is not None and not self.graph_.recipe.as_published

    def log_odds(self, dataset: Dataset, use_graph: np.ndarray | bool = True) -> LogOdds:
        """Each part's log-odds, of shape (items,). ``use_graph`` says whose shares may count."""
        graph, text = np.full((2, len(dataset.items)), np.nan)
        if self.text_ and dataset.items:
            text = self.text_.decision_function(dataset)
        if self.graph_ and (rows := (dataset.sizes() > 0) & use_graph).any():
            graph[rows] = self.graph_weight_ * self.graph_.decision_function(dataset.subset(rows))
        both = graph + np.nan_to_num(text) if self.adds_text else graph
        return LogOdds(graph, text, np.where(np.isnan(graph), text, both))

    def decision_function(self, dataset: Dataset) -> np.ndarray:
        """The joint log-odds of fake, of shape (items,)."""
        return self.log_odds(dataset).joint

    def export_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted state as JSON values and arrays."""
        graph, arrays = self.graph_.export_state() if self.graph_ else (None, {})
        header = {"graph": graph, "text": bool(self.text_), "trust": self.graph_weight_}
        return header, arrays | (self.text_.export_state() if self.text_ else {})

    def load_state(self, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """Take the fitted state that ``export_state`` gave."""
        graph = header["graph"]
        self.graph_ = GraphModel.load_state(graph, arrays, self.runtime) if graph else None
        self.text_ = TextModel.load_state(arrays) if header["text"] else None
        self.graph_weight_ = header["trust"]
        return self


def fit_text(
    training: Dataset, weight: np.ndarray, calibration: np.ndarray | None = None
) -> TextModel | None:
    """A text model of the items that have words, or None if they are too few."""
    rows = training.has_words()
    if not can_train(training.classes()[rows]):
        return None
    return TextModel(calibration).fit(training.subset(rows), weight[rows])


def balanced_losses(log_odds: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each item's cross-entropy, with the two classes weighing the same."""
    against_label = np.nan_to_num(log_odds) * (1 - 2 * y)
    return np.logaddexp(0, against_label) * compute_sample_weight("balanced", y)


def _graph_weight(log_odds: LogOdds, y: np.ndarray) -> float:
    """The weight with the least validation loss, under a log-normal prior around 1."""

    def cost(log_weight: float) -> float:
        joint = np.exp(log_weight) * log_odds.graph + np.nan_to_num(log_odds.text)
        return balanced_losses(joint, y).sum() + _PRIOR_PRECISION / 2 * log_weight**2

    best = minimize_scalar(cost, bounds=_LOG_WEIGHT_BOUNDS, method="bounded")
    return float(np.exp(best.x))
