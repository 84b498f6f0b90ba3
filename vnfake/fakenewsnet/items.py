"""News items and their shares. An item is a tree, with the news at the root."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from vnfake.store import LABELS, Label, Terms
from vnfake.text.names import name_key

NEWS = -1  # the parent of a share of the news itself
SIDES = ("train", "validation", "test")
HEADLINE_LENGTH = 300  # characters

_STORY_LENGTH = 1000  # characters of a text that stand for a missing title


class Share(NamedTuple):
    """A share as a file gives it. ``parent`` is a share's id, and ``place`` is for messages."""

    id: str = ""
    time: float = np.nan
    parent: str = ""
    user: str = ""
    bio: str = ""
    profile: Sequence[float] | np.ndarray = ()
    place: str = ""


@dataclass(frozen=True, slots=True)
class Cascade:
    """An item's tree of shares, earliest first. Unknown numbers are NaN; unknown words, empty."""

    ids: list[str]
    users: list[str]
    bios: list[str]
    time: np.ndarray  # Unix seconds
    parent: np.ndarray  # a position in this cascade, or NEWS
    profile: np.ndarray  # shares x the data set's profile columns

    def __len__(self) -> int:
        return len(self.ids)

    def records(self) -> list[Share]:
        """The shares one by one, as a file would give them."""
        parents = ["" if parent == NEWS else self.ids[parent] for parent in self.parent]
        columns = (self.ids, self.time.tolist(), parents, self.users, self.bios, self.profile)
        return [Share(*cells) for cells in zip(*columns, strict=True)]

    def first(self, count: int) -> Self:
        """The cascade as it stood after ``count`` shares."""
        parent = np.where(self.parent[:count] < count, self.parent[:count], NEWS)
        words = (self.ids[:count], self.users[:count], self.bios[:count])
        return type(self)(*words, self.time[:count], parent, self.profile[:count])


NO_SHARES = Cascade([], [], [], np.empty(0), np.empty(0, np.int64), np.empty((0, 0), np.float32))


@dataclass(frozen=True, slots=True)
class Item:
    """A news item with its shares.

    ``root_profile`` holds the news node's values for the profile columns. Only UPFD gives them.
    """

    id: str
    title: str = ""
    text: str = ""
    url: str = ""
    source: str = ""
    published: float | None = None
    label: Label | None = None
    split: str | None = None
    root_profile: tuple[float, ...] = ()
    shares: Cascade = NO_SHARES

    @property
    def has_words(self) -> bool:
        return bool(self.title or self.text)

    @property
    def headline(self) -> str:
        """The title, else the opening of the text."""
        return self.title or self.text[:HEADLINE_LENGTH]

    @property
    def story(self) -> str:
        """What copies of an item have in common: the title, else the text, however it is typed."""
        return name_key(self.title or self.text[:_STORY_LENGTH])

    @property
    def date(self) -> float | None:
        """When it was first shared, else published. For splits and reports, never for a model."""
        timed = len(self.shares) and not np.isnan(self.shares.time[0])
        return float(self.shares.time[0]) if timed else self.published


@dataclass(frozen=True, slots=True)
class Dataset:
    """Items in order of id.

    ``columns`` names the profile values of every share. ``terms`` is None where they are unknown.
    """

    name: str
    items: list[Item]
    columns: list[str] = field(default_factory=list)
    terms: Terms | None = None

    def ids(self) -> list[str]:
        """The id of each item."""
        return [item.id for item in self.items]

    def classes(self) -> np.ndarray:
        """1 for fake, 0 for real, -1 for no label."""
        return np.array([LABELS.index(i.label) if i.label else -1 for i in self.items], np.int64)

    def sizes(self) -> np.ndarray:
        """The number of shares of each item."""
        return np.array([len(item.shares) for item in self.items], np.int64)

    def has_words(self) -> np.ndarray:
        """Whether each item has a title or a text."""
        return np.array([item.has_words for item in self.items], bool)

    def subset(self, rows: Sequence[int] | np.ndarray) -> Self:
        """The items at these positions, or where this mask is true."""
        rows = np.asarray(rows)
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(self, items=[self.items[n] for n in positions])

    def with_columns(self, columns: list[str]) -> Self:
        """The same items with other profile columns. One that the data lacks is all NaN."""
        if columns == self.columns:
            return self
        position = {name: n for n, name in enumerate(self.columns)}
        picked = [position.get(name, -1) for name in columns]

        def pick(values: np.ndarray) -> np.ndarray:
            return np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)[:, picked]

        items = []
        for item in self.items:
            root = tuple(pick(np.array([item.root_profile]))[0]) if item.root_profile else ()
            shares = NO_SHARES
            if len(item.shares):
                shares = replace(item.shares, profile=pick(item.shares.profile))
            items.append(replace(item, root_profile=root, shares=shares))
        return replace(self, items=items, columns=columns)
