"""Answers that take no work, and so must not earn marks."""

from collections.abc import Callable, Iterator
from typing import Any

from polycheck.calls import observe
from polycheck.cases import classes_near
from polycheck.packing import pack
from polycheck.rules import Rules
from polycheck.unpacking import rebuild
from polygrade.checks import Exercise, Function, Variable
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite

_UNSEEN = (
    "`agrees` does not see dtypes, time zones, the order of columns or keys, or changed arguments. "
    "Write a case that is a function and returns what matters"
)


def stub(*_: object) -> None:
    raise NotImplementedError


def unearned(suite: Suite, exercise: Exercise) -> Iterator[str]:
    """The problems."""

    def share(answer: Any) -> float | None:
        return suite.share(exercise.name, LocalSubject(answer))

    def passes(answer: Any) -> bool:
        return suite.passes_every_check(exercise.name, LocalSubject(answer))

    reference = suite.reference(exercise.name)
    if not isinstance(exercise, Function):
        if share(...) or share(None):
            yield "the stub earns marks"
        if isinstance(exercise, Variable) and _passes_doubled(exercise, reference, share):
            yield "twice its value gets full marks. Set atol to suit its size"
        return
    calls = [case for case in exercise.examples if case[0] == "tuple" and case[1:]]
    results = [observe(reference, case, exercise.rules)[0] for case in calls]
    if share(stub) or share(lambda *_: None):
        is_in_place = bool(results) and all(result is None for result in results)
        yield "the stub earns marks" + f". {_UNSEEN}" * is_in_place
    if results != [case[1] for case in calls] and passes(lambda first, *_: first):
        yield f"handing back its first argument gets full marks. {_UNSEEN}"
    if calls and passes(_memorised(reference, calls)):
        yield "returning the public examples' values gets full marks"


def _passes_doubled(variable: Variable, value: Any, share: Callable[[Any], Any]) -> bool:
    if variable.rules.atol != Rules.atol or variable.rules.form_only:
        return False

    def times(factor: float) -> Any:
        return [factor * item for item in value] if type(value) in (list, tuple) else factor * value

    try:
        is_zero = pack(times(2.0)) == pack(times(1.0))
    except (TypeError, ValueError):
        return False
    return not is_zero and share(times(2.0)) == 1


def _memorised(reference: Any, calls: list[Any]) -> Any:
    def from_memory(*arguments: Any) -> Any:
        known = pack(arguments) in calls
        return reference(*(arguments if known else rebuild(calls[0], classes_near(reference))))

    return from_memory
