"""Take pandas's values apart, and put them together. Only the last step imports pandas."""

import contextlib
import datetime as dt
import math
import re
import sys
from typing import Any

import numpy as np

from .values import Table

_DTYPE = re.compile(
    r"object|boolean|str(ing)?|U?Int(8|16|32|64)|Float(32|64)|(ordered )?category|"
    r"datetime64\[[mun]?s, [\w/+:-]{1,60}\]|period\[[\w-]{1,12}\]"
)


def pandas_parts(value: Any) -> tuple[str, Any] | None:
    pd = sys.modules.get("pandas")
    if pd is None:
        return None
    if isinstance(value, pd.DataFrame | pd.Series):
        is_series = isinstance(value, pd.Series)
        cells = [_column(value)] if is_series else [_column(cells) for _, cells in value.items()]
        columns = ([None], [("object", [value.name], None)]) if is_series else _axis(value.columns)
        index = value.index
        is_numbered = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
        return "table", (
            is_series,
            _axis(index),
            columns,
            cells,
            is_numbered and index.name is None,
        )
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        is_flat = not isinstance(value, pd.MultiIndex)
        return "index", [_axis(pd.Index(value, tupleize_cols=False) if is_flat else value)]
    if value is pd.NA or value is pd.NaT:
        return "missing", [value is pd.NaT]
    if isinstance(value, pd.Timestamp):
        return "timestamp", (value.to_pydatetime(warn=False), value.nanosecond)
    if isinstance(value, pd.Timedelta):
        return "duration", [value.to_pytimedelta()]
    if isinstance(value, pd.Period):
        return "period", (str(value), value.freqstr)
    if isinstance(value, pd.Interval):
        return "interval", (value.left, value.right, value.closed)
    return None


def _axis(index: Any) -> Any:
    levels = [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return list(index.names), levels


def _column(values: Any) -> tuple[str, Any, Any]:
    """Its dtype, unless its values tell that, its values, and its categories or frequency."""
    dtype = values.dtype
    frequency = getattr(type(values), "freqstr", None) and values.freqstr
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return "", values.to_numpy(), frequency
    if dtype.name == "category":
        return "ordered " * bool(dtype.ordered) + "category", values.tolist(), dtype.categories
    return str(dtype) if _DTYPE.fullmatch(str(dtype)) else "", values.tolist(), frequency


def plain_value(tag: str, parts: list[Any], packed: Any) -> Any:
    """What the parts are judged as. Raises ValueError if they are malformed."""
    match tag, *parts:
        case "table", bool(is_series), rows, columns, list(cells), bool(is_numbered):
            labels, names, values = _labels(rows), _labels(columns), list(map(_values, cells))
            fits = len(names) == len(values) and all(len(v) == len(labels) for v in values)
            if fits and (len(names) == 1 or not is_series):
                return Table(is_series, labels, names, values, list(rows[0]), is_numbered, packed)
        case "index", axis:
            labels = _labels(axis)
            return labels if axis[1][1:] else _as_array(_values(axis[1][0]))
        case "missing", bool():
            return math.nan
        case ("timestamp", dt.datetime() as value, int()) | ("duration", dt.timedelta() as value):
            return value
        case "period", str(text), str():
            return text
        case "interval", left, right, "left" | "right" | "both" | "neither" as closed:
            ends = ", ".join(
                f"{e:.12g}" if type(e) in (int, float) else str(e) for e in (left, right)
            )
            return f"{'(['[closed in ('left', 'both')]}{ends}{')]'[closed in ('right', 'both')]}"
    raise ValueError("malformed value")


def _as_array(values: Any) -> Any:
    return values if isinstance(values, np.ndarray) else np.fromiter(values, object, len(values))


def _values(column: Any) -> Any:
    match column:
        case str(dtype), values, _ if not dtype or _DTYPE.fullmatch(dtype):
            if isinstance(values, np.ndarray) and values.ndim == 1:
                return values
            if type(values) is list:
                return [math.nan if value is None else value for value in values]
    raise ValueError("malformed column")


def _labels(axis: Any) -> list[Any]:
    match axis:
        case list(names), [_, *_] as levels if len(names) == len(levels):
            if any(isinstance(name, np.ndarray) for name in names):
                raise ValueError("malformed name")
            lists = [items_of(_values(level)) for level in levels]
            labels = list(zip(*lists, strict=True)) if lists[1:] else lists[0]
            hash(tuple(labels))
            return labels
    raise ValueError("malformed labels")


def items_of(values: Any) -> Any:
    """Python's own values for an array's, with NaN for a missing date."""
    if not isinstance(values, np.ndarray):
        return values
    if values.dtype.kind in "mM" and values.ndim == 1:
        return [math.nan if item is None else item for item in values.tolist()]
    return values.tolist()


def live_value(tag: str, parts: list[Any]) -> Any:
    import pandas as pd

    def column(dtype: str, values: Any, categories: Any) -> Any:
        if dtype.endswith("category"):
            return pd.Series(pd.Categorical(values, categories, dtype != "category"))
        return pd.Series(values, dtype=dtype if _DTYPE.fullmatch(dtype) else None)

    def index(names: list[Any], levels: list[Any]) -> Any:
        made = [column(*level) for level in levels]
        if made[1:]:
            return pd.MultiIndex.from_arrays(made, names=names)
        labels = pd.Index(made[0], dtype=made[0].dtype, name=names[0], tupleize_cols=False)
        if isinstance(labels, pd.DatetimeIndex | pd.TimedeltaIndex):
            with contextlib.suppress(ValueError):  # such as that of a business calendar
                labels.freq = levels[0][2]
        is_range = labels.dtype == np.int64 and np.array_equal(labels, np.arange(len(labels)))
        return pd.RangeIndex(len(labels), name=names[0]) if is_range else labels

    match tag, *parts:
        case "table", True, rows, (_, [(_, [name], _)]), [cells], _:
            series = column(*cells).set_axis(index(*rows))
            series.name = name
            return series
        case "table", False, rows, columns, cells, _:
            labels = index(*rows)
            numbered = {number: column(*each) for number, each in enumerate(cells)}
            frame = pd.DataFrame(numbered, index=pd.RangeIndex(len(labels)))
            return frame.set_axis(labels).set_axis(index(*columns), axis=1)
        case "index", axis:
            return index(*axis)
        case "missing", is_time:
            return pd.NaT if is_time else pd.NA
        case "timestamp", moment, nanosecond:
            return pd.Timestamp(moment, nanosecond=nanosecond or None)
        case "duration", duration:
            return pd.Timedelta(duration)
        case "period", text, frequency:
            return pd.Period(text, frequency)
    return pd.Interval(*parts)
