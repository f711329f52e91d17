"""Read a judged value as numbers, without its labels, or as entries."""

from typing import Any

import numpy as np

from .frames import items_of
from .values import Sparse, Table

NUMBERS = (int, float, complex, bool)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def as_numbers(value: Any) -> Any:
    """A rectangular array of real numbers for a sequence, or None."""
    array = as_array(value)
    return array if array is not None and array.dtype.kind in "if" else None


def as_array(value: Any) -> Any:
    try:
        array = np.asarray(value) if _holds_numbers(value) else None
    except ValueError:
        return None
    return array if array is not None and array.dtype.kind in "bifc" else None


def _holds_numbers(value: Any) -> bool:
    """Asked first, since numpy would pad every number to the length of the longest text."""
    if not isinstance(value, list | tuple):
        return isinstance(value, (*NUMBERS, np.ndarray, np.number))
    return set(map(type, value)).issubset(NUMBERS) or all(map(_holds_numbers, value))


def without_labels(value: Any) -> Any:
    """A table's cells, by position."""
    if not isinstance(value, Table):
        return value
    if value.is_series:
        return value.cells[0]
    numbers = as_array(value.cells)
    return list(zip(*map(items_of, value.cells), strict=True)) if numbers is None else numbers.T


def as_sparse(value: Any) -> Sparse | None:
    if isinstance(value, Sparse):
        return value
    if (dense := as_array(value)) is None:
        return None
    places = np.flatnonzero(dense)
    return Sparse("coo_array", dense.shape, places, dense.ravel()[places])


def entries_of(value: Any) -> tuple[list[Any], Any]:
    """The keys and the values of a dict or of a Series."""
    if isinstance(value, Table):
        return value.rows, items_of(value.cells[0])
    return list(value), list(value.values())
