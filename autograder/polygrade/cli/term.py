"""deadline, extend, close and show."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from polygrade.course.compile import Catalogue, compile_course
from polygrade.course.settings import Course
from polygrade.gradebook import deadlines, tables
from polygrade.gradebook.attempts import counting, load_attempts
from polygrade.gradebook.book import Book, gradebook_id
from polygrade.gradebook.groups import as_member
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.roll import Roll
from polygrade.gradebook.standings import Standings
from polygrade.gradebook.times import known_timezone, parse_moment
from polygrade.model.errors import PolygradeError
from polygrade.model.standing import Standing, points
from polygrade.platforms.records import Enrolled
from polygrade.platforms.roster import absent
from polygrade.system.terminal import counted, first_few, say, shortest
from polygrade.workflow.export import totals
from polygrade.workflow.publish import publish, recorded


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
        moment = _assignment(book, assignment).duedate
        policy = deadlines.load_policy(book, assignment)
        changes = {
            "timezone": timezone and known_timezone(timezone),
            "percent_per_day": percent_per_day,
            "grace_minutes": grace_minutes,
        }
        policy = replace(policy, **{k: v for k, v in changes.items() if v is not None})  # type: ignore[arg-type]
        if due:
            moment = None if due.lower() == "none" else parse_moment(due, policy.timezone)
        deadlines.set_deadline(book, assignment, moment, policy)
        for attempt in filter(None, map(counting, load_attempts(book, assignment).values())):
            if attempt.local_time:  # a platform's times follow the zone that was just set
                policy.stamp(course.submitted / attempt.student / assignment, attempt)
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
        due = _assignment(book, assignment).duedate
        if due is None:
            raise PolygradeError(f"{assignment} has no deadline. Set one with polygrade deadline.")
        policy = deadlines.load_policy(book, assignment)
        moment = parse_moment(until, policy.timezone) if until else None
        if moment and moment < due:
            raise PolygradeError(f"{until} is before the deadline, {policy.show(due)}.")
        before = _standing(book, assignment, student, days != 0)
        roll = Roll(book, assignment)
        for row in book.rows(tables.extensions, assignment=assignment) if before else ():
            # An earlier one may be under their name, or a teammate's id.
            if [author.attempts for author in roll.find(row.student)] == [
                roll.find(student)[0].attempts
            ]:
                book.remove(tables.extensions, assignment=assignment, student=row.student)
        student = before.student if before else student
        deadlines.grant_extension(book, assignment, student, days, moment)
        after = _standing(book, assignment, student, False)
        publish(book, compile_course(course))
    new_due = moment or due + timedelta(days or 0)
    say(f"For {student}, {assignment} is now due {policy.show(new_due)}.")
    if before and after:
        say(f"Late penalty: {points(before.penalty)} → {points(after.penalty)}.")
    else:
        say(
            f"Nothing is handed in under {student!r} yet. It applies to that id or name when it is."
        )


def run_close(course: Course, assignment: str, reopen: bool) -> None:
    with open_gradebook(course) as book:
        _assignment(book, assignment)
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


def run_show(course: Course, student: str, assignment: str | None) -> None:
    asked = assignment and course.require_assignment(assignment)
    with open_gradebook(course) as book:
        catalogue, names = compile_course(course), [n for n in recorded(book) if asked in (None, n)]
        cases = [
            case for name in names if (case := _standing(book, name, student, True, catalogue))
        ]
        if not cases:
            raise PolygradeError(f"No graded submission has the id or name {student!r}.")
        for standing in cases:
            _show_case(book, standing)


def _assignment(book: Book, name: str) -> Any:
    return book.stock.update_or_create_assignment(book.course.require_assignment(name))


def _standing(
    book: Book, name: str, student: str, is_strict: bool, catalogue: Catalogue | None = None
) -> Standing | None:
    """If it is strict, a name that fits several students is an error."""
    standings = Standings(book, name, catalogue.assignments.get(name) if catalogue else None)
    if not is_strict and standings.roll.find(student)[1:]:
        return None
    author = standings.roll.find_one(student)
    return next(iter(standings.of([author] if author else [])), None)


def _show_case(book: Book, s: Standing) -> None:
    waiting = (
        f" ({points(s.earned)} so far; waiting for {', '.join(s.waiting)})" if s.waiting else ""
    )
    say(f"{s.who}, {s.assignment}: {points(s.total)} of {points(s.max_score)}{waiting}")
    late = f"{s.hours_late:.1f} hours late, penalty {points(s.penalty)}" if s.hours_late else ""
    facts = {
        "Group": s.group,
        "Handed in": s.submitted,
        "Due": s.due,
        "Late": late,
        "Sandbox": s.sandbox,
        "Files": shortest(book.course.submitted / s.attempt.student / s.assignment),
        "Feedback": shortest(book.course.feedback / s.student / s.assignment),
    }
    for label, text in [*facts.items(), *((note.kind.capitalize(), note.text) for note in s.notes)]:
        if text:
            say(f"  {label}: {text}")
    for line in s.lines:
        mistake = f" [{line.verdict.mistake}]" if line.verdict.mistake else ""
        label = f" ({line.label})" if line.label not in ("", line.exercise) else ""
        say(f"  {line.exercise}: {line.mark_in_words}{mistake}{label}")
        if line.score is None or line.falls_short or line.by_hand or line.comments:
            for detail in line.details:
                say(f"      {detail}")
    policy, stored = deadlines.load_policy(book, s.assignment), gradebook_id(s.attempt.student)
    attempts = load_attempts(book, s.assignment)[stored]
    say("  Attempts:")
    for attempt in attempts:
        when = f" {policy.show(attempt.arrived)}" if attempt.arrived else ""
        fate = "counts" if attempt.number == s.attempt.number else attempt.objection or "replaced"
        where = f" ({shortest(book.course.state / attempt.kept_in)})" if attempt.kept_in else ""
        say(f"    {attempt.number}.{when} from {attempt.source or 'submitted/'}: {fate}{where}")
    say("  History:")
    rows = book.rows(tables.history, student=stored, assignment=s.assignment)
    rows += book.rows(tables.history, student=as_member(s.student), assignment=s.assignment)
    for row in sorted(rows, key=lambda row: row.id):
        change = f"{row.exercise} {points(row.old)} → {points(row.new)}".strip()
        say(f"    {policy.show(row.at)}  {change}: {row.reason}")
