"""The answers that synthetic students choose from: a level's references, variants and mistakes."""

import contextlib
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.cell_tests import function_test, question_test
from benchmarks.marks import Invalid
from benchmarks.standalone import assignment, standalone
from polygrade.checks import Function, Question
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.judge.collect import Collected
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite, quietly


@dataclass(frozen=True)
class Answer:
    code: str
    share: float


@dataclass(frozen=True)
class Entry:
    is_function: bool
    cell_test: str
    right: list[Answer]
    wrong: list[Answer]
    left_out: int  # answers that need files, or on which the cell's test and the checks disagree


def catalogue(course: Course, level: str, names: list[str]) -> dict[str, Entry]:
    compiled = compile_assignment(course, level)
    assert compiled.checks
    suite, collected = Suite(compiled).seeded(course.secret), Collected(compiled.checks, level)
    if suite.errors:
        raise Invalid("; ".join(suite.errors))
    with quietly():
        return {name: _entry(course, suite, collected, name) for name in names}


def _entry(course: Course, suite: Suite, collected: Collected, name: str) -> Entry:
    exercise = suite.exercises[name]
    if isinstance(exercise, Function):
        test = function_test(exercise, suite, collected, course.secret)
    else:
        assert isinstance(exercise, Question)
        test = question_test(exercise, suite, collected, course.root)
    # A right answer's mark is known beforehand. A mistake's is judged here, without the grader.
    rights = [suite.reference(name), *exercise.correct_answers]
    known = [(answer, 1.0) for answer in rights] + [
        (mistake.answer, suite.judge(name, LocalSubject(mistake.answer)).share or 0.0)
        for mistake in exercise.mistakes.values()
    ]
    if isinstance(exercise, Question) and exercise.varying:
        fixed = exercise.varying.fixed
        known += [(letter, 0.0) for letter in fixed.claims if letter != fixed.answer]
    usable = []
    for answer, share in known:
        with contextlib.suppress(ValueError, SyntaxError, NameError):
            code = _code(course, name, answer)
            for other in suite.exercises.keys() - {name}:  # or a helper would correct that answer
                code = re.sub(rf"\b{other}\b", f"own_{other}", code)
            namespace: dict[str, Any] = {"np": np}
            exec(code, namespace)
            alone = suite.judge(name, LocalSubject(namespace[name])).share
            if alone == share and _passes(test, namespace) == (share == 1):
                usable.append(Answer(code, share))
    right = [answer for answer in usable if answer.share == 1]
    if not right:
        raise Invalid(f"no right answer to {name} passes its test in a cell")
    wrong = [answer for answer in usable if answer.share < 1]
    return Entry(isinstance(exercise, Function), test, right, wrong, len(known) - len(usable))


def _code(course: Course, name: str, answer: Any) -> str:
    return standalone(name, answer, course.root) if callable(answer) else assignment(name, answer)


def _passes(test: str, namespace: dict[str, Any]) -> bool:
    try:
        exec(test, namespace)
    except Exception:
        return False
    return True
