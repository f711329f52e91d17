"""Judge one exercise: run its checks, share out its points and name the mistake."""

import contextlib
import copy
import functools
import itertools
import json
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pytest

from polycheck.answers import BadForm, Form
from polycheck.findings import Known, is_unattempted, judge_answer
from polycheck.output import without_output
from polycheck.packing import pack
from polycheck.trials import Trial, objects_in
from polycheck.unpacking import unpack
from polygrade.checks import Exercise, Function, Question, Tried, Variable, Varying
from polygrade.grader.judge.collect import Collected, CollectedCheck
from polygrade.grader.judge.credit import credited, share_of
from polygrade.grader.judge.diagnosis import diagnosis, first_failure, sketches_of
from polygrade.grader.judge.leash import cpu_limit
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.origin import with_row_order
from polygrade.grader.judge.script import Script
from polygrade.grader.judge.student import EXPECTING_ERRORS, QuestionStudent, TriedStudent
from polygrade.grader.judge.subject import Subject, Undefined
from polygrade.model.assignment import Assignment
from polygrade.model.errors import BrokenCheck, PolygradeError
from polygrade.model.marks import Check, Outcome, Stopped, Verdict
from polygrade.model.numbers import Posed

_WHOLE_VALUE = CollectedCheck(None, "The value is right", 1)
_SEEDS_KEPT = 4


class Suite:
    """The hidden checks of one assignment. Its terms never change: other terms give a copy."""

    def __init__(self, assignment: Assignment) -> None:
        assert assignment.checks
        self._collected = Collected(assignment.checks, assignment.name)
        self._seed = ""
        self._variants: Mapping[str, Posed] = {}
        self._to_beat: Mapping[str, float] = {}
        self._seconds = max(3 * assignment.limits.seconds, 10)
        # Copies share what has been learnt under a seed.
        self._faults: dict[tuple[str, str], str] = {}
        self._scripts_under = functools.lru_cache(_SEEDS_KEPT)(_no_scripts)
        self.errors = self._collected.errors
        self.exercises: dict[str, Exercise] = {}
        for exercise in self._collected.declared:
            if self.exercises.setdefault(exercise.name, exercise) is not exercise:
                self.errors.append(f"{exercise.name} is declared twice")
            if isinstance(exercise, Tried):
                solutions = self._collected.solutions
                exercise.rules = with_row_order(exercise.rules, exercise.name, solutions)

    def seeded(self, seed: str) -> Self:
        """With the hidden inputs drawn from this."""
        other = copy.copy(self)
        other._seed = seed
        return other

    def asking(self, variants: Mapping[str, Posed]) -> Self:
        """With what these questions ask. Any other is asked in its fixed variant."""
        other = copy.copy(self)
        other._variants = variants
        return other

    def to_beat(self, shares: Mapping[str, float]) -> Self:
        """A verdict that does not will be dropped, so it is spared the searches for a name."""
        other = copy.copy(self)
        other._to_beat = shares
        return other

    @property
    def varying(self) -> dict[str, Varying]:
        questions = (e for e in self.exercises.values() if isinstance(e, Question))
        return {question.name: question.varying for question in questions if question.varying}

    def _variant(self, name: str) -> Posed | None:
        if not isinstance(question := self.exercises[name], Question):
            return None
        return self._variants.get(name) or (question.varying and question.varying.fixed)

    def reference(self, name: str) -> Any:
        if variant := self._variant(name):
            return variant.answer
        return self.declared_reference(name)

    def declared_reference(self, name: str) -> Any:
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
        with quietly(), cpu_limit(self._seconds):
            if (name, self._seed) not in self._faults:
                self._faults[name, self._seed] = self._fault(name)
            if fault := self._faults[name, self._seed]:
                raise BrokenCheck(fault)
            return self._judge(self.exercises[name], subject)

    def share(self, name: str, subject: Subject) -> float | None:
        """What a verdict would give. The searches for a name, which earn nothing, are left out."""
        return self.to_beat({name: 1}).judge(name, subject).share

    def passes_every_check(self, name: str, subject: Subject) -> bool:
        """Of a function. It names no mistake, but raises BrokenCheck as a verdict would."""
        with quietly(), cpu_limit(self._seconds):
            return share_of(self._run_checks(name, self._student(name, subject))[0]) == 1

    def earns_full_marks(self, name: str, subject: Subject) -> bool:
        """Of a function. Quicker than a verdict: it stops at the first check that fails."""
        student = self._student(name, subject)
        with quietly(), cpu_limit(self._seconds):
            return not any(self._run(check, student) for check in self._checks(name))

    def trials(self, name: str) -> list[Trial]:
        """What a function's checks ask of the reference."""
        student = self._student(name, LocalSubject(self.reference(name)))
        with quietly(), cpu_limit(self._seconds):
            self._run_checks(name, student)
        return student.trials

    def can_lend(self, name: str) -> bool:
        """Whether the reference can stand in for a failed answer. Only data passes to it."""
        exercise = self.exercises[name]
        return (
            isinstance(exercise, Function)
            and not (exercise.rules.prints or isinstance(self.reference(name), type))
            and all(c[0] == "tuple" and not objects_in(unpack(c)) for c in exercise.examples)
        )

    def _checks(self, name: str) -> list[CollectedCheck]:
        is_bare = isinstance(self.exercises[name], Variable) and not self._collected.checks[name]
        return [_WHOLE_VALUE] if is_bare else self._collected.checks[name]

    def _run(self, check: CollectedCheck, student: Any) -> BaseException | None:
        if not isinstance(student, TriedStudent):
            return self._collected.run(check, student, self._seed)
        student.begin_check()
        scripts = self._scripts_under(self._seed)
        if check.item and check not in scripts:
            failure = self._collected.run(check, student, self._seed)
            if student.script and not failure:
                scripts[check] = student.script
            return failure
        try:
            if check.item:
                student.replay(scripts[check])
            else:
                student.agrees(typed=student.is_typed)
        except Exception as error:  # as pytest would
            return error
        return None

    def _student(self, name: str, subject: Subject) -> TriedStudent:
        exercise = self.exercises[name]
        assert isinstance(exercise, Tried)
        return TriedStudent(exercise, self.reference(name), subject)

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
        advice = f". {EXPECTING_ERRORS}" * ("DID NOT RAISE" in verdict.message)
        return f"the reference fails {', '.join(failed) or name}: {verdict.message}{advice}"

    def _judge(self, exercise: Exercise, subject: Subject) -> Verdict:
        try:
            if isinstance(exercise, Variable):
                return self._judge_variable(exercise, subject)
            if isinstance(exercise, Function):
                return self._judge_tried(exercise, subject)
            assert isinstance(exercise, Question)
            return self._judge_question(exercise, subject.value(exercise.name))
        except Undefined:
            message = f"`{exercise.name}` is not defined at this point of the notebook."
            return Verdict(Outcome.NOT_ATTEMPTED, 0, message, missing_name=exercise.name)
        except Stopped as stop:
            return Verdict(stop.outcome, 0, str(stop))

    def _run_checks(self, name: str, student: Any) -> tuple[list[Check], Stopped | None]:
        if not self._checks(name):
            raise BrokenCheck(f"{name} has no hidden checks")
        checks, stop = [], None
        for check in self._checks(name):
            # After a stop the other checks are not run, so a loop costs one time limit.
            failure = stop or self._run(check, student)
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

    def _judge_tried(self, exercise: Tried, subject: Subject) -> Verdict:
        student = self._student(exercise.name, subject)
        checks, stop = self._run_checks(exercise.name, student)
        share = share_of(checks)
        if share == 1:
            sketches = sketches_of(student.trials[0]) if student.trials else []
            return Verdict(Outcome.PASSED, 1, "All checks pass.", checks=checks, sketches=sketches)
        if stop:
            return Verdict(stop.outcome, share, str(stop), checks=checks)
        # A class that is still a stub may be made without an error.
        failed = [trial for trial in student.trials if trial.problem]
        if is_unattempted(failed if failed and not share else student.trials):
            return Verdict(Outcome.NOT_ATTEMPTED, 0, "Not attempted.", missing_name=exercise.name)
        # The public examples earn nothing, but they are small and tell the mistakes apart.
        with contextlib.suppress(Stopped, Undefined):
            student.begin_check()
            if exercise.examples:
                student.try_cases(exercise.examples, exercise.rules)
        by_check = [student.trials[a:b] for a, b in itertools.pairwise(student.check_starts)]
        reference = self.reference(exercise.name)
        may_search = share > self._to_beat.get(exercise.name, -1)
        return diagnosis(exercise, reference, student.trials, checks, by_check, subject, may_search)

    def _judge_variable(self, variable: Variable, subject: Subject) -> Verdict:
        value = subject.value(variable.name)
        if value is ... or value is None:
            return Verdict(Outcome.NOT_ATTEMPTED, 0, "Not attempted.", missing_name=variable.name)
        return self._judge_tried(variable, subject)

    def _judge_question(self, question: Question, value: Any) -> Verdict:
        form = self.form(question)
        has_checks = form.kind == "cases" or bool(self._collected.checks[question.name])
        right = None if has_checks else unpack(pack(self.reference(question.name)))
        variant = self._variant(question.name) or Posed({}, "", None, "", question.mistakes)
        mistakes = {n: Known(m.hint, unpack(pack(m.answer))) for n, m in variant.mistakes.items()}
        finding = judge_answer(form, value, right, mistakes, variant.claims)
        if finding.outcome == "not_attempted":
            return Verdict(Outcome.NOT_ATTEMPTED, 0, finding.message, missing_name=question.name)
        checks: list[Check] = []
        if has_checks and (finding.outcome == "answered" or finding.mistake):
            student = QuestionStudent(form.read(value), variant.values)
            checks, _ = self._run_checks(question.name, student)
        share = share_of(checks) if checks else float(finding.outcome == "passed")
        given = _as_text(form, value, right)
        if share == 1:
            return Verdict(Outcome.PASSED, 1, "Correct.", checks=checks, given=given)
        message = finding.message or first_failure(checks)
        share, hints = credited(variant.mistakes, finding.mistake, share), dict(finding.hints)
        return Verdict(
            Outcome.WRONG, share, message, finding.mistake, checks, hints=hints, given=given
        )


def _no_scripts(seed: str) -> dict[CollectedCheck, Script]:
    return {}


def _as_text(form: Form, value: Any, right: Any) -> str:
    """An answer as JSON, unless its form alone makes it wrong."""
    with contextlib.suppress(BadForm):
        answer = form.read(value)
        if form.kind != "array" or right is None or np.shape(answer) == np.shape(form.read(right)):
            return json.dumps(answer, default=lambda a: np.asarray(a, float).tolist())
    return ""


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Mistakes overflow and checks may print; neither belongs on the grader's terminal."""
    with warnings.catch_warnings(action="ignore"), without_output():
        yield
