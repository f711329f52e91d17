"""One try of an answer beside the reference, and how it is shown."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .calls import Observed
from .case_text import case_text
from .compare import difference
from .problems import Problem
from .rules import Rules
from .showing import show
from .sketch import in_words
from .values import Opaque, Plot, Printed, Record, Table


@dataclass(frozen=True, eq=False)
class Trial:
    arguments: Any  # a case
    expected: Observed
    got: Observed
    rules: Rules
    previous: "Trial | None" = None  # the step before this one in its check

    @cached_property
    def problem(self) -> Problem | None:
        return difference(self.expected, self.got, self.rules)

    def call_text(self, name: str) -> str:
        earlier, trial = [], self.previous
        while trial:
            earlier.append(trial.arguments)
            trial = trial.previous
        return case_text(name, self.arguments, earlier[::-1])


def result_text(result: Observed) -> str:
    if isinstance(result.value, Plot):
        return in_words(result.value)
    return f"raises {result.error.types[0]}" if result.error else show(result.value)


def as_judged(case: Any, expected: Observed, got: Observed) -> Observed:
    """Where a step of the reference gives an object or nothing, the student's may give anything."""
    if case[0] != "step" or expected.error or got.error:
        return got
    return replace(got, value=_masked(expected.value, got.value))


def _masked(expected: Any, got: Any) -> Any:
    if expected is None or isinstance(expected, Opaque):
        return expected
    if isinstance(expected, Printed) and isinstance(got, Printed):
        return Printed(got.text, _masked(expected.value, got.value))
    if not objects_in(expected):
        return got
    if isinstance(expected, dict) and isinstance(got, dict):
        return {key: _masked(expected.get(key, ...), value) for key, value in got.items()}
    is_alike = isinstance(got, list | tuple) and isinstance(expected, list | tuple)
    return list(map(_masked, expected, got)) if is_alike and len(got) == len(expected) else got


def objects_in(value: Any) -> list[Opaque]:
    """The parts of a result that are not data."""
    if isinstance(value, Opaque):
        return [value]
    if isinstance(value, Printed):
        return objects_in(value.value)
    if isinstance(value, Record):
        value = value.fields
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    if isinstance(value, Table):
        parts = [value.rows, value.columns, value.cells]
    if not isinstance(parts, list | tuple | set | frozenset):
        return []
    return [found for part in parts if type(part) is not float for found in objects_in(part)]
