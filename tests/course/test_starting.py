"""From nothing to a checked function of one's own, with an instructor's slips on the way."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from browser import browser, jupyterlab  # noqa: F401
from courses import (
    BIN,
    Notebook,
    cell,
    configure,
    edit_file,
    grade,
    graded_cell,
    polygrade,
    run,
    scores,
)
from polygrade.course.scaffold import new_assignment
from polygrade.course.settings import Course
from polygrade.course.stubs import with_solution_marks
from polygrade.model.errors import PolygradeError
from polygrade.system import files

MASTER, SOLUTION = "source/week1/week1.ipynb", "solutions/week1.py"
CHECKS = "autograder/checks/week1/test_spread.py"
RIGHT = "def spread(v):\n    return sorted(v)[-1] - sorted(v)[0]"
WRONG = "def spread(v):\n    return v[-1] - v[0]"


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    course = tmp_path_factory.mktemp("started") / "stats-101"
    run(BIN / "polygrade", "init", course, "--empty")
    said = run(BIN / "polygrade", "new", "week1", cwd=course).stdout
    assert all(text in said for text in (MASTER, SOLUTION, CHECKS, "polygrade verify week1\n"))
    return course


@pytest.fixture
def own(started, tmp_path):
    return shutil.copytree(started, tmp_path / "own")


def verify(course, *levels, ok=True):
    return run(BIN / "polygrade", "verify", *levels, "--secrets", 3, cwd=course, ok=ok).stdout


def marks_in(course, *names):
    """By assignment, what a right and a wrong answer earn."""
    answers = {"right": RIGHT, "wrong": WRONG}
    for number, name in enumerate(names):
        for kind, answer in answers.items():
            handout = Notebook.read(course / "handouts" / f"{name}.ipynb")
            handout.answer("spread", answer).save(course.parent / "class" / f"{kind}-{number}")
    got = scores(grade(course, course.parent / "class"))
    return {
        name: {kind: got[f"{kind}-{number}"]["spread"] for kind in answers}
        for number, name in enumerate(names)
    }


def contents(course):
    return {name: path.read_bytes() for name, path in files.course_files(course).items()}


def test_an_empty_course_says_what_to_do(tmp_path):
    run(BIN / "polygrade", "init", course := tmp_path / "stats 101", "--empty")
    assert not re.search(rb"(?i)polynomial|level\d", b"".join(contents(course).values()))
    assert Course.load(course).setting("CourseDirectory.course_id", "") == "stats_101"
    assert "polygrade new NAME" in polygrade(course, "build").stdout
    assert "polygrade new NAME" in polygrade(course, "verify", ok=False).stderr
    assert "polygrade new NAME" in polygrade(course, "learn", "--version", ok=False).stderr


def test_a_new_assignment_verifies_and_grades(own):
    said = verify(own)
    assert "✓ week1: 1 graded exercise, 0 other correct answers, 0 mistakes, 6 mutants" in said
    assert said.count("Advice:") == 1 and "0 of 3 other correct answers" in said
    assert "Built" not in said
    assert marks_in(own, "week1") == {"week1": {"right": 1, "wrong": 0}}
    handout = Notebook.read(own / "handouts" / "week1.ipynb")
    assert "".join(handout["spread_answer"]["source"]) == (
        "def spread(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    )
    assert not re.search(rb"solutions\b|instructor", handout.content())


def test_others_with_names_that_no_module_could_have(own):
    names = ["Week 2", "2024_hw-2", "class"]
    for name in names:
        polygrade(own, "new", name)
    edit_file(own / SOLUTION, "max(values) - min(values)", "max(values)")
    said = verify(own, *names)
    assert all(f"✓ {name}" in said for name in names)
    assert marks_in(own, *names) == {name: {"right": 1, "wrong": 0} for name in names}


def test_beside_the_workbook(course):
    polygrade(course, "new", "week1")
    assert "✓ week1" in verify(course, "week1")
    assert (
        "solutions/level1.py already exists" in polygrade(course, "new", "level1", ok=False).stderr
    )


def test_in_a_plain_course_with_its_own_solution_marks(plain):
    configure(plain, 'c.ClearSolutions.begin_solution_delimeter = "START"')
    assert "nbgrader does not run hidden checks" in polygrade(plain, "new", "week1").stdout
    assert "✓ week1" in verify(plain, "week1")
    assert marks_in(plain, "week1") == {"week1": {"right": 1, "wrong": 0}}


@pytest.mark.parametrize(
    "name", ["../x", "a/b", "hw1.5", "", " x", "__init__", 'a"b', "x" * 61, "week1", "WEEK1"]
)
def test_a_name_that_is_unfit_or_taken_changes_nothing(started, name):
    before = contents(started.parent)
    cause = "already exists" if name.lower() == "week1" else "cannot name an assignment"
    with pytest.raises(PolygradeError, match=cause), new_assignment(Course.load(started), name):
        pass
    assert contents(started.parent) == before


def test_a_failed_build_leaves_nothing_half_made(plain):
    configure(plain, 'c.IncludeHeaderFooter.header = "missing.ipynb"')
    assert "missing.ipynb" in polygrade(plain, "new", "week1", ok=False).stderr
    assert not list(plain.rglob("week1*"))
    assert not {"solutions", "autograder", "exercises"} & {path.name for path in plain.iterdir()}


def test_a_function_takes_ten_lines_at_most_and_one_command(own):
    master = Notebook.read(own / MASTER)
    sample = ["".join(master[name]["source"]) for name in ("spread_answer", "spread")]
    sample.append((own / CHECKS).read_text())
    assert sum(bool(line.strip()) for text in sample for line in text.splitlines()) == 9

    answer, graded, checks = (text.replace("spread", "peak") for text in sample)
    cells = cell(answer, grade_id="peak_answer", solution=True), graded_cell("peak", graded)
    master.insert_after("spread", *cells).save((own / MASTER).parent)
    (own / CHECKS).with_stem("test_peak").write_text(checks)
    with (own / SOLUTION).open("a") as solutions:
        solutions.write("\n\ndef peak(values):\n    return max(values)\n")
    said = verify(own)
    assert "✓ week1: 2 graded exercises" in said and "Built week1 again" in said
    assert "def peak(values):" in (own / "handouts" / "week1.ipynb").read_text()


def test_a_function_for_practice_needs_no_export_either(own):
    master = Notebook.read(own / MASTER)
    master.insert_after("spread", "def peak(values): ...", 'polycheck.check("peak")')
    master.save((own / MASTER).parent)
    (own / CHECKS).with_stem("test_peak").write_text(
        (own / CHECKS).read_text().replace("spread", "peak")
    )
    edit_file(own / SOLUTION, "def spread", "def peak(values):\n    return max(values)\ndef spread")
    assert "✓ week1: 1 graded exercise" in verify(own)


def test_no_assignment_borrows_anothers_solution(own):
    for name in ("week2", "week3"):
        polygrade(own, "new", name)
    edit_file(own / SOLUTION, "def spread", "def other")
    assert f"{SOLUTION} has no spread" in verify(own, "week1", ok=False)


def test_renaming_the_sample_is_all_that_it_takes(own):
    for file in (MASTER, SOLUTION, CHECKS):
        edit_file(own / file, "spread", "width")
    assert "✓ week1" in verify(own)


def test_verify_builds_again_when_only_an_example_changed(own):
    edit_file(own / CHECKS, "[3, 9, 4]", "[3, 77, 4]")
    assert "Built week1 again" in verify(own)
    assert "74" in (own / "release/week1/polycheck/cases/week1.json").read_text()


SLIPS = {
    "no examples": (
        CHECKS,
        "([3, 9, 4],), ([-2.5, 1.0],)",
        "",
        f"{CHECKS}: spread has no examples",
    ),
    "examples left out": (
        CHECKS,
        ", examples=[([3, 9, 4],), ([-2.5, 1.0],)]",
        "",
        "checks/week1/test_spread.py: .*missing .*'examples'",
    ),
    "no tuple": (
        CHECKS,
        "([3, 9, 4],)",
        "[3, 9, 4]",
        f"{CHECKS}: on example 1 .* tuple of arguments",
    ),
    "no hidden check": (CHECKS, "def test_any", "def any", f"{CHECKS}.*any_list would never run"),
    "misspelt check": (
        CHECKS,
        '"spread"',
        '"spraed"',
        f"{MASTER} checks spread, .* declares spraed",
    ),
    "misspelt solution": (
        SOLUTION,
        "def spread",
        "def spraed",
        f"{SOLUTION} has no spread. It defines spraed",
    ),
    "misspelt stub": (
        MASTER,
        "def spread",
        "def spraed",
        f"{MASTER}: a cell checks spread, .* defines spraed",
    ),
    "old id": (
        MASTER,
        '"grade_id": "spread"',
        '"grade_id": "old"',
        f"{MASTER}: the graded cell old checks spread.*id",
    ),
    "broken solution": (SOLUTION, "(values):", "(values)", f"{SOLUTION}, line 4: expected ':'"),
    "missing import": (
        SOLUTION,
        "def spread",
        "PI = np.pi\ndef spread",
        f"{SOLUTION}, line 4: name 'np'",
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_told_with_its_file(own, slip):
    file, old, new, message = SLIPS[slip]
    edit_file(own / file, old, new)
    before = contents(own / "handouts")
    assert re.search(message, verify(own, ok=False))
    assert contents(own / "handouts") == before


def test_build_tells_of_a_missing_solution_and_an_unread_check_file(own):
    (own / SOLUTION).unlink()
    assert re.search(
        f"no spread. Define it in .*{SOLUTION}", polygrade(own, "build", ok=False).stderr
    )
    (own / CHECKS).rename((own / CHECKS).with_stem("spread"))
    assert "name starts with test_" in polygrade(own, "build", ok=False).stderr


def test_only_a_bare_call_of_the_reference_needs_no_marks():
    head, call = 'def f(x):\n    """Doc."""\n', "    return solutions.f(\n        x\n    )"
    assert with_solution_marks(head + call, "A", "Z") == f"{head}    ### A\n{call}\n    ### Z"
    for source in (
        f"{head}    x += 42\n{call}",
        f"KEY = 42\n{head}{call}",
        "def f(): return solutions.f()",
    ):
        assert with_solution_marks(source, "A", "Z") == source


def test_the_master_and_the_handout_in_jupyterlab(started, jupyterlab):  # noqa: F811
    course = shutil.copytree(started, jupyterlab.root / "course")
    polygrade(course, "new", "Week 2")
    edit_file(course / SOLUTION, "max(values) - min(values)", "0")
    master = jupyterlab.open("course/source/Week 2/Week 2.ipynb")
    master.command("notebook:run-all-cells")
    expect(master.cell('check("spread")')).to_contain_text("The examples pass")
    expect(master.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(
        0
    )

    shutil.copy(course / "handouts" / "week1.ipynb", jupyterlab.root)
    handout = jupyterlab.open("week1.ipynb")
    handout.command("notebook:run-all-cells")
    expect(handout.cell('check("spread")')).to_contain_text("Not attempted")
    handout.run("def spread", RIGHT)
    expect(handout.run('check("spread")')).to_contain_text("The examples pass")
