"""Numbers as people write them. In Vietnam a stop groups thousands, and a comma marks decimals."""

import re

_GROUPED = re.compile(r"-?[1-9]\d{0,2}([., \xa0\u202f])\d{3}(?:\1\d{3})*")
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_MARK = re.compile(r"[., \xa0\u202f]")
_GROUP_DIGITS = 3


def is_grouped(text: str) -> bool:
    """Whether the text can be a whole number with its thousands set apart, as ``1.234.567``."""
    return bool(_GROUPED.fullmatch(text))


def is_whole(text: str) -> bool:
    """Whether the text can be a whole number: ``1200``, ``1.200`` or ``1,200``."""
    return text.removeprefix("-").isdecimal() or is_grouped(text)


def is_ambiguous(text: str) -> bool:
    """Whether the text can be either a fraction or a count in thousands, as ``1.234``."""
    return bool(_AMBIGUOUS.fullmatch(text))


def has_one_mark_at_most(text: str) -> bool:
    """Whether the text has no separator besides one decimal stop or comma."""
    return _MARK.findall(text) in ([], ["."], [","])


def parse_number(text: str, *, whole: bool = False) -> float:
    """A number whose last stop or comma is the decimal mark. Raises ValueError for other text.

    In a column of ``whole`` numbers, a last mark before three digits groups thousands instead.

    >>> parse_number("1.234,5"), parse_number("1.234"), parse_number("1.234", whole=True)
    (1234.5, 1.234, 1234.0)
    """
    *groups, last = _MARK.split(text.replace("\u2212", "-"))
    has_decimals = groups and not (whole and len(last) == _GROUP_DIGITS)
    return float("".join(groups) + ("." if has_decimals else "") + last)
