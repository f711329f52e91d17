"""`grade` needs a compiled assignment and files, and nothing else of a course."""

import contextlib
import shutil

import pytest

from courses import (
    LEVEL,
    PLAIN,
    Notebook,
    cell,
    configure,
    graded_cell,
    plain_course,
    solved,
)
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.grade import Bench, grade
from polygrade.grader.scoring import score
from polygrade.model.marks import Check, Outcome, Verdict
from polygrade.runners.bundle import pack, unpacked
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.settings import Sandbox
from polygrade.system import files


def test_a_bundle_is_all_that_grading_needs(course, tmp_path):
    wrong = solved(course).answer("standardize", "def standardize(values):\n    return values")
    work = files.regular_files(wrong.save(tmp_path / "work"))
    for name, content in pack([compile_assignment(Course.load(course), LEVEL)]).items():
        files.write_atomically(tmp_path / "elsewhere" / name, content)
    shutil.rmtree(course)
    marks = grade(unpacked(tmp_path / "elsewhere")[LEVEL], work, "a seed").scorecard.marks
    assert [(m.exercise, m.score) for m in marks if m.score != m.max_score] == [("standardize", 0)]


HIDDEN = {  # a hidden test that f() == 1 fails, and what the student may be told
    "case.assertEqual(f(), 4321)": "A hidden test failed.",
    "case.assertEqual(f(), 4321, 'Try large input.')": "A hidden test failed: Try large input.",
    "case.assertEqual(str(f()), '4321', msg='As text.')": "A hidden test failed: As text.",
    "case.assertIn(\n    f(), [4321]\n)": "A hidden test failed.",
    "np.testing.assert_allclose(f(), 4321)": "A hidden test failed.",
    "def same(a, b):\n    case.assertEqual(a, b)\nsame(f(), 4321)": "A hidden test failed.",
    "assert f() == 4321, 'Too small.'": "A hidden test failed: Too small.",
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Grades files against a small plain assignment."""
    cells = [
        cell("import unittest, numpy as np\ncase = unittest.TestCase()"),
        cell("The function below should give one number, which you must find.", "markdown"),
        cell(
            "### BEGIN SOLUTION\nf = lambda: 4321\n### END SOLUTION",
            grade_id="f_answer",
            solution=True,
        ),
    ]
    for number, test in enumerate(HIDDEN):
        cells.append(
            graded_cell(f"t{number}", f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS")
        )
    course = plain_course(tmp_path_factory.mktemp("small"), cells)
    configure(course, "c.Execute.timeout = 30")  # %run of a notebook imports nbformat, slowly
    assignment = compile_assignment(Course.load(course), PLAIN)
    settings = server_settings(assignment.surroundings, assignment.limits, Sandbox.LANDLOCK)

    def graded(notebook):
        work = files.regular_files(notebook.save(tmp_path_factory.mktemp("work")))
        return grade(assignment, work, "", bench).scorecard

    with Server(settings) as server, contextlib.closing(Bench(server)) as bench:
        yield graded, lambda: solved(course, PLAIN)


def test_a_hidden_test_does_not_give_its_expected_value_away(small):
    graded, right = small
    marks = graded(right().answer("f", "f = lambda: 1")).marks
    assert [mark.verdict.message for mark in marks] == list(HIDDEN.values())


def test_a_small_rightly_named_notebook_is_known_without_metadata_or_ids(small):
    graded, _ = small
    bare = [
        cell("import unittest, numpy as np; case = unittest.TestCase()"),
        cell("f = lambda: 4321"),
    ]
    bare = [each | {"id": f"new-{number}"} for number, each in enumerate(bare)]
    assert {mark.score for mark in graded(Notebook.of(bare)).marks} == {2}
    unrelated = Notebook.of([cell("print('another course')")])
    unrelated.cells[0]["id"] = "x"
    assert {mark.verdict.outcome for mark in graded(unrelated).marks} == {Outcome.UNREADABLE}


def test_helper_notebooks_and_an_editors_copies_are_not_unreadable_work(small):
    graded, right = small
    notebook = right().answer("f", "%run helper.ipynb")
    helper = Notebook.of([cell("def f():\n    return 4321") | {"id": "mine"}])
    notebook.files = {"helper.ipynb": helper.content(), ".virtual_documents/ps1.ipynb": b"x = 1"}
    scorecard = graded(notebook)
    assert ({mark.score for mark in scorecard.marks}, scorecard.notes) == ({2}, [])


@pytest.mark.parametrize(
    ("share", "by_checks", "points", "expected"),
    [
        (None, True, 4, None),
        (1 / 3, True, 4, 1.33),
        (0.9999, True, 4, 3.9996),
        (1 / 8, False, 1, 0.125),
    ],
)
def test_a_share_as_points(share, by_checks, points, expected):
    checks = [Check("One", 1, False)] * by_checks
    assert score(Verdict(Outcome.WRONG, share, "", checks=checks), points) == expected
