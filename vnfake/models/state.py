"""Between a model's typed state and the flat, named arrays of a stored run."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

Arrays = dict[str, np.ndarray]
State = TypeVar("State")


def with_prefix(prefix: str, arrays: Mapping[Any, np.ndarray]) -> Arrays:
    """Put a group's name before the name of each of its arrays.

    Parameters
    ----------
    prefix : str
    arrays : mapping to ndarray
        For a dataclass of arrays, pass its ``vars``.

    Returns
    -------
    dict of str to ndarray
        The same arrays under ``prefix.name``.
    """
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """Undo ``with_prefix``.

    Parameters
    ----------
    prefix : str
    arrays : dict of str to ndarray

    Returns
    -------
    dict of str to ndarray
        The arrays of that group, under their own names.
    """
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def load_fields(kind: type[State], prefix: str, arrays: Arrays) -> State:
    """Build a dataclass of arrays.

    Parameters
    ----------
    kind : type
        The dataclass.
    prefix : str
    arrays : dict of str to ndarray
        Holds ``prefix.name`` for each of its fields.

    Returns
    -------
    An instance of ``kind``.
    """
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: arrays[f"{prefix}.{name}"] for name in names})
