"""Plain courses get stock nbgrader's scores, and stock nbgrader works in our course."""

import json
import shutil
from pathlib import Path

import nbgrader as nbgrader_package
import pytest
from nbgrader.api import Gradebook
from nbgrader.utils import parse_utc

from courses import (
    LEVEL,
    PLAIN,
    Notebook,
    answer_cell,
    cell,
    configure,
    grade,
    graded_cell,
    mark_by_hand,
    nbgrader,
    plain_course,
    polygrade,
    read_csv,
    run,
    scores,
    solved,
    totals,
    worth,
)
from forks import BUTTON
from polygrade import TEMPLATE
from polygrade.system.files import write_atomically
from samples.answers import SLIPS

GUIDE = Path(nbgrader_package.__file__).parent / "docs" / "source" / "user_guide"


def gradebook_rows(course, assignment):
    rows = {}
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        for submission in book.assignment_submissions(assignment):
            for notebook in submission.notebooks:
                key = submission.student.id, notebook.name
                rows |= {
                    (*key, g.name): (g.auto_score, g.max_score, g.needs_manual_grade)
                    for g in notebook.grades
                }
                rows |= {(*key, c.name, "comment"): c.auto_comment for c in notebook.comments}
            rows[submission.student.id] = submission.timestamp
    return rows


def test_quickstart_and_user_guide_get_stock_scores_cell_by_cell(tmp_path):
    stock = tmp_path / "stock"
    nbgrader(tmp_path, "quickstart", "stock")
    shutil.copytree(GUIDE / "submitted", stock / "submitted")
    fresh = shutil.copytree(stock, tmp_path / "never_generated")
    nbgrader(stock, "generate_assignment", "ps1")
    for course in (stock, fresh):
        shutil.copytree(stock / "release/ps1", course / "submitted/blank/ps1")
        shutil.copytree(stock / "source/ps1", course / "submitted/solved/ps1")
        shutil.copytree(stock / "source/ps1", course / "submitted/half/ps1")
        (course / "submitted/half/ps1/problem2.ipynb").unlink()
    generated = shutil.copytree(stock, tmp_path / "generated")
    nbgrader(stock, "autograde", "ps1")
    expected = gradebook_rows(stock, "ps1")
    assert len(expected) > 60
    for course in (generated, fresh, stock):
        grade(course)
        assert gradebook_rows(course, "ps1") == expected
    assert grade(fresh)["solved"]["correct_squares"]["score"] == 1


ENDINGS = {  # a test cell worth 2, and its score for f() == 1 and for f() == 0
    "f() == 1": (2, 0),
    "np.bool_(f())": (2, 0),
    "3 * f() - 1": (2, 0),
    "np.float64(2 * f())": (2, 0),
    "np.float64(1 + f())": (2, 1),
    "assert f() < 5\nnp.float64(17.5 + f())": (2, 2),
    "0.5 + 1.5 * f()": (2, 0.5),
    "2.0 if f() else float('nan')": (2, 0),
    "assert f()\n'some text'": (2, 0),
    "assert f()\n0;": (2, 0),
    "import warnings; warnings.warn('old'); assert f()": (2, 0),
    "print('checking', file=sys.stderr); assert f()": (2, 0),
    "if not f(): print('f is wrong', file=sys.stderr)": (2, 0),
    "try:\n    assert f()\nexcept AssertionError:\n    import traceback; traceback.print_exc()": (
        2,
        0,
    ),
    "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertTrue(f())\n"
    "unittest.main(argv=[''], exit=False);": (2, 0),
    "%%time\nassert f()": (2, 0),
    "-1": (0, 0),
    "2 if f() else 3": (2, None),
    "assert f() == 5  # a bug in the test": (None, None),
    "undefined_helper(f())": (None, None),
}


def test_how_a_test_cell_ends_decides_its_score(tmp_path):
    cells = [cell("import sys, numpy as np"), answer_cell("f", "def f():\n    return 1")]
    cells += [graded_cell(f"t{number}", source) for number, source in enumerate(ENDINGS)]
    course = plain_course(tmp_path, cells)
    for student, value in (("right", 1), ("wrong", 0)):
        code = f"def f():\n    print('debug', file=sys.stderr)\n    return {value}"
        Notebook.of(cells).answer("f", code).save(course / "submitted" / student / PLAIN)
    got = scores(grade(course))
    assert {
        source: (got["right"][f"t{n}"], got["wrong"][f"t{n}"]) for n, source in enumerate(ENDINGS)
    } == ENDINGS


def test_a_later_notebook_reads_what_an_earlier_one_wrote_and_the_instructors_data(tmp_path):
    first = [answer_cell("f", "def f():\n    return 1"), cell("open('out', 'w').write(str(f()))")]
    second = [graded_cell("reads", "assert open('out').read() + open('data.txt').read() == '1!'")]
    course = plain_course(tmp_path, first)
    Notebook.of(second, "ps1b.ipynb").save(course / "source" / PLAIN)
    folder = shutil.copytree(course / "source" / PLAIN, course / "submitted" / "student-01" / PLAIN)
    (course / "source" / PLAIN / "data.txt").write_text("!")
    (folder / "data.txt").write_text("the student's own")
    assert scores(grade(course)) == {"student-01": {"reads": 2}}


def test_stock_commands_work_in_our_course(level2, tmp_path):
    configure(level2, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    (tmp_path / "exchange").mkdir()
    release = level2 / "release" / LEVEL
    shutil.rmtree(release)
    nbgrader(level2, "generate_assignment", LEVEL)
    name = f"{LEVEL}.ipynb"
    assert (
        Notebook.read(release / name)["poly_mse_answer"]["source"]
        == Notebook.read(level2 / "exercises" / name)["poly_mse_answer"]["source"]
    )

    right, wrong = solved(level2), solved(level2).answer("poly_mse", SLIPS["unrounded"]["poly_mse"])
    assert "Success" in nbgrader(right.save(release), "validate", name).stdout
    assert "not rounded" in nbgrader(wrong.save(release), "validate", name).stdout

    right.save(level2 / "submitted" / "right" / LEVEL)
    wrong.files["timestamp.txt"] = b"2027-02-01 10:00:00.000000 UTC"
    wrong.save(level2 / "submitted" / "wrong" / LEVEL)
    ours = shutil.copytree(level2, tmp_path / "ours")
    nbgrader(level2, "autograde", LEVEL)
    partial = grade(ours)["wrong"]["poly_mse"]
    assert 0 < partial["score"] < partial["max_score"]
    assert gradebook_rows(level2, LEVEL) == gradebook_rows(ours, LEVEL)

    totals = {row["student_id"]: float(row["score"]) for row in read_csv(ours / "grades.csv")}
    nbgrader(ours, "export", "--to", "stock.csv")
    exported = [row for row in read_csv(ours / "stock.csv") if row["assignment"] == LEVEL]
    assert {row["student_id"]: float(row["score"]) for row in exported} == totals
    nbgrader(ours, "release_feedback", LEVEL)
    assert len(list((tmp_path / "exchange").glob("*/feedback/*.html"))) == 2


def test_rubrics_reach_the_marker_and_no_student(course):
    level = "level3_analysis"
    solved(course, level).save(course / "submitted" / "student-01" / level)
    grade(course)
    marker = "Students do not see this"
    assert marker in (course / f"autograded/student-01/{level}/{level}.ipynb").read_text()
    page = course / f"feedback/student-01/{level}/{level}.html"
    assert marker not in page.read_text()
    nbgrader(course, "generate_feedback", level, "--force")
    assert "My own words" in page.read_text()
    assert marker not in page.read_text()


def test_stocks_late_plugin_and_exchange_are_honoured(plain, tmp_path):
    configure(plain, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    polygrade(plain, "deadline", PLAIN, "2027-02-01 12:00", "--timezone", "UTC")
    for student, hour in (("early", 11), ("late", 10), ("late", 13)):
        notebook, stamp = solved(plain, PLAIN), f"2027-02-01 {hour}:00:00.000000 UTC"
        notebook["why"]["source"] = "YOUR ANSWER HERE"
        notebook.files["timestamp.txt"] = stamp.encode()
        notebook.save(tmp_path / "exchange" / "inbound" / f"{student}+{PLAIN}+{stamp}+abc")
    assert "superseded" in polygrade(plain, "grade", tmp_path / "exchange").stdout
    assert {r["student_id"]: float(r["score"]) for r in read_csv(plain / "grades.csv")} == {
        "early": 6,
        "late": 0,
    }


@pytest.fixture
def with_buttons(plain, tmp_path):
    """A plain assignment in a course that `init` made, and the calls that formgrader makes."""
    settings = (TEMPLATE / "nbgrader_config.py").read_text(encoding="utf-8")
    configure(plain, f"{settings}\nc.Exchange.root = {str(tmp_path / 'exchange')!r}")
    (tmp_path / "exchange").mkdir()
    polygrade(plain, "build")

    def press(button, *arguments):
        reply = json.loads(run(BUTTON, button, *arguments, cwd=plain).stdout)
        assert reply["success"], reply
        return reply.get("log", "")

    return press


def test_the_feedback_buttons_give_our_page_as_it_stands_now(plain, tmp_path, with_buttons):
    polygrade(plain, "deadline", PLAIN, "2027-02-01 12:00", "--percent-per-day", 10)
    notebook = solved(plain, PLAIN)
    notebook.files["timestamp.txt"] = b"2027-02-01 20:00:00.000000 UTC"
    notebook.save(plain / "submitted" / "student-01" / PLAIN)
    with_buttons("autograde", PLAIN, "student-01")
    mark_by_hand(plain, PLAIN, "student-01", "why", 1)
    with_buttons("generate_feedback", PLAIN, "student-01")
    page = (plain / "feedback/student-01/ps1/ps1.html").read_text()
    assert '"big">6.3<' in page
    assert "8643" not in page
    mark_by_hand(plain, PLAIN, "student-01", "why", 3)
    with_buttons("release_feedback", PLAIN)
    (released,) = (tmp_path / "exchange").glob("*/feedback/*.html")
    assert '"big">8.1<' in released.read_text()


def test_the_autograde_button_takes_renamed_and_damaged_notebooks(plain, with_buttons):
    content = solved(plain, PLAIN).content()
    for student, name, kept in (("renamed", "mine (1).ipynb", None), ("cut", "ps1.ipynb", 99)):
        write_atomically(plain / "submitted" / student / PLAIN / name, content[:kept])
        for _ in range(2):
            log = with_buttons("autograde", PLAIN, student)
        assert ("cut short" in log) == (student == "cut")
        assert (plain / "autograded" / student / PLAIN / "ps1.ipynb").is_file()
    waiting = {row["student_id"]: row["waiting_for"] for row in read_csv(plain / "grades.csv")}
    assert waiting == {"renamed": "why", "cut": "poly_value horner_steps standardize why"}


def test_autograding_as_one_step_of_nbgraders_loop(plain):
    configure(plain, "c.Autograde.autograde_preprocessors = ['polygrade.stock.Grade']")
    polygrade(plain, "build")
    worth(plain, 4).save(plain / "submitted" / "student-01" / PLAIN)
    nbgrader(plain, "autograde", PLAIN)
    assert totals(plain) == {"student-01": 4}


def test_the_collect_button_keeps_attempts_and_agrees_with_formgrader(
    plain, tmp_path, with_buttons
):
    def submit(student, stamp, content):
        folder = tmp_path / "exchange/polynomial_regression/inbound" / f"{student}+ps1+{stamp}+x"
        sent = {
            "ps1.ipynb": content,
            "timestamp.txt": stamp.encode(),
            "submission_secret.txt": student.encode(),
        }
        for name, data in sent.items():
            write_atomically(folder / name, data)
        with_buttons("collect", PLAIN)
        with_buttons("autograde", PLAIN, "a")

    submit("a", "2027-02-01 20:00:00.000000 JST", worth(plain, 4).content())
    submit("a", "2027-02-01 21:00:00.000000 JST", b"{")
    assert totals(plain) == {"a": 4}
    with Gradebook(f"sqlite:///{plain}/gradebook.db") as book:
        stamp = (plain / "submitted/a/ps1/timestamp.txt").read_text()
        assert book.find_submission(PLAIN, "a").timestamp == parse_utc(stamp)

    (tmp_path / "groups.csv").write_text("id,group\na,P\nb,P")
    grade(plain, "--groups", tmp_path / "groups.csv")
    submit("b", "2027-02-01 22:00:00.000000 JST", worth(plain, 6).content())
    assert totals(plain) == {"a": 6, "b": 6}
    secrets = [(plain / "feedback" / s / PLAIN / "submission_secret.txt").read_text() for s in "ab"]
    assert secrets == ["a", "b"]
