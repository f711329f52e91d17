"""Read marks back and check them, so that no time is reported for a wrong grade."""

import contextlib
import sqlite3
from pathlib import Path

Marks = dict[tuple[str, str], float | None]  # by student and graded cell

_ROUNDING = 0.0051  # recorded marks may have two decimals
_RECORDED = """
    SELECT submission.student_id, cell.name, grade.auto_score FROM grade
    JOIN base_cell AS cell ON cell.id = grade.cell_id
    JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
"""


class Invalid(Exception):
    """A run failed or gave a wrong result, so its time means nothing."""


def recorded_marks(course: Path) -> Marks:
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as book:
        return {(student, cell): score for student, cell, score in book.execute(_RECORDED)}


def check_marks(grader: str, found: Marks, wanted: Marks) -> None:
    if not wanted:
        raise Invalid(f"there are no marks to check {grader} against")
    wrong = [
        f"{student}, {cell}: {got}, not {mark}"
        for (student, cell), mark in wanted.items()
        if (got := found.get((student, cell))) is None
        or mark is None
        or not abs(got - mark) <= _ROUNDING
    ]
    if wrong:
        raise Invalid(f"{grader} has {len(wrong)} of {len(wanted)} marks wrong: {wrong[:5]}")


def all_or_nothing(marks: Marks, points: dict[str, float]) -> Marks:
    """The marks as tests in cells give them, where one failed assertion costs the cell."""
    return {
        (student, cell): points[cell] if mark == points[cell] else 0
        for (student, cell), mark in marks.items()
    }
