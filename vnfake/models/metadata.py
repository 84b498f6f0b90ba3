"""Imported columns as features: counts as numbers, and anything else short as a category."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from vnfake.models.fitted import Arrays
from vnfake.store.artefact import pack_strings, unpack_strings

MAX_CATEGORY_LENGTH = 100

_NUMBER = re.compile(r"\s*(-?\d{1,15}(?:[.,]\d{1,20}){0,4})(?:\s+\D*)?")  # 54, 3.5, "54 like"
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[.,]\d{3})+|-?\d+")  # 1.200, 1,200 and 1200


def categories(row: dict[str, Any]) -> list[str]:
    return [
        f"{name}={value}"
        for name, value in row.items()
        if value is not None and len(str(value)) <= MAX_CATEGORY_LENGTH and not _digits(value)
    ]


def fit(rows: Sequence[dict[str, Any]]) -> Arrays:
    """Find the columns that mostly hold numbers, and which of those hold only whole ones."""
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(_digits(value))
    names = sorted(name for name, cells in columns.items() if cells.count("") < len(cells) / 2)
    names = [name for name in names if not _counts_rows(columns[name])]
    whole = [all(map(_GROUPED.fullmatch, filter(None, columns[name]))) for name in names]
    return {"numbers.names": pack_strings(names), "numbers.whole": np.array(whole, bool)}


def numbers(rows: Sequence[dict[str, Any]], arrays: Arrays) -> np.ndarray:
    """Each numeric column on a logarithmic scale, and whether it is missing."""
    columns = list(
        zip(unpack_strings(arrays["numbers.names"]), arrays["numbers.whole"], strict=True)
    )
    values = np.array([[_value(row.get(name), whole) for name, whole in columns] for row in rows])
    return np.hstack([np.nan_to_num(np.arcsinh(values)), np.isnan(values)])


def _counts_rows(cells: list[str]) -> bool:
    """A row number gives the labels away wherever a sheet is sorted by them."""
    steps = np.diff([int(cell) for cell in cells if cell.isdigit()])
    return bool(np.sum(steps == 1) > 0.8 * len(cells))


def _digits(cell: Any) -> str:
    match = _NUMBER.fullmatch(
        f"{cell:f}".rstrip("0").rstrip(".") if isinstance(cell, float) else str(cell)
    )
    return match[1] if match else ""


def _value(cell: Any, whole: bool) -> float:
    """Outside a column of whole numbers, the last stop or comma is the decimal mark."""
    *parts, last = re.split("[.,]", _digits(cell))
    grouped = not parts or (whole and len(last) == 3)
    return float("".join(parts) + ("" if grouped else ".") + last or "nan")
