"""Groups of near-copies (reprints, light edits), which a split must keep together.

Two articles are linked when MinHash puts the Jaccard similarity of their three-syllable shingles
at one half or more; a group is a connected set of links. Time is linear in the corpus, even
where thousands of articles copy one another.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from rensa import RMinHash
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from vnfake.progress import Advance, track
from vnfake.store.article import LABELS, Article, Label
from vnfake.store.cache import cached
from vnfake.store.workspace import Workspace
from vnfake.text.normalize import normalize

SIMILARITY = 0.5
BANDS, BAND_WIDTH = 42, 3  # a pair at the threshold shares a band with probability 0.996
CHUNK = 4096

_SYLLABLE = re.compile(r"[^\W_]+")
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class NearCopies:
    """The groups of two or more. ``conflicts`` lists the ids of those labelled both ways."""

    groups: int
    articles: int
    conflicts: list[list[str]]


def near_copy_groups(workspace: Workspace, articles: Iterable[Article]) -> np.ndarray:
    """A group number for each article. An article with no near-copy is a group of its own."""
    recipe = f"minhash 3 {RMinHash.ALGORITHM_VERSION}"
    texts = (article.content for article in articles)
    packed = bytearray()
    while chunk := list(islice(texts, CHUNK)):
        packed += b"".join(cached(workspace.cache_file, recipe, chunk, _signatures, CHUNK))
    signatures = np.frombuffer(packed, "<u4").reshape(-1, BANDS * BAND_WIDTH)
    links = np.hstack([_links(signatures, band) for band in np.hsplit(signatures, BANDS)])
    graph = coo_matrix((np.ones(links.shape[1]), links), shape=(len(signatures),) * 2)
    return connected_components(graph, directed=False)[1]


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


def _signatures(texts: list[str]) -> Iterator[bytes]:
    for text in texts:
        shingles = _shingles(text)
        sketch = RMinHash.digest_matrix_from_flat_token_hashes(
            shingles, [0, len(shingles)], BANDS * BAND_WIDTH, 0
        )
        yield np.array(sketch.to_rows(), "<u4").tobytes()


def _shingles(text: str) -> np.ndarray:
    """A hash of each run of three syllables, or of the whole text if it has fewer."""
    packed = b"".join(map(_syllables, text.split()))
    hashes = np.frombuffer(packed, "<u4").astype(np.uint64)
    if len(hashes) < 3:
        hashes = np.array([0, 0, zlib.crc32(packed or text.encode(errors="replace"))], np.uint64)
    return ((hashes[:-2] * _MIX + hashes[1:-1]) * _MIX + hashes[2:]) * _MIX


@lru_cache(maxsize=1 << 17)
def _syllables(token: str) -> bytes:
    """A 32-bit hash of each syllable in a run of text without spaces."""
    found = _SYLLABLE.findall(normalize(token).lower())
    return b"".join(zlib.crc32(syllable.encode()).to_bytes(4, "little") for syllable in found)


def _links(signatures: np.ndarray, band: np.ndarray) -> np.ndarray:
    """Similar pairs among those that sort next to each other with an equal band."""
    order = np.lexsort(band.T)
    pairs = np.stack([order[:-1], order[1:]])
    pairs = pairs[:, (band[pairs[0]] == band[pairs[1]]).all(axis=1)]
    return pairs[:, (signatures[pairs[0]] == signatures[pairs[1]]).mean(axis=1) >= SIMILARITY]
