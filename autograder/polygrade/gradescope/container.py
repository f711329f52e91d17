"""What runs in Gradescope's container, as root: grade one submission, or rehearse at set-up."""

import contextlib
import json
import signal
import sys
import traceback
from pathlib import Path

import msgspec

from polygrade import files
from polygrade.course import Course
from polygrade.gradescope.report import results_json
from polygrade.gradescope.settings import SETTINGS_FILE, Settings
from polygrade.grading.jobs import Job
from polygrade.grading.parcel import open_course
from polygrade.grading.pool import LocalRunner
from polygrade.grading.ungraded import ungraded
from polygrade.master import Master
from polygrade.remedies import what_happened
from polygrade.results import Outcome, Result, Verdict, fault_verdict
from polygrade.run.launch import why_unconfinable
from polygrade.run.settings import Sandbox
from polygrade.terminal import say

_PYTHON_FOLDER = "environment"


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing on the way up mistakes it for its own."""


def main(action: str, root: Path) -> None:
    course, masters = open_course(root / "source")  # first, so that no other folder gets locked
    _lock(root)
    [master] = masters.values()
    {"grade": _grade_submission, "rehearse": _rehearse}[action](root, course, master)


def _lock(root: Path) -> None:
    """Close all but Python to other users. Modes may not survive the image, so every run does."""
    (root / "results").mkdir(exist_ok=True)
    root.chmod(0o711)
    for path in root.iterdir():
        if path.name != _PYTHON_FOLDER:
            path.chmod(0o700)


def _best_sandbox() -> Sandbox:
    return Sandbox.USER if why_unconfinable() else Sandbox.LANDLOCK


def _grade(course: Course, master: Master, folder: Path, sandbox: Sandbox) -> Result:
    job = Job("student", master.assignment, files.regular_files(folder))
    with contextlib.closing(LocalRunner(course, sandbox, 1, folder)) as runner:
        [graded] = runner.grade({master.assignment: master}, [job])
    return graded.result


def _grade_submission(root: Path, course: Course, master: Master) -> None:
    settings = msgspec.json.decode((course.root / SETTINGS_FILE).read_bytes(), type=Settings)

    def write(result: Result) -> None:
        report = json.dumps(results_json(result, master, settings.visibility))
        files.write_atomically(root / "results" / "results.json", report.encode())

    def unfinished(verdict: Verdict, kind: str) -> Result:
        return ungraded(Job("student", master.assignment, {}), master, verdict, kind).result

    # If this process is killed, these stand.
    write(unfinished(fault_verdict("the grader was stopped before it finished"), "unfinished"))
    signal.signal(signal.SIGALRM, _out_of_time)
    signal.setitimer(signal.ITIMER_REAL, settings.grading_seconds)
    try:
        result = _grade(course, master, root / "submission", _best_sandbox())
    except _OutOfTime:
        message = (
            f"Grading did not finish in {settings.grading_seconds:g} seconds. "
            "Is there a loop that never ends?"
        )
        result = unfinished(Verdict(Outcome.OUT_OF_TIME, None, message), "unfinished")
    except Exception as error:
        traceback.print_exc()
        result = unfinished(fault_verdict(error), "fault")
    signal.setitimer(signal.ITIMER_REAL, 0)
    write(result)
    for note in result.notes:  # only instructors see this output
        say(f"{note.kind}: {note.text}")
    for obstacle in dict.fromkeys(filter(None, (mark.verdict.obstacle for mark in result.marks))):
        say(f"waiting: an answer {what_happened(obstacle)}.")


def _out_of_time(*_: object) -> None:
    raise _OutOfTime


def _rehearse(root: Path, course: Course, master: Master) -> None:
    """Fail the image's build, not a student. It may be run on a kernel without Landlock."""
    for sandbox in sorted({_best_sandbox(), Sandbox.USER}):
        result = _grade(course, master, course.root / "solved", sandbox)
        report = results_json(result, master, "visible")
        lost = [test for test in report["tests"] if test.get("status") == "failed"]
        if lost or report["extra_data"]["not_graded"]:
            for mark in result.marks:
                say(f"{mark.exercise}: {mark.verdict.message}", sys.stderr)
            sys.exit(
                "The solved notebook does not get full marks here. If a package is missing, "
                "name it in the course's requirements.txt, and export again."
            )
        say(f"The solved notebook gets {report['score']:g} points (sandbox: {sandbox}).")
