"""Work that a class shares gives each student what a run of their own would."""

import contextlib
import json

import pytest

from courses import PLAIN, answer_cell, cell, configure, graded_cell, plain_course, solved
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.grade import Bench, grade
from polygrade.model.errors import GraderFault
from polygrade.model.libraries import worth_loading
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.settings import HeadStart, Sandbox
from polygrade.system import files
from systems import has_namespaces

# Unseeded, so two students print the same only if it ran once for both.
TOKEN = "import secrets; print('token', secrets.token_hex())"
ANSWER = "def f():\n    return 1"


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    course = Course.load(plain_course(tmp_path_factory.mktemp("any")))
    around = compile_assignment(course, PLAIN).surroundings
    settings = server_settings(around, course.limits(), Sandbox.LANDLOCK)
    with Server(settings) as server, contextlib.closing(Bench(server)) as bench:
        yield bench


class Class:
    def __init__(self, bench, folder, cells, given=None):
        self.bench, self.folder, self.count = bench, folder, 0
        self.course = plain_course(folder / "course", cells)
        for name, text in (given or {}).items():
            (self.course / "source" / PLAIN / name).write_text(text)
        self.assignment = compile_assignment(Course.load(self.course), PLAIN)

    def grade(self, edit=lambda notebook: None):
        """The scores, and the graded notebook's outputs."""
        edit(notebook := solved(self.course, PLAIN))
        self.count += 1
        work = files.regular_files(notebook.save(self.folder / f"work-{self.count}"))
        graded = grade(self.assignment, work, "", self.bench)
        cells = json.loads(graded.notebooks[PLAIN])["cells"]
        outputs = [output for each in cells for output in each.get("outputs", [])]
        return [mark.score for mark in graded.scorecard.marks], outputs


def opening(*sources, test="assert f() == 1"):
    given = [cell(s, grade_id=f"given{n}", locked=True) for n, s in enumerate([TOKEN, *sources])]
    return [*given, answer_cell("f", ANSWER), graded_cell("f", test)]


def is_shared(results):
    return results[-1][1][0]["text"] == results[-2][1][0]["text"]


SHARED = {
    "random numbers": (
        "import random, numpy as np; a = random.random(), np.random.random()",
        "again = random.Random(20270101), np.random.RandomState(20270101)\n"
        "assert a == tuple(each.random() for each in again)\n"
        "assert (random.random(), np.random.random()) == tuple(each.random() for each in again)",
    ),
    "the folder's path": (
        "from pathlib import Path; here = Path.cwd()",
        "assert (here / 'data.txt').read_text() == '1 2 3'",
    ),
    "the path for imports": (
        "import sys; sys.path.insert(0, 'code')",
        "import given; assert sys.path[0] == 'code'",
    ),
    "a given module": ("import given", "assert given.N == 4"),
    "settings in a context": (
        "import decimal; decimal.getcontext().prec = 3",
        "assert str(decimal.Decimal(1) / 3) == '0.333'",
    ),
    "a figure": ("import matplotlib.pyplot as plt; plt.plot([1]); plt.title('é');", "assert f()"),
    "a watchdog that is slow to end, as on a busy machine": (
        "import faulthandler; faulthandler.cancel_dump_traceback_later = lambda: None",
        "assert f()",
    ),
    "what a student changes": (
        "data = [1, 2]",
        "assert data == [1, 2] and open('data.txt').read() == '1 2 3'\n"
        "data.clear(); open('data.txt', 'w').close()",
    ),
}
NOT_SHARED = {
    "a clock": ("import time; start = time.time()", "assert time.time() - start < 60"),
    "a file that it writes": (
        "open('made.txt', 'w').write('5');",
        "assert open('made.txt').read()",
    ),
    "a temporary file": ("open('/tmp/made', 'w').write('5');", "assert open('/tmp/made').read()"),
    "an open file": ("file = open('data.txt')", "assert file.read() == '1 2 3'"),
    "shared memory": ("import mmap; m = mmap.mmap(-1, 1)", "assert m[0] == 0; m[0] = 1"),
    "a thread": (
        "from concurrent.futures import ThreadPoolExecutor as T; pool = T(1); pool.submit(int);",
        "assert pool.submit(int).result(1) == 0",
    ),
    "another folder": ("import os; os.chdir('..')", "assert os.path.isdir('assignment')"),
    "a listing": ("import os; names = os.listdir()", "assert 'ps1.ipynb' in names"),
    "an obstacle": ("try:\n    import absent\nexcept ImportError:\n    pass", "assert f()"),
}


@pytest.mark.parametrize("name", SHARED | NOT_SHARED)
def test_every_student_finds_what_the_opening_left(bench, tmp_path, name):
    source, test = (SHARED | NOT_SHARED)[name]
    given = {"data.txt": "1 2 3", "given.py": "N = 4"}
    students = Class(bench, tmp_path, opening(source, test=test), given)
    results = [students.grade() for _ in range(3)]
    assert [scores for scores, _ in results] == [[2]] * 3
    assert results[0][1][1:] == results[2][1][1:]
    assert is_shared(results) == (name in SHARED and has_namespaces())


def test_a_students_name_above_the_opening_is_kept(bench, tmp_path):
    students = Class(bench, tmp_path, [cell('NAME = ""'), *opening(test="print(NAME)")])

    def named(name):
        return students.grade(lambda n: n.cells[0].update(source=f'NAME = "{name}"'))

    results = [named(name) for name in "abc"]
    assert [outputs[1]["text"] for _, outputs in results] == ["a\n", "b\n", "c\n"]
    assert is_shared(results) == has_namespaces()


@pytest.mark.parametrize(
    "edit",
    [
        lambda notebook: notebook.cells.insert(0, cell("n = 'mine'")),
        lambda notebook: notebook.cells.insert(0, cell("import builtins; builtins.n = 'mine'")),
        lambda notebook: notebook.files.update({"mine.txt": b"mine"}),
    ],
)
def test_an_opening_that_a_student_affects_is_run_for_them(bench, tmp_path, edit):
    source = (
        "import os\nfound = open('mine.txt').read() if os.path.exists('mine.txt') else ''\n"
        "try:\n    found += n\nexcept NameError:\n    pass"
    )
    students = Class(bench, tmp_path, opening(source, test="print(found or 'nothing')"))
    results = [students.grade(), students.grade(), students.grade(edit), students.grade()]
    found = [outputs[-1]["text"].strip() for _, outputs in results]
    assert found == ["nothing", "nothing", "mine", "nothing"]


def test_a_crash_after_a_shared_opening_costs_only_its_cell(bench, tmp_path):
    students = Class(bench, tmp_path, opening("n = 1", test="assert f() == n"))
    students.grade()
    assert students.grade(lambda n: n.insert_after("given1", "import os; os._exit(1)"))[0] == [2]


def test_an_opening_that_hangs_while_it_is_shared_is_given_up(plain):
    configure(plain, "c.Execute.timeout = 0.1")
    assignment = compile_assignment(Course.load(plain), PLAIN)
    settings = server_settings(assignment.surroundings, assignment.limits, Sandbox.LANDLOCK)
    with Server(settings) as server, pytest.raises(GraderFault):
        Lane(server, HeadStart(("while True: pass",), ()))


def test_changed_shared_data_is_read_again(tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "n.txt").write_text("1")
    cells = opening(f"n = int(open('{data}/n.txt').read())", test="print(n)")
    students = Class(None, tmp_path, cells)
    configure(students.course, f"c.Polygrade.shared_folders = ['{data}']")
    students.assignment = compiled = compile_assignment(Course.load(students.course), PLAIN)
    settings = server_settings(compiled.surroundings, compiled.limits, Sandbox.LANDLOCK)
    with Server(settings) as server, contextlib.closing(Bench(server)) as students.bench:
        assert is_shared([students.grade() for _ in range(3)]) == has_namespaces()
        (data / "n.txt").write_text("22")
        assert students.grade()[1][-1]["text"] == "22\n"


def test_one_students_library_is_not_loaded_for_the_next(bench, tmp_path):
    students = Class(bench, tmp_path, opening(test="import sys; print('pandas' in sys.modules)"))
    with_pandas = students.grade(lambda n: n.answer("f", f"import pandas\n{ANSWER}"))
    assert [r[1][-1]["text"] for r in (with_pandas, students.grade())] == ["True\n", "False\n"]


def test_a_student_does_not_choose_what_is_loaded():
    assert worth_loading("import pandas.conftest, this\nimport pandas_x", []) == ("pandas",)
    assert worth_loading("from scipy.stats import norm", ["scipy.stats"]) == ()


FIGURES = {
    "other data": ("def f():\n    return 2", False),
    "another style": (f"plt.rcParams['lines.antialiased'] = False\n{ANSWER}", False),
    "other cropping": (f"plt.rcParams['savefig.pad_inches'] = 0\n{ANSWER}", False),
    "the same": ("def f():\n    return 3 - 2", True),
}


def with_figure(bench, folder, figure, test="assert True"):
    imports = cell("import matplotlib.pyplot as plt", grade_id="imports", locked=True)
    shown = cell(f"{figure}\nplt.show()", grade_id="figure", locked=True)
    students = Class(
        bench, folder, [imports, answer_cell("f", ANSWER), shown, graded_cell("f", test)]
    )
    return students, [students.grade() for _ in range(3)]


def test_a_known_picture_is_shown_only_for_the_same_figure(bench, tmp_path):
    students, drawn = with_figure(bench, tmp_path, "plt.plot([0, 1, f()])")
    for name, (answer, is_same) in FIGURES.items():
        _, outputs = students.grade(lambda notebook, answer=answer: notebook.answer("f", answer))
        assert len(outputs[0]["data"]["image/png"]) > 1000
        assert (outputs == drawn[0][1]) == is_same, name


def test_the_same_figure_is_not_drawn_again(bench, tmp_path):
    students, drawn = with_figure(bench, tmp_path, "plt.plot([0, 1, f()])")
    unable = f"import matplotlib.axes\nmatplotlib.axes.Axes.draw = None\n{ANSWER}"
    assert students.grade(lambda notebook: notebook.answer("f", unable)) == drawn[0]


def test_a_figure_that_calls_a_students_function_is_drawn(bench, tmp_path):
    figure = "def label(*_): return f()\nplt.plot([0]); plt.gca().xaxis.set_major_formatter(label)"
    students, drawn = with_figure(bench, tmp_path, figure)
    assert students.grade(lambda n: n.answer("f", "def f():\n    return 2"))[1] != drawn[0][1]


def test_a_figure_that_a_test_looks_into_is_drawn(bench, tmp_path):
    test = "assert len(dots.get_facecolors()) == 2"  # there is one until it is drawn
    students, _ = with_figure(
        bench, tmp_path, "dots = plt.scatter([0, 1], [0, f()], c=[0, 1])", test
    )
    assert students.grade()[0] == [2]
