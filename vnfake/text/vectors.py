"""Word vectors from a GloVe, word2vec or fastText file, as text or binary, compressed or not.

gensim reads the vectors. Only its readers of plain formats are used, never one that unpickles.
"""

import gzip
import io
import logging
import lzma
import re
import shutil
import struct
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.text.normalize import normalize

MAX_BINARY_WORDS = 10_000_000  # gensim makes room for as many words as a header names

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_SAMPLE_BYTES = 2**16  # the start of a file, which tells its format
_HEADER = re.compile(r"(\d{1,12})\s+(\d{1,6})")  # the number of words, and of dimensions
_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE | re.ASCII
)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
_DAMAGED = (ValueError, EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile)
_LAYOUT = "Each line must be a word and then its numbers, as UTF-8 text."

Vectors = dict[str, np.ndarray]

log = logging.getLogger(__name__)


def read_vectors(path: Path, wanted: Collection[str]) -> tuple[list[str], np.ndarray]:
    """The ``wanted`` words that have a usable vector in the file, and those vectors.

    Keys are matched in normal form and lower case, with ``_`` between syllables. The first match
    counts. Of a text file, only the wanted lines are held in memory; a binary one is loaded whole.
    """
    try:
        found = _read_any_format(path, set(wanted))
    except _DAMAGED as error:
        raise VnfakeError(
            f"{path} is not a whole text file, nor a binary word2vec or fastText file. {_LAYOUT}"
        ) from error
    except MemoryError as error:
        raise VnfakeError(f"{path} does not fit in memory. Use its text version.") from error
    if not found:
        raise VnfakeError(
            f"{path} has no vector for any word of the corpus. Use Vietnamese vectors, or leave "
            "out --vectors to train them."
        )
    words, vectors = np.array(list(found), object), np.stack(list(found.values()))
    usable = np.isfinite(vectors).all(axis=1) & vectors.any(axis=1)
    if not usable.all():
        log.warning("Left out words whose vector is zero or not finite: %s", list(words[~usable]))
    return list(words[usable]), vectors[usable]


def _read_any_format(path: Path, wanted: set[str]) -> Vectors:
    """The content tells the format, since word2vec and fastText both name their files .bin."""
    with _open(path, "rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    if sample.startswith(_FASTTEXT_MAGIC):
        return _read_fasttext(path, wanted)
    first_line, _, rest = sample.decode(errors="replace").partition("\n")
    header = _HEADER.fullmatch(first_line.strip())
    numbers = _count_numbers(rest.lstrip().partition("\n")[0])
    if header and numbers != int(header[2]) and _NOT_TEXT.search(rest[:-1]):
        return _read_binary_word2vec(path, wanted, int(header[1]))
    return _read_text(path, wanted)


def _read_fasttext(path: Path, wanted: set[str]) -> Vectors:
    """A word's vector is the mean of its own row and the rows of its character n-grams.

    ``load_facebook_vectors`` would compute that for all words, in three times the memory.
    """
    from gensim.models import _fasttext_bin
    from gensim.models.fasttext import ft_ngram_hashes

    with _unpacked_fasttext(path) as file:
        try:
            model = _fasttext_bin.load(_ExactReader(file), full_model=False)
            if model.vectors_ngrams.shape != (len(model.raw_vocab) + model.bucket, model.dim):
                raise ValueError("the matrix does not fit the vocabulary")
        except (*_DAMAGED, AssertionError, OverflowError, NotImplementedError) as error:
            raise VnfakeError(
                f"{path} is not a whole fastText model of word vectors; a classifier cannot be "
                "used. Copy it again, or use its .vec file."
            ) from error

    keys, found = list(model.raw_vocab), {}
    for word, row in _first_matches(keys, wanted).items():
        subwords = (model.minn, model.maxn, model.bucket)
        hashes = ft_ngram_hashes(keys[row], *subwords) if model.bucket else []
        rows = [row, *(model.nwords + bucket for bucket in hashes)]
        found[word] = model.vectors_ngrams[rows].mean(axis=0)
    return found


@contextmanager
def _unpacked_fasttext(path: Path) -> Iterator[io.FileIO]:
    """The file itself or, if it is compressed, an unpacked copy: gensim needs a real file."""
    with io.FileIO(path) as file:
        if file.read(len(_FASTTEXT_MAGIC)) != _FASTTEXT_MAGIC:
            with _open(path, "rb") as packed, tempfile.TemporaryFile(buffering=0) as copy:
                shutil.copyfileobj(packed, copy)
                copy.seek(0)
                yield copy
        else:
            file.seek(0)
            yield file


class _ExactReader(io.BufferedReader):
    """Raises at the end of the file, where gensim would wait for ever for the end of a word."""

    def read(self, size: Any = -1, /) -> bytes:
        data = super().read(size)
        if len(data) < size:
            raise EOFError
        return data


def _read_binary_word2vec(path: Path, wanted: set[str], count: int) -> Vectors:
    from gensim.models import KeyedVectors

    if count > MAX_BINARY_WORDS:
        raise VnfakeError(
            f"{path} has {count:,} words, and a binary file may have {MAX_BINARY_WORDS:,}. Use "
            "its text version."
        )
    try:
        loaded = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True)
    except _DAMAGED as error:
        raise VnfakeError(
            f"{path} is not a whole binary word2vec file with UTF-8 keys that hold no space. Copy "
            "it again, or use its text version."
        ) from error
    keys = loaded.index_to_key[: len(loaded.key_to_index)]  # repeated keys leave empty places
    return {word: loaded.vectors[row] for word, row in _first_matches(keys, wanted).items()}


def _read_text(path: Path, wanted: set[str]) -> Vectors:
    """gensim is given only the wanted lines, each under its word.

    It cannot read a key that holds a space, and it needs minutes for millions of lines.
    """
    from gensim.models import KeyedVectors

    lines: dict[str, tuple[int, str]] = {}
    size = 0
    with _open(path, "r", encoding="utf-8-sig") as file:
        for number, size, (key, *values) in _split_lines(path, file):
            word = _word_of(key)
            if word in wanted and word not in lines:
                if len(values) != size:
                    raise _bad_line(path, number, size)
                lines[word] = number, " ".join(values)

    with tempfile.TemporaryDirectory() as folder:
        excerpt = Path(folder, "vectors.txt")
        rows = "".join(f"{word} {row}\n" for word, (_, row) in lines.items())
        excerpt.write_text(f"{len(lines)} {size}\n{rows}", "utf-8")
        try:
            loaded = KeyedVectors.load_word2vec_format(str(excerpt))
        except ValueError as error:
            bad = (number for number, row in lines.values() if _count_numbers(f"_ {row}") != size)
            raise _bad_line(path, next(bad), size) from error
    return dict(zip(lines, loaded.vectors, strict=True))


def _split_lines(path: Path, file: Iterable[str]) -> Iterator[tuple[int, int, list[str]]]:
    """For each word's line: its number, the file's dimensions, and its key and values."""
    size = promised = seen = 0
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        if not size and (header := _HEADER.fullmatch(line.strip())):
            promised, size = int(header[1]), int(header[2])
            continue
        seen += 1
        if seen == 1:
            size = size or _count_numbers(line)
            if not size or _count_numbers(line) != size:
                raise _bad_line(path, number, size)
        yield number, size, line.rstrip().rsplit(None, size)
    if seen < promised:
        raise VnfakeError(f"{path} ends after {seen:,} of its {promised:,} words. Copy it again.")


def _open(path: Path, mode: str, **options: str) -> IO[Any]:
    """Open a file, decompressing it if its name ends in .gz, .bz2 or .xz."""
    from gensim.utils import open as open_compressed

    return open_compressed(str(path.resolve()), mode, **options)


def _word_of(key: str) -> str:
    return "_".join(normalize(key).lower().split())


def _first_matches(keys: Iterable[str], wanted: set[str]) -> dict[str, int]:
    """For each wanted word, the position of the first key that matches it."""
    rows: dict[str, int] = {}
    for row, word in enumerate(map(_word_of, keys)):
        if word in wanted:
            rows.setdefault(word, row)
    return rows


def _count_numbers(line: str) -> int:
    """How many numbers end the line, after a key of at least one item."""
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _bad_line(path: Path, number: int, size: int) -> VnfakeError:
    expected = f"a word and {size} numbers" if size else "a word and its numbers, such as 0.5"
    return VnfakeError(f"{path}, line {number}: expected {expected}. {_LAYOUT}")
