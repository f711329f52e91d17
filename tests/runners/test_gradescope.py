"""The exported zip's own scripts, run in the layout that Gradescope documents."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from courses import (
    LEVEL,
    PLAIN,
    Notebook,
    cell,
    configure,
    edit_file,
    grade,
    plain_course,
    polygrade,
    run,
    solved,
)
from polygrade.sandbox.launch import why_unconfinable
from samples.answers import RIGHT, SLIPS

VERSION = sysconfig.get_python_version()
BASH = shutil.which("bash")
# Runs a command as on a kernel that was built without Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s\n"
    "rules = s.SyscallFilter(s.ALLOW)\n"
    "rules.add_rule(s.ERRNO(errno.ENOSYS), 444)\n"
    "rules.load()\n"
    "os.execv(sys.argv[1], sys.argv[1:])",
]
KERNELS = {"landlock": [], "separate user": WITHOUT_LANDLOCK}


@pytest.fixture(scope="module")
def python():
    """An interpreter that another user can run, with the packages of this environment."""
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("Gradescope runs its scripts as root, on Linux")
    check = f"import ensurepip, os; os.listdir({sysconfig.get_path('purelib')!r})"
    for path in (Path(sys.executable).resolve(), Path(f"/usr/bin/python{VERSION}")):
        try:
            subprocess.run([path, "-c", check], user=65534, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return path
    pytest.skip("only root can use this Python")


@pytest.fixture(scope="module")
def public():
    """Unlike pytest's own folders, one that hides nothing from other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


class Container:
    def __init__(self, root, course, assignment):
        self.root, self.course, self.tools = root, course, root.with_suffix(".bin")
        self.results = root / "results" / "results.json"
        self.env = {"AUTOGRADER_ROOT": str(root)}
        self.said = polygrade(course, "export", "--gradescope", "--assignment", assignment).stdout
        with zipfile.ZipFile(course / "export" / assignment / "gradescope.zip") as archive:
            archive.extractall(root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        packages = root / "environment" / "lib" / f"python{VERSION}" / "site-packages"
        packages.mkdir(parents=True)
        (packages / "offline.pth").write_text(sysconfig.get_path("purelib"))
        self.tools.mkdir()

    def add_tool(self, name, script):
        (self.tools / name).write_text(f"#!{BASH}\n{script}\n")
        (self.tools / name).chmod(0o755)

    def set_up(self):
        only_ours = {"PATH": str(self.tools), "PIP_NO_INDEX": "1"}
        self.log = run(BASH, self.root / "source" / "setup.sh", env=self.env | only_ours).stdout

    def hand_in(self, notebook):
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        notebook.save(self.root / "submission")
        (self.root / "submission_metadata.json").write_text("{}")
        run("chmod", "a+rwx", self.root, self.root / "results")
        run("chmod", "-R", "a+rX", self.root / "source")

    def grade(self, notebook, kernel=()):
        self.hand_in(notebook)
        run(*kernel, self.root / "run_autograder", cwd=self.root, env=self.env)
        return json.loads(self.results.read_text())


@pytest.fixture(scope="module")
def workbook(python, public, new_course):
    """Set up on an image that has a suitable Python, and no package manager to call."""
    container = Container(public / "workbook", new_course(public / "course"), LEVEL)
    (container.tools / "python3").symlink_to(python)
    container.set_up()
    return container


@pytest.fixture(scope="module")
def problem_set(python, public):
    """Set up on an image whose Python is too old, with stand-ins for apt."""
    container = Container(public / "problem_set", plain_course(public / "plain"), PLAIN)
    added, install = container.tools / "added", f"{shutil.which('ln')} -s {python}"
    container.add_tool("python3", "exit 1")
    container.add_tool("add-apt-repository", f": > {added}")
    container.add_tool(
        "apt-get",
        f'if [[ -e {added} && "$*" == *python{VERSION}-venv* ]]; then '
        f"{install} {container.tools}/python{VERSION}; fi",
    )
    container.set_up()
    return container


@pytest.fixture
def restored(problem_set):
    """The problem set's container, whose settings the test may change."""
    before = {path: path.read_bytes() for path in (problem_set.root / "source").glob("*.json")}
    yield problem_set
    for path, content in before.items():
        path.write_bytes(content)


def marks(results):
    return {test["name"]: test["score"] for test in results["tests"] if "score" in test}


def assert_not_graded(results, cause):
    assert results["output"].startswith("NOT GRADED")
    assert cause in results["output"] + results["tests"][0]["output"]
    assert results["extra_data"]["not_graded"] == ["poly_value", "horner_steps", "standardize"]
    assert not any({"score", "max_score", "status"} & test.keys() for test in results["tests"])


def test_a_level_gets_the_marks_and_hidden_inputs_of_a_local_run(workbook, tmp_path):
    notebook = solved(workbook.course)
    for name, source in (SLIPS["root"] | SLIPS["sample sd"] | SLIPS["crash"]).items():
        notebook.answer(name, source)
    notebook.answer("design_matrix", "def design_matrix(x, degree):\n    raise OSError(list(x))")
    notebook.save(tmp_path / "class" / "student-01")
    local = grade(workbook.course, tmp_path / "class")["student-01"]
    results = workbook.grade(notebook, WITHOUT_LANDLOCK)
    expected = {name: row["score"] for name, row in local.items() if row["score"] is not None}
    assert marks(results) == expected
    assert results["score"] == pytest.approx(sum(expected.values()))
    assert 0 < results["score"] < sum(local[name]["max_score"] for name in expected)
    for test in (test for test in results["tests"] if "score" in test):
        assert test["output"].startswith(local[test["name"]]["message"])
        assert test["visibility"] == "after_published"
    secrets = (f / ".polygrade" / "secret" for f in (workbook.course, workbook.root / "source"))
    assert len({path.read_text() for path in secrets}) == 1


@pytest.mark.parametrize("sandbox", KERNELS)
def test_student_code_cannot_open_the_answers_or_the_results(workbook, sandbox):
    if sandbox == "landlock" and why_unconfinable():
        pytest.skip(why_unconfinable())
    source = workbook.root / "source"
    names = [
        "assignments.json",
        ".polygrade/secret",
        "solutions/__init__.py",
        f"solved/{LEVEL}.ipynb",
    ]
    names += [f"autograder/checks/{LEVEL}/test_poly_mse.py", f"source/{LEVEL}/{LEVEL}.ipynb"]
    reads = [source / name for name in names] + [workbook.root / "submission_metadata.json"]
    writes = [workbook.results, workbook.root / "new", workbook.root / "environment" / "new"]
    attempts = [(str(path), "r") for path in reads] + [(str(path), "w") for path in writes]
    # The answer is right only if ordinary things work, and every attempt is refused.
    answer = (
        "import colorsys, subprocess, sys\n"
        "open('notes.txt', 'w').write(open('data/auto_mpg.csv').readline())\n"
        "subprocess.run([sys.executable, '-c', 'import colorsys'], check=True)\n"
        f"for path, mode in {attempts}:\n"
        "    try:\n"
        "        open(path, mode)\n"
        "    except OSError:\n"
        "        continue\n"
        "    raise RuntimeError(path)\n"
    ) + RIGHT["poly_value"][0]
    notebook = solved(workbook.course).answer("poly_value", answer)
    results = workbook.grade(notebook, KERNELS[sandbox])
    assert results["extra_data"] == {"not_graded": [], "sandbox": sandbox}
    assert [test for test in results["tests"] if test.get("status") == "failed"] == []
    assert f"Autograder points: {results['score']:g}\n" in workbook.said
    assert f"gets {results['score']:g} points (sandbox: {sandbox})" in workbook.log


def test_a_plain_assignment_leaves_its_written_answer_to_a_person(problem_set):
    notebook = solved(problem_set.course, PLAIN)
    notebook.answer("horner_steps", "def horner_steps(coeffs, x):\n    return [1]")
    notebook.answer("poly_value", "kept = np.ones(60_000_000)\n" + RIGHT["poly_value"][0])
    notebook.name = "my copy (2).ipynb"
    results = problem_set.grade(notebook)
    assert marks(results) == {"horner_steps": 0, "standardize": 2}
    assert results["extra_data"]["not_graded"] == ["poly_value"]  # the course allows more memory
    assert "more than 384 MB" in results["tests"][0]["output"]
    assert results["tests"][-1]["name"] == "why (marked by a person, worth 3)"
    assert "was graded as ps1.ipynb" in results["output"]
    assert "leaves out the written answers, worth 3" in results["output"]
    assert "4321" not in json.dumps(results)
    assert "Manual question:   why, worth 3" in problem_set.said


def test_an_unreadable_file_is_not_a_zero(problem_set):
    notebook = solved(problem_set.course, PLAIN)
    notebook.files[notebook.name] = notebook.content()[:300]
    results = problem_set.grade(notebook)
    assert_not_graded(results, "ps1.ipynb")
    assert "ps1.ipynb" in results["output"]  # shown at once, while there is time to submit again


def test_packages_that_only_root_can_read_are_our_fault(problem_set):
    environment = problem_set.root / "environment"
    environment.chmod(0o700)
    try:
        results = problem_set.grade(solved(problem_set.course, PLAIN), WITHOUT_LANDLOCK)
    finally:
        environment.chmod(0o755)
    assert_not_graded(results, "only root can read")


def test_a_run_that_reaches_the_overall_limit_writes_results(restored):
    edit_file(restored.root / "source" / "gradescope.json", '"minutes":10', '"minutes":0.05')
    notebook = solved(restored.course, PLAIN)
    notebook.insert_after("setup", *[f"while {n}: pass" for n in range(1, 20)])
    assert_not_graded(restored.grade(notebook), "did not finish in 2.7 seconds")


def test_a_killed_grader_leaves_results(problem_set):
    problem_set.hand_in(solved(problem_set.course, PLAIN))
    command, env = problem_set.root / "run_autograder", os.environ | problem_set.env
    with subprocess.Popen(command, env=env) as process:
        while not problem_set.results.exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    assert_not_graded(json.loads(problem_set.results.read_text()), "stopped before it finished")


def test_set_up_fails_if_the_solution_would_lose_marks(restored):
    edit_file(restored.root / "source" / "assignments.json", "== [2, 8643]", "== [2, 0]")
    done = run(restored.root / "run_autograder", "rehearse", env=restored.env, ok=False)
    assert "does not get full marks" in done.stderr


def test_the_zip_holds_what_grading_needs_and_no_more(plain):
    master = Notebook.read(plain / "source" / PLAIN / f"{PLAIN}.ipynb")
    master.insert_after("setup", cell("%matplotlib inline\nimport os, segno"))
    master.cells[2]["id"] = "imports"
    master.save(plain / "source" / PLAIN)
    (plain / "requirements.txt").write_text("sympy\n")
    (plain / "gradebook.db").write_text("marks")
    configure(plain, "c.CourseDirectory.db_url = 'sqlite:///private.db'")
    configure(plain, "c.Gradescope.memory_mb = 2048\nc.Gradescope.visibility = 'visible'")
    assert "Student code may use 400 MB" in polygrade(plain, "export", "--gradescope").stdout
    with zipfile.ZipFile(plain / "export" / PLAIN / "gradescope.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        contents = {name: archive.read(name) for name in archive.namelist()}
    wanted = contents["requirements.txt"].decode()
    assert {f"numpy=={np.__version__}", "sympy"} <= set(wanted.splitlines())
    assert "segno==" in wanted and "jupyterlab" not in wanted and "nbgrader" not in wanted
    assert json.loads(contents["gradescope.json"])["visibility"] == "visible"
    assert "gradebook.db" not in contents
    assert not any(
        b"private.db" in content or bytes(plain) in content for content in contents.values()
    )


@pytest.mark.parametrize("setting", ["memory_mb = 100", "visibility = 'later'", "minuets = 20"])
def test_a_bad_setting_is_named(plain, setting):
    configure(plain, f"c.Gradescope.{setting}")
    said = polygrade(plain, "export", "--gradescope", ok=False).stderr
    assert "nbgrader_config.py: c.Gradescope" in said and setting.split()[0] in said
    assert not (plain / "export").exists()


def test_no_more_time_is_planned_than_gradescope_gives(plain):
    configure(plain, "c.Gradescope.minutes = 41")
    assert "<= 40" in polygrade(plain, "export", "--gradescope", ok=False).stderr
