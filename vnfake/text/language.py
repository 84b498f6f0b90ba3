"""Whether a text is spelt like Vietnamese or is segmented, and the text without diacritics."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice
from math import ceil
from typing import NamedTuple, Self

_LETTERS = re.compile(r"[^\W\d_]+")
_LINK = re.compile(r"https?://\S+|<URL>")
_MARKS = re.compile("[\u0300-\u036f]")
_SYLLABLE = re.compile(
    "(?:ngh|ng|nh|ch|gh|gi|kh|ph|qu|th|tr|[bcdghklmnprstvx])?[aeiouy]{1,3}(?:ng|nh|ch|[cmnpt])?"
)

_PUNCTUATION = frozenset(",.:;!?")
_ATTACHED = re.compile(r"[^\W\d][,.:;!?](?:\s|$)")
_WORDS_PER_JOINED, _OPENING = 12, 2000  # in a segmented text, at most; characters


class Spelling(NamedTuple):
    """How Vietnamese a text looks.

    ``syllables`` counts its runs of letters. ``vietnamese`` is the share of them that could be
    Vietnamese syllables, and ``accented`` the share of those that have a diacritic. In ordinary
    Vietnamese the two shares are near 0.95 and 0.85.
    """

    syllables: int
    vietnamese: float
    accented: float

    @classmethod
    def of(cls, runs: int, possible: int, accented: int) -> Self:
        """From what ``count_syllables`` gives."""
        return cls(runs, possible / max(runs, 1), accented / max(possible, 1))


def measure_spelling(text: str) -> Spelling:
    """Measure how Vietnamese a text looks. Links are left out."""
    return Spelling.of(*count_syllables(text))


def count_syllables(text: str) -> tuple[int, int, int]:
    """Count the runs of letters, the possible syllables among them, and the accented of those."""
    runs = _LETTERS.findall(_LINK.sub(" ", text).lower())
    possible = [run for run in runs if _is_syllable(run)]
    return len(runs), len(possible), sum(not run.isascii() for run in possible)


def looks_segmented(text: str) -> bool:
    """Whether a text has joined words such as ``học_sinh``, as a segmenter leaves them.

    A few are enough if its punctuation stands apart, which is also a segmenter's doing.
    """
    if "_" not in text:
        return False
    opening = text[:_OPENING]
    words = opening.split()
    enough = max(2, ceil(len(words) / _WORDS_PER_JOINED))
    joined = list(islice((word for word in words if "_" in word and _is_joined(word)), enough))
    if not joined or opening.isascii():  # which may be the names of accounts and files
        return False
    if len(joined) == enough and not all(map(str.isascii, joined)):
        return True
    apart, attached = sum(word in _PUNCTUATION for word in words), len(_ATTACHED.findall(opening))
    is_short = not attached and len(words) <= _WORDS_PER_JOINED
    return apart > attached or (is_short and not all(map(str.isascii, joined)))


@lru_cache(maxsize=2**15)
def _is_joined(word: str) -> bool:
    return all(map(_is_syllable, word.lower().split("_")))


def without_diacritics(text: str) -> str:
    """``Đà Nẵng`` becomes ``Da Nang``, even if its Đ was typed as an eth."""
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text))
    return bare.replace("đ", "d").replace("Đ", "D").replace("ð", "d").replace("Ð", "D")


@lru_cache(maxsize=2**15)
def _is_syllable(run: str) -> bool:
    return bool(_SYLLABLE.fullmatch(without_diacritics(run)))
