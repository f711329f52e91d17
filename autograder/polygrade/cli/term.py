"""deadline, extend and close."""

from polygrade.cli.show import standing_of
from polygrade.course.compile import compile_course
from polygrade.course.settings import Course
from polygrade.gradebook import deadlines
from polygrade.gradebook.opening import open_gradebook
from polygrade.model.errors import PolygradeError
from polygrade.model.standing import Standing, points
from polygrade.platforms.records import Enrolled
from polygrade.platforms.roster import absent
from polygrade.system.terminal import counted, first_few, say
from polygrade.workflow.dates import assignment_row, change_deadline, changed_policy, extend
from polygrade.workflow.export import totals
from polygrade.workflow.publish import publish


def tell_absent(roster: list[Enrolled], standings: list[Standing]) -> None:
    for assignment in sorted({standing.assignment for standing in standings}):
        missing = absent(roster, totals([s for s in standings if s.assignment == assignment]))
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
        policy = changed_policy(book, assignment, timezone, percent_per_day, grace_minutes)
        moment = change_deadline(book, assignment, due, policy)
        standings = publish(book, compile_course(course)).get(assignment, [])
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
    for standing in (s for s in standings if s.attempt.late and not s.submitted):
        say(f"Late, but with no time to apply the deadline to: {standing.who}")


def run_extend(
    course: Course, assignment: str, student: str, days: float | None, until: str | None
) -> None:
    if (days is None) == (until is None):
        raise PolygradeError("Give either --days or --until.")
    with open_gradebook(course) as book:
        assignment_row(book, assignment)
        policy = deadlines.load_policy(book, assignment)
        before = standing_of(book, assignment, student, days != 0)
        student = before.student if before else student
        new_due = extend(book, assignment, student, days, until)
        after = standing_of(book, assignment, student, False)
        publish(book, compile_course(course))
    say(f"For {student}, {assignment} is now due {policy.show(new_due)}.")
    if before and after:
        say(f"Late penalty: {points(before.penalty)} → {points(after.penalty)}.")
    else:
        say(
            f"Nothing is handed in under {student!r} yet. It applies to that id or name when it is."
        )


def run_close(course: Course, assignment: str, reopen: bool) -> None:
    with open_gradebook(course) as book:
        assignment_row(book, assignment)
        deadlines.set_closed(book, assignment, not reopen)  # first, or this very release applies
        standings = [] if reopen else publish(book, compile_course(course)).get(assignment, [])
    if reopen:
        say(f"{assignment} is open. The next polygrade grade applies whatever has changed.")
        return
    say(f"{assignment} is closed, with {counted(len(standings), 'student')}.")
    say("Its attempts and automatic marks stay as they are. Hand marks and extensions still apply.")
    if waiting := [standing.who for standing in standings if standing.waiting]:
        say(f"Still to be marked by hand ({len(waiting)}): {first_few(waiting)}")
    graded = {standing.attempt.student for standing in standings}
    if left := sorted({p.parent.name for p in course.submitted.glob(f"*/{assignment}")} - graded):
        say(f"In submitted/, but never graded ({len(left)}): {first_few(left)}")
