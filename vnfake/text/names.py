"""Comparing what people typed with the names that vnfake knows: columns, labels and folders.

Case, spaces and punctuation never count. A diacritic may be left out, but one that was typed
must be right: ``gia`` may be ``giả`` (fake), and ``giá`` (price) may not.
"""

import re
import unicodedata
from functools import cache
from itertools import combinations, product

from vnfake.text.language import without_diacritics
from vnfake.text.normalize import normalize

_NOT_ALPHANUMERIC = re.compile(r"[\W_]")


def name_key(name: str) -> str:
    """A name without its diacritics too: ``Tiêu đề`` and ``tieu_de`` both give ``tieude``."""
    return _NOT_ALPHANUMERIC.sub("", without_diacritics(name).lower())


def spelling(name: str) -> str:
    """A name with its diacritics as they were typed: ``Tiêu đề`` gives ``tiêuđề``."""
    return _NOT_ALPHANUMERIC.sub("", normalize(name).lower())


@cache
def spellings(name: str) -> list[str]:
    """Every ``spelling`` that may stand for one of vnfake's own names, which are all short.

    >>> spellings("Thật")
    ['thật', 'thạt', 'thât', 'that']
    """
    return ["".join(letters) for letters in product(*map(_with_fewer_marks, spelling(name)))]


def spellings_in(listed: str) -> list[str]:
    """The ``spellings`` of each name in a list with commas between, in its order."""
    return [typed for name in listed.split(",") for typed in spellings(name)]


def _with_fewer_marks(letter: str) -> list[str]:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    kept = (some for count in range(len(marks), 0, -1) for some in combinations(marks, count))
    marked = [unicodedata.normalize("NFC", base + "".join(some)) for some in kept]
    return list(dict.fromkeys([letter, *marked, without_diacritics(letter)]))
