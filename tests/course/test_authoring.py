"""The workbook is sound, `verify` notices when it is not, and the guide's example works."""

import json
import re

from undrawn import without_figures

from courses import (
    BIN,
    LEVEL,
    Notebook,
    answer_cell,
    cell,
    edit_file,
    grade,
    graded_cell,
    polygrade,
    run,
    scores,
    solved,
)
from polygrade import TEMPLATE
from polygrade.course.compile import compile_assignment
from polygrade.course.editions import fixed_edition, in_shared_folder
from polygrade.course.settings import Course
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


def essence(name, content):
    """Frozen results differ in their last digits from one machine to the next."""
    if not name.startswith("polycheck/cases/"):
        return content
    level = json.loads(content)
    for exercise in level["exercises"].values():
        exercise["examples"] = len(exercise.get("examples", []))
        exercise["mistakes"] = [(m["name"], m["hint"]) for m in exercise["mistakes"]]
        exercise.pop("slips", None)  # those digits also decide which of them are kept
    return level


def test_the_committed_self_checks_are_current():
    checkout, stale = Course.load(TEMPLATE), []
    for level in checkout.assignments:
        edition = fixed_edition(compile_assignment(checkout, level))
        for name, content in in_shared_folder(edition).items():
            if essence(name, (checkout.exercises / name).read_bytes()) != essence(name, content):
                stale.append(name)
    assert stale == [], "run polygrade build"


def test_the_example_assignment_of_the_guide(tmp_path):
    guide = (TEMPLATE / "docs" / "writing-exercises.md").read_text(encoding="utf-8")
    reference, *answers, graded, checks = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)[:5]
    run(BIN / "polygrade", "init", course := tmp_path / "club", "--empty")
    polygrade(course, "new", "chess")
    master = Notebook.read(course / "source" / "chess" / "chess.ipynb")
    master["setup"]["source"] = "import pandas as pd\nimport polycheck"
    for name, answer in zip(("standings", "Elo"), answers, strict=True):
        test = graded_cell(name, graded.replace("standings", name), 4)
        master.insert_after("spread", cell(answer, grade_id=f"{name}_answer", solution=True), test)
    master.remove("spread"), master.remove("spread_answer")
    master.save(course / "source" / "chess")
    (course / "solutions" / "chess.py").write_text(reference)
    (course / "autograder" / "checks" / "chess" / "test_spread.py").unlink()
    (course / "autograder" / "checks" / "chess" / "test_chess.py").write_text(checks)
    polygrade(course, "verify", "chess", "--secrets", 3)

    shared = reference.replace("self.ratings = {}", "pass").replace(
        "Elo:", "Elo:\n    ratings = {}"
    )
    white_only = checks[checks.index("def white_only") : checks.index("@standings.correct")]
    work = {
        "right": (reference, reference),
        "blank": (None, None),
        "wrong": (white_only.replace("white_only", "standings"), shared[shared.index("class") :]),
    }
    for student, (standings, elo) in work.items():
        notebook = Notebook.read(course / "handouts" / "chess.ipynb")
        assert "".join(notebook["Elo_answer"]["source"]).count("NotImplementedError") == 3
        if standings:
            notebook.answer("standings", standings).answer("Elo", elo)
        notebook.save(course / "submitted" / student / "chess")
    rows = grade(course)
    assert scores(rows) == {
        "right": {"standings": 4, "Elo": 4},
        "blank": {"standings": 0, "Elo": 0},
        "wrong": {"standings": 1, "Elo": 3},
    }
    assert rows["wrong"]["standings"]["mistake"] == "white_only"


def test_a_function_added_to_a_level_and_exported(course):
    without_figures(course)
    with (course / "solutions" / "level1.py").open("a") as solutions:
        solutions.write('\n__all__ += ["last"]\n\n\ndef last(c):\n    return c[-1]\n')
    master = Notebook.read(course / "source" / LEVEL1 / f"{LEVEL1}.ipynb")
    answer = answer_cell("last", "def last(c):\n    return solutions.last(c)")
    master.insert_after("setup", answer, graded_cell("last", 'polycheck.check("last")', 3))
    master.save(course / "source" / LEVEL1)
    (course / "autograder" / "checks" / LEVEL1 / "test_last.py").write_text(
        "from polygrade.checks import Function\nlast = Function('last', [([1, 2],)])\n"
        "@last.check()\ndef test_any(student, rng):\n    student.agrees([(rng.random(4),)])"
    )
    polygrade(course, "build", LEVEL1)
    solved(course, LEVEL1).save(course / "submitted" / "student-01" / LEVEL1)
    assert grade(course)["student-01"]["last"]["score"] == 3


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
    polygrade(course, "build", LEVEL)
    polygrade(course, "learn", "--folder", mine, "--version")
    assert "# my work" in (mine / f"{LEVEL}.ipynb").read_text()
    assert len(list(mine.glob("*.ipynb"))) == 5
