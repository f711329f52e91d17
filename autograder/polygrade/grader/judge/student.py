"""The `student` fixture: a hidden check's only view of the work being judged."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from polycheck.calls import Observed
from polycheck.diagnose import smallest_failure
from polycheck.rules import Rules
from polycheck.trials import Trial
from polycheck.values import pack
from polygrade.checks import Function
from polygrade.grader.judge.known import known_result
from polygrade.grader.judge.subject import Subject
from polygrade.model.errors import BrokenCheck


def expected_result(exercise: Function, reference: Callable[..., Any], arguments: Any) -> Observed:
    result = known_result(reference, arguments, exercise.rules)
    if result.error and result.error.types[0] not in exercise.raises:
        raise BrokenCheck(f"the reference raised {result.error.types[0]}: {result.error.message}")
    return result


class FunctionStudent:
    def __init__(self, exercise: Function, reference: Callable[..., Any], subject: Subject) -> None:
        self._exercise = exercise
        self._reference = reference
        self._subject = subject
        self.trials: list[Trial] = []

    def agrees(self, cases: Iterable[Sequence[Any]], *, typed: bool = False) -> None:
        """Assert that the student's function does what the reference does on every case."""
        rules = replace(self._exercise.rules, typed=typed, form_only=False)
        self._assert_right(self.try_cases([pack(tuple(case)) for case in cases], rules))

    def __call__(self, *arguments: Any) -> Any:
        """The student's result, once it has the shape of the reference's."""
        rules = replace(self._exercise.rules, typed=False, form_only=True)
        (trial,) = self._assert_right(self.try_cases([pack(arguments)], rules))
        return _in_containers_of(trial.expected.value, trial.got.value)

    def try_cases(self, cases: list[Any], rules: Rules) -> list[Trial]:
        if not cases:
            raise BrokenCheck("a check has no cases")
        expected = [expected_result(self._exercise, self._reference, case) for case in cases]
        results = self._subject.call(self._exercise.name, cases, rules)
        trials = [
            Trial(case, wanted, got, rules)
            for case, wanted, got in zip(cases, expected, results, strict=True)
        ]
        self.trials += trials
        return trials

    @staticmethod
    def _assert_right(trials: list[Trial]) -> list[Trial]:
        failure = smallest_failure(trials)
        if failure and failure.problem:
            raise AssertionError(failure.problem.text)
        return trials


class QuestionStudent:
    def __init__(self, answer: Any) -> None:
        self._answer = answer

    def answer(self) -> Any:
        return self._answer


def _in_containers_of(expected: Any, got: Any) -> Any:
    """Checks are written against the reference, so give them its containers."""
    try:
        if isinstance(expected, np.ndarray):
            return np.asarray(got, dtype=float if expected.dtype.kind == "f" else None)
        if isinstance(expected, list | tuple):
            items = got.tolist() if isinstance(got, np.ndarray) else got
            return type(expected)(map(_in_containers_of, expected, items))
        return float(got) if isinstance(expected, float) else got
    except OverflowError:
        raise AssertionError("The result holds a number too large for a float.") from None
