"""What runs in Gradescope's container, as root: grade one submission, or rehearse at set-up."""

import contextlib
import json
import signal
import sys
import traceback
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade.grader.ungraded import after_fault, ungraded
from polygrade.model.assignment import Assignment
from polygrade.model.marks import Concern, Mark, Outcome, Scorecard, Verdict, fault_verdict
from polygrade.model.obstacles import what_happened
from polygrade.runners.bundle import unpacked
from polygrade.runners.gradescope.report import results_json
from polygrade.runners.gradescope.settings import SECRET_FILE, SETTINGS_FILE, Settings
from polygrade.runners.jobs import Job
from polygrade.runners.local import LocalRunner
from polygrade.sandbox.launch import why_unconfinable
from polygrade.sandbox.settings import Sandbox
from polygrade.system import files
from polygrade.system.terminal import say

_PYTHON_FOLDER = "environment"


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing on the way up mistakes it for its own."""


def main(action: str, root: Path) -> None:
    [assignment] = unpacked(root / "source").values()  # first, so that no other folder gets locked
    _lock(root)
    {"grade": _grade_submission, "rehearse": _rehearse}[action](root, assignment)


def _lock(root: Path) -> None:
    """Close all but Python to other users. Modes may not survive the image, so every run does."""
    (root / "results").mkdir(exist_ok=True)
    root.chmod(0o711)
    for path in root.iterdir():
        if path.name != _PYTHON_FOLDER:
            path.chmod(0o700)


def _best_sandbox() -> Sandbox:
    return Sandbox.USER if why_unconfinable() else Sandbox.LANDLOCK


def _grade(root: Path, assignment: Assignment, folder: Path, sandbox: Sandbox) -> Scorecard:
    handed_in = files.regular_files(folder)
    # Feedback may be shown at once, so no two pieces of work get the same hidden inputs.
    seed = files.digest(handed_in, (root / "source" / SECRET_FILE).read_bytes())
    around = assignment.surroundings
    around = replace(around, private=(*around.private, str(folder)))
    with contextlib.closing(LocalRunner(around, assignment.limits, sandbox, 1)) as runner:
        job = Job("student", assignment.name, handed_in, seed, _known_as(root))
        [(_, graded)] = runner.grade({assignment.name: assignment}, [job])
    return graded.scorecard


def _known_as(root: Path) -> tuple[str, ...]:
    with contextlib.suppress(FileNotFoundError):  # a rehearsal has no student
        users = json.loads((root / "submission_metadata.json").read_bytes()).get("users") or []
        return tuple(str(u[key]) for u in users for key in ("sid", "email", "name") if u.get(key))
    return ()


def _unless_for_memory(mark: Mark) -> Mark:
    """The same code may pass within the course's own limit."""
    if mark.verdict.outcome is not Outcome.OUT_OF_MEMORY:
        return mark
    verdict = fault_verdict(f"this container is small. {mark.verdict.message}")
    return replace(mark, score=None, verdict=verdict)


def _grade_submission(root: Path, assignment: Assignment) -> None:
    settings = msgspec.json.decode((root / "source" / SETTINGS_FILE).read_bytes(), type=Settings)

    def write(result: Scorecard) -> None:
        report = json.dumps(results_json(result, assignment, settings.visibility))
        files.write_atomically(root / "results" / "results.json", report.encode())

    def unfinished(verdict: Verdict) -> Scorecard:
        return ungraded(assignment, verdict, Concern.UNFINISHED).scorecard

    # If this process is killed, these stand.
    write(unfinished(fault_verdict("the grader was stopped before it finished")))
    signal.signal(signal.SIGALRM, _out_of_time)
    signal.setitimer(signal.ITIMER_REAL, settings.grading_seconds)
    try:
        result = _grade(root, assignment, root / "submission", _best_sandbox())
    except _OutOfTime:
        message = (
            f"Grading did not finish in {settings.grading_seconds:g} seconds. "
            "Is there a loop that never ends?"
        )
        result = unfinished(Verdict(Outcome.OUT_OF_TIME, None, message))
    except Exception as error:
        traceback.print_exc()
        result = after_fault(assignment, error).scorecard
    signal.setitimer(signal.ITIMER_REAL, 0)
    if settings.is_short_of_memory(assignment.limits):
        result = replace(result, marks=[*map(_unless_for_memory, result.marks)])
    write(result)
    for note in result.notes:  # only instructors see this output
        say(f"{note.kind}: {note.text}")
    for obstacle in dict.fromkeys(filter(None, (mark.verdict.obstacle for mark in result.marks))):
        say(f"waiting: an answer {what_happened(obstacle)}.")


def _out_of_time(*_: object) -> None:
    raise _OutOfTime


def _rehearse(root: Path, assignment: Assignment) -> None:
    """Fail the image's build, not a student. It may be run on a kernel without Landlock."""
    for sandbox in sorted({_best_sandbox(), Sandbox.USER}):
        result = _grade(root, assignment.with_fixed_numbers, root / "source" / "solved", sandbox)
        report = results_json(result, assignment, "visible")
        lost = [test for test in report["tests"] if test.get("status") == "failed"]
        if lost or report["extra_data"]["not_graded"]:
            for mark in result.marks:
                say(f"{mark.exercise}: {mark.verdict.message}", sys.stderr)
            sys.exit(
                "The solved notebook does not get full marks here. If a package is missing, "
                "name it in the course's requirements.txt, and export again."
            )
        say(f"The solved notebook gets {report['score']:g} points (sandbox: {sandbox}).")
