"""Checks are written against the reference, so hand them the student's result in its types."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polycheck.arrays import as_sparse, entries_of, without_labels
from polycheck.frames import items_of
from polycheck.labels import order_of
from polycheck.records import member_of, record_of
from polycheck.unpacking import live_sparse, rebuild
from polycheck.values import EnumMember, FieldTuple, Opaque, Printed, Record, Sparse, Table

Path = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Handing:
    handle: Callable[[Path], Any]  # for the part of the result that is at this path
    classes: Mapping[str, Any]

    def over(self, expected: Any, got: Any) -> Any:
        """`got` already has the form of `expected`."""
        try:
            return self._like(expected, got, ())
        except OverflowError:
            raise AssertionError("The result holds a number too large for a float.") from None

    def _like(self, expected: Any, got: Any, path: Path) -> Any:
        def part(key: Any, wanted: Any, found: Any, how: str = "getitem") -> Any:
            return self._like(wanted, found, (*path, (how, key)))

        match expected:
            case Opaque():
                return self.handle(path)
            case Printed():
                value = self._like(expected.value, got.value, path)
                if expected.value is None or not expected.text:
                    return got.text if expected.value is None else value
                return value, got.text
            case Record() | FieldTuple():
                names, how = list(expected.fields), "getattr"
                fields = getattr(got, "fields", {})
                if fields.keys() != expected.fields.keys():
                    fields, how = dict(enumerate(items_of(without_labels(got)))), "getitem"
                keys = names if how == "getattr" else range(len(names))
                made = {
                    n: part(k, expected.fields[n], fields[k], how)
                    for n, k in zip(names, keys, strict=True)
                }
                kind = Record if isinstance(expected, Record) else FieldTuple.of
                return record_of(kind(expected.name, made), self.classes)
            case EnumMember():
                return member_of(got, self.classes)
            case Table():
                return self._table(expected, got)
            case Sparse():
                sparse = as_sparse(got)
                assert sparse
                return live_sparse(replace(sparse, kind=expected.kind))
            case np.ndarray():
                dtype = expected.dtype if expected.dtype.kind in "fcmM" else None
                return np.asarray(_dense(got), dtype=dtype)
            case list() | tuple():
                pairs = enumerate(zip(expected, items_of(_dense(got)), strict=True))
                return type(expected)(part(at, wanted, found) for at, (wanted, found) in pairs)
            case dict():
                keys, values = entries_of(got)
                wanted = list(expected.items())
                order = order_of(keys, list(expected)) or []
                return {
                    wanted[at][0]: part(*wanted[at], v) for at, v in zip(order, values, strict=True)
                }
            case dt.datetime() if type(got) is dt.date:
                return dt.datetime.combine(got, dt.time())
            case dt.date() if type(expected) is dt.date and got.timetuple()[3:6] == (0, 0, 0):
                return dt.date(got.year, got.month, got.day)
        return type(expected)(got) if isinstance(expected, float | complex) else got

    def _table(self, expected: Table, got: Any) -> Any:
        if not isinstance(got, Table):
            return type(rebuild(expected.packed, self.classes))(got)
        table = rebuild(got.packed, self.classes)
        return table if got.is_series else table.iloc[:, order_of(expected.columns, got.columns)]


def _dense(value: Any) -> Any:
    if not isinstance(value, Sparse):
        return without_labels(value)
    dense = np.zeros(value.shape, value.values.dtype)
    dense.flat[value.places] = value.values
    return dense
