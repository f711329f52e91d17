"""Take teams, times and drafts from Moodle's worksheet, since its download has none of them."""

from msgspec.structs import replace

from polygrade.gradebook import deadlines, tables
from polygrade.gradebook.attempts import save_attempt
from polygrade.gradebook.book import Book, now
from polygrade.gradebook.groups import load_groups, save_members
from polygrade.gradebook.times import to_utc
from polygrade.model.attempt import Attempt
from polygrade.platforms.worksheet import Participant


def note_teams(book: Book, assignment: str, worksheet: list[Participant]) -> None:
    if members := [participant.member for participant in worksheet if participant.group]:
        save_members(book, assignment, members)


def note_times(
    book: Book,
    assignment: str,
    worksheet: list[Participant],
    attempts: list[Attempt],
    is_with_download: bool = True,
) -> set[str]:
    """Returns the ids of the work that has been replaced in Moodle since it was downloaded."""
    policy, groups = deadlines.load_policy(book, assignment), load_groups(book, assignment)
    by_id = {participant.id: participant for participant in worksheet if not participant.group}
    by_team = {participant.group: participant for participant in worksheet if participant.group}
    outdated = set()
    for attempt in (a for a in attempts if a.platform == "moodle" and a.number):
        row = by_team.get(groups.group_of(attempt)[0]) or by_id.get(attempt.student)
        if not row:
            continue
        if row.handed_in and attempt.local_time and row.handed_in < attempt.local_time:
            continue  # an older worksheet
        if not is_with_download and _is_newer(row, attempt, policy):
            outdated.add(attempt.student)
            continue
        known = replace(
            attempt, local_time=row.handed_in, late=row.late, draft=row.draft, is_listed=True
        )
        if known != attempt:
            save_attempt(book, assignment, known)
            policy.stamp(book.course.submitted / attempt.student / assignment, known)
        if row.extended_to and not book.rows(
            tables.extensions, assignment=assignment, student=row.id
        ):
            deadlines.grant_extension(
                book, assignment, row.id, None, to_utc(row.extended_to, policy.timezone)
            )
    return outdated


def _is_newer(row: Participant, attempt: Attempt, policy: deadlines.Policy) -> bool:
    if not row.handed_in:
        return False
    if attempt.local_time:
        return row.handed_in > attempt.local_time
    return bool(
        attempt.arrived and attempt.arrived < to_utc(row.handed_in, policy.timezone) <= now()
    )
