"""Inputs that are like the known ones. The statement may or may not allow them."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from polycheck.packing import pack
from polycheck.unpacking import unpack

_LARGEST = 2_000  # numbers in an argument that is worth varying and showing


def is_plain_call(case: Any) -> bool:
    return bool(case[0] == "tuple")


def varied(cases: Sequence[Any], landmarks: Sequence[float]) -> Iterator[Any]:
    """One argument at a time, then all the arrays together. Branches often lie at `landmarks`."""
    calls = [case for case in cases if is_plain_call(case)]
    ways = [_with_each(c, at, _like(_plain(c[at]), landmarks)) for c in calls for at in _places(c)]
    ways += map(_without_last_rows, calls)
    # In turns, so that the first few already touch every argument.
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*ways)))


def unpinned(cases: Sequence[Any]) -> Iterator[list[Any]]:
    """Inputs with other values for a number that is the same in all. Each list is of one input."""
    if not all(is_plain_call(case) and len(case) == len(cases[0]) for case in cases):
        return
    for at in _places(cases[0]) if cases else ():
        value = cases[0][at]
        if type(value) not in (int, float) or any(case[at] != value for case in cases):
            continue
        # Such a number may have to be the length of another argument.
        if all(any(value in _shape(_plain(other)) for other in case[1:]) for case in cases):
            continue
        less = value // 2 if isinstance(value, int) and value > 1 else value / 2 or 0.5
        for case in cases[:8]:
            yield list(_with_each(case, at, iter([2 * abs(value) + 1, 3 * abs(value) + 2, less])))


def nudged(case: Any) -> Iterator[Any]:
    """The same input, but for the last digits of its floats."""
    for step in (1e-14, -1e-14, 3e-14, -3e-14) if is_plain_call(case) else ():
        changed = list(case)
        for at in _places(case):
            value = _plain(case[at])
            array = np.asarray(value) if isinstance(value, float) else _numbers(value)
            if array is not None and array.dtype.kind == "f":
                changed[at] = pack(_in_form_of(value, array * (1 + step)))
        yield changed


def _places(case: Any) -> range:
    return range(1, len(case))


def _with_each(case: Any, at: int, values: Iterator[Any]) -> Iterator[Any]:
    return ([*case[:at], pack(value), *case[at + 1 :]] for value in values)


def _plain(packed: Any) -> Any:
    """None for what is not a number, text or a container of these."""
    is_unsigned = isinstance(packed, list) and packed[0] == "array" and "u" in packed[1]
    if not isinstance(packed, list) or (
        packed[0] in ("list", "tuple", "array") and not is_unsigned
    ):
        with contextlib.suppress(ValueError):
            return unpack(packed)
    return None


def _numbers(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        with contextlib.suppress(ValueError, TypeError):
            array = np.asarray(value)
            if array.dtype.kind in "if" and 0 < array.size <= _LARGEST:
                return array
    return None


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, np.ndarray) or _numbers(value) is not None:
        return tuple(np.shape(value))
    return (len(value),) if isinstance(value, list | tuple | str) else ()


def _like(value: Any, landmarks: Sequence[float]) -> Iterator[Any]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        near = (mark + step for mark in landmarks for step in (1, 0, -1))
        yield from map(type(value), (value + 1, 2.37 * value + 1, 0.41 * value, -value, 0, *near))
    elif isinstance(value, str):
        yield from (value.swapcase(), f" {value} ", value[::-1], value * 2, "")
    elif (array := _numbers(value)) is not None:
        yield from (_in_form_of(value, other) for other in _arrays_like(array, landmarks))
    elif isinstance(value, list | tuple):
        yield from (value[::-1], type(value)([*value, *value[:1]]), value[:1], value[:0])


def _arrays_like(array: Any, landmarks: Sequence[float]) -> Iterator[Any]:
    uneven = np.arange(array.size).reshape(array.shape) ** 2 % 7
    yield array + uneven if array.dtype.kind == "i" else array * (1 + uneven / 10) + uneven / 10
    yield from (array[:-1], array[::-1], -array, np.concatenate([array, array[:1]]))
    if array.ndim > 1:
        yield array[:, :-1]
    for mark in (0, *(mark + step for mark in landmarks for step in (0, 1))):
        (marked := array.copy()).flat[-1] = mark
        yield marked
    yield array[:0]


def _in_form_of(value: Any, array: Any) -> Any:
    if isinstance(value, np.ndarray):
        return array
    if isinstance(value, list | tuple):
        return type(value)(_in_form_of(value[0], row) for row in array)
    return array.item()


def _without_last_rows(case: Any) -> Iterator[Any]:
    values = [_plain(packed) for packed in case[1:]]
    pairs = zip(values, case[1:], strict=True)
    yield ["tuple", *(packed if _numbers(v) is None else pack(v[:-1]) for v, packed in pairs)]
