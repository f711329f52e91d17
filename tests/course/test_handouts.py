"""One notebook is all that a student needs, and it holds nothing of another assignment's."""

import base64
import io
import re
import shutil
import zipfile

import pytest
from undrawn import without_figures

from courses import LEVEL, PLAIN, Notebook, cell, grade, polygrade
from polygrade import TEMPLATE
from polygrade.course.data import used_data
from polygrade.course.settings import Course
from students import code_of, handout, kernel

LEVELS = Course.load(TEMPLATE).assignments


def with_a_spoilt_carrier(course):
    notebook = handout(course, LEVEL)
    carrier = next(each for each in notebook.cells if "_unpack" in each["source"])
    carrier["source"] = carrier["source"].replace(
        "    import base64", "    raise SystemExit\n    import base64"
    )
    carrier["source"] += "\nmine = 3"
    carrier.update(id="renumbered", metadata={})
    notebook.answer("poly_value", "assert mine\n" + notebook["poly_value_answer"]["source"])
    notebook.files["data/workbook.mplstyle"] = b"\xff broken"
    return notebook


def with_a_backup(course):
    older = handout(course, LEVEL).answer("poly_mse", "poly_mse = max").insert_after("setup", "1")
    notebook = handout(course, LEVEL)
    notebook.files[f"{LEVEL}.ipynb.bak"] = older.content()
    return notebook


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    """The course, and the marks of a class in which each hands in a level's one file."""
    course = new_course(tmp_path_factory.mktemp("handouts") / "course")
    for level in LEVELS:
        handout(course, level).save(course.parent / "class" / f"takes-{level}")
    with_a_spoilt_carrier(course).save(course.parent / "class" / "spoilt" / LEVEL)
    with_a_backup(course).save(course.parent / "class" / "backup" / LEVEL)
    return course, grade(course, course.parent / "class")


@pytest.mark.parametrize("level", LEVELS)
def test_the_one_file_runs_alone_and_gets_full_marks(graded, tmp_path, level):
    course, student = graded[0], f"takes-{level}"
    notebook = handout(course, level)
    with kernel(notebook.save(tmp_path)) as run:
        said = [run(source) for source in code_of(notebook)]
    assert not [text for text in said if "ERROR" in text]
    assert said[-1].startswith(f"✓ Hand-in check of {level}.ipynb")
    rows = graded[1][student].values()
    assert all(row["score"] in (row["max_score"], None) for row in rows)
    assert sum(row["score"] is None for row in rows) == (level == "level3_analysis")
    assert "_unpack" not in (course / "autograded" / student / level / f"{level}.ipynb").read_text()


def test_the_grader_uses_its_own_copy_of_what_is_carried(graded):
    assert sum(row["score"] for row in graded[1]["spoilt"].values()) == 25


def test_a_students_backup_does_not_win(graded):
    assert graded[1]["backup"]["poly_mse"]["score"] == 5


READ_ONLY = """
import os
def refuse(event, arguments, here=os.getcwd()):
    is_writing = event == "os.mkdir" or (event == "open" and "w" in str(arguments[1]))
    if is_writing and os.path.abspath(str(arguments[0])).startswith(here):
        raise PermissionError(13, "Read-only")
sys.addaudithook(refuse)
"""


def test_in_a_read_only_folder_with_a_windows_encoding(course, tmp_path):
    notebook = handout(course, "level4_synthesis")
    notebook.name, notebook.files = "Übung 4 (1).ipynb", {"mine.py": b"n = 7"}
    folder = notebook.save(tmp_path / "Élève")
    windows = "import locale; locale.setlocale(locale.LC_ALL, 'C')"
    with kernel(folder, READ_ONLY + windows, PYTHONUTF8="0") as run:
        first, setup, *_, last = code_of(notebook)
        assert run(first) + run(setup) == ""
        assert run("import mine; len(mpg), mine.n") == "(392, 7)"
        assert not (folder / "data").exists()
        assert run(last).startswith("✓ Hand-in check of Übung 4 (1).ipynb")


def carried(course, level):
    packed = re.search(r'_unpack\("(.*)"\)', code_of(handout(course, level, False))[0])[1]
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        return archive.namelist()


def test_a_handout_has_only_its_own_data_and_names_its_libraries(course):
    without_figures(course)
    for name in ("exam.csv", "secret_test_rows.csv", "extra.csv"):
        (course / "exercises" / "data" / name).write_text("1,2\n")
    master = Notebook.read(course / "source" / LEVEL / f"{LEVEL}.ipynb")
    master.insert_after(
        "setup", cell("import sklearn\nopen('data/extra.csv').close()  # no exam") | {"id": "more"}
    )
    master["poly_mse"]["source"] = (
        'polycheck.check("poly_mse")\n### BEGIN HIDDEN TESTS\n'
        'assert open("data/secret_test_rows.csv").read()\n### END HIDDEN TESTS'
    )
    master.save(course / "source" / LEVEL)
    polygrade(course, "build")
    with zipfile.ZipFile(course / "handouts" / f"{LEVEL}.zip") as archive:
        in_zip = {name.rpartition("/")[2] for name in archive.namelist() if "/data/" in name}
        needs = archive.read(f"{LEVEL}/requirements.txt").decode().split()
    assert in_zip == {"README.md", "extra.csv", "workbook.mplstyle"}
    assert needs == ["ipywidgets", "jupyterlab", "matplotlib", "numpy", "scikit-learn"]
    assert "scikit-learn" in code_of(handout(course, LEVEL, False))[0].splitlines()[0]
    everything = [name for level in LEVELS for name in carried(course, level)]
    assert not [name for name in everything if "exam." in name or "secret" in name]
    assert [name for name in carried(course, LEVEL) if "cases/" in name] == [
        f"polycheck/cases/{LEVEL}.json"
    ]
    handout(course, LEVEL).save(course / "submitted" / "student-01" / LEVEL)
    assert grade(course)["student-01"]["poly_mse"]["score"] == 5


@pytest.mark.parametrize(
    ("code", "prose", "used"),
    [
        ('np.loadtxt(f"data/{name}.csv")', "Before the exam.", []),
        ('Path("data") / "cars.csv"', "", ["cars.csv"]),
        ("", "Read `data/cars.csv`.", ["cars.csv"]),
        ('open(f"data/sets/a{n}.csv")', "", ["sets/a1.csv"]),
        ('os.listdir("data/sets")', "", ["sets/a1.csv", "sets/b.csv"]),
        ('open("data/sets/b.csv")', "", ["sets/b.csv"]),
        ('plt.title("exam")', "", []),
        ('open(f"data/{name}.csv"); load("cars")', "", ["cars.csv"]),
        ('open("data/sets/a" + ending)', "", ["sets/a1.csv"]),
        ("!head data/cars.csv", "", ["cars.csv"]),
    ],
)
def test_which_data_is_used(code, prose, used):
    names = [f"data/{name}" for name in ("cars.csv", "exam.csv", "sets/a1.csv", "sets/b.csv")]
    assert sorted(used_data(names, [code], [prose])) == [f"data/{name}" for name in used]


def test_a_masters_own_data_and_backups_stay_where_they_are(course):
    without_figures(course)
    source, pool = course / "source" / LEVEL, course / "exercises" / "data"
    before = {path: path.read_bytes() for path in pool.glob("*.*")}
    (source / "data").mkdir()
    for name in ("auto_mpg.csv", "own.csv"):
        (source / "data" / name).write_text("1,2\n")
    shutil.copy(source / f"{LEVEL}.ipynb", source / f"{LEVEL}.ipynb.bak")
    polygrade(course, "build", LEVEL)
    assert {path: path.read_bytes() for path in pool.glob("*.*")} == before
    assert "beside/data/own.csv" in carried(course, LEVEL)
    assert not [name for name in carried(course, LEVEL) if ".ipynb" in name]


def test_a_deleted_assignments_outputs_go(course):
    polygrade(course, "build", LEVEL, "--with-solutions")
    (course / "handouts" / "slides.zip").write_text("the instructor's own")
    shutil.rmtree(course / "source" / LEVEL)
    polygrade(course, "build", "level1_recognition")
    left = {path.relative_to(course).parts[0] for path in course.rglob(f"{LEVEL}*")}
    assert left == {"autograder", "own_numbers"}
    assert len(list((course / "handouts").iterdir())) == 9


def test_a_plain_assignment_is_one_file_unless_it_has_others(plain):
    assert "zip" not in polygrade(plain, "build").stdout
    assert (plain / "handouts/ps1.ipynb").read_bytes() == (
        plain / "release/ps1/ps1.ipynb"
    ).read_bytes()
    (plain / "source" / PLAIN / "cars.csv").write_text("1")
    assert "Give students the zip of ps1" in polygrade(plain, "build").stdout
    assert not (plain / "handouts" / "ps1.ipynb").exists()
