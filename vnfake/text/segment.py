"""Vietnamese word segmentation with underthesea, on all cores.

A segmented text has a space between words and ``_`` between the syllables of one word, and keeps
its case, punctuation and lines: ``Bác_sĩ báo tin .``
"""

import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from vnfake.resources import cores, start_lean
from vnfake.text.normalize import normalize

RECIPE = f"segment 1, underthesea {version('underthesea')}"

_CHUNK_CHARACTERS = 50_000
_WORTH_WORKERS = 300_000  # characters; below this, starting processes costs more than it saves
# underthesea's patterns take quadratic time on a long run without spaces.
_PIECE = re.compile(r"(?:\S{1,200}[^\S\n]*){1,2000}")
_LONG_RUN = re.compile(r"\S{200}(?=\S)")
_PUNCTUATION = re.compile(r"[^\w\s]+")
_QUOTED = re.compile(r'" ([^"\n]*) "')
_SPACE_AT_PUNCTUATION = re.compile(r" (?:(?=[,.;:!?%…)\]”’])|(?<=[(\[“‘] ))")
_HAS_LETTER = re.compile(r"[^\W\d_]")


def segment(text: str) -> str:
    """Segment one text. Case matters to the segmenter, so do not lower it first."""
    from underthesea import word_tokenize

    lines = []
    for piece in _PIECE.findall(_LONG_RUN.sub(r"\g<0> ", normalize(text))):
        lines.append(" ".join(map(_join_syllables, word_tokenize(piece))))
    return normalize("\n".join(lines))


def segment_all(texts: Sequence[str]) -> Iterator[str | None]:
    """Segment texts in order, a bounded chunk at a time. A text that fails gives ``None``."""
    if cores() == 1 or sum(map(len, texts)) < _WORTH_WORKERS:
        yield from map(_try_segment, texts)
        return

    from joblib import Parallel, delayed

    workers = Parallel(
        cores(), return_as="generator", batch_size=1, idle_worker_timeout=10, initializer=start_lean
    )
    for results in workers(delayed(_segment_chunk)(chunk) for chunk in _chunks(texts)):
        yield from results


def words(segmented: str) -> list[str]:
    """The lower-case words of a segmented text, without numbers and punctuation."""
    return [
        word for word in segmented.lower().split() if word.isalpha() or _HAS_LETTER.search(word)
    ]


def unsegment(segmented: str) -> str:
    """Text as it was most likely typed, so that a segmenter's spacing is not taken for style."""
    text = _QUOTED.sub(r'"\1"', segmented.replace("_", " "))
    return _SPACE_AT_PUNCTUATION.sub("", text)


def _join_syllables(word: str) -> str:
    """Join a word's syllables, but never across punctuation that the segmenter let in."""
    syllables = word.split()
    if len(syllables) == 1:
        return word
    joined = "_".join(f" {s} " if _PUNCTUATION.fullmatch(s) else s for s in syllables)
    return " ".join(part.strip("_") for part in joined.split() if part != "_")


def _try_segment(text: str) -> str | None:
    try:
        return segment(text)
    except (KeyboardInterrupt, SystemExit, ImportError, OSError, MemoryError):
        raise
    except BaseException:  # a panic in underthesea's Rust core is no Exception
        return None


def _segment_chunk(texts: list[str]) -> list[str | None]:
    return [_try_segment(text) for text in texts]


def _chunks(texts: Sequence[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += len(text)
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk
