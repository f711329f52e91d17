"""Values as plain data. No object of the student's, and so none of its methods, gets across."""

import base64
import dataclasses
import datetime as dt
import enum
import numbers
import sys
from collections import deque
from collections.abc import Callable, ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .allowance import Allowance, TooLarge, cells_in
from .frames import pandas_parts
from .values import TOO_LARGE, EnumMember, FieldTuple, Opaque, Plot, Printed, Record, Sparse, Table

_PLAIN = (float, bool, type(None))
_WIDENED = {"f": "<f8", "c": "<c16"}
_LISTS = (list, range, deque, KeysView, ValuesView, ItemsView)


def pack(
    value: object, allowance: Allowance | None = None, objects: type | tuple[type, ...] = ()
) -> Any:
    """Turn a value into numbers, strings and tagged lists, fit for JSON or MessagePack.

    What is not data, and any instance of `objects`, is only described.
    """
    allowance = allowance or Allowance.beside()
    before = allowance.cells
    try:
        return Packer(allowance, _described, objects).pack(value)
    except (TooLarge, RecursionError):
        allowance.cells = before
        return _described(TOO_LARGE)


def _described(value: object) -> Any:
    return ["opaque", value.description if isinstance(value, Opaque) else type(value).__name__[:80]]


@dataclasses.dataclass
class Packer:
    allowance: Allowance
    other: Callable[[Any], Any]  # packs what is not data
    objects: type | tuple[type, ...] = ()

    def pack(self, value: Any, depth: int = 0) -> Any:
        """Raises TooLarge."""
        if type(value) in _PLAIN or (type(value) is int and abs(value) < 2**63):
            return value
        if type(value) is np.float64:
            return float(value)
        self.allowance.spend(1, depth)
        if isinstance(value, self.objects):
            return self._other(value)
        if isinstance(value, enum.Enum | EnumMember):
            return ["member", *(self.pack(part, depth + 1) for part in _member_parts(value))]
        if isinstance(value, str):
            self.allowance.spend(len(value) // 4)
            return str.encode(value, "utf-8", "replace").decode()
        if type(value) is np.ndarray:
            return self._array(value, depth)
        if isinstance(value, Table):
            self.allowance.spend(cells_in((len(value.rows), len(value.columns))))
            return value.packed
        if not (parts := _parts(value)):
            if hasattr(type(value), "__array__") and not isinstance(value, np.generic):
                return self._array(np.asarray(value), depth)
            number = _plain_number(value)
            return self._other(value) if number is None else self.pack(number, depth)
        tag, items = parts
        self.allowance.spend(len(items))
        return [tag, *[v if type(v) is float else self.pack(v, depth + 1) for v in items]]

    def _other(self, value: Any) -> Any:
        self.allowance.spend(20)
        return self.other(value)

    def _array(self, array: Any, depth: int) -> Any:
        kind, shape = array.dtype.kind, list(array.shape)
        if not shape:
            return self.pack(array[()], depth + 1)
        self.allowance.spend(cells_in(shape) * (2 if kind == "c" else 1) + len(shape))
        if array.dtype.names:
            return self.pack(array.tolist(), depth + 1)
        if kind not in "biufcmM":
            items = [self.pack(item, depth + 1) for item in array.ravel().tolist()]
            return ["objects", kind in "UT", shape, items]
        dtype = _WIDENED.get(kind) or array.dtype.newbyteorder("<").str
        return ["array", dtype, shape, base64.b64encode(array.astype(dtype).tobytes()).decode()]


def _member_parts(member: Any) -> tuple[str, str, Any]:
    """With its value, if it is also a number or text, and so is equal to that."""
    if isinstance(member, EnumMember):
        return member.kind, member.name, None
    value = member.value
    return type(member).__name__, str(member.name), value if isinstance(member, int | str) else None


def _plain_number(value: Any) -> Any:
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else None


def _parts(value: Any) -> tuple[str, Any] | None:
    """A tag, and the values that this one is made of."""
    if isinstance(value, tuple):
        if isinstance(value, FieldTuple):
            return "named tuple", (value.name, value.fields)
        if len(names := getattr(value, "_fields", ())) == len(value) > 0:
            return "named tuple", (type(value).__name__, dict(zip(names, value, strict=True)))
        return "tuple", value
    if isinstance(value, _LISTS):
        return "list", value
    if isinstance(value, set | frozenset):
        return "set" if isinstance(value, set) else "frozenset", value
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
        value = _sparse(value)
    if isinstance(value, Mapping):
        return "dict", [part for item in value.items() for part in item]
    return pandas_parts(value) or _scalar_parts(value) or _record_parts(value)


def _scalar_parts(value: Any) -> tuple[str, Any] | None:
    match value:
        case int() if abs(value) >= 2**63:
            return "int", [hex(value)]
        case np.datetime64() | np.timedelta64():
            return "numpy time", [np.array([value])]
        case complex() | np.complexfloating():
            return "complex", (float(value.real), float(value.imag))
        case Fraction():
            return "fraction", (value.numerator, value.denominator)
        case Decimal():
            return "decimal", [str(value)]
        case bytes() | bytearray():
            return "bytes", [value.hex()]
        case dt.datetime():
            return "datetime", (value.isoformat(), getattr(value.tzinfo, "key", None) or "")
        case dt.date() | dt.time():
            return "date" if isinstance(value, dt.date) else "time", [value.isoformat()]
        case dt.timedelta():
            return "timedelta", (value.days, value.seconds, value.microseconds)
    return ("blank", ()) if value is ... else None


def _record_parts(value: Any) -> tuple[str, Any] | None:
    match value:
        case Plot():
            return "plot", (value.curves, value.points, value.trimmings)
        case Printed():
            return "printed", (value.text, value.value)
        case Sparse():
            return "sparse", (value.kind, value.shape, value.places, value.values)
        case Record():
            return "record", (value.name, value.fields)
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Opaque):
        fields = {
            field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)
        }
        return "record", (type(value).__name__, fields)
    return None


def _sparse(array: Any) -> Sparse:
    entries = array.tocoo(copy=True)
    entries.sum_duplicates()
    if cells_in(array.shape) >= 2**62:
        raise TooLarge
    coordinates = getattr(entries, "coords", None) or (entries.row, entries.col)
    places = np.ravel_multi_index(coordinates, [max(length, 1) for length in array.shape])
    order = np.argsort(places)
    family = "matrix" if "matrix" in type(array).__name__ else "array"
    return Sparse(f"{array.format}_{family}", array.shape, places[order], entries.data[order])
