"""Which items are copies of each other, so that a split can keep them on one side."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from vnfake.fakenewsnet.items import Item

_MOST_STORIES = 20  # a tweet under more stories than this says nothing of which are the same


def copy_groups(items: Sequence[Item]) -> np.ndarray:
    """A group number for each item. Copies have one story, or most of one's shares in common.

    The numbers follow from what the items hold, and not from their order or their ids.
    """
    pairs = np.array([*_same_story(items), *_same_shares(items)], np.int64).reshape(-1, 2)
    graph = sp.coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), (len(items), len(items)))
    count, component = connected_components(graph, directed=False)
    ranks = np.argsort(np.argsort(list(map(_content_hash, items)), kind="stable"))
    lowest = np.full(count, len(items))
    np.minimum.at(lowest, component, ranks)
    return lowest[component]


def _same_story(items: Sequence[Item]) -> Iterator[tuple[int, int]]:
    first: dict[str, int] = {}
    for n, item in enumerate(items):
        if story := item.story:
            yield n, first.setdefault(story, n)


def _same_shares(items: Sequence[Item]) -> Iterator[tuple[int, int]]:
    """An id alone could be a counter within each item, so it must come with the same time."""
    holders = defaultdict(list)
    for n, item in enumerate(items):
        shares = item.shares
        for id_, time, user in zip(shares.ids, shares.time.tolist(), shares.users, strict=True):
            if id_ and time == time:
                holders[id_, time, user].append(n)
    few = (rows for rows in holders.values() if 1 < len(rows) <= _MOST_STORIES)
    for pair, common in Counter(pair for rows in few for pair in combinations(rows, 2)).items():
        if 2 * common > min(len(items[n].shares) for n in pair):
            yield pair


def _content_hash(item: Item) -> str:
    """Of the headline or, for an item with no words, of its shares' times and profiles."""
    if item.has_words:
        return hashlib.sha256(item.headline.encode()).hexdigest()
    values = item.shares.time, np.sort(item.shares.profile, axis=0), np.array(item.root_profile)
    return hashlib.sha256(b"".join(part.tobytes() for part in values)).hexdigest()
