"""The `student` fixture: a hidden check's only view of the work being judged."""

import inspect
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from polycheck.allowance import MOST_CELLS
from polycheck.calls import Observed
from polycheck.cases import ANSWER, classes_near, follow
from polycheck.rules import Rules
from polycheck.trials import Trial, as_judged, objects_in
from polycheck.typical import smallest_failure
from polycheck.values import TOO_LARGE
from polygrade.checks import Case, Tried, Variable, is_answer
from polygrade.checks.sending import OVERSIZED, Remote, pack_case, pack_sent
from polygrade.grader.judge.handing import Handing
from polygrade.grader.judge.handles import Handle
from polygrade.grader.judge.known import known_result
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.script import Round, Script, may_catch_failure
from polygrade.grader.judge.subject import Subject
from polygrade.model.errors import BrokenCheck, CannotCross

EXPECTING_ERRORS = "To ask for an error, list it in `raises=` and pass the input to `agrees`"
# Python itself asks for these errors, in `hasattr` and at the end of a loop.
_PROTOCOL_ERRORS = {"getattr": AttributeError, "next": StopIteration}


def expected_result(exercise: Tried, reference: Any, case: Any) -> Observed:
    """Of a case whose whole result is compared. Raises BrokenCheck."""
    result = _usable(known_result(reference, case, exercise.rules), exercise.raises)
    _require_data(exercise, result)
    return result


def _usable(result: Observed, raises: list[str]) -> Observed:
    if result.error and result.error.types[0] not in raises:
        said = f"the reference raised {result.error.types[0]}: {result.error.message}"
        is_deliberate = result.error.types[0] == "ValueError"
        raise BrokenCheck(said + f". {EXPECTING_ERRORS}" * is_deliberate)
    if result.cells > MOST_CELLS + 10_000 or TOO_LARGE in objects_in(result.value):
        raise CannotCross(f"the reference's result is {OVERSIZED}")
    return result


def _require_data(exercise: Tried, result: Observed) -> None:
    if objects := objects_in(result.value):
        name = exercise.name
        use = name if isinstance(exercise, Variable) else f"{name}(...)"
        kind = objects[0].description
        uses = {"generator": f"list({use})", "function": f"{use}(...)"}
        example = f"lambda {name}: {uses.get(kind, f'{use}.something')}"
        raise CannotCross(
            f"the reference gives an object of the type {kind}, which cannot be compared as data. "
            f"Write a case that uses it, as in `{example}`"
        )


class TriedStudent:
    """For a function, a class or a variable."""

    def __init__(self, exercise: Tried, reference: Any, subject: Subject) -> None:
        self._exercise = exercise
        self._reference = reference
        self._subject = subject
        self._model = LocalSubject(reference)  # takes each step first
        self._loose = replace(exercise.rules, typed=False, form_only=True)
        self._last_step: Trial | None = None
        self.trials: list[Trial] = []
        self.check_starts: list[int] = []
        self.script: Script | None = None  # of this check, unless it does more than compare
        self.is_typed = exercise.rules.typed

    def begin_check(self) -> None:
        self.check_starts.append(len(self.trials))
        self._last_step, self.script = None, []

    def replay(self, script: Script) -> None:
        for each in script:
            self._assert_right(self._try(*each))

    def agrees(self, cases: Iterable[Case] | None = None, *, typed: bool = False) -> None:
        """Assert that the student's answer does what the reference does on every case."""
        rules = replace(self._exercise.rules, typed=typed, form_only=False)
        if cases is None and isinstance(self._exercise, Variable):
            packed = [self._packed_step(None, "itself", (Remote(ANSWER),), {})]
        elif cases is None or callable(cases):
            raise BrokenCheck("`agrees` takes a list of cases")
        else:
            packed = [pack_case(case, is_answer) for case in cases]
        trials = self.try_cases(packed, rules)
        if self.script is None or not callable(self._reference) or may_catch_failure():
            self.script = None
        else:
            self.script.append(Round(packed, [trial.expected for trial in trials], rules))
        self._assert_right(trials)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """The student's result, once it has the shape of the reference's."""
        self.script = None
        if not (keywords or self._last_step or isinstance(self._reference, type)):
            case = pack_case(arguments, is_answer)
            expected = self._expected(case, self._loose)
            if not objects_in(expected.value):
                (trial,) = self._assert_right(self._try([case], [expected], self._loose))
                return self._handing(ANSWER).over(expected.value, trial.got.value)
            # Packed once, since packing moves a generator on.
            step = self._packed_step(len(self.trials), "call", (Remote(ANSWER),), {})
            step[3] += case[1:]
            return self._take(step)
        return self.step("call", (Remote(ANSWER), *arguments), keywords)

    def answer(self) -> Any:
        """A variable's value, or a class to ask for its own attributes."""
        return self.step("itself", (Remote(ANSWER),), {})

    def step(self, operation: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Do one thing to the reference's objects and to the student's."""
        return self._take(self._packed_step(len(self.trials), operation, arguments, keywords))

    def is_method(self, remote: Remote, name: str) -> bool:
        owner = follow(self._model.kept[remote._number], list(remote._path))
        return inspect.isroutine(getattr(type(owner), name, None)) and callable(
            getattr(owner, name)
        )

    def has_length(self, remote: Remote) -> bool:
        return hasattr(follow(self._model.kept[remote._number], list(remote._path)), "__len__")

    def try_cases(self, cases: list[Any], rules: Rules) -> list[Trial]:
        if not cases:
            raise BrokenCheck("a check has no cases")
        expected = [self._expected(case, rules) for case in cases]
        for result in expected:
            _require_data(self._exercise, result)
        return self._try(cases, expected, rules)

    @staticmethod
    def _packed_step(number: int | None, operation: str, *parts: Any) -> list[Any]:
        return ["step", number, operation, *(pack_sent(part, is_answer) for part in parts)]

    def _take(self, step: list[Any]) -> Any:
        protocol_error, self.script = _PROTOCOL_ERRORS.get(step[2]), None
        expected = self._expected(step, self._loose, protocol_error)
        number = step[1]
        if not objects_in(expected.value):
            self._model.kept.pop(number, None)
            step[1] = None
        (got,) = self._subject.call(self._exercise.name, [step], self._loose, expected.cells)
        trial = Trial(step, expected, as_judged(step, expected, got), self._loose, self._last_step)
        self._last_step = trial
        self.trials.append(trial)
        self._assert_right([trial])
        if expected.error and protocol_error:
            raise protocol_error(expected.error.message)
        return self._handing(number).over(expected.value, got.value)

    def _expected(self, case: Any, rules: Rules, also: type | None = None) -> Observed:
        if self._last_step is None and case[0] != "step" and callable(self._reference):
            result = known_result(self._reference, case, rules)
        else:
            (result,) = self._model.call(self._exercise.name, [case], rules)
        return _usable(result, [*self._exercise.raises, *([also.__name__] if also else [])])

    def _try(self, cases: list[Any], expected: list[Observed], rules: Rules) -> list[Trial]:
        cells = sum(result.cells for result in expected)
        results = self._subject.call(self._exercise.name, cases, rules, cells)
        trials = [
            Trial(case, wanted, got, rules, self._last_step)
            for case, wanted, got in zip(cases, expected, results, strict=True)
        ]
        self.trials += trials
        return trials

    def _handing(self, number: int) -> Handing:
        return Handing(lambda path: Handle(self, number, path), classes_near(self._reference))

    @staticmethod
    def _assert_right(trials: list[Trial]) -> list[Trial]:
        failure = smallest_failure(trials)
        if failure and failure.problem:
            raise AssertionError(failure.problem.text)
        return trials


class QuestionStudent:
    def __init__(self, answer: Any, values: dict[str, Any]) -> None:
        self._answer = answer
        self.values = values  # of the variant that was asked

    def answer(self) -> Any:
        return self._answer
