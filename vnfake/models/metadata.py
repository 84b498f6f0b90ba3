"""Imported columns as features: counts as numbers, and anything else short as a category."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from vnfake.models.fitted import Arrays
from vnfake.store.artefact import pack_strings, unpack_strings

MAX_CATEGORY_LENGTH = 100

_COUNT = re.compile(r"\s*(-?\d{1,15}(?:\.\d+)?)(?:\s+\D*)?")  # 54, 3.5, "54 like"


def categories(row: dict[str, Any]) -> list[str]:
    return [
        f"{name}={value}"
        for name, value in row.items()
        if value is not None and len(str(value)) <= MAX_CATEGORY_LENGTH and _number(value) is None
    ]


def fit(rows: Sequence[dict[str, Any]]) -> Arrays:
    """Find the columns that mostly hold numbers."""
    filled = Counter(name for row in rows for name in row)
    numeric = Counter(n for row in rows for n, value in row.items() if _number(value) is not None)
    return {"numbers.names": pack_strings(sorted(n for n in numeric if numeric[n] > filled[n] / 2))}


def numbers(rows: Sequence[dict[str, Any]], arrays: Arrays) -> np.ndarray:
    """Each numeric column on a logarithmic scale, and whether it is missing."""
    names = unpack_strings(arrays["numbers.names"])
    values = np.array([[_number(row.get(name)) for name in names] for row in rows], float)
    return np.hstack([np.nan_to_num(np.arcsinh(values)), np.isnan(values)])


def _number(value: Any) -> float | None:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    match = _COUNT.fullmatch(str(value))
    return float(match[1]) if match else None
