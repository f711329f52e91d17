"""A check that is run from its record judges exactly as it does under pytest."""

import pytest

from courses import BIN, polygrade, run
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite

CHECKS = """
from polygrade.checks import Function

spread = Function("spread", examples=[([3, 9, 4],)])
RUNS = spread.runs = []


@spread.check()
def test_plain(student, rng):
    RUNS.append("plain")
    student.agrees([(rng.uniform(1, 9, 3).tolist(),)])
    student.agrees([([-1, -5],)])


def either(student):
    try:
        student.agrees([([-1, -5],)])
    except AssertionError:
        student.agrees([([1, 5],)])


@spread.check()
def test_forgiving(student):
    either(student)


@spread.check()
def test_own_assertion(student):
    student.agrees([([1, 2],)])
    assert student([-3, -4]) == 1
"""


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    course = tmp_path_factory.mktemp("scripts") / "course"
    run(BIN / "polygrade", "init", course, "--empty")
    polygrade(course, "new", "week")
    (course / "autograder" / "checks" / "week" / "test_spread.py").write_text(CHECKS)
    return compile_assignment(Course.load(course), "week")


def from_zero(values):
    return max(0, *values) - min(values)


def test_only_a_check_that_just_compares_is_replayed(assignment):
    suite = Suite(assignment)
    for _ in range(3):
        verdict = suite.judge("spread", LocalSubject(from_zero))
        assert [check.passed for check in verdict.checks] == [False, True, False]
    assert suite.exercises["spread"].runs == ["plain"]


def test_another_secret_has_other_inputs(assignment):
    suite, seen = Suite(assignment), []
    for secret in ("one", "one", "two", "one"):
        seen.append(suite.seeded(secret).trials("spread")[0].arguments)
    assert seen[0] == seen[1] == seen[3] != seen[2]
