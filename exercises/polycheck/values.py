"""Values as plain data. No object of the student's, and so none of its methods, gets across."""

import base64
import math
import numbers
from collections import deque
from dataclasses import astuple, dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MOST_ITEMS = 200_000
DEEPEST = 16
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8"}
_PLAIN = (float, bool, type(None))


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not data."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


@dataclass(frozen=True, eq=False)
class Plot:
    """What a figure shows: arrays of (x, y) rows, and which of its trimmings are there."""

    curves: list[Any]
    points: Any
    trimmings: list[str]

    def __repr__(self) -> str:
        return f"<a plot of {len(self.points)} points and {len(self.curves)} curves>"


class _TooLarge(Exception):
    pass


def pack(value: object) -> Any:
    """Turn a value into numbers, strings and tagged lists, fit for JSON or MessagePack."""
    try:
        return _pack(value, 0, [MOST_ITEMS])
    except _TooLarge:
        return ["opaque", "a value too large or too deeply nested to check"]


def _spend(room: list[int], items: int, depth: int) -> None:
    room[0] -= items
    if room[0] < 0 or depth > DEEPEST:
        raise _TooLarge


def _cells(shape: Any) -> int:
    # An empty array can have a huge shape, which would cost as much to print or compare.
    return math.prod(max(length, 1) for length in shape)


def _is_real(value: Any) -> bool:
    """np.linalg.eigvals and np.roots may give real results as complex numbers."""
    return bool(np.all(np.abs(value.imag) <= 1e-12 * np.abs(value.real)))


def _pack(value: Any, depth: int, room: list[int]) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, list | tuple | range | deque | set | frozenset):
        _spend(room, len(value), depth)
        tag = "list"
        if isinstance(value, tuple | set | frozenset):
            tag = "tuple" if isinstance(value, tuple) else "set"
        return [tag, *[v if type(v) is float else _pack(v, depth + 1, room) for v in value]]
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        whole = int(value)
        _spend(room, whole.bit_length() // 8, depth)
        return whole if abs(whole) < 2**63 else ["int", hex(whole)]
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, complex | np.complexfloating) and _is_real(value):
        return float(value.real)
    if isinstance(value, str):
        _spend(room, len(value), depth)
        return str.encode(value, "utf-8", "replace").decode()
    if isinstance(value, dict):
        return ["dict", _pack(list(value.items()), depth + 1, room)]
    if isinstance(value, Plot):
        return ["plot", _pack(astuple(value), depth + 1, room)]
    if value is ...:
        return ["blank"]
    if hasattr(type(value), "__array__") and not isinstance(value, np.generic):
        array = np.asarray(value)
        _spend(room, _cells(array.shape), depth)
        if array.dtype.kind == "c" and _is_real(array):
            array = array.real
        if array.ndim == 0 or array.dtype.kind not in _DTYPES:
            return _pack(array.tolist(), depth + 1, room)
        dtype = _DTYPES[array.dtype.kind]
        content = base64.b64encode(array.astype(dtype).tobytes()).decode()
        return ["array", dtype, list(array.shape), content]
    return ["opaque", value.description if isinstance(value, Opaque) else type(value).__name__]


def unpack(data: Any) -> Any:
    """The value for packed data from any source. Raises ValueError if it is malformed."""
    try:
        return _unpack(data, 0, [2 * MOST_ITEMS])
    except (TypeError, _TooLarge) as error:
        raise ValueError("malformed value") from error


def _unpack(data: Any, depth: int, room: list[int]) -> Any:
    if type(data) in _PLAIN or type(data) in (int, str):
        return data
    _spend(room, len(data), depth)
    match data:
        case ["list" | "tuple" | "set" as tag, *packed]:
            items = [v if type(v) is float else _unpack(v, depth + 1, room) for v in packed]
            return items if tag == "list" else tuple(items) if tag == "tuple" else set(items)
        case ["array", "|b1" | "<i8" | "<f8" as dtype, [*shape], str(content)]:
            if not 0 < len(shape) <= DEEPEST or any(type(n) is not int or n < 0 for n in shape):
                raise ValueError("malformed shape")
            _spend(room, _cells(shape), depth)
            return np.frombuffer(base64.b64decode(content), dtype).reshape(shape).copy()
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["dict", pairs]:
            return dict(_unpack(pairs, depth + 1, room))
        case ["plot", parts]:
            curves, points, trimmings = _unpack(parts, depth + 1, room)
            for rows in [*curves, points]:
                if not (isinstance(rows, np.ndarray) and rows.shape[1:] == (2,)):
                    raise ValueError("malformed plot")
            names = [name for name in trimmings if type(name) is str]
            return Plot([c.astype(float) for c in curves], points.astype(float), names)
        case ["blank"]:
            return ...
        case ["opaque", str(description)]:
            return Opaque(description[:80])
    raise ValueError("malformed value")


def show(value: Any, width: int = 600) -> str:
    """A value as a student would type it, cut short if it is long."""
    text = _show(value)
    return text if len(text) <= width else text[: width - 2] + " …"


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return f"np.empty({value.shape})"
        rows = [_show(row) for row in value[:60].tolist()]
        gap = ",\n          " if value.ndim > 1 else ", "
        return f"np.array([{gap.join(rows)}{', …' if len(value) > 60 else ''}])"
    if isinstance(value, list | tuple | set):
        items = ", ".join(_show(item) for item in list(value)[:60])
        items += ", …" if len(value) > 60 else ""
        if isinstance(value, tuple):
            return f"({items},)" if len(value) == 1 else f"({items})"
        return f"[{items}]" if isinstance(value, list) else f"{{{items}}}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_show(k)}: {_show(v)}" for k, v in value.items()) + "}"
    if isinstance(value, float):
        return repr(float(f"{value:.12g}"))
    if isinstance(value, int) and value.bit_length() > 1000:
        return "<a huge whole number>"
    return repr(value)
