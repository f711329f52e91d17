"""deadline, extend and show."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.masters.load import load_master
from polygrade.platforms.matching import Names
from polygrade.platforms.records import Enrolled, Mark
from polygrade.platforms.roster import absent
from polygrade.publish.feedback import line_details
from polygrade.publish.pages import points
from polygrade.publish.refresh import refresh_recorded
from polygrade.record import deadlines, tables
from polygrade.record.gradebook import Book, gradebook_id, open_gradebook
from polygrade.record.structure import sync_master
from polygrade.standing import Standing
from polygrade.terminal import say, shortest


def as_marks(standings: list[Standing]) -> list[Mark]:
    return [Mark(s.student, s.name, s.total, s.max_score) for s in standings]


def tell_absent(roster: list[Enrolled], standings: list[Standing]) -> None:
    for assignment in sorted({standing.assignment for standing in standings}):
        missing = absent(roster, as_marks([s for s in standings if s.assignment == assignment]))
        say(f"Handed in nothing for {assignment}: {len(missing) or 'nobody'}")
        for student in missing:
            say(f"  {student.name} ({student.ids[0]})" if student.name else f"  {student.ids[0]}")


def run_deadline(
    course: Course,
    assignment: str,
    due: str | None,
    timezone: str | None,
    percent_per_day: float | None,
    grace_minutes: float | None,
) -> None:
    with open_gradebook(course) as book:
        moment = _assignment(book, assignment).duedate
        policy = deadlines.load_policy(book, assignment)
        changes = {
            "timezone": timezone and deadlines.known_timezone(timezone),
            "percent_per_day": percent_per_day,
            "grace_minutes": grace_minutes,
        }
        policy = replace(policy, **{k: v for k, v in changes.items() if v is not None})  # type: ignore[arg-type]
        if due:
            moment = None if due.lower() == "none" else deadlines.parse_moment(due, policy)
        deadlines.set_deadline(book, assignment, moment, policy)
        standings = refresh_recorded(book).get(assignment, [])
    if moment is None:
        say(f"{assignment} has no deadline.")
        return
    say(f"{assignment} is due {policy.show(moment)}.")
    if policy.percent_per_day:
        say(f"Late work loses {policy.percent_per_day:g}% of its score per day or part of one.")
    if policy.grace_minutes:
        say(f"The first {policy.grace_minutes:g} minutes are free.")
    if late := [standing for standing in standings if standing.hours_late]:
        say(f"Late so far: {len(late)}, of whom {sum(s.penalty > 0 for s in late)} lose points.")


def run_extend(
    course: Course, assignment: str, student: str, days: float | None, until: str | None
) -> None:
    if (days is None) == (until is None):
        raise PolygradeError("Give either --days or --until.")
    with open_gradebook(course) as book:
        due = _assignment(book, assignment).duedate
        if due is None:
            raise PolygradeError(f"{assignment} has no deadline. Set one with polygrade deadline.")
        policy = deadlines.load_policy(book, assignment)
        moment = deadlines.parse_moment(until, policy) if until else None
        if moment and moment < due:
            raise PolygradeError(f"{until} is before the deadline, {policy.show(due)}.")
        before = _matching(student, refresh_recorded(book).get(assignment, []))
        student = before[0].student if before else student
        deadlines.grant_extension(book, assignment, student, days, moment)
        after = _matching(student, refresh_recorded(book).get(assignment, []))
    new_due = moment or due + timedelta(days or 0)
    say(f"For {student}, {assignment} is now due {policy.show(new_due)}.")
    if before and after:
        say(f"Late penalty: {points(before[0].penalty)} → {points(after[0].penalty)}.")
    else:
        say(
            f"Nothing is handed in under {student!r} yet. It applies to that id or name when it is."
        )


def run_show(course: Course, student: str, assignment: str | None) -> None:
    with open_gradebook(course) as book:
        everyone = refresh_recorded(book)
        names = [course.require_assignment(assignment)] if assignment else everyone
        cases = [case for name in names for case in _matching(student, everyone.get(name, []))]
        if not cases:
            raise PolygradeError(f"No graded submission has the id or name {student!r}.")
        for standing in cases:
            _show_case(book, standing)


def _assignment(book: Book, name: str) -> Any:
    sync_master(book, load_master(book.course, book.course.require_assignment(name)))
    return book.stock.find_assignment(name)


def _matching(student: str, standings: list[Standing]) -> list[Standing]:
    """The one standing with this id or, failing that, this name."""
    found = [s for s in standings if s.student == student]
    found = found or [s for s in standings if s.student.casefold() == student.casefold()]
    if not found:
        named = Names({s.student: s.name for s in standings}).find(student)
        found = [s for s in standings if s.student in named]
    if len(found) > 1:
        raise PolygradeError(
            f"{student!r} could be {' or '.join(s.who for s in found)}. Give the id."
        )
    return found


def _show_case(book: Book, s: Standing) -> None:
    waiting = (
        f" ({points(s.earned)} so far; waiting for {', '.join(s.waiting)})" if s.waiting else ""
    )
    say(f"{s.who}, {s.assignment}: {points(s.total)} of {points(s.max_score)}{waiting}")
    late = f"{s.hours_late:.1f} hours late, penalty {points(s.penalty)}" if s.hours_late else ""
    facts = {
        "Handed in": s.submitted,
        "Due": s.due,
        "Late": late,
        "Sandbox": s.sandbox,
        "Files": shortest(book.course.submitted / s.student / s.assignment),
        "Feedback": shortest(book.course.feedback / s.student / s.assignment),
    }
    for label, text in [*facts.items(), *((note.kind.capitalize(), note.text) for note in s.notes)]:
        if text:
            say(f"  {label}: {text}")
    for line in s.lines:
        mistake = f" [{line.verdict.mistake}]" if line.verdict.mistake else ""
        say(f"  {line.exercise}: {points(line.score)} of {points(line.max_score)}{mistake}")
        if line.score != line.max_score or line.by_hand or line.comments:
            for detail in line_details(line):
                say(f"      {detail}")
    say("  History:")
    policy = deadlines.load_policy(book, s.assignment)
    rows = book.rows(tables.history, student=gradebook_id(s.student), assignment=s.assignment)
    for row in sorted(rows, key=lambda row: row.id):
        change = f"{row.exercise} {points(row.old)} → {points(row.new)}".strip()
        say(f"    {policy.show(row.at)}  {change}: {row.reason}")
