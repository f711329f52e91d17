"""Prove a level's checks: right answers pass, wrong ones fail, and the mistakes get their names."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from polycheck.findings import DONE, Finding
from polycheck.public import judge as self_check
from polygrade.checks import Exercise, Function, Question
from polygrade.course.build import is_built
from polygrade.course.drawing import current_set
from polygrade.course.editions import cases_file, fixed_edition
from polygrade.course.leaks import Private, private_texts
from polygrade.course.mutation.survivors import survivors
from polygrade.course.non_answers import stub, unearned
from polygrade.course.remarks import Remark
from polygrade.course.settings import Course
from polygrade.course.slips import declaring_file, misnamed, unbuildable
from polygrade.course.stability import unstable
from polygrade.course.verify_variants import verify_variants
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError
from polygrade.model.limits import RunLimits
from polygrade.model.marks import Verdict
from polygrade.system.workers import WorkerLost, Workers, cores

_OTHER_ANSWERS = 3
_TELLING = 60  # characters of a remark, before its numbers differ from secret to secret


@dataclass(frozen=True)
class Verified:
    """If the checks could not be tried at all, it has only remarks."""

    remarks: list[Remark] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # how much was proved
    is_stale: bool = False  # a build would change what students are given
    private: list[Private] = field(default_factory=list)

    @property
    def problems(self) -> int:
        return sum(remark.is_problem for remark in self.remarks)


@dataclass(frozen=True)
class _Tried:
    """What one task found out about one exercise."""

    remarks: list[Remark]
    mistakes: dict[str, Verdict] = field(default_factory=dict)  # under its secret
    mutants: int = 0


_Task = tuple[str, Callable[[], _Tried]]


def verify_checks(course: Course, assignment: Assignment, secrets: int) -> Verified:
    suite = Suite(assignment)
    if slips := list(unbuildable(assignment, suite)) or suite.errors:
        return Verified([*map(Remark, slips)])
    try:
        edition = fixed_edition(assignment, suite=suite)
        numbers = current_set(course, assignment, suite, anew=False)
        remarks = [*verify_variants(course, assignment, suite, numbers)]
    except PolygradeError as error:
        return Verified([Remark(str(error))])
    public = json.loads(edition.files[cases_file(assignment)])["exercises"]
    remarks += misnamed(assignment, suite)
    tried = [course.secret, *(f"verify {number}" for number in range(1, secrets))]
    found: dict[str, list[_Tried]] = {name: [] for name in public}
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        tasks = list(_tasks(suite, public, tried, assignment.limits, Path(scratch)))
        with Workers(cores(), tasks, partial(_start, scratch)) as workers:
            for (name, _), reply in workers.replies():
                if isinstance(reply, WorkerLost):
                    lost = Remark(f"{name}: one of its answers ended the Python process")
                    return Verified([*remarks, lost])
                if isinstance(reply, PolygradeError):
                    reply = _Tried([Remark(_with_file(assignment, name, str(reply)))])
                if isinstance(reply, Exception):
                    raise reply
                found[name].append(reply)
    for name, replies in found.items():
        remarks += (remark.about(name) for remark in _gathered(replies))
    graded = [suite.exercises[name] for name, frozen in public.items() if frozen["graded"]]
    counts = {
        "graded exercise": len(graded),
        "other correct answer": sum(len(_other_answers(suite, exercise)) for exercise in graded),
        "mistake": sum(len(exercise.mistakes) for exercise in suite.exercises.values()),
        "mutant": sum(reply.mutants for replies in found.values() for reply in replies),
    }
    if numbers.decks:
        counts["variant"] = sum(len(deck.variants) for deck in numbers.decks.values())
    return Verified(
        [*remarks, *_few_other_answers(suite, graded)],
        counts,
        is_stale=not is_built(course, assignment, edition, numbers),
        private=list(private_texts(assignment, suite)),
    )


def _tasks(
    suite: Suite, public: dict[str, Any], secrets: list[str], limits: RunLimits, scratch: Path
) -> Iterator[_Task]:
    """The longest come first."""
    for name, frozen in public.items():
        if frozen["graded"] and isinstance(exercise := suite.exercises[name], Function):
            yield name, partial(_try_mutants, suite, exercise, secrets, limits, scratch)
    for name, frozen in public.items():
        yield name, partial(_try_self_check, suite, suite.exercises[name], frozen)
        for secret in secrets:
            yield name, partial(_try_grading, suite.seeded(secret), suite.exercises[name])


def _start(scratch: str) -> Callable[[_Task], _Tried]:
    tempfile.tempdir = scratch  # the one place where a check may write while it judges a mutant
    return lambda task: task[1]()


def _with_file(assignment: Assignment, name: str, fault: str) -> str:
    if fault.startswith(f"{name} has no hidden checks"):
        fault = f"it has no hidden checks. Write a test_… function under @{name}.check()"
    return f"{fault.rstrip('.')} (in {declaring_file(assignment, name)})"


def _gathered(replies: list[_Tried]) -> Iterator[Remark]:
    # The same fault under twenty secrets is one fault.
    graded = sorted(remark for reply in replies if not reply.mutants for remark in reply.remarks)
    yield from {remark.text[:_TELLING]: remark for remark in graded}.values()
    verdicts = defaultdict(list)
    for reply in replies:
        for mistake, verdict in reply.mistakes.items():
            verdicts[mistake].append(verdict)
    for mistake in verdicts:
        yield from unstable(mistake, verdicts[mistake])
    yield from (remark for reply in replies if reply.mutants for remark in reply.remarks)


def _few_other_answers(suite: Suite, graded: list[Exercise]) -> Iterator[Remark]:
    for exercise in graded:
        count = len(_other_answers(suite, exercise))
        if isinstance(exercise, Function | Question) and count < _OTHER_ANSWERS:
            yield Remark(
                f"{exercise.name}: it has {count} of {_OTHER_ANSWERS} other correct answers. "
                f"Add some with {exercise.name}.correct, to prove that other methods pass.",
                is_problem=False,
            )


def _try_mutants(
    suite: Suite, exercise: Function, secrets: list[str], limits: RunLimits, scratch: Path
) -> _Tried:
    suite.seeded(secrets[0]).share(exercise.name, LocalSubject(stub))  # raises if they are broken
    remarks, count = survivors(suite, exercise, secrets, limits, scratch)
    return _Tried(remarks, mutants=count)


def _try_self_check(suite: Suite, exercise: Exercise, frozen: dict[str, Any]) -> _Tried:
    with quietly():
        return _Tried([*map(Remark, _self_check_problems(suite, exercise, frozen))])


def _try_grading(suite: Suite, exercise: Exercise) -> _Tried:
    mistakes = {
        name: suite.judge(exercise.name, LocalSubject(mistake.answer))
        for name, mistake in exercise.mistakes.items()
    }
    return _Tried([*map(Remark, _grading_problems(suite, exercise, mistakes))], mistakes)


def _label(answer: Any) -> str:
    return str(getattr(answer, "__name__", repr(answer)[:40]))


def _other_answers(suite: Suite, exercise: Exercise) -> list[Any]:
    """A function's are written by hand. A question's are the ways in which people type it."""
    if not isinstance(exercise, Question) or exercise.form.kind == "cases":
        return exercise.correct_answers
    form = suite.form(exercise)
    answer = form.read(suite.reference(exercise.name))
    if form.kind == "choice":
        return [
            *exercise.correct_answers,
            answer,
            f" {', '.join(answer).lower()}",
            f"({''.join(answer)})",
        ]
    rounded = np.round(answer, 15 if form.decimals is None else form.decimals)
    return [*exercise.correct_answers, rounded, rounded.tolist(), str(rounded.tolist())]


def _grading_problems(
    suite: Suite, exercise: Exercise, mistakes: dict[str, Verdict]
) -> Iterator[str]:
    for answer in _other_answers(suite, exercise):
        if (verdict := suite.judge(exercise.name, LocalSubject(answer))).share != 1:
            failed = [check.label for check in verdict.checks if not check.passed]
            yield f"the correct answer {_label(answer)} loses marks on {failed}: {verdict.message}"
    yield from unearned(suite, exercise)
    for name, verdict in mistakes.items():
        if verdict.share == 1:
            yield f"the mistake {name} gets full marks"
        elif verdict.mistake != name:
            yield f"the mistake {name} is diagnosed by the grader as {verdict.mistake}"


def _self_check_problems(suite: Suite, exercise: Exercise, frozen: dict[str, Any]) -> Iterator[str]:
    def judge(answer: Any) -> Finding:
        return self_check(exercise.name, frozen, {exercise.name: answer})

    for answer in (suite.reference(exercise.name), *_other_answers(suite, exercise)):
        if judge(answer).outcome not in DONE:
            is_reference = answer is suite.reference(exercise.name)
            cause = ". Does it draw random numbers of its own? Pass it a Generator" * is_reference
            yield f"the correct answer {_label(answer)} fails the self-check{cause}"
    for name in (mistake["name"] for mistake in frozen["mistakes"]):
        if (named := judge(exercise.mistakes[name].answer).mistake) != name:
            yield f"the mistake {name} is diagnosed by the self-check as {named}"
