"""The one comparator of results, shared by the self-check and the grader."""

from typing import Any

import numpy as np

from .agreement import value_difference
from .calls import Observed, Raised
from .problems import Problem, kind_of
from .rules import Rules
from .values import FieldTuple, Record, Sparse, Table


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
        problem = value_difference(expected.value, got.value, rules)
    if problem is None and rules.typed and expected.exact_type not in ("", got.exact_type):
        return Problem(
            "container", f"The value is close, but must be an exact {expected.exact_type}."
        )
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


def _container(value: Any) -> str:
    kinds = {np.ndarray: "numpy array", FieldTuple: "named tuple", Record: "dataclass"}
    if isinstance(value, Table | Sparse):
        return kind_of(value).removeprefix("a ")
    is_container = isinstance(value, (list, tuple, np.ndarray, Record, dict, set, frozenset, bool))
    return kinds.get(type(value), type(value).__name__) if is_container else ""


def _type_difference(expected: Any, got: Any) -> Problem | None:
    wanted, found = _container(expected), _container(got)
    if wanted and wanted != found and (wanted, found) != ("tuple", "named tuple"):
        return Problem("container", f"The values are right, but the result must be a {wanted}.")
    if isinstance(expected, np.ndarray) and expected.dtype.kind == "f" != got.dtype.kind:
        return Problem("dtype", "The values are right, but the array must hold floats.")
    return None
