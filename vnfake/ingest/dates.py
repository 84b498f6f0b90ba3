"""Dates as tables hold them, turned into ISO 8601. Vietnamese dates put the day first."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser

MAX_LENGTH = 80

_NUMERIC = re.compile(
    r"(?<![\d:./-])(\d\d?)(?:([/.-])| tháng )(\d\d?)(?:\2|,? năm |, )(\d{4}|\d\d)(?![\d:])", re.I
)
_TIME = re.compile(r"(?<![\d+-])(\d\d?)[:hg](\d\d)(?::(\d\d))?(?: ?(am|pm|sa|ch)\b)?", re.I)
_ZONE = re.compile(r"(?:(?:GMT|UTC) ?|:\d\d ?)([+-]\d\d?):?(\d\d)?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_EXCEL_EPOCH = datetime(1899, 12, 30)


def order(text: str) -> str | None:
    """``day`` or ``month`` if only that can come first, ``either`` if both can."""
    match = _NUMERIC.search(text[:MAX_LENGTH])
    if not match or match[1] == match[3] or not match[2]:
        return None
    first, second = int(match[1]) > 12, int(match[3]) > 12
    return None if first and second else "day" if first else "month" if second else "either"


def to_iso(text: str, *, month_first: bool = False) -> str | None:
    """The date, with its time and zone if it has them. ``None`` if it is not a whole date."""
    if len(text) > MAX_LENGTH:
        return None
    try:
        moment = _parse(text, month_first)
    except (ValueError, OverflowError):
        return None
    dated_only = moment.tzinfo is None and moment.time() == datetime.min.time()
    return (moment.date() if dated_only else moment).isoformat()


def _parse(text: str, month_first: bool) -> datetime:
    if _NUMBER.fullmatch(text) and len(text) != len("20240131"):
        return _from_number(float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _NUMERIC.search(text):
        return _from_numeric(match, month_first)
    # dateutil fills missing parts from its default, so two defaults expose an incomplete date.
    one, other = (
        parser.parse(_ORDINAL.sub("", text), default=default, yearfirst=True, tzinfos=_zone)
        for default in (datetime(2001, 1, 1), datetime(2002, 2, 2))
    )
    if one != other or not re.search(r"\d{4}", text):
        raise ValueError(text)
    return one


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _from_number(number: float) -> datetime:
    """A spreadsheet's day count, or Unix time in seconds or milliseconds."""
    if 20_000 < number < 80_000:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    for scale in (1, 1000):
        if 1e8 < number / scale < 5e9:
            return datetime.fromtimestamp(number / scale, UTC)
    raise ValueError(number)


def _from_numeric(match: re.Match[str], month_first: bool) -> datetime:
    day, month, year = int(match[1]), int(match[3]), int(match[4])
    if month_first and match[2]:
        day, month = month, day
    moment = datetime(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
    rest = f"{match.string[: match.start()]} {match.string[match.end() :]}"
    if time := _TIME.search(rest):
        hour = int(time[1])
        if time[4]:
            hour = hour % 12 + 12 * (time[4].lower() in ("pm", "ch") or hour > 12)
        moment = moment.replace(hour=hour, minute=int(time[2]), second=int(time[3] or 0))
        if zone := _ZONE.search(rest):
            offset = timedelta(hours=int(zone[1]), minutes=int(zone[1][0] + (zone[2] or "0")))
            moment = moment.replace(tzinfo=timezone(offset))
    return moment
