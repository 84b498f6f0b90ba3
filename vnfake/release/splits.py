"""The fixed splits of a release."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vnfake.store import LABELS, Article
from vnfake.training.splits import TEST_SHARE, UNLABELLED, classes, draw

VALIDATION_SHARE = 0.1
SPLITS = ("train", "validation", "test", "assumed", "unlabelled")


def assign_splits(articles: Sequence[Article], groups: np.ndarray) -> list[str]:
    """The split of each article. The checked articles of one group share theirs.

    A data set's own sides stand, but a group that it divides goes whole to the side nearest
    test. The other checked articles are drawn as ``vnfake train --seed 0`` draws its test set.
    """
    y = classes(articles)
    sides: defaultdict[int, str] = defaultdict(lambda: "train")
    for row in np.flatnonzero(y >= 0).tolist():
        if own := articles[row].split:
            sides[groups[row]] = max(sides[groups[row]], own, key=SPLITS.index)
    if "test" not in sides.values():  # with no test side, it is not a split
        sides.clear()
    free = np.where(np.isin(groups, list(sides)), UNLABELLED, y)
    for seed, (side, share) in enumerate((("test", TEST_SHARE), ("validation", VALIDATION_SHARE))):
        rows = np.flatnonzero((y >= 0) & ~np.isin(groups, list(sides)))
        chosen = draw(_spare(rows, y, groups), free, groups, share, seed)
        sides.update(dict.fromkeys(groups[chosen].tolist(), side))

    def split(article: Article, side: str) -> str:
        if article.checked_label:
            return side
        return "assumed" if article.assumed and side == "train" else "unlabelled"

    return [split(a, sides[group]) for a, group in zip(articles, groups, strict=True)]


def _spare(rows: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """``rows``, less the last group of a class, which must be left to train on."""
    spare = rows
    for label in range(len(LABELS)):
        holding = np.unique(groups[rows[y[rows] == label]])
        if len(holding) == 1:
            spare = spare[groups[spare] != holding[0]]
    return spare
