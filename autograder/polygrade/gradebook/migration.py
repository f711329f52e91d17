"""Bring a course from format 1 to format 2. The gradebook's part is one transaction."""

import contextlib
import csv
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, MetaData, Table, insert, select

from polygrade.course.config import CONFIG_FILE
from polygrade.course.settings import Course
from polygrade.gradebook import tables
from polygrade.gradebook.attempts import work_in
from polygrade.gradebook.book import as_json
from polygrade.gradebook.hand_marks import Adjustments, HandMark
from polygrade.model.attempt import Attempt
from polygrade.model.marks import Scorecard

_BUTTONS = (
    b'c.ExchangeFactory.collect = "polygrade.stock.Collect"',
    b'c.Autograde.exporter_class = "polygrade.stock.GradeAll"',
    b'c.ExchangeFactory.release_feedback = "polygrade.stock.ReleaseFeedback"',
)
_ENTERED = """
SELECT assignment.name, student_id, notebook.name, base_cell.name,
    manual_score, extra_credit, needs_manual_grade
FROM grade JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN notebook ON notebook.id = submitted_notebook.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = submitted_assignment.assignment_id
WHERE manual_score IS NOT NULL OR extra_credit IS NOT NULL
"""


def from_format_1(course: Course, connection: Connection) -> None:
    results, receipts = (
        Table(name, MetaData(), autoload_with=connection)
        for name in ("polygrade_result", "polygrade_receipt")
    )
    old_results = {(r.assignment, r.student): r for r in connection.execute(select(results))}
    old_receipts = {(r.assignment, r.student): r for r in connection.execute(select(receipts))}
    entered = {
        (row[0], row[1], f"{row[2]}/{row[3]}"): row for row in connection.exec_driver_sql(_ENTERED)
    }
    for assignment, student in old_results.keys() | old_receipts.keys():
        key = {"assignment": assignment, "student": student}
        row, receipt = (
            old_results.get((assignment, student)),
            old_receipts.get((assignment, student)),
        )
        result = msgspec.json.decode(row.result) if row else {}
        arrival = (
            msgspec.json.decode(receipt.receipt) if receipt else {"student": result["student"]}
        )
        for attempt in _attempts(course, assignment, arrival, result.get("work_digest", "")):
            values = {"number": attempt.number, "attempt": as_json(attempt)}
            connection.execute(insert(tables.attempts).values(key | values))
        if row:
            values = _scorecard(row, result, entered)
            connection.execute(insert(tables.scorecards).values(key | values))
    for export in _exports(course):
        connection.execute(insert(tables.exports).values(export))
    results.drop(connection)
    receipts.drop(connection)
    _add_buttons(course)


def _attempts(course: Course, assignment: str, receipt: Any, work: str) -> Iterator[Attempt]:
    """Those that were set aside, oldest first, and then the one that counts."""
    last = msgspec.convert(receipt | {"delivered": receipt.get("digest", "")}, Attempt)
    if last.platform == "moodle" and last.student.isdigit():  # a form that 4.1 imports too
        prefix = f"{last.name.replace('_', ' ')}_{last.student}_assignsubmission_file_/"
        last = replace(last, origin={"prefix": prefix})
    if upload := re.search(r"_(?:\d+|anon_\w{5})_(\d{1,18})_", last.origin.get("upload", "")):
        last = replace(last, serial=int(upload[1]))
    shelf = course.state / "superseded" / assignment / last.student
    earlier = sorted(
        place / assignment for place in shelf.glob("*") if (place / assignment).is_dir()
    )
    for number, folder in enumerate(earlier, 1):
        kept_in = folder.relative_to(course.state).as_posix()
        yield Attempt(last.student, number=number, work=work_in(folder)[1], kept_in=kept_in)
    yield replace(last, number=len(earlier) + 1, work=work)


def _scorecard(row: Any, result: Any, entered: dict[tuple[str, str, str], Any]) -> dict[str, Any]:
    scorecard, work = msgspec.convert(result, Scorecard), result.get("work_digest", "")
    seen, recheck = msgspec.json.decode(row.seen), msgspec.json.decode(row.recheck)
    hand = {}
    for mark in scorecard.marks:
        if not (grade := entered.get((row.assignment, row.student, mark.key))):
            continue
        if grade.needs_manual_grade and recheck.get(mark.key, ...) == grade.manual_score:
            hand[mark.key] = HandMark(grade.manual_score, grade.extra_credit, waits=True)
        elif mark.key in seen:  # otherwise it is yet to enter the history
            hand[mark.key] = HandMark.on(mark, work, grade)
    adjustments = as_json(Adjustments(hand, seen.get("", 0)))
    return {"scorecard": as_json(scorecard), "work": work, "grader": "", "adjustments": adjustments}


def _exports(course: Course) -> Iterator[dict[str, str]]:
    """The totals that were last exported, so that they are not taken for a person's changes."""
    for path in course.root.glob("export/*/grades.csv"):
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = {row.get("student_id"): row for row in csv.DictReader(file)}
        for student, row in rows.items():
            try:
                shares = as_json([float(row["score"]) / float(row["max_score"])])
            except (KeyError, TypeError, ValueError, ZeroDivisionError):
                continue
            yield {
                "assignment": path.parent.name,
                "student": str(student),
                "shares": shares,
                "sheet": "",
            }


def _add_buttons(course: Course) -> None:
    """Only to a course that already sends nbgrader's commands our way."""
    path = course.root / CONFIG_FILE
    is_ours = "polygrade.stock.Grade" in course.setting("Autograde.autograde_preprocessors", [])
    if is_ours:
        # Without the lines, the buttons work as they did.
        with contextlib.suppress(PermissionError, FileNotFoundError), path.open("r+b") as config:
            text = config.read()
            config.writelines(b"\n%s\n" % line for line in _BUTTONS if line.split()[0] not in text)
