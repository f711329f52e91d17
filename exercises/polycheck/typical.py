"""Choose the failing input that shows best what is wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .arrays import is_number
from .problems import DETAILS
from .showing import show
from .trials import Trial
from .unpacking import unpack
from .values import Table

_READABLE = 60  # numbers in an input that someone can still follow by hand
_unpacked: WeakKeyDictionary[Trial, tuple[Any, ...]] = WeakKeyDictionary()


def plain_arguments(trial: Trial) -> tuple[Any, ...]:
    """Those of an ordinary call. Any other kind of trial has none."""
    if trial not in _unpacked:
        _unpacked[trial] = tuple(unpack(trial.arguments)) if trial.arguments[0] == "tuple" else ()
    return _unpacked[trial]


def problem_kind(trial: Trial) -> str | None:
    return trial.problem and trial.problem.kind


def smallest_failure(trials: Sequence[Trial]) -> Trial | None:
    """The smallest that fails in the usual way, on an input that is no special case.

    A wrong value says more than a wrong type or a missing error, so it comes first.
    """
    failures = [trial for trial in trials if trial.problem]
    if len(failures) < 2:
        return failures[0] if failures else None
    kinds = Counter(map(problem_kind, failures))

    def rarity(trial: Trial) -> tuple[bool, int]:
        is_detail = bool(trial.expected.error) or problem_kind(trial) in DETAILS
        return is_detail, -kinds[problem_kind(trial)]

    # Each measure costs more than the one before, and is taken only to break a tie.
    for measure in (rarity, _awkwardness, _length):
        if len(failures) > 1:
            ranks = [measure(trial) for trial in failures]
            least = min(ranks)
            failures = [t for t, rank in zip(failures, ranks, strict=True) if rank == least]
    return failures[0]


def _awkwardness(trial: Trial) -> tuple[bool, int]:
    arguments, expected = plain_arguments(trial), trial.expected.value
    oddness = _oddness(arguments, expected) + (is_number(expected) and expected == 0)
    return sum(map(_size, arguments)) > _READABLE, oddness + sum(map(_is_wide, arguments))


def _length(trial: Trial) -> tuple[int, int]:
    arguments = plain_arguments(trial)
    size = sum(map(_size, arguments))
    return sum(map(_digits, arguments)) if size <= _READABLE else 0, size


def is_special_case(trial: Trial) -> bool:
    return _oddness(plain_arguments(trial), trial.expected.value) > 0


def _oddness(arguments: Sequence[Any], expected: Any) -> int:
    """How many values are zero, one, a single row or square. Different slips agree on those."""
    return sum(map(_is_odd, arguments)) + (isinstance(expected, np.ndarray) and _is_odd(expected))


def _is_odd(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return bool(min(value.shape) < 2 or value.shape[0] == value.shape[1])
    if isinstance(value, np.ndarray | list | tuple):
        return len(value) < 2
    return is_number(value) and value in (0, 1)


def _is_wide(value: Any) -> bool:
    """Data with fewer rows than columns often makes a problem singular."""
    return isinstance(value, np.ndarray) and value.ndim == 2 and len(value) < value.shape[1]


def _digits(value: Any) -> int:
    return len(repr(value.tolist()) if isinstance(value, np.ndarray) else show(value))


def _size(value: Any) -> int:
    if isinstance(value, list | tuple):
        return len(value) * _size(value[0]) if value else 0
    if isinstance(value, Table):
        return len(value.rows) * len(value.columns)
    if isinstance(value, dict | set | frozenset | str):
        return len(value)
    return value.size if isinstance(value, np.ndarray) else 1
