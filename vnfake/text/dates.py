"""Dates and times as sites, spreadsheets and people write them. No zone means Vietnam's."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from typing import Literal

from dateutil import parser

VIETNAM = timezone(timedelta(hours=7))
MAX_LENGTH = 80  # of a text that is nothing but a date

_UNIX = re.compile(r"(?!0)(?:\d{9,10}|(?P<milliseconds>\d{12,13}))(?:[.,]\d+)?")
_NUMERIC = re.compile(  # 4/3/2021, 4.3.21 and 4 tháng 3 năm 2021, but no part of 2021-03-04
    r"(?<!\d)(?<!\d[:./])(?<!\d{4}-)(?P<first>\d\d?)(?:(?P<mark>[/.-])| tháng )(?P<second>\d\d?)"
    r"(?:(?P=mark)|,? năm |, )(?P<year>\d{4}(?!\d)|\d\d(?![\d:]))",
    re.I,
)
_CLOCK = re.compile(r"\b(\d\d?)[:h](\d\d)(?::(\d\d))?(?: ?([AP]M|SA|CH|[ap]m|sa|ch)\b)?")
_ZONE = re.compile(r"(?:GMT|UTC) ?([+-]\d\d?)?")
_PHONE = re.compile(r"0\d{9,}")  # dateutil would cut it into pairs of digits
_YEAR = re.compile(r"\d{4}")
_DAY_COUNT = re.compile(r"[2-7]\d{4}(?:\.\d+)?")  # as a spreadsheet stores 1954 to 2119
_DAY_ZERO = datetime(1899, 12, 30)
_SECONDS_A_DAY = 86_400
_MONTHS = 12


def parse_time(text: str, *, month_first: bool = False) -> str | None:
    """The date in a text, as ISO 8601 at +07:00. A bare date if it has no time, None if no date.

    >>> parse_time("Thứ bảy, 7/3/2026, 00:05 (GMT+7)")
    '2026-03-07T00:05:00+07:00'
    """
    with suppress(ValueError, OverflowError):
        return _iso(_parse(text.strip(), month_first))
    return None


def day_of(text: str | None) -> date | None:
    """The day in Vietnam."""
    moment = parse_time(text or "")
    return date.fromisoformat(moment[:10]) if moment else None


def to_iso(cell: str, *, month_first: bool = False) -> str | None:
    """``parse_time`` for a table's cell, with the two habits of spreadsheets.

    They store a date as a count of days, and give every bare date the time 00:00.
    """
    if len(cell) > MAX_LENGTH:
        return None
    with suppress(ValueError, OverflowError):
        if _DAY_COUNT.fullmatch(cell):
            moment: date = _DAY_ZERO + timedelta(seconds=round(float(cell) * _SECONDS_A_DAY))
        else:
            moment = _parse(cell, month_first)
        if isinstance(moment, datetime) and not moment.tzinfo and moment.time() == time.min:
            moment = moment.date()
        return _iso(moment)
    return None


def to_seconds(cell: str, *, month_first: bool = False) -> float | None:
    """``to_iso`` as Unix seconds. A bare date counts from its start."""
    if (seconds := _unix_seconds(cell)) is not None:
        return seconds
    iso = to_iso(cell, month_first=month_first)
    return _with_zone(datetime.fromisoformat(iso)).timestamp() if iso else None


def order(cell: str) -> Literal["day", "month", "either"] | None:
    """Which of the day and the month can come first in a date. None where it does not matter."""
    match = None if cell.isdigit() else _NUMERIC.search(cell[:MAX_LENGTH])
    if not match or not match["mark"]:
        return None
    first, second = int(match["first"]), int(match["second"])
    if first == second or min(first, second) > _MONTHS:
        return None
    if max(first, second) <= _MONTHS:
        return "either"
    return "day" if first > _MONTHS else "month"


def _parse(text: str, month_first: bool) -> date:
    """A date, or a time that has a zone only if the text gives one. Raises ValueError."""
    if (seconds := _unix_seconds(text)) is not None:
        return datetime.fromtimestamp(seconds, VIETNAM)
    if match := _NUMERIC.search(text):
        return _numeric(match, month_first)
    if len(text) > MAX_LENGTH or not _YEAR.search(text) or _PHONE.fullmatch(text):
        raise ValueError(text)
    with suppress(ValueError):
        return date.fromisoformat(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return _spelled_out(text)


def _unix_seconds(text: str) -> float | None:
    if not (match := _UNIX.fullmatch(text)):
        return None
    return float(text.replace(",", ".")) / (1000 if match["milliseconds"] else 1)


def _numeric(match: re.Match[str], month_first: bool) -> date:
    """A date in figures, with any time and zone that stand in the text around it."""
    day, month, year = int(match["first"]), int(match["second"]), int(match["year"])
    if month_first and match["mark"]:
        day, month = month, day
    if len(match["year"]) == 2:
        year = datetime.strptime(match["year"], "%y").year
    around = f"{match.string[: match.start()]} {match.string[match.end() :]}"
    if not (clock := _CLOCK.search(around)):
        return date(year, month, day)
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    if half_day := clock[4]:
        hour = hour % 12 + (12 if half_day.upper() in ("PM", "CH") else 0)
    named = _ZONE.search(around)
    zone = timezone(timedelta(hours=int(named[1] or 0))) if named else None
    return datetime(year, month, day, hour, minute, second, tzinfo=zone)


def _spelled_out(text: str) -> date:
    """Any other form that dateutil knows, such as ``March 4th, 2021``."""
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)  # dateutil reads GMT+7 as seven hours behind
    # It fills missing parts from its default, so two defaults show which parts the text has.
    one, other = (
        parser.parse(text, default=default, yearfirst=True, tzinfos=_offset_only)
        for default in (datetime(2001, 1, 1, 0), datetime(2002, 2, 2, 1))
    )
    if one.date() != other.date():
        raise ValueError(text)
    return one if one.hour == other.hour else one.date()


def _offset_only(name: str | None, seconds: int | None) -> timezone | None:
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _with_zone(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or VIETNAM)


def _iso(moment: date) -> str:
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return _with_zone(moment).astimezone(VIETNAM).isoformat(timespec="seconds")
