"""Find the trials on which a wrong answer's own result is an accident.

Two spellings of a mistake need not agree there, as `solve` and `lstsq` don't on a singular matrix.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from polycheck.calls import Observed, observe, unpack_result
from polycheck.suspects import alike, shows
from polycheck.trials import Trial

_NUDGE = 1e-14
_SOLVERS = ("solve", "inv", "pinv", "lstsq")
_SINGULAR = 1e13  # a condition number that leaves too few digits to compare


def is_arbitrary(answer: Callable[..., Any], trial: Trial, result: Observed) -> bool:
    """`result` is what the answer does in the trial."""
    if trial.arguments[0] != "tuple" or trial.rules.draws or not inspect.isfunction(answer):
        return False
    conditions: list[float] = []

    def watch(frame: FrameType, event: str, _: object) -> None:
        is_solver = event == "call" and frame.f_code.co_name in _SOLVERS
        if is_solver and ".linalg" in frame.f_globals.get("__name__", ""):
            conditions.append(_condition(frame.f_locals.get("a")))

    @functools.wraps(answer)
    def watched(*arguments: Any) -> Any:
        earlier, nudged = sys.getprofile(), _nudged(arguments)
        sys.setprofile(watch)
        try:
            return answer(*nudged)
        finally:
            # cProfile's hook is no function, and must put itself back.
            getattr(earlier, "enable", lambda: sys.setprofile(earlier))()

    moved = unpack_result(observe(watched, trial.arguments, trial.rules))
    is_singular = any(condition > _SINGULAR for condition in conditions)
    return not alike(result, moved, trial.rules) or (is_singular and shows(trial, result))


def _condition(matrix: Any) -> float:
    try:
        numbers = np.asarray(matrix, float)
        rows, columns = numbers.shape
        is_sound = rows >= columns and np.isfinite(numbers).all()
        return float(np.linalg.cond(numbers)) if is_sound else np.inf
    except (TypeError, ValueError):
        return 0.0


def _nudged(value: Any) -> Any:
    """Equal numbers stay equal and whole ones stay whole, since an answer may rely on either."""
    if type(value) in (list, tuple):
        return type(value)(map(_nudged, value))
    if type(value) is float or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        with np.errstate(all="ignore"):
            moved = value * (1 + _NUDGE * (np.frexp(value)[0] * 1e6 % 1))
            moved = np.where(np.isfinite(moved) & (value != np.round(value)), moved, value)
        return moved if moved.ndim else float(moved)
    return value
