"""Say where an answer fails when nothing says why: on which inputs, and in which part."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .calls import Observed
from .compare import as_numbers, is_number
from .suspects import alike
from .trials import Trial
from .typical import plain_arguments


def _holds(test: Callable[[Any], Any]) -> Callable[[Any], bool]:
    def holds(value: Any) -> bool:
        is_data = is_number(value) or isinstance(value, list | tuple | np.ndarray)
        numbers = as_numbers(value) if is_data else None
        return numbers is not None and bool(test(numbers))

    return holds


_TRAITS: dict[str, Callable[[Any], bool]] = {
    "is a list": lambda value: isinstance(value, list),
    "is an array": lambda value: isinstance(value, np.ndarray),
    "is empty": _holds(lambda n: n.size == 0),
    "is 0": _holds(lambda n: n.ndim == 0 and n == 0),
    "is not 0": _holds(lambda n: n.ndim == 0 and n != 0),
    "has one item": _holds(lambda n: n.ndim and len(n) == 1),
    "has several items": _holds(lambda n: n.ndim and len(n) > 1),
    "is of integer type": _holds(lambda n: n.dtype.kind == "i"),
    "is of float type": _holds(lambda n: n.dtype.kind == "f"),
    "is or holds a negative number": _holds(lambda n: (n < 0).any()),
    "holds a zero": _holds(lambda n: n.ndim and (n == 0).any()),
    "is not in ascending order": _holds(lambda n: n.ndim == 1 and (n[1:] < n[:-1]).any()),
}


def failing_inputs(trials: Sequence[Trial], parameters: Sequence[str]) -> str:
    """A trait that the failing inputs have and the others lack, if there is just one."""
    failures = [trial.problem is not None for trial in trials]
    if not 2 <= sum(failures) <= len(trials) - 2:
        return ""
    columns = zip(*map(plain_arguments, trials), strict=False)
    traits = [
        (name, trait)
        for name, values in zip(parameters, columns, strict=False)
        for trait, has in _TRAITS.items()
        if all(has(value) == fails for value, fails in zip(values, failures, strict=True))
    ]
    if len({trait for _, trait in traits}) != 1:
        return ""
    name, trait = traits[0]
    return f"Of the inputs tried, it fails on just those where `{name}` {trait}."


def failing_parts(trials: Sequence[Trial]) -> str:
    """Of a result in two parts, the one that is always right."""
    for part, (right, wrong) in enumerate((("first", "second"), ("second", "first"))):
        if all(_part_is_right(trial, part) for trial in trials):
            return f"The {right} part of the result is right, and the {wrong} is not."
    return ""


def _part_is_right(trial: Trial, part: int) -> bool:
    expected, got = trial.expected.value, trial.got.value
    if not (type(expected) is tuple and type(got) in (tuple, list)):
        return False
    return len(expected) == len(got) == 2 and alike(
        Observed(expected[part]), Observed(got[part]), trial.rules
    )


def odd_results(trials: Sequence[Trial], parameters: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name and the hint of results that were not computed, or not from the input."""
    first, *others = trials
    if len(others) < 2 or any(trial.got.error for trial in trials):
        return
    if all(alike(first.got, t.got, t.rules) for t in others) and not all(
        alike(first.expected, t.expected, t.rules) for t in others
    ):
        yield "constant_result", "The result is the same for every input that was tried."
    for position, name in enumerate(parameters):
        given = (plain_arguments(trial)[position : position + 1] for trial in trials)
        pairs = zip(given, trials, strict=True)
        if all(value and alike(Observed(value[0]), t.got, t.rules) for value, t in pairs):
            yield f"returns_{name}", f"The result is just `{name}`, as it was passed in."


def is_not_finite(trial: Trial) -> bool:
    has_gap = _holds(lambda n: not np.isfinite(n).all())
    return has_gap(trial.got.value) and not has_gap(trial.expected.value)
