"""Publication times as Vietnamese sites write them. A time with no zone is Vietnam's."""

import re
from datetime import date, datetime, timedelta, timezone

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
