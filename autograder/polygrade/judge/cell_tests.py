"""Score a plain nbgrader test cell, which runs inside the student's process."""

from collections.abc import Callable

from polygrade.code import missing_name
from polygrade.master import MasterCell
from polygrade.results import Outcome, Verdict, fault_verdict
from polygrade.run.session import CellRun
from polygrade.run.wire import Error

_PASSED = Verdict(Outcome.PASSED, 1, "The test passes.")


def judge_test_cell(test: MasterCell, run: CellRun, reference: Callable[[], CellRun]) -> Verdict:
    """`reference` gives the same cell's run in the solved master, and is called only if needed."""
    ran, error = run.ran, run.ran.error
    if error and error.name == "NotImplementedError":
        return Verdict(Outcome.NOT_ATTEMPTED, 0, "Not attempted.")
    if run.stopped or error:
        if _failure(run) == _failure(reference()):
            how = run.stopped or (error and error.name)
            return fault_verdict(
                f"the instructor's solution fails this test in the same way ({how})"
            )
        if run.stopped:
            return Verdict(run.stopped.outcome, 0, str(run.stopped))
        assert error
        return _raised(test, error)
    unittest_failed = "FAILED (" in ran.complaint
    if unittest_failed or (ran.complaint.strip() and not reference().ran.complaint.strip()):
        said = "a test failed" if "Traceback" in ran.complaint else ran.complaint.strip()[-300:]
        return Verdict(Outcome.WRONG, 0, f"The test reported a problem: {said}")
    if ran.value is None or ran.value is True or ran.value == test.points:
        return _PASSED
    if not ran.value > 0:
        return Verdict(Outcome.WRONG, 0, f"The test's result was {ran.value}.")
    # nbgrader ignores numpy's numbers. One is a score if the solution's is the full points.
    if ran.value_is_numpy and reference().ran.value != test.points:
        return _PASSED
    if ran.value > test.points:
        return fault_verdict(f"the test gave {ran.value:g} points of {test.points:g}")
    message = f"The test gave {ran.value:g} of {test.points:g} points."
    return Verdict(Outcome.WRONG, ran.value / test.points, message)


def _failure(run: CellRun) -> tuple[object, ...]:
    error = run.ran.error
    if run.stopped:
        return (run.stopped.outcome,)
    if error and error.name == "NameError":
        return error.name, error.cell_line, error.message
    return (error.name, error.cell_line) if error else ()


def _raised(test: MasterCell, error: Error) -> Verdict:
    lines = test.graded_source.split("\n")
    line = lines[error.cell_line - 1].strip() if 0 < error.cell_line <= len(lines) else ""
    visible = line in (released.strip() for released in test.released.source.split("\n"))
    which = f"The test `{line}`" if line and visible else "A hidden test"
    detail = f": {error.message.strip()[:500]}" if error.message.strip() else "."
    if error.name == "AssertionError" and not error.source:
        return Verdict(Outcome.WRONG, 0, f"{which} failed{detail}")
    where = f" at line {error.line} of your code, `{error.source}`" if error.source else ""
    message = f"{which} raised {error.name}{where}{detail}"
    return Verdict(Outcome.RAISED, 0, message, missing_name=missing_name(error.message))
