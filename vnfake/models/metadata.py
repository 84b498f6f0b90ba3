"""Imported columns as features: counts as numbers, and anything else short as a category."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from vnfake.models.state import Arrays
from vnfake.store.artefact import pack_strings, unpack_strings
from vnfake.text.numbers import is_whole, parse_number

MAX_CATEGORY_LENGTH = 100

_NUMBER = re.compile(r"\s*(-?\d{1,15}(?:[.,]\d{1,20}){0,4})(?:\s+\D*)?")  # 54, 3.5, "54 like"


def categories(row: dict[str, Any]) -> list[str]:
    """List an article's categories.

    Parameters
    ----------
    row : dict
        Its imported cells, by column.

    Returns
    -------
    list of str
        ``column=value`` for each cell that is short and is not a number.
    """
    return [
        f"{name}={value}"
        for name, value in row.items()
        if value is not None and len(str(value)) <= MAX_CATEGORY_LENGTH and not _digits(value)
    ]


@dataclass(frozen=True)
class NumericColumns:
    """The ``names`` of the columns that mostly hold numbers, and which hold only ``whole`` ones."""

    names: list[str]
    whole: np.ndarray

    @classmethod
    def fit(cls, rows: Sequence[dict[str, Any]]) -> Self:
        """Return the numeric columns of ``rows``, which are each article's cells by column."""
        columns = defaultdict(list)
        for row in rows:
            for name, value in row.items():
                columns[name].append(_digits(value))
        names = sorted(name for name, cells in columns.items() if cells.count("") < len(cells) / 2)
        whole = [all(map(is_whole, filter(None, columns[name]))) for name in names]
        return cls(names, np.array(whole, bool))

    def values(self, rows: Sequence[dict[str, Any]]) -> np.ndarray:
        """Return the numbers, of shape (n_rows, n_columns), with NaN where there is none."""
        columns = list(zip(self.names, self.whole, strict=True))
        return np.array([[_value(row.get(name), whole) for name, whole in columns] for row in rows])

    def transform(self, rows: Sequence[dict[str, Any]]) -> np.ndarray:
        """Return shape (n_rows, 2 * n_columns): each number's logarithm, and if it is missing."""
        values = self.values(rows)
        return np.hstack([np.nan_to_num(np.arcsinh(values)), np.isnan(values)])

    def export_state(self) -> Arrays:
        """Return the arrays to store."""
        return {"numbers.names": pack_strings(self.names), "numbers.whole": self.whole}

    @classmethod
    def load_state(cls, arrays: Arrays) -> Self:
        """Undo ``export_state``."""
        return cls(unpack_strings(arrays["numbers.names"]), arrays["numbers.whole"])


def _digits(cell: Any) -> str:
    match = _NUMBER.fullmatch(
        f"{cell:f}".rstrip("0").rstrip(".") if isinstance(cell, float) else str(cell)
    )
    return match[1] if match else ""


def _value(cell: Any, whole: bool) -> float:
    return parse_number(_digits(cell) or "nan", whole=whole)
