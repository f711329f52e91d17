"""The workbook is sound, `verify` notices when it is not, and the guide's example works."""

import re

from courses import (
    BIN,
    LEVEL,
    Notebook,
    cell,
    edit_file,
    grade,
    graded_cell,
    polygrade,
    run,
    solved,
)
from polygrade import TEMPLATE
from polygrade.system import files

LEVEL1 = "level1_recognition"


def test_the_workbook_verifies_and_its_committed_edition_is_current(course):
    said = polygrade(course, "verify", "--secrets", 3).stdout
    assert said.count("✓") == 5
    assert sum(map(int, re.findall(r"(\d+) graded exercises", said))) >= 40
    assert sum(map(int, re.findall(r"(\d+) mistakes", said))) >= 60
    assert sum(map(int, re.findall(r"(\d+) mutants", said))) >= 600
    for committed in (TEMPLATE / "exercises").glob("*.ipynb"):
        assert committed.read_bytes() == (course / "exercises" / committed.name).read_bytes()


def test_the_committed_self_checks_are_current():
    from polygrade.course.compile import compile_assignment
    from polygrade.course.leaks import stale_files
    from polygrade.course.settings import Course

    checkout = Course.load(TEMPLATE)
    assert [
        p
        for level in checkout.assignments
        for p in stale_files(checkout, compile_assignment(checkout, level))
    ] == []


def test_an_exercise_added_as_the_guide_says(course):
    guide = (TEMPLATE / "docs" / "writing-exercises.md").read_text(encoding="utf-8")
    reference, answer, graded, checks = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)[:4]
    with (course / "solutions" / "level1.py").open("a") as solutions:
        solutions.write(f"\n\n{reference}")
    master = Notebook.read(course / "source" / LEVEL1 / f"{LEVEL1}.ipynb")
    answer = cell(answer, grade_id="leading_term_answer", solution=True)
    master.insert_after("setup", answer, graded_cell("leading_term", graded, 3)).save(
        course / "source" / LEVEL1
    )
    (course / "autograder" / "checks" / LEVEL1 / "test_leading_term.py").write_text(checks)
    polygrade(course, "build", LEVEL1)
    polygrade(course, "verify", LEVEL1, "--secrets", 3)
    wrong = "def leading_term(c, x):\n    return x * c[-1] * x ** (len(c) - 1)"
    solved(course, LEVEL1).answer("leading_term", wrong).save(
        course / "submitted" / "student-01" / LEVEL1
    )
    row = grade(course)["student-01"]["leading_term"]
    assert (row["score"], row["max_score"], row["mistake"]) == (0, 3, "power_too_high")


UNSOUND = """

@standardize.mistake("Nothing is wrong with it.")
def harmless(values):
    return (np.array(values) - np.mean(values)) / np.std(values)


@standardize.correct
def not_really(values):
    return np.array(values, dtype=float)


@standardize.check()
def test_free_marks(student):
    "Anything"
"""


def test_verify_finds_unsound_checks_leaks_and_a_stale_edition(course):
    with (course / "autograder" / "checks" / LEVEL / "test_standardize.py").open("a") as checks:
        checks.write(UNSOUND)
    (course / "exercises" / "notes.txt").write_text(
        (course / "solutions" / "level2.py").read_text()
    )
    said = polygrade(course, "verify", LEVEL, "--secrets", 1, ok=False).stdout
    for problem in (
        "harmless gets full marks",
        "not_really loses marks",
        "the stub earns marks",
        "notes.txt holds the reference code of poly_mse",
        "notes.txt holds the answer to mse_by_hand",
        "is out of date",
    ):
        assert problem in said


def test_only_the_self_study_edition_has_the_solutions(course):
    before = files.digest(files.course_files(course / "exercises"))
    polygrade(course, "build", "--with-solutions")
    assert files.digest(files.course_files(course / "exercises")) == before
    for path in (course / "self-study").glob("*.ipynb"):
        cells = Notebook.read(path).cells
        for this, following in zip(cells, cells[1:], strict=False):
            if this["metadata"].get("nbgrader", {}).get("grade"):
                assert following["source"][0].startswith("<details><summary>Worked solution")
    line = "running = running * x + coefficient"
    assert line in (course / "self-study" / f"{LEVEL}.ipynb").read_text()
    alone = (course / "self-study" / f"{LEVEL}.ipynb").read_text()
    assert "Nobody marks this edition" in alone and "before you hand in" not in alone
    assert not re.search(r"list\[float\]|np\.ndarray|NDArray| -> ", alone)
    assert "Nobody marks" not in (course / "exercises" / f"{LEVEL}.ipynb").read_text()
    assert line not in (course / "exercises" / f"{LEVEL}.ipynb").read_text()


def test_init_and_learn_never_overwrite(course, tmp_path):
    assert "not empty" in run(BIN / "polygrade", "init", course, ok=False).stderr
    mine = tmp_path / "mine"
    polygrade(course, "learn", "--folder", mine, "--version")
    edit_file(mine / f"{LEVEL}.ipynb", "# YOUR CODE HERE", "# my work")
    polygrade(course, "build")
    polygrade(course, "learn", "--folder", mine, "--version")
    assert "# my work" in (mine / f"{LEVEL}.ipynb").read_text()
    assert len(list(mine.glob("*.ipynb"))) == 5
