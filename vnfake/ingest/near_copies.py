"""The corpus's groups of near-copies, which a split must keep together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from vnfake.progress import Advance, track
from vnfake.store.article import LABELS, Article, Label
from vnfake.store.cache import cached
from vnfake.store.workspace import Workspace
from vnfake.text import minhash

CHUNK = 4096  # texts in memory at once


@dataclass(frozen=True, slots=True)
class NearCopies:
    """The groups of two or more. ``conflicts`` lists the ids of those labelled both ways."""

    groups: int
    articles: int
    conflicts: list[list[str]]


def near_copy_groups(workspace: Workspace, articles: Iterable[Article]) -> np.ndarray:
    """A group number for each article. An article with no near-copy is a group of its own.

    The numbers follow from the texts alone, whatever their order or their ids.
    """

    def compute(missing: list[str]) -> Iterator[bytes]:
        return map(minhash.signature, missing)

    texts = (article.content for article in articles)
    signatures = bytearray()
    while chunk := list(islice(texts, CHUNK)):
        signatures += b"".join(cached(workspace.cache_file, minhash.RECIPE, chunk, compute, CHUNK))
    return minhash.group_numbers(signatures)


def near_copies(workspace: Workspace) -> NearCopies:
    """Group the whole corpus, without holding its text in memory, and sum up the groups."""
    seen: list[tuple[str, Label | None]] = []

    def noting(articles: Iterable[Article], advance: Advance) -> Iterator[Article]:
        for article in articles:
            seen.append((article.id, article.checked_label))
            advance(1)
            yield article

    with (
        workspace.corpus(create=True) as corpus,
        track("Finding near-copies", corpus.counts().articles) as advance,
    ):
        numbers = near_copy_groups(workspace, noting(corpus.articles(), advance))
    members: defaultdict[int, dict[str, Label | None]] = defaultdict(dict)
    for index in np.flatnonzero(np.bincount(numbers)[numbers] > 1):
        members[numbers[index]].update([seen[index]])
    return NearCopies(
        groups=len(members),
        articles=sum(map(len, members.values())),
        conflicts=[list(group) for group in members.values() if {*LABELS} <= {*group.values()}],
    )
