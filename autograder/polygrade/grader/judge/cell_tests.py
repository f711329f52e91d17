"""Score a plain nbgrader test cell, which runs inside the student's process."""

import ast
from collections.abc import Callable

from msgspec.structs import replace

from polygrade.grader.judge.warned import warnings_in_test
from polygrade.model.assignment import MasterCell
from polygrade.model.code import missing_name, statements
from polygrade.model.marks import Outcome, Verdict, fault_verdict
from polygrade.sandbox.session import CellRun
from polygrade.sandbox.wire import Error

_PASSED = Verdict(Outcome.PASSED, 1, "The test passes.")


def judge_test_cell(test: MasterCell, run: CellRun, reference: Callable[[], CellRun]) -> Verdict:
    """`reference` gives the same cell's run in the solved master, and is called only if needed."""
    return replace(_verdict(test, run, reference), warnings=warnings_in_test(test, run.ran))


def _verdict(test: MasterCell, run: CellRun, reference: Callable[[], CellRun]) -> Verdict:
    assert test.item
    ran, error, points = run.ran, run.ran.error, test.item.points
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
    if ran.value is None or ran.value is True or ran.value == points:
        return _PASSED
    if not ran.value > 0:
        return Verdict(Outcome.WRONG, 0, f"The test's result was {ran.value}.")
    # nbgrader ignores numpy's numbers. One is a score if the solution's is the full points.
    if ran.value_is_numpy and reference().ran.value != points:
        return _PASSED
    if ran.value > points:
        return fault_verdict(f"the test gave {ran.value:g} points of {points:g}")
    message = f"The test gave {ran.value:g} of {points:g} points."
    return Verdict(Outcome.WRONG, ran.value / points, message)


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
    said = error.message.strip()
    if not visible and not error.source and error.name in ("AssertionError", "Failed"):
        said = _instructors_words(test.graded_source, error)
    detail = f": {said[:500]}" if said else "."
    if error.name == "AssertionError" and not error.source:
        return Verdict(Outcome.WRONG, 0, f"{which} failed{detail}")
    where = f" at line {error.line} of your code, `{error.source}`" if error.source else ""
    message = f"{which} raised {error.name}{where}{detail}"
    return Verdict(Outcome.RAISED, 0, message, missing_name=missing_name(error.message))


def _instructors_words(source: str, error: Error) -> str:
    """A library's own message, such as that of `assertEqual`, gives the expected value away."""
    here = [
        node
        for statement in statements(source)
        for node in ast.walk(statement)
        if isinstance(node, ast.Assert | ast.Raise | ast.Expr)
        and node.lineno <= error.cell_line <= (node.end_lineno or 0)
    ]
    said = error.message.strip()
    for node in (node for statement in here for node in ast.walk(statement)):
        match node:
            case ast.Raise() | ast.Assert(msg=ast.expr()):
                return said
            case ast.keyword(arg="msg" | "err_msg", value=ast.Constant(value=str(text))):
                return text
            case ast.Constant(value=str(text)) if said.endswith(f" : {text}"):
                return text
    return ""
