"""A master's kernelspec, tags and scripts mean here what they mean to stock nbgrader."""

import json
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from courses import (
    PLAIN,
    Notebook,
    answer_cell,
    cell,
    grade,
    graded_cell,
    hand_in,
    marks,
    plain_course,
    polygrade,
    run,
    scores,
    small_course,
    solved,
)

WRONG = "def total():\n    return 5"


def use_kernel(course, jupyter, python, **env):
    (folder := jupyter / "kernels" / "Course-Kernel").mkdir(parents=True, exist_ok=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (folder / "kernel.json").write_text(json.dumps({"argv": argv, "env": env}))
    master = Notebook.read(course / "source" / PLAIN / f"{PLAIN}.ipynb")
    master.json["metadata"]["kernelspec"]["name"] = "course-kernel"
    master.save(course / "source" / PLAIN)


@pytest.fixture
def jupyter(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    return tmp_path / "jupyter"


def test_a_kernels_variables_are_set_and_a_change_regrades(tmp_path, jupyter, monkeypatch):
    given = cell("import os, course_tools\ndata = [course_tools.n, int(os.environ['MORE'])]")
    course = small_course(tmp_path / "course", given)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "course_tools.py").write_text("n = 2")
    monkeypatch.setenv("LIBRARIES", str(tmp_path / "lib"))
    use_kernel(course, jupyter, "python", PYTHONPATH="${LIBRARIES}", MORE="4")
    hand_in(course, right="", wrong=WRONG)
    assert marks(course) == {"right": 2, "wrong": 0}
    use_kernel(course, jupyter, "python", PYTHONPATH="${LIBRARIES}", MORE="5")
    assert "the instructor's solution fails this test" in polygrade(course, "grade").stdout


def test_a_kernel_runs_in_its_own_environment(tmp_path, jupyter):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "other")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(tmp_path / "other")}))
    (packages / "only_there.py").write_text("data = [6]")
    course = small_course(tmp_path / "course", cell("from only_there import data"))
    use_kernel(course, jupyter, tmp_path / "other" / "bin" / "python")
    hand_in(course, right="", wrong=WRONG)
    assert marks(course) == {"right": 2, "wrong": 0}


@pytest.mark.parametrize("python", ["/nowhere/python", "/bin/false"])
def test_a_kernel_that_does_not_start_lowers_no_mark(tmp_path, jupyter, python):
    course = small_course(tmp_path / "course", cell("data = [6]"))
    use_kernel(course, jupyter, python)
    hand_in(course, right="", wrong=WRONG)
    done = polygrade(course, "grade", "--json")
    assert "without its kernel, `Course-Kernel`" in done.stderr
    rows = json.loads(done.stdout)
    assert {row["student"]: row["score"] for row in rows} == {"right": 2, "wrong": None}


RIGHT = answer_cell("total", "def total():\n    return int(sum(data))")
TESTED = graded_cell("total", "assert total() == 6")
GUESSES = {"value": "choice = 'B'", "function": "def choice():\n    return 'B'"}


def skipped(made):
    return made | {"metadata": made["metadata"] | {"tags": ["skip-execution"]}}


def asking_for(guess):
    marked = f"### BEGIN SOLUTION\n{guess}\n### END SOLUTION"
    test = "assert (choice() if callable(choice) else choice) == 'B'"
    return [cell(marked, grade_id="total_answer", solution=True), graded_cell("total", test)]


MASTERS = {
    "skipping": [
        cell("data = [6]"),
        skipped(cell("data = [0]")),
        skipped(graded_cell("never", "assert False")),
        RIGHT,
        TESTED,
    ],
    "script": [cell("words = !./six.sh\ndata = [int(words[0])]"), RIGHT, TESTED],
    "again": [cell("data = [6]"), RIGHT, TESTED, cell("def total():\n    return int(sum(data))")],
    **{name: asking_for(guess) for name, guess in GUESSES.items()},
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The course, and its scores. Each assignment has one student, who bears its name."""
    course = plain_course(tmp_path_factory.mktemp("masters") / "course")
    for name, cells in MASTERS.items():
        own = [made | {"id": f"{name}-{number}"} for number, made in enumerate(cells)]
        Notebook.of(own, f"{name}.ipynb").save(course / "source" / name)
    (course / "source" / "script" / "six.sh").write_text("#!/bin/sh\necho 6")
    work = {name: solved(course, name) for name in MASTERS}
    work["again"].answer("total", WRONG).cells[-1]["source"] += "  # edited"
    for name, guess in GUESSES.items():
        work[name].answer("total", guess.replace("B", "A")).insert_after("total", guess)
    for name, notebook in work.items():
        notebook.save(course / "submitted" / name / name)
    return course, scores(grade(course))


def test_a_cell_tagged_to_be_skipped_does_not_run_and_proves_nothing(graded):
    assert graded[1]["skipping"] == {"never": None, "total": 2}


def test_an_instructors_script_can_be_run_and_is_handed_out_so(graded):
    course, got = graded
    assert got["script"] == {"total": 2}
    polygrade(course, "build", "script")
    assert run(course / "release" / "script" / "six.sh").stdout == "6\n"
    with zipfile.ZipFile(course / "handouts" / "script.zip") as handout:
        assert handout.getinfo("script/six.sh").external_attr >> 16 & 0o100


@pytest.mark.parametrize("guess", GUESSES)
def test_a_second_guess_in_a_plain_course_earns_nothing(graded, guess):
    assert graded[1][guess] == {"total": 0}


def test_a_function_that_the_master_defines_again_corrects_nothing(graded):
    assert graded[1]["again"] == {"total": 0}
