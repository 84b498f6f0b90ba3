"""Which items a model learns from, is validated on and is tested on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import SIDES, Dataset, Item
from vnfake.training.splits import TEST_SHARE, quota, take

VALIDATION_SHARE = 0.15  # of the labelled items outside the test set
FEWEST = 2  # training items of each class

_MOST_STORIES = 20  # a tweet under more stories than this says nothing of which are the same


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


def copies(items: Sequence[Item]) -> np.ndarray:
    """A group number for each item. Copies have one title, or most of one's shares in common."""
    first: dict[str, int] = {}
    links = [
        (n, first.setdefault(key, n)) for n, key in enumerate(item.story for item in items) if key
    ]
    # An id alone could be a counter within each item, so it must come with the same time.
    holders = defaultdict(list)
    for n, item in enumerate(items):
        for share in zip(
            item.shares.ids, item.shares.time.tolist(), item.shares.users, strict=True
        ):
            if share[0] and share[1] == share[1]:
                holders[share].append(n)
    few = (rows for rows in holders.values() if 1 < len(rows) <= _MOST_STORIES)
    for pair, common in Counter(pair for rows in few for pair in combinations(rows, 2)).items():
        if 2 * common > min(len(items[n].shares) for n in pair):
            links.append(pair)
    ends = np.array(links, np.int64).reshape(-1, 2).T
    graph = sp.coo_matrix((np.ones(len(links)), tuple(ends)), (len(items), len(items)))
    return connected_components(graph, directed=False)[1]


def split(dataset: Dataset, groups: np.ndarray, seed: int, taught: Collection[str] = ()) -> Split:
    """The data's own sides where it has them. The others are drawn, keeping copies together.

    The items whose ids are in ``taught`` had their label from feedback, and always train.
    """
    y = dataset.classes()
    fixed = np.array([item.id in taught for item in dataset.items])
    own = {s: np.array([item.split == s for item in dataset.items]) for s in SIDES}
    free = (y >= 0) & ~np.isin(groups, groups[fixed])
    test = np.flatnonzero(own["test"] & free)
    if not (given := len(test) > 0):
        pool = np.flatnonzero(free & ~np.isin(groups, groups[own["validation"]]))
        test = take(pool, y, groups, quota(y, TEST_SHARE), seed)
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
    return take(rows, y, groups, quota(y[rows], share), seed)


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
