"""Trace a name that is missing to the earlier failure that kept it from being defined."""

import ast

from msgspec.structs import replace

from polygrade.code import bound_names, defined_names, missing_name, statements
from polygrade.grading.execute import Execution
from polygrade.intake.repair import Placed
from polygrade.results import Outcome, Verdict
from polygrade.run import wire
from polygrade.run.session import CellRun


def with_first_failure(
    verdict: Verdict, position: int, answer: list[int], placed: list[Placed], execution: Execution
) -> Verdict:
    if verdict.share in (1, None) or not verdict.missing_name:
        return verdict
    failed = {p: run for p, run in execution.runs.items() if p < position and _has_failed(run)}
    chain = _chain(verdict.missing_name, failed, placed)
    if not chain and verdict.share == 0:
        # A stub that is still in force, or a cell too broken to tell what it defines.
        chain = [(p, failed[p].ran.error) for p in answer if p in failed][-1:]
    if not chain:
        return verdict
    cause, error = chain[-1]
    cell = "Your answer's cell" if cause in answer else _name_of(placed[cause])
    if stopped := failed[cause].stopped:
        outcome, text = stopped.outcome, f"{cell} did not finish. {stopped}"
    else:
        assert error
        where = f" at line {error.line}, `{error.source}`" if error.source else ""
        outcome, text = Outcome.RAISED, f"{cell} raised {error.name}{where}: {error.message[:300]}."
    if cause not in answer:
        text = f"`{verdict.missing_name}` was never defined, because of an earlier failure. {text}"
    return replace(verdict, outcome=outcome, message=text)


def _has_failed(run: CellRun) -> bool:
    return bool(run.stopped or (run.ran.error and run.ran.error.name != "NotImplementedError"))


def _chain(
    name: str, failed: dict[int, CellRun], placed: list[Placed]
) -> list[tuple[int, wire.Error | None]]:
    """From the cell that should have defined `name`, back to the first cell that is to blame."""
    chain: list[tuple[int, wire.Error | None]] = []
    for position, run in reversed(failed.items()):
        errors = [output for output in run.ran.outputs if isinstance(output, wire.Error)]
        while name and (line := _last_line_of(name, placed[position].cell.source)):
            errors = [error for error in errors if error.cell_line <= line]
            error = (
                errors.pop()
                if errors
                else None
                if chain[-1:] and chain[-1][0] == position
                else run.ran.error
            )
            if not (error or run.stopped):
                break
            chain.append((position, error))
            name = missing_name(error.message) if error else ""
    return chain


def _last_line_of(name: str, source: str) -> int:
    """Where the statement that binds a name ends, or 0 if there is none."""
    if name not in source:
        return 0
    parsed = statements(source)
    for statement in parsed:
        if any(name in bound_names(n) for n in ast.walk(statement) if isinstance(n, ast.stmt)):
            return statement.end_lineno or 1
    return len(source) if not parsed and name in defined_names(source) else 0


def _name_of(item: Placed) -> str:
    if item.master and item.master.grade_id:
        return f"The cell `{item.master.grade_id}`"
    return f"The cell that begins `{item.cell.source.strip().splitlines()[0][:60]}`"
