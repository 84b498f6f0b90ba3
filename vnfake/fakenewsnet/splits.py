"""Which items a model learns from, is validated on and is tested on."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import SIDES, Dataset
from vnfake.training.splits import TEST_SHARE, UNLABELLED, draw

VALIDATION_SHARE = 0.15  # of the labelled items outside the test set
FEWEST = 2  # training items of each class


@dataclass(frozen=True)
class Split:
    """Row numbers. ``overlap`` counts test items that have a copy on another side."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    given: bool = False
    overlap: int = 0

    @property
    def seen(self) -> np.ndarray:
        return np.union1d(self.train, self.validation)


def split(dataset: Dataset, groups: np.ndarray, seed: int, flagged: Collection[str] = ()) -> Split:
    """The data's own sides where it has them. The others are drawn, keeping copies together.

    The items whose ids are in ``flagged`` had their label from feedback, and always train.
    """
    y = dataset.classes()
    fixed = np.array([item.id in flagged for item in dataset.items])
    own = {s: np.array([item.split == s for item in dataset.items]) for s in SIDES}
    free = (y >= 0) & ~np.isin(groups, groups[fixed])
    test = np.flatnonzero(own["test"] & free)
    if not (given := len(test) > 0):
        pool = np.flatnonzero(free & ~np.isin(groups, groups[own["validation"]]))
        test = draw(pool, y, groups, TEST_SHARE, seed)
    rest = np.setdiff1d(np.flatnonzero((y >= 0) & ~(own["test"] & ~fixed)), test)
    validation = np.flatnonzero(own["validation"] & free)
    if not len(validation):
        validation = hold_out(rest[free[rest]], y, groups, VALIDATION_SHARE, seed + 1)
    train = np.setdiff1d(rest, validation)
    require_enough(y[train], f"{dataset.name} has {np.sum(y >= 0):,} labelled items, which")
    overlap = int(np.isin(groups[test], groups[rest]).sum())
    if not len(test) or not len(validation):
        raise VnfakeError(f"{dataset.name} has too few distinct items to test on. Label more.")
    return Split(train, validation, test, given, overlap)


def hold_out(
    rows: np.ndarray, y: np.ndarray, groups: np.ndarray, share: float, seed: int
) -> np.ndarray:
    """Whole groups that make up ``share`` of each class among ``rows``."""
    among = np.full(len(y), UNLABELLED)
    among[rows] = y[rows]
    return draw(rows, among, groups, share, seed)


def can_train(y: np.ndarray, fewest: int = FEWEST) -> bool:
    """Whether each class has enough items among these."""
    return np.bincount(y, minlength=2).min() >= fewest


def require_enough(y: np.ndarray, subject: str) -> None:
    """Refuse training classes that are too few. ``subject`` begins the message."""
    if not can_train(y):
        real, fake = np.bincount(y, minlength=2)
        raise VnfakeError(
            f"{subject} leaves {fake:,} fake and {real:,} real to train on. Training needs "
            f"{FEWEST} of each, besides those held out. Add labelled items."
        )
