"""Finding near-copies (reprints, light edits) among texts, with MinHash.

A shingle is a run of three syllables. Two texts are linked when MinHash puts the Jaccard
similarity of their shingles at one half or more, and a group is a connected set of links. Time is
linear in the number of texts, even where thousands copy one another.
"""

import re
import zlib
from functools import lru_cache

import numpy as np
from rensa import RMinHash
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from vnfake.text.normalize import normalize

SIMILARITY = 0.5
BANDS, BAND_WIDTH = 42, 3  # a pair at the threshold shares a band with probability 0.996
HASHES = BANDS * BAND_WIDTH
RECIPE = f"minhash 3 {RMinHash.ALGORITHM_VERSION}"

_SYLLABLE = re.compile(r"[^\W_]+")
_MIX = np.uint64(0x9E3779B97F4A7C15)


def signature(text: str) -> bytes:
    """The text's MinHash signature: ``HASHES`` unsigned 32-bit numbers."""
    shingles = _shingles(text)
    sketch = RMinHash.digest_matrix_from_flat_token_hashes(shingles, [0, len(shingles)], HASHES, 0)
    return np.array(sketch.to_rows(), "<u4").tobytes()


def are_near_copies(one: str, other: str) -> bool:
    """Whether two texts are similar enough to be linked, by their exact Jaccard similarity."""
    first, second = set(_shingles(one).tolist()), set(_shingles(other).tolist())
    return len(first & second) >= SIMILARITY * len(first | second)


def group_numbers(joined_signatures: bytes | bytearray) -> np.ndarray:
    """A group number for each signature, from 0. Their order changes no text's number."""
    order = np.argsort(np.frombuffer(joined_signatures, f"S{4 * HASHES}"))
    signatures = np.frombuffer(joined_signatures, "<u4").reshape(-1, HASHES)
    links = np.hstack([_links(signatures, order, band) for band in np.hsplit(signatures, BANDS)])
    position = np.argsort(order)
    graph = coo_matrix((np.ones(links.shape[1]), position[links]), shape=(len(order),) * 2)
    return connected_components(graph, directed=False)[1][position]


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


def _links(signatures: np.ndarray, order: np.ndarray, band: np.ndarray) -> np.ndarray:
    """Similar pairs that sort next to each other with an equal band; ties keep ``order``."""
    order = order[np.lexsort(band[order].T)]
    pairs = np.stack([order[:-1], order[1:]])
    pairs = pairs[:, (band[pairs[0]] == band[pairs[1]]).all(axis=1)]
    return pairs[:, (signatures[pairs[0]] == signatures[pairs[1]]).mean(axis=1) >= SIMILARITY]
