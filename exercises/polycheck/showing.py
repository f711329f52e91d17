"""A value as a student would type it."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .frames import items_of
from .values import FieldTuple, Printed, Record, Sparse, Table

_MOST_ITEMS, _MOST_ROWS, _MOST_COLUMNS = 60, 8, 8


def show(value: Any, width: int = 600) -> str:
    """Cut short if it is long. The rest is never written out."""
    text = ""
    for piece in _pieces(value):
        text += piece
        if len(text) > width:
            return text[: width - 2] + " …"
    return text


def _joined(start: str, items: Iterable[Iterable[str]], end: str, gap: str = ", ") -> Iterator[str]:
    yield start
    for number, pieces in enumerate(items):
        if number == _MOST_ITEMS:
            yield ", …"
            break
        yield gap * (number > 0)
        yield from pieces
    yield end


def _rows(array: Any) -> Iterator[Iterator[str]]:
    if array.ndim == 1:
        return map(_pieces, items_of(array[: _MOST_ITEMS + 1]))
    return (_joined("[", _rows(row), "]") for row in array)


def _pieces(value: Any) -> Iterator[str]:
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return iter([f"np.empty({value.shape})"])
        return _joined(
            "np.array([", _rows(value), "])", ",\n          " if value.ndim > 1 else ", "
        )
    if isinstance(value, Record | FieldTuple):
        fields = (itertools.chain([f"{k}="], _pieces(v)) for k, v in value.fields.items())
        return _joined(f"{value.name}(", fields, ")")
    if isinstance(value, list):
        return _joined("[", map(_pieces, value), "]")
    if isinstance(value, tuple):
        return _joined("(", map(_pieces, value), ",)" if len(value) == 1 else ")")
    if isinstance(value, set | frozenset) and value:
        # In an order that is the same in every process.
        items = map(_pieces, sorted(value, key=_order) if len(value) <= 1000 else value)
        return (
            _joined("{", items, "}") if type(value) is set else _joined("frozenset({", items, "})")
        )
    if isinstance(value, dict):
        pairs = (itertools.chain(_pieces(k), [": "], _pieces(v)) for k, v in value.items())
        return _joined("{", pairs, "}")
    return iter([_whole(value)])


def _order(item: Any) -> tuple[float, str]:
    return (
        (item, "") if type(item) in (int, float) else (0, _whole(item) if type(item) is str else "")
    )


def _whole(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(f"{value:.12g}"))
    if isinstance(value, complex):
        return f"({value:.12g})"
    if isinstance(value, int) and value.bit_length() > 1000:
        return "<a huge whole number>"
    if isinstance(value, Table):
        return _table(value)
    if isinstance(value, Sparse):
        return _sparse(value)
    if isinstance(value, Printed):
        text = f"prints\n{value.text.rstrip()}" if value.text.strip() else "prints nothing"
        return text if value.value is None else f"returns {show(value.value, 200)} and {text}"
    return repr(value)


def _sparse(array: Sparse) -> str:
    if not len(array.places):
        return f"{array.kind} of shape {array.shape}, all 0"
    places = np.transpose(np.unravel_index(array.places[: _MOST_ITEMS + 1], array.shape)).tolist()
    entries = dict(zip(map(tuple, places), array.values[: len(places)].tolist(), strict=True))
    return f"{array.kind} of shape {array.shape} with {show(entries)}"


def label_text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.9g}"
    plain = str(cell).removesuffix(" 00:00:00") if hasattr(cell, "isoformat") else None
    return plain or (cell[:24] if type(cell) is str and cell.isprintable() else show(cell, 24))


def _table(table: Table) -> str:
    columns = [["", *map(label_text, table.rows[:_MOST_ROWS])]]
    for label, cells in zip(table.columns[:_MOST_COLUMNS], table.cells, strict=False):
        columns.append([label_text(label), *map(label_text, items_of(cells[:_MOST_ROWS]))])
    widths = [max(map(len, column)) for column in columns]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in zip(*columns, strict=True)]
    if table.is_series:
        lines[0] = f"Series of length {len(table.rows)}"
    else:
        lines.insert(0, f"DataFrame of shape ({len(table.rows)}, {len(table.columns)})")
    return "\n".join(lines + ["…"] * (len(table.rows) > _MOST_ROWS))
