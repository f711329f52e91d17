"""show: all that is known of one student's marks."""

from polygrade.course.compile import Catalogue, compile_course
from polygrade.course.settings import Course
from polygrade.gradebook import deadlines
from polygrade.gradebook.attempts import as_handed_in, attempts_of
from polygrade.gradebook.book import Book
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.standings import Standings, history_of
from polygrade.model.errors import PolygradeError
from polygrade.model.standing import Standing, points
from polygrade.system.terminal import say, shortest


def run_show(course: Course, student: str, assignment: str | None) -> None:
    asked = assignment and course.require_assignment(assignment)
    with open_gradebook(course) as book:
        catalogue, names = compile_course(course), [n for n in book.recorded if asked in (None, n)]
        cases = [
            case for name in names if (case := standing_of(book, name, student, True, catalogue))
        ]
        if not cases:
            raise PolygradeError(f"No graded submission has the id or name {student!r}.")
        for standing in cases:
            _show_case(book, standing)


def standing_of(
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
    policy = deadlines.load_policy(book, s.assignment)
    attempts = attempts_of(book, s.assignment, s.attempt.student)
    say("  Attempts:")
    for number, attempt in enumerate(as_handed_in(attempts), 1):
        time = attempt.time if attempt.is_from_the_site else attempt.arrived
        when = f" {policy.show(time)}" if time else ""
        fate = "counts" if attempt.number == s.attempt.number else attempt.objection or "replaced"
        where = f" ({shortest(book.course.state / attempt.kept_in)})" if attempt.kept_in else ""
        say(f"    {number}.{when} from {attempt.source or 'submitted/'}: {fate}{where}")
    say("  History:")
    for row in history_of(book, s):
        change = f"{row.exercise} {points(row.old)} → {points(row.new)}".strip()
        say(f"    {policy.show(row.at)}  {change}: {row.reason}")
