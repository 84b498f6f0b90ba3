"""From rows of shares to a tree. What cannot be part of one is mended and reported by row."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.fakenewsnet.items import NEWS, Cascade, Share
from vnfake.store import ImportReport

MAX_SHARES = 500_000  # of one item


def check_size(shares: int, place: str) -> None:
    """Refuse an item with more shares than the limit."""
    if shares > MAX_SHARES:
        raise VnfakeError(
            f"{place}: the item has over {MAX_SHARES:,} shares. Keep only its earliest ones."
        )


def build_cascade(
    shares: Sequence[Share], width: int, published: float | None, report: ImportReport
) -> Cascade:
    """Join an item's shares into a tree, which is the same for any order of the rows.

    ``width`` is the number of profile columns, and ``published`` the item's Unix time.
    """
    check_size(len(shares), shares[-1].place if shares else "")
    ordered = _distinct(sorted(shares, key=_order), report)
    position = {share.id: n for n, share in enumerate(ordered) if share.id}
    parent = np.array([position.get(share.parent, NEWS) for share in ordered], np.int64)
    for share in ordered:
        if share.parent and share.parent not in position:
            report.note("unknown parent, so attached to the news", share.place)
    for n in _cycles(parent):
        report.note("in a cycle of parents, so attached to the news", ordered[n].place)
        parent[n] = NEWS

    time = np.array([share.time for share in ordered], np.float64)
    before = np.where(parent == NEWS, np.nan if published is None else published, time[parent])
    for n in np.flatnonzero(time < before).tolist():
        what = "the news was published" if parent[n] == NEWS else "its parent"
        report.note(f"negative delay (shared before {what}), so counted as none", ordered[n].place)

    profile = np.full((len(ordered), width), np.nan, np.float32)
    for n, share in enumerate(ordered):
        if len(share.profile):
            profile[n] = share.profile
    ids, users, bios = ([getattr(s, part) for s in ordered] for part in ("id", "user", "bio"))
    return Cascade(ids, users, bios, time, parent, profile)


def new_shares(known: Sequence[Share], shares: Iterable[Share]) -> list[Share]:
    """The ``shares`` that are not among ``known``: by id or, without one, by time and user."""
    left = Counter(map(_identity, known))
    new = []
    for share in shares:
        if left[_identity(share)] > 0:
            left[_identity(share)] -= 1
        else:
            new.append(share)
    return new


def depths(parent: np.ndarray) -> np.ndarray:
    """Steps from each share to the news, by pointer jumping: log(depth) passes."""
    depth, above = np.ones(len(parent), np.int64), parent.copy()
    while len(inner := np.flatnonzero(above != NEWS)):
        depth[inner] += depth[above[inner]]
        above[inner] = above[above[inner]]
    return depth


def _identity(share: Share) -> object:
    return share.id or (_moment(share), share.user)


def _moment(share: Share) -> float:
    return share.time if share.time == share.time else np.inf


def _order(share: Share) -> tuple[object, ...]:
    profile = np.asarray(share.profile, np.float32).tobytes() if len(share.profile) else b""
    return _moment(share), share.id, share.user, share.parent, share.bio, profile


def _distinct(shares: list[Share], report: ImportReport) -> list[Share]:
    kept, seen = [], set()
    for share in shares:
        if share.id in seen:
            report.skip("share id repeated, so only its earliest row was kept", share.place)
            continue
        kept.append(share)
        if share.id:
            seen.add(share.id)
    return kept


def _cycles(parent: np.ndarray) -> list[int]:
    """The earliest share of each cycle."""
    if (parent < np.arange(len(parent))).all():
        return []
    above, walk_of, earliest = parent.tolist(), [-1] * len(parent), []
    for start in range(len(above)):
        node, path = start, []
        while node != NEWS and walk_of[node] < 0:
            walk_of[node] = start
            path.append(node)
            node = above[node]
        if node != NEWS and walk_of[node] == start:
            earliest.append(min(path[path.index(node) :]))
    return earliest
