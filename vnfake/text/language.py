"""Whether a text is Vietnamese that the models can read."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_LETTERS = re.compile(r"[^\W\d_]+")
_LINK = re.compile(r"https?://\S+|<URL>")
_MARKS = re.compile("[\u0300-\u036f]")
_SYLLABLE = re.compile(
    "(?:ngh|ng|nh|ch|gh|gi|kh|ph|qu|th|tr|[bcdghklmnprstvx])?[aeiouy]{1,3}(?:ng|nh|ch|[cmnpt])?"
)


class Spelling(NamedTuple):
    """Of the runs of letters: the share that could be Vietnamese syllables, and of those, the
    share with a diacritic. In ordinary Vietnamese they are near 0.95 and 0.85."""

    syllables: int
    vietnamese: float
    accented: float


def spelling(text: str) -> Spelling:
    runs = _LETTERS.findall(_LINK.sub(" ", text).lower())
    possible = [run for run in runs if _is_syllable(run)]
    accented = sum(not run.isascii() for run in possible)
    return Spelling(len(runs), len(possible) / max(len(runs), 1), accented / max(len(possible), 1))


def without_diacritics(text: str) -> str:
    """``Đà Nẵng`` becomes ``Da Nang``, even if its Đ was typed as an eth."""
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text))
    return bare.replace("đ", "d").replace("Đ", "D").replace("ð", "d").replace("Ð", "D")


@lru_cache(maxsize=2**15)
def _is_syllable(run: str) -> bool:
    return bool(_SYLLABLE.fullmatch(without_diacritics(run)))
