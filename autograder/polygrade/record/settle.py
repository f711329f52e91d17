"""Read the gradebook as it is now, and bring penalties and the history up to date with it."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Table, select, update

from polygrade.master import Master
from polygrade.platforms.matching import Names
from polygrade.record import deadlines, tables
from polygrade.record.gradebook import Book
from polygrade.record.history import Change, log_changes
from polygrade.record.receipts import Receipt, load_receipts
from polygrade.record.writer import mark_key
from polygrade.results import Note, Outcome, Result, Verdict
from polygrade.standing import Line, Standing

_NOT_GRADED = Verdict(Outcome.FOR_A_PERSON, None, "Not graded yet.")
_BY_NBGRADER = Verdict(Outcome.FOR_A_PERSON, None, "Graded by nbgrader.")
_AT_A_TIME = 200


def settle(book: Book, master: Master) -> list[Standing]:
    """The standing of everyone who handed in."""
    settler = _Settler(book, master)
    submissions = book.rows(tables.submissions, assignment_id=settler.assignment.id)
    chosen = sorted(submissions, key=lambda row: row.student_id)
    standings = []
    for start in range(0, len(chosen), _AT_A_TIME):
        standings += settler.settle(chosen[start : start + _AT_A_TIME])
    book.commit()
    return standings


class _Settler:
    def __init__(self, book: Book, master: Master) -> None:
        self._book = book
        self._name = master.assignment
        self.assignment = book.stock.find_assignment(self._name)
        self._due: datetime | None = self.assignment.duedate
        self._policy = deadlines.load_policy(book, self._name)
        self._receipts = load_receipts(book, self._name)
        granted = {row.student: row for row in book.rows(tables.extensions, assignment=self._name)}
        self._granted = _granted_by_name(granted, self._receipts) | granted
        self._notebooks = {notebook.id: notebook.name for notebook in self.assignment.notebooks}
        self._cells: dict[str, tuple[str, Any]] = {}
        for notebook in self.assignment.notebooks:
            for cell in (*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells):
                self._cells[cell.id] = (
                    mark_key(notebook.name, cell.name),
                    getattr(cell, "max_score", 0),
                )
        self._order: dict[str, int] = {}
        self._graded_by: dict[str, str] = {}  # a comment goes with the next graded cell
        for notebook in master.notebooks:
            keys = [mark_key(notebook.name, cell.grade_id) for cell in notebook.graded]
            self._order |= {key: len(self._order) + n for n, key in enumerate(keys)}
            owner = keys[-1] if keys else ""
            for cell in reversed(notebook.cells):
                key = mark_key(notebook.name, cell.grade_id)
                owner = self._graded_by[key] = key if cell.has_points else owner

    def _grouped(self, table: Table, **wanted: Collection[str]) -> dict[str, list[Any]]:
        """Rows whose columns are among the given values, grouped by the first such column."""
        query = select(table).where(*(table.c[name].in_(values) for name, values in wanted.items()))
        groups, column = defaultdict(list), next(iter(wanted))
        for row in self._book.session.execute(query):
            groups[getattr(row, column)].append(row)
        return groups

    def settle(self, submissions: list[Any]) -> list[Standing]:
        students = [row.student_id for row in submissions]
        people = self._grouped(tables.students, id=students)
        records = self._grouped(tables.results, student=students, assignment=[self._name])
        submitted = [row.id for row in submissions]
        notebooks = self._grouped(
            tables.notebooks, assignment_id=submitted, notebook_id=list(self._notebooks)
        )
        ids = [row.id for rows in notebooks.values() for row in rows]
        grades = self._grouped(tables.grades, notebook_id=ids, cell_id=list(self._cells))
        comments = self._grouped(tables.comments, notebook_id=ids, cell_id=list(self._cells))
        return [
            self._standing(
                row,
                next(iter(people[row.student_id]), None),
                next(iter(records[row.student_id]), None),
                [(n, grades[n.id], comments[n.id]) for n in notebooks[row.id]],
            )
            for row in submissions
        ]

    def _standing(
        self, submission: Any, person: Any, record: Any, notebooks: list[Any]
    ) -> Standing:
        result = Result(submission.student_id, self._name, [])
        if record:
            result = msgspec.json.decode(record.result, type=Result)
        receipt = self._receipts.get(submission.student_id, Receipt(result.student))
        notes = list(result.notes)
        timestamp, due = self._times(submission, receipt, notes)
        late = max((timestamp - due).total_seconds(), 0) if timestamp and due else 0
        if receipt.late and not timestamp:
            notes.append(
                Note("late", "Late, says the platform, which gives no time: no penalty here.")
            )
        verdicts = {mark_key(mark.notebook, mark.exercise): mark.verdict for mark in result.marks}
        recheck = msgspec.json.decode(record.recheck) if record else {}
        lines, penalty = {}, 0.0
        for notebook, grades, comments in notebooks:
            remarks = defaultdict(list)
            for comment in (comment for comment in comments if comment.manual_comment):
                remarks[self._graded_by.get(self._cells[comment.cell_id][0])].append(
                    comment.manual_comment
                )
            score = 0.0
            for grade in grades:
                key, points = self._cells[grade.cell_id]
                verdict = verdicts.get(key, _NOT_GRADED if record else _BY_NBGRADER)
                line = lines[key] = _line(
                    key, points, grade, verdict, remarks[key], recheck.get(key)
                )
                score += line.score or 0
            lost = deadlines.late_penalty(self._book, self._policy, result.student, score, late)
            self._change(tables.notebooks, notebook, late_submission_penalty=lost or None)
            penalty += lost
        if record:
            self._log_hand_marks(record, lines, penalty)
        name = " ".join(filter(None, (person.first_name, person.last_name))) if person else ""
        times = [self._policy.show(moment) if moment else "" for moment in (timestamp, due)]
        ordered = [lines[key] for key in sorted(lines, key=lambda key: self._order.get(key, 0))]
        return Standing(
            result.student, receipt.name or name, self._name, ordered, notes,
            times[0], times[1], late / 3600, round(penalty, 6), result.sandbox,
        )  # fmt: skip

    def _times(
        self, submission: Any, receipt: Receipt, notes: list[Note]
    ) -> tuple[datetime | None, datetime | None]:
        folder = self._book.course.submitted / receipt.student / self._name
        timestamp, extension = submission.timestamp, submission.extension
        try:
            timestamp = deadlines.read_timestamp(folder) if folder.is_dir() else timestamp
        except ValueError as error:
            timestamp = None
            notes.append(Note("late", f"Lateness is unknown, from timestamp.txt: {error}"))
        if granted := self._granted.get(submission.student_id):
            extension = deadlines.extension_of(granted, self._due)
        self._change(tables.submissions, submission, timestamp=timestamp, extension=extension)
        return timestamp, self._due and self._due + (extension or timedelta(0))

    def _change(self, table: Table, row: Any, **values: Any) -> None:
        if any(getattr(row, name) != value for name, value in values.items()):
            key = {column.name: getattr(row, column.name) for column in table.primary_key}
            self._book.session.execute(update(table).filter_by(**key).values(**values))

    def _log_hand_marks(self, record: Any, lines: dict[str, Line], penalty: float) -> None:
        seen: dict[str, float] = msgspec.json.decode(record.seen)
        now = {key: line.score for key, line in lines.items() if line.by_hand}
        now = {key: seen.get(key) if score is None else score for key, score in now.items()}
        changes = []
        for key in (key for key in lines if seen.get(key) != now.get(key)):
            line = lines[key]
            share = line.verdict.share
            old = seen.get(key, None if share is None else round(share * line.max_score, 2))
            reason = "marked by hand" if key in now else "the hand mark was withdrawn"
            changes.append(
                Change(self._name, record.student, line.exercise, old, line.score, reason)
            )
        if penalty != seen.get("", 0):
            changes.append(
                Change(self._name, record.student, "", seen.get("", 0), penalty, "late penalty")
            )
        log_changes(self._book, changes)
        snapshot = now | ({"": penalty} if penalty else {})
        self._change(tables.results, record, seen=msgspec.json.encode(snapshot).decode())


def _granted_by_name(granted: dict[str, Any], receipts: dict[str, Receipt]) -> dict[str, Any]:
    """Before a download, a platform's id may be unknown. A name counts if it fits one student."""
    names = Names({student: receipt.name for student, receipt in receipts.items()})
    fits = ((names.find(typed), row) for typed, row in granted.items())
    return {students[0]: row for students, row in fits if len(students) == 1}


def _line(
    key: str,
    points: float,
    grade: Any,
    verdict: Verdict,
    comments: list[str],
    rechecked: float | None,
) -> Line:
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    if grade.needs_manual_grade and rechecked is not None and rechecked == grade.manual_score:
        score = None
    if score is not None:
        score = round(score + (grade.extra_credit or 0), 9)
    by_hand = grade.manual_score is not None or bool(grade.extra_credit and score is not None)
    notebook, _, exercise = key.partition("/")
    return Line(notebook, exercise, points, score, by_hand, verdict, comments)
