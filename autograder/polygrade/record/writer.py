"""Write results into the gradebook. Whatever a person entered there is left alone."""

from typing import Any

import msgspec
from nbgrader import api
from sqlalchemy import bindparam, select, update

from polygrade.record import tables
from polygrade.record.gradebook import Book, gradebook_id
from polygrade.record.history import Change, log_changes
from polygrade.remedies import what_happened
from polygrade.results import Mark, Result

_SET_GRADE = update(tables.grades).where(tables.grades.c.id == bindparam("row"))
_SET_COMMENT = update(tables.comments).where(tables.comments.c.id == bindparam("row"))


def mark_key(notebook: str, exercise: str) -> str:
    return f"{notebook}/{exercise}"


def stored_digests(book: Book, assignment: str) -> dict[str, tuple[str, str]]:
    """The work and the grader that each recorded result is for, by gradebook id."""
    known = book.stock.find_assignment(assignment).id
    present = {row.student_id for row in book.rows(tables.submissions, assignment_id=known)}
    digests = {}
    for row in book.session.execute(select(tables.results).filter_by(assignment=assignment)):
        if row.student in present:
            result = msgspec.json.decode(row.result, type=Result)
            digests[row.student] = result.work_digest, result.grader_digest
    return digests


class Writer:
    """Records the results of one assignment. The caller commits."""

    def __init__(self, book: Book, assignment: str) -> None:
        self._book = book
        row = book.stock.find_assignment(assignment)
        self._assignment_id = row.id
        self._notebooks = {notebook.name: notebook.id for notebook in row.notebooks}
        self._scored: dict[tuple[str, str], str] = {}
        self._commented: dict[tuple[str, str], str] = {}
        for notebook in row.notebooks:
            for cell in (*notebook.grade_cells, *notebook.task_cells):
                self._scored[notebook.name, cell.name] = cell.id
            for cell in (*notebook.solution_cells, *notebook.task_cells):
                self._commented[notebook.name, cell.name] = cell.id

    def record(self, result: Result) -> list[Change]:
        """Returns the marks that moved."""
        book, student = self._book, gradebook_id(result.student)
        key = {"assignment": result.assignment, "student": student}
        found = book.rows(tables.submissions, assignment_id=self._assignment_id, student_id=student)
        before = next(iter(book.rows(tables.results, **key)), None) if found else None
        recheck: dict[str, float] = msgspec.json.decode(before.recheck) if before else {}
        moved: list[Change] = []
        if found:
            earlier = msgspec.json.decode(before.result, type=Result) if before else None
            moved = self._update(found[0].id, result, earlier, recheck)
            log_changes(book, moved)
        else:
            self._insert(student, result)
            total = sum(mark.score or 0 for mark in result.marks)
            log_changes(book, [Change(result.assignment, student, "", None, total, "first graded")])
        book.put(
            tables.results,
            **key,
            result=msgspec.json.encode(result).decode(),
            recheck=msgspec.json.encode(recheck).decode(),
            seen=before.seen if before else "{}",
            published="",
        )
        return moved

    def _insert(self, student: str, result: Result) -> None:
        book, submission = self._book, api.new_uuid()
        if not book.rows(tables.students, id=student):
            book.add(tables.students, [{"id": student}])
        book.add(
            tables.submissions,
            [{"id": submission, "assignment_id": self._assignment_id, "student_id": student}],
        )
        ids = {name: api.new_uuid() for name in self._notebooks}
        book.add(
            tables.notebooks,
            [
                {"id": ids[name], "assignment_id": submission, "notebook_id": notebook}
                for name, notebook in self._notebooks.items()
            ],
        )
        book.add(
            tables.grades,
            [
                {
                    "notebook_id": ids[mark.notebook],
                    "cell_id": self._scored[mark.notebook, mark.exercise],
                    "auto_score": mark.score,
                    "needs_manual_grade": mark.score is None,
                }
                for mark in result.marks
            ],
        )
        book.add(
            tables.comments,
            [
                {"notebook_id": ids[key[0]], "cell_id": cell, "auto_comment": _remark(key, result)}
                for key, cell in self._commented.items()
            ],
        )

    def _update(
        self, submission: str, result: Result, earlier: Result | None, recheck: dict[str, float]
    ) -> list[Change]:
        ids = {
            n.notebook_id: n.id for n in self._book.rows(tables.notebooks, assignment_id=submission)
        }

        def rows(table: Any, cells: dict[tuple[str, str], str]) -> dict[tuple[str, str], Any]:
            # By cell as well as by notebook, because that is how the table is indexed.
            wanted = table.c.cell_id.in_(cells.values()) & table.c.notebook_id.in_(ids.values())
            found = {
                row.cell_id: row for row in self._book.session.execute(select(table).where(wanted))
            }
            return {key: found[cell] for key, cell in cells.items()}

        grades = rows(tables.grades, self._scored)
        old_marks = {(m.notebook, m.exercise): m for m in (earlier.marks if earlier else [])}
        student, moved, updates = gradebook_id(result.student), [], []
        for mark in result.marks:
            grade = grades[mark.notebook, mark.exercise]
            old = old_marks.get((mark.notebook, mark.exercise))
            flag = mark.score is None if grade.manual_score is None else grade.needs_manual_grade
            if grade.manual_score is not None and old and old.answer_digest != mark.answer_digest:
                recheck[mark_key(mark.notebook, mark.exercise)], flag = grade.manual_score, True
            updates.append({"row": grade.id, "auto_score": mark.score, "needs_manual_grade": flag})
            if grade.auto_score != mark.score or (old and old.max_score != mark.max_score):
                reason = _why_moved(old, mark, earlier, result)
                moved.append(
                    Change(
                        result.assignment,
                        student,
                        mark.exercise,
                        grade.auto_score,
                        mark.score,
                        reason,
                    )
                )
        remarks = [
            {"row": row.id, "auto_comment": _remark(key, result)}
            for key, row in rows(tables.comments, self._commented).items()
        ]
        for statement, values in ((_SET_GRADE, updates), (_SET_COMMENT, remarks)):
            if values:
                self._book.session.execute(statement, values)
        return moved


def _remark(cell: tuple[str, str], result: Result) -> str | None:
    return "No response." if cell in result.unanswered else None


def _why_moved(old: Mark | None, new: Mark, earlier: Result | None, result: Result) -> str:
    if earlier is None:
        return "regraded by polygrade"
    if old is None:
        return "a new graded cell"
    if earlier.work_digest != result.work_digest:
        return "a new submission"
    if old.max_score != new.max_score:
        return f"now worth {new.max_score:g} points, not {old.max_score:g}"
    if new.verdict.obstacle:
        return f"the answer {what_happened(new.verdict.obstacle)}"
    if old.verdict.obstacle:
        return "the answer can now be run"
    before, after = ({c.label: c.passed for c in mark.verdict.checks} for mark in (old, new))
    flipped = [
        f'{"now " if label in before else ""}{"passes" if passed else "fails"} "{label}"'
        for label, passed in after.items()
        if before.get(label) != passed
    ]
    if not flipped:
        return f"the course or the grader changed: {new.verdict.message}"
    return f"the checks changed: {'; '.join(flipped)}"
