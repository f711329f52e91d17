"""Trace a name that is missing to the earlier failure that kept it from being defined."""

import ast
from typing import NamedTuple

from msgspec.structs import replace

from polygrade.grader.execute import Execution
from polygrade.grader.repair import Placed
from polygrade.model.code import bound_names, defined_names, missing_name, statements
from polygrade.model.marks import Outcome, Stopped, Verdict
from polygrade.sandbox import wire
from polygrade.sandbox.session import CellRun


class _Failure(NamedTuple):
    position: int
    cause: wire.Error | Stopped
    line: int  # in its cell, or 0 if that is not known
    ended_cell: bool


def with_first_failure(
    verdict: Verdict, position: int, answer: list[int], placed: list[Placed], execution: Execution
) -> Verdict:
    if verdict.share in (1, None) or not verdict.missing_name:
        return verdict
    failures = [
        failure
        for earlier, run in execution.runs.items()
        if earlier < position
        for failure in _failures(earlier, run)
    ]
    first = _first_failure(verdict.missing_name, failures, placed)
    if not first and verdict.share == 0:  # the answer may define it unseen, as `exec` does
        is_written = any(
            _lines_binding(verdict.missing_name, placed[p].cell.source) for p in answer
        )
        own = [f for f in failures if f.position in answer and (f.ended_cell or not is_written)]
        first = own[-1] if own else None
    if not first:
        return verdict
    cell = "Your answer's cell" if first.position in answer else _name_of(placed[first.position])
    if isinstance(error := first.cause, Stopped):
        outcome, text = error.outcome, f"{cell} did not finish. {error}"
    else:
        where = f" at line {error.line}, `{error.source}`" if error.source else ""
        said = f": {error.message[:300].rstrip('.')}" if error.message else ""
        outcome, text = Outcome.RAISED, f"{cell} raised {error.name}{where}{said}."
    if first.position not in answer:
        text = f"`{verdict.missing_name}` was never defined, because of an earlier failure. {text}"
    return replace(verdict, outcome=outcome, message=text)


def _failures(position: int, run: CellRun) -> list[_Failure]:
    shown = [output for output in run.ran.outputs if isinstance(output, wire.Error)]
    errors = shown or list(filter(None, [run.ran.error]))
    if run.stopped:
        return [_Failure(position, run.stopped, errors[-1].cell_line if errors else 0, True)]
    return [
        _Failure(position, error, error.cell_line, not error.passed_over)
        for error in errors
        if error.name != "NotImplementedError"
    ]


def _first_failure(name: str, failures: list[_Failure], placed: list[Placed]) -> _Failure | None:
    """What kept `name` from being defined, or what caused that in turn."""
    first = None
    for failure in reversed(failures):
        lines = _lines_binding(name, placed[failure.position].cell.source)
        if failure.line in lines or (failure.ended_cell and lines and failure.line < lines[0]):
            first = failure
            if isinstance(first.cause, Stopped) or not (name := missing_name(first.cause.message)):
                break
    return first


def _lines_binding(name: str, source: str) -> range:
    """Of the last statement that binds a name, or of all of a cell that does not parse."""
    parsed = statements(source) if name in source else []
    for statement in reversed(parsed):
        if any(name in bound_names(n) for n in ast.walk(statement) if isinstance(n, ast.stmt)):
            return range(statement.lineno, (statement.end_lineno or 0) + 1)
    return range(len(source) if not parsed and name in defined_names(source) else 0)


def _name_of(item: Placed) -> str:
    if item.master and item.master.grade_id:
        return f"The cell `{item.master.grade_id}`"
    return f"The cell that begins `{item.cell.source.strip().splitlines()[0][:60]}`"
