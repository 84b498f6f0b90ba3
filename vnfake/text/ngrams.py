"""Hashed n-grams of any symbols: characters, syllables, words or word shapes.

Hashing needs no vocabulary, so a new article gets its features exactly as the corpus did.
"""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from vnfake.jit import kernel

BITS = 20


def character_symbols(text: str) -> np.ndarray:
    return np.frombuffer(f"\x02{text}\x03".encode("utf-32-le"), np.uint32).copy()


def word_symbols(words: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(_symbol, words), np.uint32)


def present(sequences: Iterable[np.ndarray], longest: int) -> sp.csr_matrix:
    """Sequences x 2^BITS, with a 1 for each n-gram of up to ``longest`` symbols that occurs."""
    seen = np.zeros(1 << BITS, np.bool_)
    rows = [_distinct(symbols, longest, seen) for symbols in sequences]
    starts = np.cumsum([0, *map(len, rows)])
    ones = np.ones(starts[-1], np.float32)
    return sp.csr_matrix((ones, np.concatenate(rows), starts), (len(rows), 1 << BITS))


@kernel
def columns(symbols: np.ndarray, longest: int) -> np.ndarray:
    """At [start, n - 1], the column of the n-gram that begins at ``start``; -1 past the end."""
    found = np.full((len(symbols), longest), -1, np.int32)
    for start in range(len(symbols)):
        state = np.uint64(1)
        for n, symbol in enumerate(symbols[start : start + longest]):
            state = (state ^ (state >> np.uint64(29)) ^ symbol) * np.uint64(0x9E3779B97F4A7C15)
            found[start, n] = state >> np.uint64(64 - BITS)
    return found


@kernel
def _distinct(symbols: np.ndarray, longest: int, seen: np.ndarray) -> np.ndarray:
    found, count = columns(symbols, longest).ravel(), 0
    for column in found:
        if column >= 0 and not seen[column]:
            seen[column], found[count] = True, column
            count += 1
    for column in found[:count]:
        seen[column] = False
    return found[:count].copy()


@lru_cache(maxsize=2**17)
def _symbol(word: str) -> int:
    return zlib.crc32(word.encode())
