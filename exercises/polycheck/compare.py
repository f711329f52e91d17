"""The one comparator, shared by the self-check and the grader."""

import math
from typing import Any, NamedTuple

import numpy as np

from .calls import Observed, Raised
from .plots import plot_difference
from .rules import Rules
from .values import Opaque, Plot

_SEQUENCES = (list, tuple, np.ndarray)


class Problem(NamedTuple):
    kind: str
    text: str


_OTHER_VALUE = Problem("value", "The result is not the expected one.")


def difference(expected: Observed, got: Observed, rules: Rules) -> Problem | None:
    """What is wrong with `got`, or None if it agrees with `expected`."""
    if got.error and not (expected.error and expected.error.types[0] in got.error.types):
        wanted = f" It should raise {expected.error.types[0]}." if expected.error else ""
        if is_stub(got.error):
            return Problem("stub", explain(got.error))
        return Problem("raised", explain(got.error) + wanted)
    if expected.error:
        wanted = f"This input should raise {expected.error.types[0]}."
        return None if got.error else Problem("no error", wanted)
    if got.value is None and expected.value is not None:
        return Problem("no return", "Your function returned None. Is a `return` missing?")
    with np.errstate(all="ignore"):
        problem = _difference(expected.value, got.value, rules)
    if problem is None and rules.typed:
        problem = _type_difference(expected.value, got.value)
    if problem is None and rules.keeps_arguments and got.changed_argument:
        return Problem("changed", "Your function changed the argument it was given.")
    return problem


def is_stub(error: Raised) -> bool:
    return error.types[0] == "NotImplementedError"


def explain(error: Raised) -> str:
    where = f" at line {error.line}, `{error.source}`" if error.source else ""
    if is_stub(error):
        return "Not attempted yet: your code still reaches `raise NotImplementedError()`."
    message = f": {error.message.rstrip('.')}" if error.message else ""
    return f"Your code raised {error.types[0]}{where}{message}."


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def as_numbers(value: Any) -> Any:
    """A rectangular array of numbers for a sequence, or None."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "if" else None


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value)}"
    if isinstance(value, Opaque):
        return repr(value)
    names = {str: "text", bool: "True or False", type(None): "None"}
    return "one number" if is_number(value) else names.get(type(value), f"a {type(value).__name__}")


def _other_kind(expected: Any, got: Any) -> Problem:
    return Problem("shape", f"Expected {_kind(expected)}, but got {_kind(got)}.")


def _difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if is_number(expected) and is_number(got):
        return None if rules.form_only or _close(expected, got, rules) else _OTHER_VALUE
    if isinstance(expected, _SEQUENCES) and isinstance(got, _SEQUENCES):
        return _sequence_difference(expected, got, rules)
    if type(expected) is not type(got) or isinstance(got, Opaque):
        return _other_kind(expected, got)
    if isinstance(expected, Plot):
        found = plot_difference(expected, got)
        return found and Problem(*found)
    if isinstance(expected, dict):
        if expected.keys() != got.keys():
            return Problem("shape", f"Expected the keys {list(expected)}.")
        return _first(_difference(value, got[key], rules) for key, value in expected.items())
    return None if rules.form_only or expected == got else _OTHER_VALUE


def _first(problems: Any) -> Problem | None:
    return next(filter(None, problems), None)


def _close(expected: float, got: float, rules: Rules) -> bool:
    try:
        if not math.isfinite(expected):
            return expected == got or (math.isnan(expected) and math.isnan(got))
        return abs(got - expected) <= rules.atol + rules.rtol * abs(expected)
    except OverflowError:
        return expected == got


def _sequence_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    wanted, found = as_numbers(expected), as_numbers(got)
    if wanted is None or found is None:
        if len(expected) != len(got):
            return _other_kind(expected, got)
        left, right = (v.tolist() if isinstance(v, np.ndarray) else v for v in (expected, got))
        return _first(_difference(a, b, rules) for a, b in zip(left, right, strict=True))
    if wanted.shape != found.shape:
        return Problem("shape", f"Expected shape {wanted.shape}, but got shape {found.shape}.")
    if rules.form_only:
        return None
    wanted, found = wanted.astype(float), found.astype(float)
    if np.isfinite(wanted).all():
        close = (np.abs(found - wanted) <= rules.atol + rules.rtol * np.abs(wanted)).all()
    else:
        close = np.allclose(found, wanted, rules.rtol, rules.atol, equal_nan=True)
    return None if close else _OTHER_VALUE


def _type_difference(expected: Any, got: Any) -> Problem | None:
    if isinstance(expected, _SEQUENCES) and type(expected) is not type(got):
        wanted = "numpy array" if isinstance(expected, np.ndarray) else type(expected).__name__
        return Problem("container", f"The values are right, but the result must be a {wanted}.")
    if isinstance(expected, np.ndarray) and expected.dtype.kind == "f" != got.dtype.kind:
        return Problem("dtype", "The values are right, but the array must hold floats.")
    return None
