"""Compare two tables by their labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .arrays import as_array
from .frames import items_of
from .labels import order_by_content, order_of
from .problems import OTHER_VALUE, OUT_OF_ORDER, Problem, other_labels
from .rules import Rules
from .showing import show
from .values import Table

Differ = Callable[[Any, Any, Rules], Problem | None]


def table_difference(differ: Differ, expected: Table, got: Table, rules: Rules) -> Problem | None:
    """`differ` compares two columns."""
    columns = [0] if expected.is_series else order_of(expected.columns, got.columns)
    if columns is None:
        return other_labels("columns", expected.columns, got.columns, rules)
    if len(expected.rows) != len(got.rows):
        return Problem("shape", f"Expected {len(expected.rows)} rows, but got {len(got.rows)}.")
    cells = [got.cells[column] for column in columns]

    def in_order(rows: list[int] | None) -> Problem | None:
        for label, wanted, found in zip(expected.columns, expected.cells, cells, strict=True):
            if rows is not None:
                found = found[rows] if isinstance(found, np.ndarray) else [found[r] for r in rows]
            if _column_differs(differ, wanted, found, rules):
                text = f"The column {show(label, 60)} does not hold the expected values."
                return OTHER_VALUE if expected.is_series else Problem("value", text)
        return None

    if rules.form_only:
        return in_order(None)
    by_label = order_of(expected.rows, got.rows)
    if by_label is not None and not in_order(by_label):
        return order_problem(by_label, expected.cells, rules)
    # A Series that is numbered from 0 may be so for a reason, as counts by weekday are.
    if expected.is_numbered and not expected.is_series and got.has_plain_rows and cells:
        by_content = order_by_content(expected.cells, cells)
        if not in_order(by_content):
            if rules.ordered is False:
                return None
            if got.is_unlabelled:
                return order_problem(by_content, expected.cells, replace(rules, ordered=True))
    if by_label is None or not in_order(None):
        return other_labels("row labels", expected.rows, got.rows, rules)
    return in_order(by_label)


def order_problem(order: list[int], columns: list[Any], rules: Rules) -> Problem | None:
    """`order` tells where each expected row is. The columns are the expected ones."""
    if not rules.ordered or order == sorted(order):
        return None
    keys = [key for key in map(items_of, columns) if rules.ties_any_way and _is_sorted(key)]
    is_among_ties = all(key[row] == key[place] for key in keys for row, place in enumerate(order))
    return None if keys and is_among_ties else OUT_OF_ORDER


def _is_sorted(column: list[Any]) -> bool:
    try:
        return bool(column[0] != column[-1] and sorted(column) in (column, column[::-1]))
    except (TypeError, ValueError):
        return False


def _column_differs(differ: Differ, expected: Any, got: Any, rules: Rules) -> bool:
    if not rules.form_only:
        return bool(differ(expected, got, rules))
    return bool(len(got)) and as_array(expected) is not None and as_array(got) is None
