"""Dates as tables hold them, turned into ISO 8601. Vietnamese dates put the day first."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta, timezone

from dateutil import parser

from vnfake.crawl.dates import parse_time

MAX_LENGTH = 80

_NUMERIC = re.compile(
    r"(?<![\d:./-])(\d\d?)(?:([/.-])| tháng )(\d\d?)(?:\2|,? năm |, )(\d{4}|\d\d)(?![\d:])", re.I
)
_DAY_COUNT = re.compile(r"[2-7]\d{4}(?:\.\d+)?")  # as a spreadsheet stores 1954 to 2119
_UNIX = re.compile(r"(\d{9,13})(?:\.\d+)?")
_HALF_DAY = re.compile(r"(?:[ap]m|sa|ch)\b")
_YEAR = re.compile(r"\d{4}")


def order(text: str) -> str | None:
    """``day`` or ``month`` if only that can come first, ``either`` if both can."""
    match = _NUMERIC.search(text[:MAX_LENGTH])
    if not match or not match[2] or int(match[1]) == int(match[3]):
        return None
    first, second = int(match[1]) > 12, int(match[3]) > 12
    return None if first and second else "day" if first else "month" if second else "either"


def to_iso(text: str, *, month_first: bool = False) -> str | None:
    """The date, with its time in Vietnam if it has one. ``None`` if it is not a whole date."""
    if len(text) > MAX_LENGTH or not (_YEAR.search(text) or _NUMERIC.search(text)):
        return None
    if unix := _UNIX.fullmatch(text):
        return parse_time(unix[1])
    if match := _NUMERIC.search(text):
        day, month = (match[3], match[1]) if month_first and match[2] else (match[1], match[3])
        year = match[4] if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        rest = f"{text[: match.start()]} {text[match.end() :]}"
        return parse_time(f"{day}/{month}/{year} {_HALF_DAY.sub(lambda m: m[0].upper(), rest)}")
    try:
        moment = _moment(text)
    except (ValueError, OverflowError):
        return None
    # Spreadsheets and pandas give every bare date the time 00:00.
    is_bare = moment.tzinfo is None and moment.time() == time.min
    return parse_time((moment.date() if is_bare else moment).isoformat())


def _moment(text: str) -> datetime:
    if _DAY_COUNT.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86_400))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)  # dateutil reads GMT+7 as seven hours behind
    # It also fills missing parts from its default, so two defaults expose an incomplete date.
    one, other = (
        parser.parse(text, default=default, yearfirst=True, tzinfos=_zone)
        for default in (datetime(2001, 1, 1), datetime(2002, 2, 2))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    return None if seconds is None else timezone(timedelta(seconds=seconds))
