"""Judge one exercise: run its checks, share out its points and name the mistake."""

import contextlib
import functools
import io
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pytest

from polycheck.answers import BadForm, Form, is_blank
from polycheck.diagnose import Trial, name_mistake, result_text, smallest_failure
from polycheck.values import pack, show, unpack
from polygrade.checks import Exercise, Function, Question
from polygrade.code import missing_name
from polygrade.course import Course
from polygrade.errors import BrokenCheck, PolygradeError
from polygrade.judge.collect import Collected
from polygrade.judge.local import LocalSubject
from polygrade.judge.student import FunctionStudent, QuestionStudent, known_result
from polygrade.judge.subject import Subject, Undefined
from polygrade.results import Check, Example, Outcome, Stopped, Verdict


class Suite:
    """The hidden checks of one level."""

    def __init__(self, course: Course, level: str, secret: str) -> None:
        self._collected = Collected(course, level)
        self._secret = secret
        self._seconds = max(3 * course.limits.seconds, 10)
        self._faults: dict[tuple[str, str], str] = {}
        self.errors = self._collected.errors
        self.exercises: dict[str, Exercise] = {}
        for exercise in self._collected.declared:
            if self.exercises.setdefault(exercise.name, exercise) is not exercise:
                self.errors.append(f"{exercise.name} is declared twice")

    def use_secret(self, secret: str) -> None:
        self._secret = secret

    def reference(self, name: str) -> Any:
        exercise = self.exercises[name]
        if isinstance(exercise, Question) and exercise.practice is not None:
            return exercise.practice
        if not hasattr(self._collected.solutions, name):
            raise BrokenCheck(f"solutions has no {name}")
        return getattr(self._collected.solutions, name)

    def form(self, question: Question) -> Form:
        if question.form.kind != "array":
            return question.form
        return replace(question.form, dimensions=np.ndim(self.reference(question.name)))

    def judge(self, name: str, subject: Subject) -> Verdict:
        """Raises BrokenCheck if the checks cannot be trusted."""
        with quietly(), _cpu_limit(self._seconds):
            if (name, self._secret) not in self._faults:
                self._faults[name, self._secret] = self._fault(name)
            if fault := self._faults[name, self._secret]:
                raise BrokenCheck(fault)
            return self._judge(self.exercises[name], subject)

    def _fault(self, name: str) -> str:
        """A check that the reference fails is broken, whoever else might pass it."""
        if name not in self.exercises:
            return "; ".join([f"{name} has no hidden checks", *self.errors])
        try:
            verdict = self._judge(self.exercises[name], LocalSubject(self.reference(name)))
        except (BrokenCheck, BadForm) as error:
            return "; ".join([str(error), *self.errors])
        failed = [f'"{check.label}"' for check in verdict.checks if not check.passed]
        if verdict.share == 1:
            return ""
        return f"the reference fails {', '.join(failed) or name}: {verdict.message}"

    def _judge(self, exercise: Exercise, subject: Subject) -> Verdict:
        try:
            if isinstance(exercise, Function):
                return self._judge_function(exercise, subject)
            assert isinstance(exercise, Question)
            return self._judge_question(exercise, subject.value(exercise.name))
        except Undefined:
            message = f"`{exercise.name}` is not defined at this point of the notebook."
            return Verdict(Outcome.NOT_ATTEMPTED, 0, message, missing_name=exercise.name)
        except Stopped as stop:
            return Verdict(stop.outcome, 0, str(stop))

    def _run_checks(self, name: str, student: Any) -> tuple[list[Check], Stopped | None]:
        if not self._collected.checks[name]:
            raise BrokenCheck(f"{name} has no hidden checks")
        checks, stop = [], None
        for check in self._collected.checks[name]:
            # After a stop the other checks are not run, so a loop costs one time limit.
            failure = stop or self._collected.run(check, student, self._secret)
            if isinstance(failure, Undefined | PolygradeError | KeyboardInterrupt):
                raise failure
            if isinstance(failure, Stopped):
                stop = failure
            elif failure and not isinstance(failure, AssertionError | pytest.fail.Exception):
                kind = type(failure).__name__
                raise BrokenCheck(f'the check "{check.label}" raised {kind}: {failure}')
            message = str(failure or "").strip()
            checks.append(Check(check.label, check.weight, failure is None, message))
        return checks, stop

    def _judge_function(self, exercise: Function, subject: Subject) -> Verdict:
        student = FunctionStudent(exercise, self.reference(exercise.name), subject)
        checks, stop = self._run_checks(exercise.name, student)
        share = _share(checks)
        if share == 1:
            return Verdict(Outcome.PASSED, 1, "All checks pass.", checks=checks)
        if stop:
            return Verdict(stop.outcome, share, str(stop), checks=checks)
        if all(trial.problem and trial.problem.kind == "stub" for trial in student.trials):
            return Verdict(Outcome.NOT_ATTEMPTED, 0, "Not attempted.", missing_name=exercise.name)
        # The public examples earn nothing, but they are small and tell the mistakes apart.
        with contextlib.suppress(Stopped, Undefined):
            student.try_cases(exercise.examples, exercise.rules)
        return _diagnosis(exercise, student.trials, checks)

    def _judge_question(self, question: Question, value: Any) -> Verdict:
        if is_blank(value):
            return Verdict(Outcome.NOT_ATTEMPTED, 0, "Not answered.", missing_name=question.name)
        form = self.form(question)
        try:
            answer = form.read(value)
        except BadForm as error:
            return Verdict(Outcome.WRONG, 0, f"`{show(value, 80)}` cannot be read. {error}")

        def is_answer(other: Any) -> bool:
            return form.same(form.read(unpack(pack(other))), answer)

        checks: list[Check] = []
        if form.kind == "cases" or self._collected.checks[question.name]:
            checks, _ = self._run_checks(question.name, QuestionStudent(answer))
        share = _share(checks) if checks else float(is_answer(self.reference(question.name)))
        if share == 1:
            return Verdict(Outcome.PASSED, 1, "Correct.", checks=checks)
        for name, mistake in question.mistakes.items():
            with contextlib.suppress(BadForm):
                if is_answer(mistake.answer):
                    return Verdict(Outcome.WRONG, share, mistake.hint, name, checks)
        message = _first_failure(checks) if checks else f"`{show(value, 80)}` is not correct."
        return Verdict(Outcome.WRONG, share, message, checks=checks)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Mistakes overflow and checks may print; neither belongs on the grader's terminal."""
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        yield


@contextlib.contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """Ends a check that loops. Waiting for student code takes none of this process's time."""

    def give_up(*_: object) -> None:
        raise BrokenCheck(f"a check computed for more than {seconds:g} seconds")

    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _share(checks: list[Check]) -> float:
    return sum(c.weight for c in checks if c.passed) / sum(c.weight for c in checks)


def _first_failure(checks: list[Check]) -> str:
    return next(c.message or f"Failed: {c.label}." for c in checks if not c.passed)


def _diagnosis(exercise: Function, trials: list[Trial], checks: list[Check]) -> Verdict:
    def behave(function: Any, trial: Trial) -> Any:
        return known_result(function, trial.arguments, exercise.rules.draws)

    known = {name: functools.partial(behave, m.answer) for name, m in exercise.mistakes.items()}
    mistake = name_mistake(trials, dict(known))
    outcome, message, example = Outcome.WRONG, _first_failure(checks), None
    if (trial := smallest_failure(trials)) and trial.problem:
        expected = "" if trial.rules.form_only else result_text(trial.expected)
        example = Example(trial.call_text(exercise.name), expected, result_text(trial.got))
        message = trial.problem.text
        outcome = Outcome.RAISED if trial.problem.kind == "raised" else outcome
    missing = missing_name(" ".join(t.got.error.message for t in trials if t.got.error))
    if mistake:
        hint = exercise.mistakes[mistake].hint
        message = f"{hint} {message}" if outcome is Outcome.RAISED else hint
    return Verdict(outcome, _share(checks), message, mistake, checks, example, missing)
