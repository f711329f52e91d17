"""What an exercise is gets decided once, and belongs to its own assignment."""

import shutil

import pytest
from undrawn import without_figures

from courses import (
    BIN,
    LEVEL,
    PLAIN,
    Notebook,
    cell,
    configure,
    grade,
    graded_cell,
    hand_in,
    marks,
    plain_course,
    polygrade,
    read_csv,
    run,
    scores,
    small_course,
    solved,
)
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.model.assignment import Marking
from polygrade.model.errors import PolygradeError


def rewrite(course, grade_id, source):
    master = Notebook.read(course / "source" / LEVEL / f"{LEVEL}.ipynb")
    master[grade_id]["source"] = source
    master.save(course / "source" / LEVEL)


CALLS = {
    "poly_mse": 'polycheck.check(name="poly_mse")',
    "poly_value": "# Run this.\npolycheck.check(\n    'poly_value',\n)",
    "design_matrix": 'getattr(polycheck, "check")("design_matrix")',
    "standardize": 'from polycheck import check as test\nif True:\n    test("standardize")',
    "horner_steps": '### BEGIN HIDDEN TESTS\npolycheck.check("horner_steps")\n### END HIDDEN TESTS',
}


def test_however_the_call_is_written_a_blank_answer_gets_nothing(course):
    for name, source in CALLS.items():
        rewrite(course, name, source)
    polygrade(course, "build", LEVEL)
    shutil.copytree(course / "release" / LEVEL, course / "submitted" / "blank" / LEVEL)
    solved(course).save(course / "submitted" / "right" / LEVEL)
    rows = grade(course)
    assert all(row["score"] == 0 for row in rows["blank"].values())
    assert all(row["score"] == row["max_score"] for row in rows["right"].values())


@pytest.mark.parametrize(
    "source",
    [
        'name = "poly_mse"\npolycheck.check(name)',
        'test = polycheck.check\ntest("poly_mse")',
        'polycheck.check("poly_value")',
        '# polycheck.check("poly_mse")',
        'print("Later.")  # polycheck.check("poly_mse")',
        'polycheck.passes("poly_mse")',
        "",
        'files = !ls\npolycheck.check("poly_mse")',
    ],
)
def test_a_call_that_cannot_be_followed_is_refused(course, source):
    rewrite(course, "poly_mse", source)
    with pytest.raises(PolygradeError, match=f"{LEVEL}.ipynb: the (graded )?cell poly_mse"):
        compile_assignment(Course.load(course), LEVEL)


def test_an_assert_beside_the_call_must_pass_too(course):
    rewrite(
        course,
        "poly_value",
        'polycheck.check("poly_value")\nassert poly_value.__doc__, "Say what it does."',
    )
    rewrite(
        course, "standardize", 'polycheck.check("standardize")\nassert standardize([1, 3])[0] == 7'
    )
    rewrite(course, "poly_mse", 'polycheck.check("poly_mse")\n123.0')
    body = "    return sum(c * x**k for k, c in enumerate(coeffs))"
    for student, words in (("terse", ""), ("tidy", '    "Its value."\n')):
        notebook = solved(course).answer("poly_value", f"def poly_value(coeffs, x):\n{words}{body}")
        notebook.save(course / "submitted" / student / LEVEL)
    rows = grade(course)
    assert (rows["terse"]["poly_value"]["score"], rows["tidy"]["poly_value"]["score"]) == (0, 3)
    assert "Say what it does." in rows["terse"]["poly_value"]["message"]
    assert rows["tidy"]["standardize"]["score"] is None  # the reference fails it too
    assert rows["tidy"]["poly_mse"]["score"] == 5


def test_words_about_the_self_check_leave_a_course_plain(tmp_path):
    prose = cell('Unlike last week, there is no `polycheck.check("total")` here.', "markdown")
    course = small_course(tmp_path, prose, cell("data = [6]  # nor polycheck.check('data')"))
    polygrade(course, "build")
    assignment = compile_assignment(Course.load(course), PLAIN)
    assert (assignment.checks, [item.marking for item in assignment.items]) == (
        None,
        [Marking.TEST],
    )


OWN_REFERENCE = "def standardize(values):\n    return [v / max(values) for v in values]\n"
OWN_CHECKS = """from polygrade.checks import Function

standardize = Function("standardize", examples=[([1, 2],)])


@standardize.check()
def test_any(student, rng):
    student.agrees([(rng.uniform(1, 9, 4).tolist(),)])
"""


def add_week(course, name, module):
    stub = "def standardize(values):\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION"
    cells = [
        cell("import polycheck", grade_id="setup", locked=True),
        cell(stub, grade_id="standardize_answer", solution=True),
        graded_cell("standardize", 'polycheck.check("standardize")'),
    ]
    Notebook.of(cells, f"{name}.ipynb").save(course / "source" / name)
    (course / "autograder" / "checks" / name).mkdir()
    (course / "autograder" / "checks" / name / "test_standardize.py").write_text(OWN_CHECKS)
    with (course / "solutions" / f"{module}.py").open("a") as solutions:
        solutions.write(OWN_REFERENCE)
    if module != "__init__":
        with (course / "solutions" / "__init__.py").open("a") as package:
            package.write(f"from .{module} import *\n")
    return Notebook.of(cells, f"{name}.ipynb").answer("standardize", OWN_REFERENCE)


@pytest.mark.parametrize("module", ["hw6", "scaling", "__init__"])
def test_a_name_belongs_to_its_assignment(course, module):
    without_figures(course)
    solved(course).save(course / "submitted" / "student-01" / LEVEL)
    add_week(course, "hw6", module).save(course / "submitted" / "student-02" / "hw6")
    polygrade(course, "build", "hw6")
    got = scores(grade(course))
    assert (got["student-01"]["standardize"], got["student-02"]) == (4, {"standardize": 2})
    polygrade(course, "build", LEVEL)
    check = f"import polycheck\n{OWN_REFERENCE}\npolycheck.check('standardize')"
    for notebook, said in (("hw6", "passes"), (LEVEL, "not yet")):
        opened = {"JPY_SESSION_NAME": f"{notebook}.ipynb"}
        assert said in run(BIN / "python", "-c", check, cwd=course / "exercises", env=opened).stdout


def test_a_name_that_one_module_defines_twice_moves_no_mark(course):
    without_figures(course)
    solved(course).save(course / "submitted" / "student-01" / LEVEL)
    grade(course)
    add_week(course, "hw6", "level2")
    assert "solutions/level2_application.py" in polygrade(course, "grade", ok=False).stderr
    polygrade(course, "export")
    assert read_csv(course / "grades.csv")[0]["score"] == "25.0"


@pytest.fixture(scope="module")
def two_graded(tmp_path_factory):
    plain = plain_course(tmp_path_factory.mktemp("two") / "plain")
    master = Notebook.read(plain / "source" / PLAIN / "ps1.ipynb")
    master.name = "ps2.ipynb"
    for each in master.cells:
        each["id"] += "-2"
    master.save(plain / "source" / "ps2")
    for name in (PLAIN, "ps2"):
        solved(plain, name).save(plain / "submitted" / "student-01" / name)
    grade(plain)
    return plain


@pytest.mark.parametrize("damage", ["in R", "cut short", "an unclosed solution"])
def test_a_broken_master_stops_no_other_assignment(two_graded, tmp_path, damage):
    plain = shutil.copytree(two_graded, tmp_path / "plain")
    master, second = Notebook.read(plain / "source/ps2/ps2.ipynb"), solved(plain, "ps2")
    if damage == "in R":
        master.json["metadata"]["kernelspec"]["language"] = "R"
    master.answer("poly_value", "### BEGIN SOLUTION") if "unclosed" in damage else None
    (plain / "source/ps2/ps2.ipynb").write_bytes(
        master.content()[: 99 if "cut" in damage else None]
    )

    assert "Not graded: ps2:" in polygrade(plain, "grade", "--force").stdout
    assert scores(grade(plain, "--assignment", PLAIN))["student-01"]["poly_value"] == 2
    assert "ps2.ipynb" in polygrade(plain, "grade", "--assignment", "ps2", ok=False).stderr
    for command in (["export"], ["show", "student-01"], ["deadline", PLAIN, "2027-03-01"]):
        polygrade(plain, *command)
    assert [row["assignment"] for row in read_csv(plain / "grades.csv")] == [PLAIN, "ps2"]
    assert "Built all the same: ps1" in polygrade(plain, "build", ok=False).stderr
    if damage != "cut short":
        second.answer("poly_value", "").save(tmp_path / "class" / "student-01")
        assert "ps2.ipynb" in polygrade(plain, "grade", tmp_path / "class", ok=False).stderr


def test_limits_of_one_assignment(tmp_path):
    course = small_course(tmp_path, cell("data = [6]"))
    hand_in(course, slow="import time\ndef total():\n    time.sleep(1)\n    return 6")
    configure(course, "c.Execute.timeout = 0.4")
    assert marks(course) == {"slow": 0}
    configure(course, "c.Polygrade.assignments = {'ps1': {'timeout': 20}}")
    assert marks(course) == {"slow": 2}


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ("{'ps9': {}}", "ps9"),
        ("{'ps1': {'seconds': 1}}", "seconds"),
        ("{'ps1': 5}", "settings of ps1"),
    ],
)
def test_a_slip_in_the_limits_is_named(tmp_path, limits, cause):
    configure(plain_course(tmp_path), f"c.Polygrade.assignments = {limits}")
    with pytest.raises(PolygradeError, match=f"nbgrader_config.py.*{cause}"):
        compile_assignment(Course.load(tmp_path), PLAIN)


def test_one_levels_broken_solutions_stop_no_other(course):
    without_figures(course)
    with (course / "solutions" / "level5.py").open("a") as solutions:
        solutions.write("\ndef unfinished(:")
    solved(course).save(course / "submitted" / "student-01" / LEVEL)
    assert sum(scores(grade(course))["student-01"].values()) == 25
    assert "solutions" in polygrade(course, "build", "level5_mastery", ok=False).stderr
