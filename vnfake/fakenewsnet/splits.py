"""A data set's split, and whether it leaves enough to train on."""

from collections.abc import Collection

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import Dataset
from vnfake.training.splits import Split, validated_split

FEWEST = 2  # training items of each class


def split_items(
    dataset: Dataset, groups: np.ndarray, seed: int, flagged: Collection[str] = ()
) -> Split:
    """The items whose ids are in ``flagged`` had their label from feedback, and always train."""
    y, sides = dataset.classes(), np.array([item.split or "" for item in dataset.items])
    split = validated_split(sides, y, groups, seed, np.isin(dataset.ids(), list(flagged)))
    require_enough(y[split.visible], f"{dataset.name} has {np.sum(y >= 0):,} labelled items, which")
    if not len(split.test) or not len(split.validation):
        raise VnfakeError(f"{dataset.name} has too few distinct items to test on. Label more.")
    return split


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
