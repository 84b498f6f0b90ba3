"""Publication times as Vietnamese sites write them. A time with no zone is Vietnam's."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone

from dateutil import parser

VIETNAM = timezone(timedelta(hours=7))

_UNIX = re.compile(r"(\d{9,10})(?:\d{3})?")  # seconds or milliseconds
_DAY_FIRST = re.compile(r"\b(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b")
_CLOCK = re.compile(r"\b(\d\d?)[:h](\d\d)(?::(\d\d))?(?: ?([AP]M|SA|CH)\b)?")
_GMT = re.compile(r"(?:GMT|UTC) ?([+-]\d\d?)")


def parse_time(text: str) -> str | None:
    """ISO 8601 at +07:00, a bare date where the text has no time, or None.

    >>> parse_time("Thứ bảy, 7/3/2026, 00:05 (GMT+7)")
    '2026-03-07T00:05:00+07:00'
    """
    try:
        moment = _read(text.strip())
        if not isinstance(moment, datetime):
            return moment.isoformat()
        moment = moment.replace(tzinfo=moment.tzinfo or VIETNAM)
        return moment.astimezone(VIETNAM).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return None


def day_of(text: str | None) -> date | None:
    """The day in Vietnam."""
    moment = parse_time(text or "")
    return date.fromisoformat(moment[:10]) if moment else None


def _read(text: str) -> date:
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), VIETNAM)
    if not (shown := _DAY_FIRST.search(text)):
        iso = re.sub(r" (?=[+-]\d)", "", text)
        return datetime.fromisoformat(iso) if len(iso) > 10 else date.fromisoformat(iso)
    day, month, year = map(int, shown.groups())
    if not (clock := _CLOCK.search(text)):
        return date(year, month, day)
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] in ("PM", "CH"))
    zone = timezone(timedelta(hours=int(gmt[1]))) if (gmt := _GMT.search(text)) else None
    return datetime(year, month, day, hour, int(clock[2]), int(clock[3] or 0), tzinfo=zone)


MAX_LENGTH = 80

_NUMERIC = re.compile(
    r"(?<![\d:./-])(\d\d?)(?:([/.-])| tháng )(\d\d?)(?:\2|,? năm |, )(\d{4}|\d\d)(?![\d:])", re.I
)
_DAY_COUNT = re.compile(r"[2-7]\d{4}(?:\.\d+)?")  # as a spreadsheet stores 1954 to 2119
_UNIX_CELL = re.compile(r"(\d{9,13})(?:\.\d+)?")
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
    if unix := _UNIX_CELL.fullmatch(text):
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
