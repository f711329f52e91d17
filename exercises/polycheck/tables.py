"""Compare two tables by their labels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import as_array
from .labels import order_by_content, order_of
from .problems import OTHER_VALUE, OUT_OF_ORDER, Problem
from .rules import Rules
from .showing import show
from .values import Table

Differ = Callable[[Any, Any, Rules], Problem | None]


def table_difference(differ: Differ, expected: Table, got: Table, rules: Rules) -> Problem | None:
    """`differ` compares two columns."""
    columns = [0] if expected.is_series else order_of(expected.columns, got.columns)
    if columns is None:
        wanted, found = show(expected.columns, 200), show(got.columns, 200)
        return Problem("shape", f"Expected the columns {wanted}, but got {found}.")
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
        return OUT_OF_ORDER if rules.ordered and by_label != sorted(by_label) else None
    is_numbered = expected.is_unlabelled and got.has_plain_rows and cells
    if is_numbered and not in_order(order_by_content(expected.cells, cells)):
        if rules.ordered is False:
            return None
        if in_order(None):
            return OUT_OF_ORDER
    if by_label is None or not in_order(None):
        wanted, found = show(expected.rows, 200), show(got.rows, 200)
        return Problem("shape", f"Expected the row labels {wanted}, but got {found}.")
    return in_order(by_label)


def _column_differs(differ: Differ, expected: Any, got: Any, rules: Rules) -> bool:
    if not rules.form_only:
        return bool(differ(expected, got, rules))
    return bool(len(got)) and as_array(expected) is not None and as_array(got) is None
