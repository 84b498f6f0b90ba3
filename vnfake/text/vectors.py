"""Word vectors from a GloVe, word2vec or fastText text file."""

import gzip
import logging
import lzma
import re
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.text.normalize import normalize

_HEADER = re.compile(r"(\d{1,12})\s+(\d{1,6})")
_NUMBER = re.compile(r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_LAYOUT = "Each line must be a word and then its numbers, as UTF-8 text."

log = logging.getLogger(__name__)


def read_vectors(path: Path, wanted: Collection[str]) -> tuple[list[str], np.ndarray]:
    """The ``wanted`` words that have a usable vector in the file, and those vectors.

    Keys are matched in normal form and lower case, with ``_`` between syllables; the first match
    counts. gensim is shown only the wanted lines, so a file of millions of words stays cheap.
    """
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_compressed

    try:
        with open_compressed(str(path.resolve()), encoding="utf-8-sig") as file:
            lines = dict(_wanted_lines(path, file, set(wanted)))
    except (UnicodeError, EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise VnfakeError(f"{path} is not a whole text file. {_LAYOUT}") from error
    if not lines:
        raise VnfakeError(
            f"{path} has no vector for any word of the corpus. Use Vietnamese vectors, or leave "
            "out --vectors to train them."
        )
    with tempfile.TemporaryDirectory() as folder:
        subset = Path(folder, "vectors.txt")
        subset.write_text("".join(f"{word} {row}\n" for word, row in lines.items()), "utf-8")
        loaded = KeyedVectors.load_word2vec_format(str(subset), no_header=True)

    usable = np.isfinite(loaded.vectors).all(axis=1) & loaded.vectors.any(axis=1)
    words = np.array(loaded.index_to_key, object)
    if not usable.all():
        log.warning("Left out words whose vector is zero or not finite: %s", list(words[~usable]))
    return list(words[usable]), loaded.vectors[usable]


def _wanted_lines(path: Path, file: Iterable[str], wanted: set[str]) -> Iterator[tuple[str, str]]:
    size = promised = seen = 0
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        if not size and (header := _HEADER.fullmatch(line.strip())):
            promised, size = int(header[1]), int(header[2])
            continue
        if (seen := seen + 1) == 1:
            found = len(list(takewhile(_NUMBER.fullmatch, line.split()[:0:-1])))
            if found != (size or found or 1):
                raise _bad_line(path, number, size)
            size = found
        key, *values = line.rstrip().rsplit(None, size)
        word = "_".join(normalize(key).lower().split())
        if word not in wanted:
            continue
        try:
            if len(np.array(values, np.float32)) != size:
                raise ValueError
        except ValueError:
            raise _bad_line(path, number, size) from None
        wanted.remove(word)
        yield word, " ".join(values)
    if seen < promised:
        raise VnfakeError(f"{path} ends after {seen:,} of its {promised:,} words. Copy it again.")


def _bad_line(path: Path, number: int, size: int) -> VnfakeError:
    expected = f"a word and {size} numbers" if size else "a word and its numbers, such as 0.5"
    return VnfakeError(f"{path}, line {number}: expected {expected}. {_LAYOUT}")
