"""Which of the student's cells answer which graded cell."""

from polygrade.grader.repair import Placed
from polygrade.model.assignment import Marking


def answers_by_position(placed: list[Placed]) -> dict[int, list[int]]:
    """For each graded cell, the positions of the student's cells that answer it."""
    answers: dict[int, list[int]] = {}
    since_last: list[int] = []
    latest: list[int] = []
    for position, item in enumerate(placed):
        master = item.master
        if item.by_student or (master and master.is_answer):
            since_last.append(position)
        if not (master and master.item):
            continue
        if master.item.marking is Marking.TASK:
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


def is_answered(position: int, placed: list[Placed]) -> bool:
    item = placed[position]
    beside = [placed[p].cell for p in _with_neighbours(position, placed) if p != position]
    written_beside = any(cell.type == item.cell.type and cell.source.strip() for cell in beside)
    return item.by_student or item.was_missing or written_beside
