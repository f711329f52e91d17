"""Turn a notebook's run into a mark for each graded cell, and notes for the instructor."""

import hashlib
import re

from msgspec.structs import replace

from polygrade.grader.answers import answers_by_position, is_answered
from polygrade.grader.execute import Execution
from polygrade.grader.repair import Placed
from polygrade.model.assignment import Marking
from polygrade.model.code import bound_in_cell, defined_names, missing_name
from polygrade.model.marks import Concern, Mark, Note, Outcome, Verdict

_FOR_A_PERSON = Verdict(Outcome.FOR_A_PERSON, None, "A person marks this answer.")
_STOPS = (Outcome.OUT_OF_TIME, Outcome.OUT_OF_MEMORY, Outcome.CRASHED)


def mark_notebook(
    placed: list[Placed],
    execution: Execution,
    verdicts: dict[int, Verdict],
    images: list[list[str]],
) -> tuple[dict[int, Mark], list[Note]]:
    """Marks by position in the rebuilt notebook. `images` has digests of each cell's files."""
    marks, notes = {}, []
    for position, answer in answers_by_position(placed).items():
        master = placed[position].master
        assert master and master.item
        item = master.item
        if master.is_test:
            verdict = verdicts[position]
            if correction := execution.corrections.get(position):
                text = f"`{item.name}` was judged with the {correction.names} from further down."
                notes.append(Note(Concern.REPAIRED, text))
            elif late := _defined_too_late(verdict, position, answer, placed, execution):
                text = (
                    f"`{late}` is defined further down than the point where it is needed. The "
                    "notebook is graded from top to bottom, not in the order in which you ran it."
                )
                verdict = replace(verdict, message=f"{verdict.message} {text}")
                notes.append(
                    Note(Concern.ORDER, f"`{master.grade_id}` needs `{late}`, defined below it.")
                )
        elif item.marking is Marking.TASK or is_answered(position, placed):
            verdict = _FOR_A_PERSON
        else:
            verdict = Verdict(Outcome.NOT_ATTEMPTED, 0, "No response.")
        if verdict.outcome in _STOPS:
            notes.append(Note(Concern(verdict.outcome), f"`{master.grade_id}`: {verdict.message}"))
        elif verdict.outcome is Outcome.GRADER_FAULT and not verdict.obstacle:
            notes.append(Note(Concern.FAULT, f"`{master.grade_id}`: {verdict.message}"))
        digest = _digest([placed[p] for p in answer], [d for p in answer for d in images[p]])
        marks[position] = Mark(
            item.notebook, item.name, item.points, score(verdict, item.points), verdict, digest
        )
    return marks, notes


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


def score(verdict: Verdict, points: float) -> float | None:
    if verdict.share is None:
        return None
    exact = round(verdict.share * points, 9)
    # Checks share out points in hundredths, but never round up to full marks.
    return round(exact, 2) if verdict.checks and round(exact, 2) < points else exact


def _digest(answer: list[Placed], images: list[str]) -> str:
    content = [
        (item.cell.source.strip(), item.cell.attachments) for item in answer if item.by_student
    ]
    parts = [*(part for part in content if part[0]), *images]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
