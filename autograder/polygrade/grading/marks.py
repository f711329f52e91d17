"""Turn a notebook's run into a mark for each graded cell, and notes for the instructor."""

import hashlib
import re
from collections.abc import Callable

from msgspec.structs import replace

from polygrade.code import bound_in_cell, defined_names, missing_name
from polygrade.grading.execute import Execution
from polygrade.intake.repair import Placed
from polygrade.judge.cell_tests import judge_test_cell
from polygrade.master import MasterCell
from polygrade.results import Mark, Note, Outcome, Verdict, fault_verdict
from polygrade.run.session import CellRun

_FOR_A_PERSON = Verdict(Outcome.FOR_A_PERSON, None, "A person marks this answer.")
_STOPS = (Outcome.OUT_OF_TIME, Outcome.OUT_OF_MEMORY, Outcome.CRASHED)
_NO_LIBRARY = re.compile(
    "No module named '(jax|mpmath|numba|pandas|polars|scipy|seaborn|sklearn|statsmodels|sympy|"
    "tensorflow|torch|tqdm)'"
)


def mark_notebook(
    name: str, placed: list[Placed], execution: Execution, reference: Callable[[str], CellRun]
) -> tuple[dict[int, Mark], list[Note]]:
    """Marks by position in the rebuilt notebook."""
    marks, notes = {}, []
    for position, answer in answers_by_position(placed).items():
        master = placed[position].master
        assert master
        if master.is_test:
            verdict = execution.verdicts.get(position) or _cell_test(
                master, position, execution, reference
            )
            verdict = _with_cause(
                verdict, [execution.runs[p] for p in answer if p in execution.runs]
            )
            if library := _missing_library(verdict, position, placed, execution):
                verdict = fault_verdict(
                    f"this answer uses {library}, which the grader does not have. The instructor "
                    "can install it and grade again, or mark this by hand"
                )
            elif late := _defined_too_late(verdict, position, answer, placed, execution):
                text = (
                    f"`{late}` is defined further down than the point where it is needed. The "
                    "notebook is graded from top to bottom, not in the order in which you ran it."
                )
                verdict = replace(verdict, message=f"{verdict.message} {text}")
                notes.append(
                    Note("order", f"`{master.grade_id}` needs `{late}`, defined below it.")
                )
        elif master.is_task or _is_answered(position, placed):
            verdict = _FOR_A_PERSON
        else:
            verdict = Verdict(Outcome.NOT_ATTEMPTED, 0, "No response.")
        if verdict.outcome in _STOPS:
            notes.append(Note(verdict.outcome, f"`{master.grade_id}`: {verdict.message}"))
        elif verdict.outcome is Outcome.GRADER_FAULT:
            notes.append(Note("fault", f"`{master.grade_id}`: {verdict.message}"))
        digest = _digest([placed[p] for p in answer])
        marks[position] = Mark(
            name, master.grade_id, master.points, _score(verdict, master), verdict, digest
        )
    return marks, notes


def answers_by_position(placed: list[Placed]) -> dict[int, list[int]]:
    """For each graded cell, the positions of the student's cells that answer it."""
    answers: dict[int, list[int]] = {}
    since_last: list[int] = []
    latest: list[int] = []
    for position, item in enumerate(placed):
        master = item.master
        if item.by_student or (master and master.is_answer):
            since_last.append(position)
        if not (master and master.has_points):
            continue
        if master.is_task:
            answers[position] = [p for p, other in enumerate(placed) if other.by_student]
            continue
        if master.is_answer:
            answers[position] = _with_neighbours(position, placed)
        else:
            # A second test of one answer has no cells of its own.
            answers[position] = _from_answer_cell(since_last, placed) or latest
        latest, since_last = answers[position], []
    return answers


def _from_answer_cell(positions: list[int], placed: list[Placed]) -> list[int]:
    return [p for p in positions if (m := placed[p].master) is None or m.is_answer]


def _with_neighbours(position: int, placed: list[Placed]) -> list[int]:
    """A hand-marked answer, with the cells that the student wrote right beside it."""
    start = end = position
    while start > 0 and _is_extra(placed[start - 1]):
        start -= 1
    while end + 1 < len(placed) and _is_extra(placed[end + 1]):
        end += 1
    return list(range(start, end + 1))


def _is_extra(item: Placed) -> bool:
    return item.by_student and not (item.master and item.master.grade_id)


def _is_answered(position: int, placed: list[Placed]) -> bool:
    item = placed[position]
    beside = [placed[p].cell for p in _with_neighbours(position, placed) if p != position]
    written_beside = any(cell.type == item.cell.type and cell.source.strip() for cell in beside)
    return item.by_student or item.was_missing or written_beside


def _cell_test(
    test: MasterCell, position: int, execution: Execution, reference: Callable[[str], CellRun]
) -> Verdict:
    if position not in execution.runs:
        return Verdict(Outcome.PASSED, 1, "The test is empty.")
    return judge_test_cell(test, execution.runs[position], lambda: reference(test.grade_id))


def _with_cause(verdict: Verdict, answer: list[CellRun]) -> Verdict:
    """A name is usually missing because the cell that should define it failed. Say how."""
    if verdict.share != 0 or not verdict.missing_name:
        return verdict
    for run in reversed(answer):
        error = run.ran.error
        if run.stopped:
            message = f"Your answer's cell did not finish. {run.stopped}"
            return replace(verdict, outcome=run.stopped.outcome, message=message)
        if error and error.name != "NotImplementedError":
            where = f" at line {error.line}, `{error.source}`" if error.source else ""
            message = f"Your answer's cell raised {error.name}{where}: {error.message[:300]}."
            return replace(verdict, outcome=Outcome.RAISED, message=message)
    return verdict


def _missing_library(
    verdict: Verdict, position: int, placed: list[Placed], execution: Execution
) -> str:
    """Work that ran on Colab or Anaconda may be right, though it cannot run here."""
    if verdict.share in (1, None):
        return ""
    causes = [verdict.message]
    for earlier, run in execution.runs.items():
        if earlier < position and run.ran.error and _NO_LIBRARY.search(run.ran.error.message):
            bound = bound_in_cell(placed[earlier].cell.source)
            if verdict.missing_name in bound or (verdict.missing_name and "*" in bound):
                causes.append(run.ran.error.message)
    found = _NO_LIBRARY.search(" ".join(causes))
    return found[1] if found else ""


def _defined_too_late(
    verdict: Verdict,
    position: int,
    answer: list[int],
    placed: list[Placed],
    execution: Execution,
) -> str:
    if verdict.share in (1, None):
        return ""
    wanted = {verdict.missing_name: position}
    tested = set(re.findall(r"\w+", placed[position].cell.source))
    for p in answer:
        if p in execution.runs and (error := execution.runs[p].ran.error):
            wanted[missing_name(error.message)] = p
        if verdict.outcome is Outcome.NOT_ATTEMPTED:
            # A stub that the test uses, and that the student wrote out further down.
            wanted |= dict.fromkeys(defined_names(placed[p].cell.source) & tested, position)
    wanted.pop("", None)
    for later, item in enumerate(placed if wanted else []):
        names = [
            name for name, needed in wanted.items() if needed < later and name in item.cell.source
        ]
        if names and item.by_student and item.cell.type == "code":
            bound = bound_in_cell(item.cell.source)
            if late := bound.intersection(names):
                return min(late)
    return ""


def _score(verdict: Verdict, master: MasterCell) -> float | None:
    if verdict.share is None:
        return None
    exact = round(verdict.share * master.points, 9)
    # Checks share out points in hundredths, but never round up to full marks.
    return round(exact, 2) if verdict.checks and round(exact, 2) < master.points else exact


def _digest(answer: list[Placed]) -> str:
    content = [
        (item.cell.source.strip(), item.cell.attachments) for item in answer if item.by_student
    ]
    return hashlib.sha256(repr([part for part in content if part[0]]).encode()).hexdigest()[:16]
