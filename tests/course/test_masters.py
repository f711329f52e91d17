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
    cell,
    grade,
    graded_cell,
    hand_in,
    marks,
    polygrade,
    run,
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
    assert "without its kernel, `Course-Kernel`" in polygrade(course, "grade").stdout
    assert marks(course) == {"right": 2, "wrong": None}


def test_a_cell_tagged_to_be_skipped_does_not_run_and_proves_nothing(tmp_path):
    skipped = [cell("data = [0]"), graded_cell("never", "assert False")]
    for made in skipped:
        made["metadata"]["tags"] = ["skip-execution"]
    course = small_course(tmp_path / "course", cell("data = [6]"), *skipped)
    hand_in(course, right="")
    assert {name: row["score"] for name, row in grade(course)["right"].items()} == {
        "never": None,
        "total": 2,
    }


def test_an_instructors_script_can_be_run_and_is_handed_out_so(tmp_path):
    course = small_course(tmp_path / "course", cell("words = !./six.sh\ndata = [int(words[0])]"))
    (course / "source" / PLAIN / "six.sh").write_text("#!/bin/sh\necho 6")
    hand_in(course, right="")
    assert marks(course) == {"right": 2}
    polygrade(course, "build")
    assert run(course / "release" / PLAIN / "six.sh").stdout == "6\n"
    with zipfile.ZipFile(course / "handouts" / f"{PLAIN}.zip") as handout:
        assert handout.getinfo(f"{PLAIN}/six.sh").external_attr >> 16 & 0o100


@pytest.mark.parametrize("guess", ["choice = 'B'", "def choice():\n    return 'B'"])
def test_a_second_guess_in_a_plain_course_earns_nothing(tmp_path, guess):
    test = "assert (choice() if callable(choice) else choice) == 'B'"
    course = small_course(tmp_path / "course", test=test)
    master = Notebook.read(course / "source" / PLAIN / f"{PLAIN}.ipynb")
    master.answer("total", f"### BEGIN SOLUTION\n{guess}\n### END SOLUTION").save(
        course / "source" / PLAIN
    )
    notebook = solved(course, PLAIN).answer("total", guess.replace("B", "A"))
    notebook.insert_after("total", guess).save(course / "submitted" / "guesser" / PLAIN)
    assert marks(course) == {"guesser": 0}


def test_a_function_that_the_master_defines_again_corrects_nothing(tmp_path):
    right = "def total():\n    return int(sum(data))"
    course = small_course(tmp_path / "course", cell("data = [6]"))
    master = Notebook.read(course / "source" / PLAIN / f"{PLAIN}.ipynb")
    master.insert_after("total", cell(right) | {"id": "given-solution"}).save(
        course / "source" / PLAIN
    )
    notebook = solved(course, PLAIN).answer("total", WRONG)
    notebook.cells[-1]["source"] += "  # edited"
    notebook.save(course / "submitted" / "wrong" / PLAIN)
    assert marks(course) == {"wrong": 0}
