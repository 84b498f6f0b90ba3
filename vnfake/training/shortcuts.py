"""How well labels can be guessed without reading the text."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

_ENOUGH = 20


@dataclass(frozen=True)
class Shortcut:
    """``accuracy`` is cross-validated; ``majority`` is that of guessing the larger class."""

    name: str
    n: int
    accuracy: float
    majority: float

    @property
    def misleads(self) -> bool:
        """Whether it removes at least half of the errors of guessing."""
        return 1 - self.accuracy <= (1 - self.majority) / 2


def by_category(name: str, values: np.ndarray, y: np.ndarray) -> Shortcut | None:
    """Guess the commonest label of the article's category; for a lone one, of other lone ones."""
    known = (y >= 0) & (values != "")
    values, y = values[known], y[known]
    if not _worth_trying(y):
        return None
    _, member, sizes = np.unique(values, return_inverse=True, return_counts=True)
    sign = 2 * y - 1
    member = np.where(sizes[member] == 1, len(sizes), member)
    others = np.bincount(member, sign)[member] - sign
    held_out = (np.where(others == 0, sign.sum(), others) > 0) == y
    return _shortcut(name, y, held_out)


def by_number(name: str, values: np.ndarray, y: np.ndarray) -> Shortcut | None:
    """Guess from which of up to eight ranges the value falls in. NaN is unknown."""
    known = (y >= 0) & ~np.isnan(values)
    column, y = values[known, None], y[known]
    if not _worth_trying(y):
        return None
    tree = DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=5, random_state=0)
    held_out = cross_val_predict(tree, column, y, cv=KFold(10, shuffle=True, random_state=0)) == y
    return _shortcut(name, y, held_out)


def _worth_trying(y: np.ndarray) -> bool:
    return len(y) >= _ENOUGH and 0 < y.sum() < len(y)


def _shortcut(name: str, y: np.ndarray, held_out: np.ndarray) -> Shortcut:
    majority = float(max(y.mean(), 1 - y.mean()))
    return Shortcut(name, len(y), float(held_out.mean()), majority)
