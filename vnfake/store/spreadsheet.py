"""Files that people open in a spreadsheet program, where a text must stay text."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from io import TextIOWrapper
from typing import Any, BinaryIO

from vnfake.errors import VnfakeError

GUARD = "'"  # before a cell that must not be read as a formula
MAX_ROWS = 1_048_576
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|['\t\r]")
MARKUP = re.compile(r"'|<r>")  # XlsxWriter writes <r>...</r> into the file as raw XML


def guarded(text: str, *risks: re.Pattern[str]) -> str:
    """The text, with ``GUARD`` before it if it starts as one of the ``risks`` does."""
    return GUARD + text if any(risk.match(text) for risk in risks) else text


def write_csv(file: BinaryIO, rows: Iterable[list[Any]]) -> None:
    """Write rows as CSV, with the byte-order mark that makes Excel read it as UTF-8."""
    text = TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    text.detach()


@contextmanager
def workbook(file: BinaryIO, rows: int, **settings: Any) -> Iterator[Any]:
    """An XlsxWriter workbook with room for ``rows``, whose bytes depend on its cells alone."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if rows > MAX_ROWS:
        raise VnfakeError(f"A sheet holds at most {MAX_ROWS:,} rows. Write CSV instead.")
    book = Workbook(file, settings)
    book.set_properties({"created": datetime(2000, 1, 1)})
    yield book
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError inside, such as a full disk
