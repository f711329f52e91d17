"""Prove a level's checks: right answers pass, wrong ones fail, and the mistakes get their names."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from polycheck.findings import DONE, Finding
from polycheck.packing import pack
from polycheck.public import judge as self_check
from polycheck.unpacking import unpack
from polygrade.checks import Exercise, Function, Question
from polygrade.course.freeze import freeze
from polygrade.course.settings import Course
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError
from polygrade.system.workers import WorkerLost, Workers, cores

_OTHER_ANSWERS = 3


def verify_checks(
    course: Course, assignment: Assignment, secrets: int
) -> tuple[list[str], dict[str, int]]:
    """The problems found, and how much was proved."""
    suite = Suite(assignment)
    if suite.errors:
        return suite.errors, {}
    try:
        public = json.loads(json.dumps(freeze(assignment, suite)))["exercises"]
    except PolygradeError as error:
        return [str(error)], {}
    problems = [
        f"{name} is declared, but no cell checks it"
        for name in suite.exercises
        if name not in public
    ]
    tried = [course.secret, *(f"verify {number}" for number in range(1, secrets))]
    found: dict[str, list[str]] = {name: [] for name in public}
    tasks = [(name, secret) for name in public for secret in (None, *tried)]
    with Workers(cores(), tasks, lambda: partial(_problems, suite, public)) as workers:
        for (name, _), reply in workers.replies():
            if isinstance(reply, WorkerLost):
                return [*problems, f"{name}: one of its answers ended the Python process"], {}
            if isinstance(reply, Exception) and not isinstance(reply, PolygradeError):
                raise reply
            found[name] += reply if isinstance(reply, list) else [str(reply)]
    for name, texts in found.items():
        # The same fault under twenty secrets is one fault.
        distinct = {text[:60]: text for text in sorted(texts)}
        problems += [f"{name}: {text}" for text in distinct.values()]
    graded = [suite.exercises[name] for name, frozen in public.items() if frozen["graded"]]
    return problems, {
        "graded exercises": len(graded),
        "other correct answers": sum(len(_other_answers(suite, exercise)) for exercise in graded),
        "mistakes": sum(len(exercise.mistakes) for exercise in suite.exercises.values()),
    }


def _problems(suite: Suite, public: dict[str, Any], task: tuple[str, str | None]) -> list[str]:
    """Of the hidden checks under one secret, or without one, of the self-check."""
    name, secret = task
    if secret is None:
        with quietly():
            return list(_self_check_problems(suite, suite.exercises[name], public[name]))
    suite.use_seed(secret)
    return list(_grading_problems(suite, suite.exercises[name]))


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


def _stub(*_: object) -> None:
    raise NotImplementedError


def _blank_answers(exercise: Exercise) -> list[Any]:
    return [_stub, lambda *_: None] if isinstance(exercise, Function) else [..., None]


def _grading_problems(suite: Suite, exercise: Exercise) -> Iterator[str]:
    def judge(answer: Any) -> Any:
        return suite.judge(exercise.name, LocalSubject(answer))

    for answer in _other_answers(suite, exercise):
        if (verdict := judge(answer)).share != 1:
            failed = [check.label for check in verdict.checks if not check.passed]
            yield f"the correct answer {_label(answer)} loses marks on {failed}: {verdict.message}"
    if any(judge(answer).share for answer in _blank_answers(exercise)):
        yield "the stub earns marks"
    for name, mistake in exercise.mistakes.items():
        if (verdict := judge(mistake.answer)).share == 1:
            yield f"the mistake {name} gets full marks"
        elif verdict.mistake != name:
            yield f"the mistake {name} is diagnosed by the grader as {verdict.mistake}"
    if isinstance(exercise, Function) and judge(_memorised(suite, exercise)).share == 1:
        yield "returning the public examples' values gets full marks"


def _memorised(suite: Suite, exercise: Function) -> Any:
    reference = suite.reference(exercise.name)

    def from_memory(*arguments: Any) -> Any:
        known = pack(arguments) in exercise.examples
        return reference(*(arguments if known else unpack(exercise.examples[0])))

    return from_memory


def _self_check_problems(suite: Suite, exercise: Exercise, frozen: dict[str, Any]) -> Iterator[str]:
    def judge(answer: Any) -> Finding:
        return self_check(exercise.name, frozen, {exercise.name: answer})

    others = _other_answers(suite, exercise)
    if len(others) < _OTHER_ANSWERS:
        yield f"it needs {_OTHER_ANSWERS} other correct answers, and has {len(others)}"
    for answer in (suite.reference(exercise.name), *others):
        if judge(answer).outcome not in DONE:
            yield f"the correct answer {_label(answer)} fails the self-check"
    for name in (mistake["name"] for mistake in frozen["mistakes"]):
        if (named := judge(exercise.mistakes[name].answer).mistake) != name:
            yield f"the mistake {name} is diagnosed by the self-check as {named}"
