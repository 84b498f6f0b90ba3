"""Word vectors from a GloVe, word2vec or fastText text file."""

import logging
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.text.normalize import normalize

_HEADER = re.compile(r"\d+\s+(\d+)")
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
    except (UnicodeError, EOFError) as error:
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
    size = 0
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        if not size and (header := _HEADER.fullmatch(line.strip())):
            size = int(header[1])
            continue
        size = size or len(list(takewhile(_NUMBER.fullmatch, line.split()[:0:-1])))
        key, *values = line.rstrip().rsplit(None, size)
        word = "_".join(normalize(key).lower().split())
        if word not in wanted:
            continue
        try:
            if not size or len(np.array(values, np.float32)) != size:
                raise ValueError
        except ValueError:
            expected = f"a word and {size} numbers" if size else "a word and its numbers"
            raise VnfakeError(f"{path}, line {number}: expected {expected}. {_LAYOUT}") from None
        wanted.remove(word)
        yield word, " ".join(values)
