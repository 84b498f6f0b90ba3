"""How well labels can be guessed without reading the text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from vnfake.models.metadata import NumericColumns

FOLDS = 10
MIN_LABELS = 10
MIN_LABELS_TO_MISLEAD = 20  # with fewer, chance often halves the errors
# The share of the errors of guessing that a shortcut may still make, if it ...
MISLEADS = 0.5
RESTATES = 0.2
MAX_RANGES = 8
MIN_IN_RANGE = 5


@dataclass(frozen=True)
class Shortcut:
    """A way to guess ``n`` labels. ``majority`` is the accuracy of guessing the larger class.

    ``accuracy`` is cross-validated. It is never below ``majority``, as one can always guess.
    """

    name: str
    n: int
    accuracy: float
    majority: float

    @property
    def misleads(self) -> bool:
        """Whether it removes at least half of the errors of guessing."""
        halves_errors = 1 - self.accuracy <= MISLEADS * (1 - self.majority)
        return halves_errors and self.n >= MIN_LABELS_TO_MISLEAD

    @property
    def restates(self) -> bool:
        """Whether it is nearly the label itself, even if it had made one more error."""
        errors, guessing = (round(self.n * (1 - share)) for share in (self.accuracy, self.majority))
        return errors + 1 <= RESTATES * guessing


def by_category(name: str, values: np.ndarray, y: np.ndarray) -> Shortcut | None:
    """Guess the commonest label of the article's category. An empty string is unknown.

    Categories with a single article count as one. Gives None if there are too few labels.
    """
    known = (y >= 0) & (values != "")
    _, member, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    codes = np.where(sizes[member] == 1, -1, member)
    return _cross_validated(name, DecisionTreeClassifier(random_state=0), codes, y[known])


def by_number(name: str, values: np.ndarray, y: np.ndarray) -> Shortcut | None:
    """Guess from which of a few ranges the value falls in. NaN is unknown."""
    known = (y >= 0) & ~np.isnan(values)
    tree = DecisionTreeClassifier(
        max_leaf_nodes=MAX_RANGES, min_samples_leaf=MIN_IN_RANGE, random_state=0
    )
    return _cross_validated(name, tree, values[known], y[known])


def by_column(name: str, cells: Mapping[int, Any], y: np.ndarray) -> Shortcut | None:
    """The best guess from an imported column, whose ``cells`` are given by row number.

    It is read as categories and as numbers, both where it is filled and with empty cells as one
    more value: a column that is filled only for fakes gives them away too.
    """
    rows = [{name: cells[row]} if row in cells else {} for row in range(len(y))]
    texts = np.array([str(row.get(name, "")) for row in rows], object)
    tried = [by_category(name, texts, y)]
    if len(cells) < len(y):
        tried.append(by_category(name, np.where(texts == "", "(empty)", texts), y))
    if (numeric := NumericColumns.fit(rows)).names:
        tried.append(by_number(name, np.arcsinh(numeric.values(rows)[:, 0]), y))
    return max(filter(None, tried), key=_strength, default=None)


def one_of_each_group(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """``y`` with one label left in each group of near-copies, so that none predicts its copy."""
    labelled = np.flatnonzero(y >= 0)
    _, first = np.unique(groups[labelled], return_index=True)
    return np.where(np.isin(np.arange(len(y)), labelled[first]), y, -1)


def _strength(shortcut: Shortcut) -> tuple[bool, float]:
    return shortcut.restates, (shortcut.accuracy - shortcut.majority) / (1 - shortcut.majority)


def _cross_validated(
    name: str, tree: DecisionTreeClassifier, values: np.ndarray, y: np.ndarray
) -> Shortcut | None:
    """Folds are stratified: otherwise hiding a fake leaves fewer fakes, and misleads the guess."""
    smaller, larger = sorted(np.bincount(y, minlength=2).tolist())
    if len(y) < MIN_LABELS or smaller < 2:
        return None
    folds = StratifiedKFold(min(FOLDS, smaller), shuffle=True, random_state=0)
    right = int(np.sum(cross_val_predict(tree, values[:, None], y, cv=folds) == y))
    return Shortcut(name, len(y), max(right, larger) / len(y), larger / len(y))
