"""The terms by which texts are searched: folded syllables, and each pair of neighbours.

>>> syllables("Ko phải 1.200 tỉ!")
['khong', 'phai', '1200', 'ty']
>>> sorted(terms("Hà Nội mưa"))
['ha', 'ha_noi', 'mua', 'noi', 'noi_mua']
"""

import re
from itertools import pairwise

from vnfake.text.folding import fold_token
from vnfake.text.normalize import normalize
from vnfake.text.token_cache import token_cache

RECIPE = "terms 2"  # change it with folding or this module, so that stored indexes are rebuilt
JOINER = "_"  # between the two syllables of a pair
LONGEST_SYLLABLE = 40  # characters; a longer run is cut into pieces

_SYLLABLE = re.compile(rf"\d{{1,{LONGEST_SYLLABLE}}}|[^\W\d_]{{1,{LONGEST_SYLLABLE}}}")
_NOT_IN_VALUE = re.compile(r"(?<=\d)[.,](?=\d{3}(?!\d))|(?<![\d.,])0(?=\d)")  # as in 1.200 and 07
_I_OR_Y = {f"{start}i": f"{start}y" for start in ("h", "k", "l", "m", "s", "t", "qu")}


def syllables(text: str) -> list[str]:
    """The text's folded syllables and numbers, in order."""
    return "".join(map(_folded, text.replace("_", " ").split())).split()


def pairs(in_order: list[str]) -> list[str]:
    """Each syllable joined to the next."""
    return list(map(JOINER.join, pairwise(in_order)))


def terms(text: str) -> set[str]:
    """The text's folded syllables and their pairs."""
    in_order = syllables(text)
    return {*in_order, *pairs(in_order)}


def typed_syllables(text: str) -> list[str]:
    """Like ``syllables``, but each one that was typed with diacritics keeps them."""
    folded = syllables(text)
    if text.isascii():
        return folded
    typed = _SYLLABLE.findall(_NOT_IN_VALUE.sub("", normalize(text).lower()))
    if len(typed) != len(folded):  # teencode, or digits for letters
        return folded
    return [bare if own.isascii() else own for own, bare in zip(typed, folded, strict=True)]


def spaced_terms(text: str) -> str:
    """All that the text is indexed by, between spaces: its ``terms`` and ``typed_syllables``.

    Each token's piece ends in ``syllable_`` and the next begins with its own syllable, so joining
    the pieces makes the pairs with no further work.
    """
    return "".join(map(_piece, text.replace("_", " ").split()))


@token_cache
def _folded(token: str) -> str:
    found = _SYLLABLE.findall(_NOT_IN_VALUE.sub("", fold_token(token)))
    return "".join(f"{_I_OR_Y.get(syllable, syllable)} " for syllable in found)


@token_cache
def _piece(token: str) -> str:
    if not (folded := syllables(token)):
        return ""
    own = dict.fromkeys([*folded, *typed_syllables(token), *pairs(folded)])
    return f"{folded[0]} {' '.join(own)} {folded[-1]}{JOINER}"
