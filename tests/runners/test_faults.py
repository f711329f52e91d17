"""Our faults and the machine's mark nobody down, and the next run finishes the job."""

import contextlib
import functools
import importlib.util
import os
import resource
import signal
import sqlite3
import subprocess
import time

import psutil
import pytest

from courses import BIN, LEVEL, PLAIN, edit_file, grade, polygrade, scores, solved

STUDENTS = 12
FAIR = {"poly_value": 2, "horner_steps": 2, "standardize": 2, "why": None}
EVERYONE = {f"student-{n:02}": FAIR for n in range(STUDENTS)}


@pytest.fixture
def slow_class(plain):
    notebook = solved(plain, PLAIN).insert_after("setup", "import time; time.sleep(0.3)")
    for student in EVERYONE:
        notebook.save(plain / "submitted" / student / PLAIN)
    return plain


def start(course, **options):
    command = [BIN / "polygrade", "grade", "--course", course, "--workers", "2"]
    return psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def mid_run(course):
    as_in_a_terminal = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    grader = start(course, start_new_session=True, preexec_fn=as_in_a_terminal)
    wait_until(lambda: len(list(course.glob("autograded/*"))) >= 3)
    return grader


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def assert_whole(course):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as database:
        assert database.execute("pragma integrity_check").fetchone() == ("ok",)
        count = lambda table: database.execute(f"select count(*) from {table}").fetchone()[0]  # noqa: E731
        assert (
            count("grade")
            == len(FAIR) * count("submitted_assignment")
            == len(FAIR) * count("polygrade_scorecard")
        )
        assert count("grade where auto_score = 0") == 0


@pytest.mark.parametrize("how", ["ctrl-c", "killed"])
def test_a_stopped_grader_leaves_nothing_behind(slow_class, how):
    grader = mid_run(slow_class)
    family = grader.children(recursive=True)
    if how == "ctrl-c":
        os.killpg(grader.pid, signal.SIGINT)
    else:
        grader.kill()
    _, errors = grader.communicate()
    assert grader.returncode != 0
    assert "Traceback" not in errors
    wait_until(lambda: all(map(is_gone, family)))
    assert_whole(slow_class)
    assert scores(grade(slow_class)) == EVERYONE
    assert len(list(slow_class.glob("feedback/*/*/*.html"))) == STUDENTS


@pytest.mark.parametrize("victim", ["worker", "server", "lane", "child"])
def test_a_killed_process_costs_no_mark(slow_class, victim):
    grader = mid_run(slow_class)
    server = next(
        p for p in grader.children() if "polygrade.sandbox.server" in " ".join(p.cmdline())
    )
    candidates = {
        "worker": lambda: [p for p in grader.children() if p != server],
        "server": lambda: [server],
        "lane": server.children,
        "child": lambda: [child for lane in server.children() for child in lane.children()],
    }[victim]

    def killed():
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):
            candidates()[0].kill()
            return True

    wait_until(killed)
    _, errors = grader.communicate()
    assert grader.returncode == 0, errors
    assert_whole(slow_class)
    again = polygrade(slow_class, "grade").stdout
    assert "Graded 0 submissions" in again
    assert scores(grade(slow_class)) == EVERYONE


def test_two_graders_at_once_grade_each_student_once(slow_class):
    graders = [start(slow_class), start(slow_class)]
    summaries = sorted(grader.communicate()[0].split(" submissions")[0] for grader in graders)
    assert summaries == ["Graded 0", f"Graded {STUDENTS}"]
    assert_whole(slow_class)


def test_a_gradebook_that_cannot_grow_stays_whole(slow_class):
    polygrade(slow_class, "build")
    size = (slow_class / "gradebook.db").stat().st_size
    grader = start(
        slow_class, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    )
    _, errors = grader.communicate()
    assert grader.returncode == 1
    assert "gradebook.db" in errors
    assert "Traceback" not in errors
    assert_whole(slow_class)
    assert scores(grade(slow_class)) == EVERYONE


BUGS = {
    "crashes": '@standardize.check()\ndef test_bug(student):\n    """Buggy"""\n    {}["key"]',
    "fails the reference": "@standardize.check()\ndef test_bug(student):\n    assert 0",
    "has no cases": "@standardize.check()\ndef test_bug(student):\n    student.agrees([])",
    "lacks a fixture": "@standardize.check()\ndef test_bug(student, nothing):\n    student([1, 2])",
    "does not parse": "def (",
    "never ends": "@standardize.check()\ndef test_bug(student):\n"
    # Without waiting for the whole limit. An alarm that was not set stays so.
    "    from signal import ITIMER_VIRTUAL as alarm, getitimer, setitimer\n"
    "    setitimer(alarm, getitimer(alarm)[0] / 100)\n"
    "    while True: pass",
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_in_a_check_is_ours(level2, bug):
    path = level2 / "autograder" / "checks" / LEVEL / "test_standardize.py"
    sound = path.read_text()
    path.write_text(f"{sound}\n\n{BUGS[bug]}\n")
    solved(level2).save(level2 / "submitted" / "student-01" / LEVEL)
    rows = grade(level2)["student-01"]
    broken = rows.pop("standardize")
    assert broken["score"] is None
    assert "Grader fault" in broken["message"]
    assert all(row["score"] == row["max_score"] for row in rows.values())
    path.write_text(sound)
    assert grade(level2)["student-01"]["standardize"]["score"] == broken["max_score"]


def test_a_reference_that_crashes_is_ours(level2):
    edit_file(level2 / "solutions" / "level2.py", "    steps = []", "    steps = undefined")
    solved(level2).save(level2 / "submitted" / "student-01" / LEVEL)
    row = grade(level2)["student-01"]["horner_steps"]
    assert row["score"] is None
    assert "the reference raised NameError" in row["message"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "nowhere.zip"], "nowhere.zip: no such file"),
        (["grade"], "nothing to grade"),
        (["grade", "--assignment", "ps9"], "no assignment 'ps9'"),
        (["grade", "--student", "../x"], "cannot be a student's id"),
        (["export"], "no marks yet"),
        (["show", "nobody"], "'nobody'"),
        (["deadline", PLAIN, "01/02/2027"], "ambiguous"),
        (["deadline", PLAIN, "2027-02-01", "--timezone", "Mars"], "not a time zone"),
        (["extend", PLAIN, "student-01", "--days", "1"], "no deadline"),
    ],
)
def test_bad_input_gets_one_line(plain, arguments, cause):
    (line,) = polygrade(plain, *arguments, ok=False).stderr.splitlines()
    assert cause in line


@pytest.mark.skipif(bool(importlib.util.find_spec("jax")), reason="needs a library to be missing")
@pytest.mark.parametrize("assignment", [LEVEL, PLAIN])
def test_a_library_that_the_grader_lacks_is_nobodys_zero(level2, plain, assignment):
    folder = level2 if assignment == LEVEL else plain
    use = "def standardize(values):\n    return zscore(values)"
    load = "from jax.scipy.stats import zscore"
    work = {
        "in-the-cell": ("pass", f"{load}\n{use}"),
        "in-the-function": ("pass", use.replace("return", f"{load}; return")),
        "further-up": (load, use),
        "unused": (load, "def standardize(values):\n    return values"),
        "misspelt": ("pass", f"import nunpy\n{use}"),
    }
    for student, (scratch, answer) in work.items():
        notebook = solved(folder, assignment).insert_after("setup", scratch)
        notebook.answer("standardize", answer).save(folder / "submitted" / student / assignment)
    rows = {student: marks["standardize"] for student, marks in grade(folder).items()}
    assert {student: row["score"] for student, row in rows.items()} == {
        **dict.fromkeys(["in-the-cell", "in-the-function", "further-up"]),
        **dict.fromkeys(["unused", "misspelt"], 0),
    }
    assert "uses jax" in rows["further-up"]["message"]
