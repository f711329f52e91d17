"""Change a deadline, or one student's. The caller brings the standings up to date."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from polygrade.gradebook import deadlines, tables
from polygrade.gradebook.attempts import counting, load_attempts
from polygrade.gradebook.book import Book
from polygrade.gradebook.deadlines import Policy
from polygrade.gradebook.roll import Roll
from polygrade.gradebook.times import known_timezone, parse_moment
from polygrade.model.errors import PolygradeError


def assignment_row(book: Book, name: str) -> Any:
    return book.open_assignment(book.course.require_assignment(name))


def changed_policy(
    book: Book,
    assignment: str,
    timezone: str | None,
    percent_per_day: float | None,
    grace_minutes: float | None,
) -> Policy:
    """What is None stays as it is."""
    changes: dict[str, Any] = {
        "timezone": timezone and known_timezone(timezone),
        "percent_per_day": percent_per_day,
        "grace_minutes": grace_minutes,
    }
    policy = deadlines.load_policy(book, assignment)
    return replace(policy, **{name: value for name, value in changes.items() if value is not None})


def change_deadline(
    book: Book, assignment: str, due: str | None, policy: Policy
) -> datetime | None:
    """`due` is as typed: "none" removes the deadline, and None keeps it."""
    moment: datetime | None = assignment_row(book, assignment).duedate
    if due:
        moment = None if due.lower() == "none" else parse_moment(due, policy.timezone)
    deadlines.set_deadline(book, assignment, moment, policy)
    for attempt in filter(None, map(counting, load_attempts(book, assignment).values())):
        if attempt.local_time:  # a platform's times follow the zone that was just set
            policy.stamp(book.course.submitted / attempt.student / assignment, attempt)
    return moment


def extend(
    book: Book, assignment: str, student: str, days: float | None, until: str | None
) -> datetime:
    """Returns their new deadline."""
    due: datetime | None = assignment_row(book, assignment).duedate
    if due is None:
        raise PolygradeError(f"{assignment} has no deadline. Set one with polygrade deadline.")
    policy = deadlines.load_policy(book, assignment)
    moment = parse_moment(until, policy.timezone) if until else None
    if moment and moment < due:
        raise PolygradeError(f"{until} is before the deadline, {policy.show(due)}.")
    roll = Roll(book, assignment)
    theirs = [author.attempts for author in roll.find(student)]
    for row in book.rows(tables.extensions, assignment=assignment) if len(theirs) == 1 else ():
        # An earlier one may be under their name, or a teammate's id.
        if [author.attempts for author in roll.find(row.student)] == theirs:
            book.remove(tables.extensions, assignment=assignment, student=row.student)
    deadlines.grant_extension(book, assignment, student, days, moment)
    return moment or due + timedelta(days or 0)
