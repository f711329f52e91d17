"""Read packed data from any source, either to judge it or to hand it to a function."""

import base64
import contextlib
import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from . import frames
from .allowance import Allowance, TooLarge, cells_in
from .records import member_of, record_of
from .values import EnumMember, FieldTuple, Opaque, Plot, Printed, Record, Sparse

_PLAIN = (float, int, str, bool, type(None))
_DTYPE = re.compile(r"\|(b1|[iu]1)|<([iu][248]|f8|c16|[mM]8(\[\d{0,4}([YMWDhms]|[munpfa]s)\])?)")
_SPARSE = re.compile(r"(bsr|coo|csc|csr|dia|dok|lil)_(array|matrix)")
_OF_PANDAS = ("table", "index", "missing", "timestamp", "duration", "period", "interval")
_MOST_DIMENSIONS, _MOST_COLLISIONS, _LONGEST_FRACTION = 32, 1024, 200_000


Sent = Callable[[Any], Any]


def unpack(data: Any, allowance: Allowance | None = None, sent: Sent | None = None) -> Any:
    """The value as it is judged, in numpy's and Python's plainest types.

    Raises ValueError if the data is malformed.
    """
    return _Judged(allowance or Allowance.beside(), sent).whole(data)


def rebuild(data: Any, classes: Mapping[str, Any], sent: Sent | None = None) -> Any:
    """The value as it was. A record gets the class of its name, if `classes` has one that fits.

    `sent` makes what only a check may send, such as code. Never give it for a student's data.
    """
    return _Live(Allowance.beside(), sent, classes).whole(data)


@dataclass
class _Reader:
    allowance: Allowance
    sent: Sent | None

    def whole(self, data: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self.read(data, 0)
        except (TypeError, ArithmeticError, RecursionError, TooLarge) as error:
            raise ValueError("malformed value") from error

    def read(self, data: Any, depth: int) -> Any:
        if type(data) in _PLAIN:
            if type(data) is str:
                self.allowance.spend(len(data) // 4)
            return data
        if type(data) is not list or not data or type(data[0]) is not str:
            raise ValueError("malformed value")
        match data:
            case "array", str(dtype), list(shape), str(content) if _DTYPE.fullmatch(dtype):
                self._spend_on(shape, depth)
                return self.array(np.frombuffer(base64.b64decode(content), dtype).reshape(shape))
            case "objects", bool(is_text), list(shape), list(items):
                self._spend_on(shape, depth)
                if len(items) != math.prod(shape):
                    raise ValueError("malformed array")
                array = np.fromiter((self.read(v, depth + 1) for v in items), object, len(items))
                return self.objects(array.reshape(shape), is_text)
            case "opaque", str(description):
                return Opaque(description[:80])
            case "sent", str(), list():
                return self.sent(data) if self.sent else Opaque(data[1][:80])
        self.allowance.spend(len(data), depth)
        parts = [v if type(v) is float else self.read(v, depth + 1) for v in data[1:]]
        if data[0] in ("list", "tuple"):
            return parts if data[0] == "list" else tuple(parts)
        return self.build(data[0], parts, data)

    def _spend_on(self, shape: list[Any], depth: int) -> None:
        if not 0 < len(shape) <= _MOST_DIMENSIONS or any(
            type(n) is not int or n < 0 for n in shape
        ):
            raise ValueError("malformed shape")
        self.allowance.spend(cells_in(shape), depth)

    def array(self, array: Any) -> Any:
        return array.copy()

    def objects(self, array: Any, is_text: bool) -> Any:
        return array

    def build(self, tag: str, parts: list[Any], packed: Any) -> Any:
        if tag in ("set", "frozenset"):
            _refuse_collisions(parts)
            return set(parts) if tag == "set" else frozenset(parts)
        if tag == "dict":
            _refuse_collisions(parts[::2])
            return dict(zip(parts[::2], parts[1::2], strict=True))
        match tag, *parts:
            case "int", str(digits):
                return int(digits, 16)
            case "complex", float(real), float(imaginary):
                return complex(real, imaginary)
            case "fraction", int(above), int(below):
                if max(above.bit_length(), below.bit_length()) > _LONGEST_FRACTION:
                    return above / below  # reducing it would take time that grows as its square
                return Fraction(above, below)
            case "decimal", str(digits):
                return Decimal(digits)
            case "bytes", str(digits):
                return bytes.fromhex(digits)
            case "datetime", str(text), str(zone):
                return _in_zone(dt.datetime.fromisoformat(text), zone)
            case "date" | "time", str(text):
                return (dt.date if tag == "date" else dt.time).fromisoformat(text)
            case "timedelta", int(days), int(seconds), int(microseconds):
                return dt.timedelta(days, seconds, microseconds)
            case "numpy time", np.ndarray(shape=(1,)) as array if array.dtype.kind in "mM":
                return array[0]
            case "record" | "named tuple", str(name), dict(fields):
                if all(type(key) is str for key in fields):
                    return (Record if tag == "record" else FieldTuple.of)(name[:80], fields)
            case "sparse", str(kind), tuple(shape), np.ndarray() as places, np.ndarray() as values:
                return self._sparse(Sparse(kind, shape, places, values))
            case "plot", list(curves), points, list(trimmings):
                names = [name for name in trimmings if type(name) is str]
                return Plot(list(map(_pairs, curves)), _pairs(points), names)
            case "member", str(kind), str(name), None | int() | str():
                return EnumMember(kind[:80], name[:200])
            case "printed", str(text), value:
                return Printed(text, value)
            case ("blank",):
                return ...
        raise ValueError("malformed value")

    def _sparse(self, array: Sparse) -> Sparse:
        places, shape = array.places, array.shape
        if not (
            _SPARSE.fullmatch(array.kind)
            and 0 < len(shape) <= _MOST_DIMENSIONS
            and all(type(length) is int and length >= 0 for length in shape)
            and cells_in(shape) < 2**62
            and places.dtype.kind == "i"
            and array.values.dtype.kind in "biufc"
            and places.shape == array.values.shape == (places.size,)
            and (np.diff([-1, *places[:1], *places[1:][-1:], math.prod(shape)]) > 0).all()
            and (places[1:] > places[:-1]).all()
        ):
            raise ValueError("malformed sparse array")
        return array


class _Judged(_Reader):
    def array(self, array: Any) -> Any:
        kind = array.dtype.kind
        if kind == "c" and _is_real(array):
            return array.real.copy()
        if kind in "mM":
            return array.astype(f"{kind}8[us]")
        if kind in "iu":
            return array.astype(np.int64 if array.max(initial=0) < 2**63 else object)
        return array.copy()

    def objects(self, array: Any, is_text: bool) -> Any:
        return array.tolist()

    def build(self, tag: str, parts: list[Any], packed: Any) -> Any:
        if tag in _OF_PANDAS:
            return frames.plain_value(tag, parts, packed)
        value = super().build(tag, parts, packed)
        if isinstance(value, Fraction | Decimal):
            with contextlib.suppress(OverflowError):
                return float(value)
            return int(value)
        if isinstance(value, EnumMember) and parts[2] is not None:
            return parts[2]
        if isinstance(value, np.generic):
            return frames.items_of(parts[0])[0]
        return value.real if isinstance(value, complex) and _is_real(value) else value


@dataclass
class _Live(_Reader):
    classes: Mapping[str, Any] = field(default_factory=dict)

    def objects(self, array: Any, is_text: bool) -> Any:
        if is_text:  # numpy pads each text to the length of the longest
            self.allowance.spend(array.size * max(map(len, array.flat), default=0) // 16)
        return array.astype(str) if is_text else array

    def build(self, tag: str, parts: list[Any], packed: Any) -> Any:
        if tag in _OF_PANDAS:
            return frames.live_value(tag, parts)
        value = super().build(tag, parts, packed)
        if isinstance(value, Record | FieldTuple):
            return record_of(value, self.classes)
        if isinstance(value, EnumMember):
            return member_of(value, self.classes, parts[2])
        if isinstance(value, Sparse):
            self.allowance.spend(max(value.shape) // 4)  # most formats have a cell for each row
            return live_sparse(value)
        return value


def live_sparse(array: Sparse) -> Any:
    from scipy import sparse

    coordinates = np.unravel_index(array.places, [max(length, 1) for length in array.shape])
    return getattr(sparse, array.kind)(sparse.coo_array((array.values, coordinates), array.shape))


def _is_real(value: Any) -> bool:
    """np.linalg.eigvals and np.roots may give real results as complex numbers."""
    return bool(np.all(np.abs(value.imag) <= 1e-12 * np.abs(value.real)))


def _pairs(rows: Any) -> Any:
    if not (isinstance(rows, np.ndarray) and rows.shape[1:] == (2,) and rows.dtype.kind in "if"):
        raise ValueError("malformed plot")
    return rows.astype(float)


def _in_zone(moment: dt.datetime, zone: str) -> dt.datetime:
    """Where the zone is not known here, its offset serves."""
    with contextlib.suppress(LookupError, ValueError, OSError, ImportError, OverflowError):
        if moment.tzinfo and re.fullmatch(r"[\w/+-]{1,60}", zone):
            return moment.astimezone(ZoneInfo(zone))
    return moment


def _refuse_collisions(keys: Iterable[Any]) -> None:
    """Keys that were chosen to share a hash would take time that grows as their square."""
    counts = Counter(hash(key) for key in keys if not isinstance(key, Opaque))
    if sum(count * count for count in counts.values()) > _MOST_COLLISIONS * counts.total():
        raise ValueError("malformed keys")
