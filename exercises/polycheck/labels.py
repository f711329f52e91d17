"""Pair the labels of two tables, or the keys of two dicts."""

import datetime as dt
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from .frames import items_of
from .showing import show


def label_key(label: Any) -> Any:
    """The same for labels that differ by rounding error, and for a date and its midnight."""
    if type(label) is float:
        if math.isnan(label):
            return None
        return label if label.is_integer() else float(f"{label:.10g}")
    if type(label) is complex:
        return label_key(label.real), label_key(label.imag), complex
    if type(label) is dt.date:
        return dt.datetime.combine(label, dt.time())
    if isinstance(label, tuple | set | frozenset):
        return (tuple if isinstance(label, tuple) else frozenset)(map(label_key, label))
    return label


def order_of(expected: Sequence[Any], got: Sequence[Any]) -> list[int] | None:
    """Where each expected label is among the others, or None if they are not the same labels."""
    if len(expected) != len(got):
        return None
    if expected == got:
        return list(range(len(got)))
    places: dict[Any, deque[int]] = {label_key(label): deque() for label in expected}
    try:
        for place, label in enumerate(got):
            places[label_key(label)].append(place)
        return [places[label_key(label)].popleft() for label in expected]
    except LookupError:
        return None


def order_by_content(expected: list[Any], got: list[Any]) -> list[int]:
    """The likeliest partner of each expected row, given the columns of both tables."""

    def ranked(columns: list[Any]) -> list[int]:
        rows = [tuple(map(_rank, row)) for row in zip(*map(items_of, columns), strict=True)]
        return sorted(range(len(rows)), key=rows.__getitem__)

    return [theirs for _, theirs in sorted(zip(ranked(expected), ranked(got), strict=True))]


def _rank(cell: Any) -> tuple[float, str]:
    if type(cell) in (int, float, bool) and abs(cell) < 1e300:
        return float(f"{cell:.6g}") if abs(cell) > 1e-9 else 0, ""
    return 0, show(label_key(cell) if type(cell) is dt.date else cell, 200)
