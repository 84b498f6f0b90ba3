"""The numbers, times of day and dates that stand in running text.

>>> [found.value for found in quantities("1.200 ca, 1,2 nghìn ca, 1200 ca, một nghìn hai trăm ca")]
[1200.0, 1200.0, 1200.0, 1200.0]
>>> [found.value for found in quantities("lúc 10h30 tối 25/3, trong tháng 4 năm 2023")]
[Clock(hour=22, minute=30), Day(day=25, month=3, year=None), Day(day=None, month=4, year=2023)]
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vnfake.text.numbers import parse_number


class Day(NamedTuple):
    """A date, with None for each part that the text leaves out."""

    day: int | None
    month: int | None
    year: int | None


class Clock(NamedTuple):
    """A time of day, or a length of time in hours and minutes."""

    hour: int
    minute: int


class Quantity(NamedTuple):
    """A value and where the text has it. ``in_words`` means that it has no digit."""

    value: float | Day | Clock
    start: int
    end: int
    in_words: bool = False


_DIGIT_WORDS = {"một": 1, "mốt": 1, "mot": 1, "hai": 2, "ba": 3, "bốn": 4, "bon": 4, "năm": 5}
_DIGIT_WORDS |= {"lăm": 5, "sáu": 6, "bảy": 7, "tám": 8, "chín": 9, "mười": 10, "muoi": 10}
_SMALL_SCALES = {"mươi": 10, "chục": 10, "trăm": 100}
_LARGE_SCALES = {"nghìn": 1e3, "nghin": 1e3, "ngàn": 1e3, "ngan": 1e3, "k": 1e3, "vạn": 1e4}
_LARGE_SCALES |= {"triệu": 1e6, "trieu": 1e6, "tr": 1e6, "tỷ": 1e9, "tỉ": 1e9, "ty": 1e9, "ti": 1e9}
_HALF = "rưỡi"
_NOON = 12
_DECIMALS = 6  # kept, so that 1,1 x 1000 is exactly 1100

_END = r"(?![^\W\d_])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[89]|20)\d\d"
_NO_MORE_DIGITS = r"(?![.,/]?\d|%)"
_BEFORE_DAY = "ngày ngay hôm hom sáng sang trưa trua chiều chieu tối toi đêm dem".split()  # noqa: SIM905
_AFTER_DAY_WORD = "(?:{})".format("|".join(rf"(?<=\b{word} )" for word in _BEFORE_DAY))
_IN_YEAR = rf"(?:(?: ?[/.-] ?|,? n[aă]m )(?P<year>{_YEAR}))?"
_DATES = [  # 25-3 and 25.3 are dates only with a year, or after a word such as "ngày"
    rf"(?P<day>{_DAY})(?: ?/ ?| th[aá]ng )(?P<month>{_MONTH}){_IN_YEAR}",
    rf"(?P<day>{_DAY})[.-](?P<month>{_MONTH})[.-](?P<year>{_YEAR})",
    rf"{_AFTER_DAY_WORD}(?P<day>{_DAY})[.-](?P<month>{_MONTH}){_IN_YEAR}",
    rf"(?:(?<=ngày )|(?<=ngay ))(?P<day>{_DAY})",
    rf"(?:(?<=tháng )|(?<=thang ))(?P<month>{_MONTH}){_IN_YEAR}",
    rf"(?P<month>{_MONTH})/(?P<year>{_YEAR})",
    rf"(?:(?<=năm )|(?<=nam ))(?P<year>{_YEAR})",
]
_DATE_FORMS = [re.compile(form + _NO_MORE_DIGITS, re.I) for form in _DATES]
_CLOCK = re.compile(
    rf"(?P<hour>2[0-4]|[01]?\d)(?: ?(?:h|g|giờ|gio){_END}|:(?=\d\d))"
    rf"(?: ?(?P<minute>[0-5]\d){_NO_MORE_DIGITS}(?: ph[uú]t)?)?"
    rf"(?=(?P<late> (?:chiều|chieu|tối|toi|đêm|dem){_END})?)",
    re.I,
)
_DIGIT = rf"(?:{'|'.join(_DIGIT_WORDS)}){_END}"
_SCALE = rf"(?:{'|'.join([*_SMALL_SCALES, *_LARGE_SCALES, _HALF])}){_END}"
_FIGURES = r"\d{1,30}(?:[.,]\d{1,30}){0,8}"
_AMOUNT = re.compile(  # "năm" after a scale is far more often "years" than "five"
    rf"{_FIGURES}(?: ?{_SCALE}){{0,3}}"
    rf"|{_DIGIT}(?:(?<=mười) (?!năm){_DIGIT})?(?: {_SCALE}(?: (?!năm){_DIGIT})?){{0,6}}",
    re.I,
)
_PART = re.compile(rf"{_FIGURES}|[^\W\d_]+")
_START = re.compile(rf"(?<![^\W_])(?:\d|{_DIGIT})", re.I)


def quantities(text: str) -> Iterator[Quantity]:
    """Each number, time and date of a text in normal form, in order."""
    position = 0
    while start := _START.search(text, position):
        found = _quantity_at(text, start.start())
        position = found.end
        yield found


def _quantity_at(text: str, start: int) -> Quantity:
    if clock := _CLOCK.match(text, start):
        hour = int(clock["hour"])
        hour += _NOON if clock["late"] and hour < _NOON else 0
        return Quantity(Clock(hour, int(clock["minute"] or 0)), *clock.span())
    for form in _DATE_FORMS:
        if date := form.match(text, start):
            parts = {name: int(value) for name, value in date.groupdict().items() if value}
            return Quantity(Day(*map(parts.get, Day._fields)), *date.span())
    amount = _AMOUNT.match(text, start)
    assert amount  # it matches wherever _START does
    return Quantity(_amount(amount[0].lower()), *amount.span(), not amount[0][0].isdigit())


def _amount(text: str) -> float:
    """Add up ``2,5 nghìn tỷ`` or ``hai trăm ba mươi tư``, part by part."""
    total = group = digit = 0.0  # of the closed scales, below a thousand, and not yet scaled
    scale = 1.0
    for part in _PART.findall(text):
        if part in _SMALL_SCALES:
            scale = _SMALL_SCALES[part]
            group, digit = group + digit * scale, 0
        elif part in _LARGE_SCALES:
            scale = _LARGE_SCALES[part]
            total = total + (group + digit) * scale if group + digit else total * scale
            group = digit = 0
        elif part == _HALF:
            total += scale / 2
        else:
            digit += (
                parse_number(part, whole=True) if part[0].isdigit() else _DIGIT_WORDS.get(part, 0)
            )
    return round(total + group + digit, _DECIMALS)
