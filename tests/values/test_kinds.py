"""Right and wrong work of every kind, in the confined grader and in a student's kernel."""

import re
from collections import defaultdict

import pytest
from kinds import KINDS, VARIABLES, WEEK, Kind, kinds_course

from courses import Notebook, edit_file, grade, polygrade
from students import kernel


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = kinds_course(tmp_path_factory.mktemp("kinds"))
    polygrade(folder, "build")
    return folder


@pytest.fixture(scope="module")
def rows(course):
    for student in ("right", "wrong"):
        notebook = Notebook.read(course / "handouts" / f"{WEEK}.ipynb")
        for name, kind in KINDS.items():
            notebook.answer(name, getattr(kind, student))
        notebook.save(course / "submitted" / student / WEEK)
    notebook = Notebook.read(course / "submitted" / "right" / WEEK / f"{WEEK}.ipynb")
    notebook.answer("Stack", KINDS["Stack"].wrong)
    notebook.answer("countdown", "def countdown(n):\n    print(Stack())")
    notebook.save(course / "submitted" / "user" / WEEK)
    return grade(course)


@pytest.fixture(scope="module")
def run(course, tmp_path_factory):
    cells = Notebook.read(course / "handouts" / f"{WEEK}.ipynb").cells
    with kernel(tmp_path_factory.mktemp("student")) as run:
        assert [run("".join(cell["source"])) for cell in cells[:2]] == ["", ""]
        yield run


@pytest.mark.parametrize("name", KINDS)
def test_the_grader_tells_right_from_wrong(rows, name):
    right, wrong = rows["right"][name], rows["wrong"][name]
    assert (right["score"], wrong["score"]) == (2, 0), (right, wrong)


@pytest.mark.parametrize("name", KINDS)
def test_the_self_check_tells_right_from_wrong(run, name):
    kind = KINDS[name]
    right, wrong = (run(f"{code}\npolycheck.check({name!r})") for code in (kind.right, kind.wrong))
    assert right.startswith("●" if name in VARIABLES else "✓"), right
    # Any object may be a model, and the self-check knows no more of a variable than its kind.
    assert wrong.startswith("●" if name == "line" else "✗"), wrong
    assert kind.says in wrong


def test_a_variable_is_given_away_by_neither_handout_nor_feedback(course, rows):
    frozen = (course / "release" / WEEK / "polycheck" / "cases" / f"{WEEK}.json").read_text()
    assert '"jp"' not in frozen and '"answer"' not in frozen
    assert "31.5" not in (course / "feedback" / "wrong" / WEEK / f"{WEEK}.html").read_text()


def test_the_course_verifies(course):
    assert f"✓ {WEEK}" in polygrade(course, "verify", "--secrets", 1).stdout


REFERENCE = "def f(x):\n    return x"
UNCROSSABLE = [
    (REFERENCE, "[(object(),)]", "", "example of f, an object of the type object cannot be sent"),
    ("def f(x):\n    return Ridge()", "[(1,)]", "", "type Ridge, which cannot be compared"),
    (REFERENCE, "[(1,)]", "student(np.zeros((2001, 2000)))", "check of f, the arguments are more"),
    (REFERENCE, "[(1,)]", "import solutions\nstudent(solutions.f)", "f is part of the answers"),
    (REFERENCE, "[(1,)]", "n = []\nstudent(lambda x: n.append(x))", "changes n"),
    (REFERENCE, "[1]", "", "write (1,), not 1"),
    (REFERENCE, "[(1,)]", "student.agrees([SALES])", "must be a tuple of arguments"),
    (
        f"class Own: ...\n{REFERENCE}",
        "[(1,)]",
        "from solutions.kinds import Own\nstudent(Own)",
        "class Own",
    ),
]


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """What one build says of the checks of each assignment, by its name."""
    course = tmp_path_factory.mktemp("refused")
    for number, (reference, examples, check, _) in enumerate(UNCROSSABLE):
        kinds_course(course, {"f": Kind(reference, examples, check, "", "")}, f"week{number}")
    kinds_course(course, {"f": Kind(REFERENCE, "[(1,)]", "student(2)", "", "")}, "unrun")
    edit_file(course / "autograder/checks/unrun/test_kinds.py", "def test_f", "def check_f")
    said = defaultdict(str)
    _, *parts = re.split(r"checks/(\w+)", polygrade(course, "build", ok=False).stderr)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        said[name] += text
    return said


@pytest.mark.parametrize("number", range(len(UNCROSSABLE)))
def test_what_cannot_cross_is_refused_at_build(refusals, number):
    assert UNCROSSABLE[number][-1] in refusals[f"week{number}"]


def test_a_check_that_pytest_would_pass_over_is_refused(refusals):
    assert "check_f would never run" in refusals["unrun"]


def test_verify_finds_what_a_comparison_cannot_see(tmp_path):
    typed = "def f(t: Frame):\n    return solutions.f(t)"
    kinds = {
        "f": Kind(
            "def f(t):\n    return t[['sold', 'shop', 'price']]",
            "[(SALES,)]",
            "student.agrees([(sales(rng),)])",
            "",
            "",
        ),
        "by_origin": Kind("by_origin = 0.5**40", "", "", "", ""),
    }
    master = kinds_course(tmp_path, kinds) / "source" / WEEK
    Notebook.read(master / f"{WEEK}.ipynb").answer("f", typed).save(master)
    said = polygrade(tmp_path, "verify", "--secrets", 1, ok=False).stdout
    assert "f: handing back its first argument gets full marks" in said
    assert "by_origin: twice its value gets full marks" in said
    assert "the first line of f uses Frame" in said


def test_a_failed_class_is_named_to_what_uses_it(rows):
    assert "It uses your `Stack`, which did not pass" in rows["user"]["countdown"]["message"]
