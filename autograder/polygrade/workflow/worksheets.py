"""Take teams, times and drafts from Moodle's worksheet, since its download has none of them."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from polygrade.gradebook import deadlines, tables
from polygrade.gradebook.attempts import save_attempt
from polygrade.gradebook.book import Book, now
from polygrade.gradebook.groups import load_groups, save_members
from polygrade.gradebook.history import Change
from polygrade.gradebook.times import to_utc
from polygrade.model.attempt import Attempt
from polygrade.platforms.worksheet import Participant

_SLACK = timedelta(minutes=1)


def note_teams(book: Book, assignment: str, worksheet: list[Participant]) -> list[Change]:
    members = [participant.member for participant in worksheet if participant.group]
    return save_members(book, assignment, members) if members else []


def note_times(
    book: Book, assignment: str, worksheet: list[Participant], attempts: list[Attempt]
) -> None:
    policy, groups = deadlines.load_policy(book, assignment), load_groups(book, assignment)
    by_id = {participant.id: participant for participant in worksheet if not participant.group}
    by_team = {participant.group: participant for participant in worksheet if participant.group}
    attempts = [attempt for attempt in attempts if attempt.platform == "moodle" and attempt.number]
    downloaded = max(filter(None, (attempt.dated for attempt in attempts)), default=None)
    is_closed = deadlines.closed_at(book, assignment)
    for attempt in attempts:
        row = by_team.get(groups.group_of(attempt)[0]) or by_id.get(attempt.as_uploaded.student)
        if not row:
            continue
        if is_closed:
            save_attempt(book, assignment, replace(attempt, is_listed=True))
            continue
        if (known := _with_row(attempt, row, downloaded, policy)) != attempt:
            save_attempt(book, assignment, known)
            policy.stamp(book.course.submitted / attempt.student / assignment, known)
        granted = (
            book.rows(tables.extensions, assignment=assignment, student=row.id)
            if row.extended_to
            else []
        )
        until = row.extended_to and to_utc(row.extended_to, policy.timezone)
        if until and all(old.until and old.until < until for old in granted):
            deadlines.grant_extension(book, assignment, row.id, None, until)


def _with_row(
    attempt: Attempt, row: Participant, downloaded: datetime | None, policy: deadlines.Policy
) -> Attempt:
    """The row's time is not the attempt's if the student has handed in again since."""
    time, known = row.handed_in, attempt.local_time
    if time and known and time <= known:
        return attempt if time < known else replace(attempt, draft=row.draft, late=row.late)
    listed = replace(attempt, local_time=time, late=row.late, draft=row.draft, is_listed=True)
    if not time:
        return replace(listed, local_time=known)
    is_past = to_utc(time, policy.timezone) <= now()
    # A zip's dates may be in another zone, or those of its files, so alone they only raise a doubt.
    is_after_zip = bool(downloaded and downloaded.year > 2000 and time > downloaded + _SLACK)
    is_after_arrival = bool(attempt.arrived and attempt.arrived < to_utc(time, policy.timezone))
    is_downloaded_since = bool(downloaded) and not is_after_zip
    if (known and not is_downloaded_since) or (not known and is_past and is_after_arrival):
        return replace(attempt, replaced_at=time, is_listed=True)
    return replace(listed, replaced_at=time if is_past and is_after_zip else None)
