"""Times and numbers, a column at a time. A value that could be read two ways is refused."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError
from vnfake.ingest.label_values import MISSING
from vnfake.ingest.tables import cell_text, name_key
from vnfake.text import dates
from vnfake.text.dates import VIETNAM

Place = Callable[[int], str]  # from a cell's position in the column to where it is in the file

_UNIX = re.compile(r"(\d{9,10}|\d{12,13})(?:[.,](\d+))?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:([., \xa0\u202f])\d{3})(?:\1\d{3})*")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_LARGEST = float(np.finfo(np.float32).max)
_TWITTER_EPOCH_MS = 1_288_834_974_657
_LAST_SEQUENTIAL_ID = 30_000_000_000  # ids below this were a plain counter


def tweet_time(tweet_id: int) -> float:
    """The Unix second held in a tweet's id; NaN for the ids given out before November 2010."""
    if tweet_id < _LAST_SEQUENTIAL_ID:
        return np.nan
    return float(((tweet_id >> 22) + _TWITTER_EPOCH_MS) // 1000)


def times(cells: Sequence[Any], place: Place, month_first: bool | None) -> list[float]:
    """Unix seconds, from seconds, milliseconds or written dates. No zone means Vietnam's."""
    texts = [cell if _is_digits(cell) else cell_text(cell) for cell in cells]
    orders = {dates.order(text): n for n, text in enumerate(texts) if not text.isdigit()}
    if month_first is None and "either" in orders and not orders.keys() & {"day", "month"}:
        raise VnfakeError(
            f"{place(orders['either'])}: {texts[orders['either']]!r} could have the day or the "
            "month first. Write it as 2024-03-04, or import with --day-first or --month-first."
        )
    month_first = "month" in orders if month_first is None else month_first
    values = [_time(text, month_first) for text in texts]
    return _checked(values, texts, place, "a time. Write Unix seconds or 2024-03-04T09:30:00Z")


def numbers(cells: Sequence[Any], place: Place) -> list[float]:
    """Numbers with a decimal point or comma, counts with grouped thousands, true and false."""
    texts = [cell.strip() if isinstance(cell, str) else cell_text(cell) for cell in cells]
    grouped = {
        n: m
        for n, t in enumerate(texts)
        if isinstance(cells[n], str) and (m := _GROUPED.fullmatch(t))
    }
    values = [_number(text) for text in texts]
    # 1.234 is a fraction among other fractions, and a count where some value has two separators.
    if grouped and not any(
        v is not None and v % 1 > 0 for n, v in enumerate(values) if n not in grouped
    ):
        if all(values[n] is not None for n in grouped):
            n = min(grouped)
            raise VnfakeError(
                f"{place(n)}: {texts[n]!r} could be a fraction or a count in thousands. Save the "
                "column without thousands separators, or with another number of decimals."
            )
        for n, match in grouped.items():
            values[n] = float(texts[n].replace(match[1], ""))
    return _checked(values, texts, place, "a number. Mend it or leave the cell empty")


def _is_digits(cell: Any) -> bool:
    return isinstance(cell, str) and cell.isdigit()


def _time(text: str, month_first: bool) -> float | None:
    if unix := _UNIX.fullmatch(text):
        return float(f"{unix[1]}.{unix[2] or 0}") / (1000 if len(unix[1]) > 10 else 1)
    if name_key(text) in MISSING or text == "NaT":
        return np.nan
    if not (iso := dates.to_iso(text, month_first=month_first)):
        return None
    moment = datetime.fromisoformat(iso)
    return moment.replace(tzinfo=moment.tzinfo or VIETNAM).timestamp()


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return np.nan if name_key(text) in MISSING | {"na"} else _WORDS.get(text.lower())
    return None if abs(value) > _LARGEST else value


def _checked(values: list[float | None], texts: list[str], place: Place, kind: str) -> list[float]:
    if bad := [n for n, value in enumerate(values) if value is None]:
        more = f" {len(bad) - 1:,} more in the column are not either." if len(bad) > 1 else ""
        raise VnfakeError(f"{place(bad[0])}: {texts[bad[0]][:60]!r} is not {kind}.{more}")
    return [value for value in values if value is not None]
