"""export: grades and feedback in the form that the platform takes back."""

from collections import Counter
from pathlib import Path

from polygrade.commands.term import as_marks, tell_absent
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.files import write_atomically
from polygrade.platforms.records import Returned
from polygrade.platforms.returns import feedback_zip
from polygrade.platforms.roster import read_roster
from polygrade.platforms.sheets import fill_sheet
from polygrade.publish.feedback import feedback_notebook, feedback_pages
from polygrade.publish.refresh import autograded_folder, refresh_recorded
from polygrade.publish.sheets import grades_table, questions_table
from polygrade.record.gradebook import Book, gradebook_id, open_gradebook
from polygrade.record.receipts import Receipt, load_receipts
from polygrade.standing import Standing
from polygrade.terminal import counted, first_few, say, shortest


def run_export(
    course: Course,
    sheet: Path | None,
    assignment: str | None,
    column: str | None,
    roster: Path | None,
) -> None:
    enrolled = read_roster(roster) if roster else None
    with open_gradebook(course) as book:
        everyone = refresh_recorded(book)
        names = [course.require_assignment(assignment)] if assignment else list(everyone)
        if not names or names[0] not in everyone:
            raise PolygradeError(
                f"{assignment or course.root} has no marks yet. Run polygrade grade."
            )
        if sheet and len(names) > 1:
            raise PolygradeError(
                f"{sheet}: say with --assignment which to fill in: {', '.join(names)}."
            )
        for name in names:
            _export(book, name, everyone[name], sheet, column)
            if enrolled is not None:
                tell_absent(enrolled, everyone[name])


def _export(
    book: Book, assignment: str, standings: list[Standing], sheet: Path | None, column: str | None
) -> None:
    course, folder = book.course, book.course.root / "export" / assignment
    filled = fill_sheet(sheet, as_marks(standings), assignment, column) if sheet else None
    receipts = load_receipts(book, assignment)
    arrived = {
        s.student: receipts.get(gradebook_id(s.student), Receipt(s.student)) for s in standings
    }
    platform = Counter(receipt.platform for receipt in arrived.values()).most_common(1)[0][0]
    say(f"{assignment}: {counted(len(standings), 'student')}")

    def returned(standing: Standing) -> Returned:
        work = autograded_folder(course, standing)
        pages, notebook = feedback_pages(standing, work), feedback_notebook(standing, work)
        return Returned(standing.student, arrived[standing.student].origin, pages, notebook)

    write_atomically(folder / "grades.csv", grades_table(standings))
    write_atomically(folder / "questions.csv", questions_table(standings))
    say(f"  Totals:       {shortest(folder / 'grades.csv')}")
    say(f"  Per question: {shortest(folder / 'questions.csv')}")
    for source in sorted({receipt.platform for receipt in arrived.values()}):
        target = folder / ("feedback.zip" if source == platform else f"feedback-{source}.zip")
        group = (s for s in standings if arrived[s.student].platform == source)
        feedback_zip(source, map(returned, group), target)
        say(f"  Feedback:     {shortest(target)} ({source})")
    if sheet and filled:
        target = folder / f"filled-{sheet.name}"
        write_atomically(target, filled.content)
        say(f"  Sheet:        {shortest(target)}")
        for note in (f'{counted(filled.filled, "grade")} in "{filled.column}".', *filled.notes):
            say(f"                {note}")
    elif platform != "folder":
        say(f"  To fill in {platform.title()}'s grade sheet, run: polygrade export SHEET")
    if waiting := [standing.who for standing in standings if standing.waiting]:
        say(f"  Left blank until a person marks them ({len(waiting)}): {first_few(waiting)}")
