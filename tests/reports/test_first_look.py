"""What a student sees of a plain assignment before the release."""

import pytest

from courses import PLAIN
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.model.attempt import Attempt
from polygrade.model.marks import Mark, Outcome, Scorecard, Verdict
from polygrade.model.rules import Shows
from polygrade.reports.first_look import first_look


@pytest.mark.parametrize(("exercise", "is_hidden"), [("horner_steps", True), ("poly_value", False)])
def test_an_error_does_not_quote_a_hidden_tests_input(plain, exercise, is_hidden):
    assignment = compile_assignment(Course.load(plain), PLAIN)
    verdict = Verdict(Outcome.RAISED, 0, "raised KeyError: 4321", warnings=["4321 is large"])
    scorecard = Scorecard([Mark(PLAIN, exercise, 2, 0, verdict)])
    (line,) = first_look(assignment, Attempt("synthetic"), scorecard, Shows.AT_ONCE, "").lines
    assert line.score == 0
    assert ("4321" in repr(line)) != is_hidden
