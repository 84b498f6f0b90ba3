"""What a share says about how the news spread. Only differences of times are used.

No value depends on an absolute date, an id, or the order of shares made in the same second.
"""

from collections import Counter

import numpy as np

from vnfake.fakenewsnet.items import NEWS, Item
from vnfake.fakenewsnet.trees import depths

# Seconds since the first share, the parent, and publication; to the share before and after.
DELAYS = ("delay", "parent delay", "published delay", "gap before", "gap after")
COUNTS = ("earlier", "later", "same second", "depth", "children", "same user", "size")
WINDOWS = (10, 100, 1_000, 10_000, 100_000)  # how many shares fall within so many seconds
NAMES = (*DELAYS, *COUNTS, *(f"within {seconds} s" for seconds in WINDOWS))


def features(item: Item) -> np.ndarray:
    """Each value as log(1 + value), of shape (shares, ``NAMES``). NaN where it is unknown."""
    shares = item.shares
    time, parent, size = shares.time, shares.parent, len(shares)
    known = time[~np.isnan(time)]
    padded = np.concatenate([[np.nan], known, [np.nan]])
    earlier, through = np.searchsorted(known, time, "left"), np.searchsorted(known, time, "right")
    unknown = time * 0  # NaN for a share with no time, else 0
    by_user = Counter(shares.users)
    columns = [
        time - padded[1],
        np.where(parent == NEWS, np.nan, time - time[parent]),
        time - (np.nan if item.published is None else item.published),
        time - padded[earlier],
        padded[through + 1] - time,
        earlier + unknown,
        len(known) - through + unknown,
        through - earlier + unknown,
        depths(parent),
        np.bincount(parent[parent != NEWS], minlength=size),
        np.array([by_user[user] if user else np.nan for user in shares.users]),
        np.full(size, size),
        *(
            np.searchsorted(known, time + w, "right") - np.searchsorted(known, time - w) + unknown
            for w in WINDOWS
        ),
    ]
    return np.log1p(np.maximum(np.stack(columns, axis=1), 0)).astype(np.float32)
