"""Write grades and feedback in the forms that a platform takes back."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from polygrade.course.compile import compile_course
from polygrade.gradebook import exports
from polygrade.gradebook.book import Book
from polygrade.gradebook.groups import Groups
from polygrade.gradebook.history import Change
from polygrade.gradebook.roll import Roll
from polygrade.model.errors import PolygradeError
from polygrade.model.names import titled
from polygrade.model.standing import Standing
from polygrade.platforms.grid import sheet_bytes
from polygrade.platforms.matching import Directory
from polygrade.platforms.records import Filled, Returned, Total
from polygrade.platforms.returns import feedback_zip, goes_by_hand, may_be_teams
from polygrade.platforms.roster import read_roster
from polygrade.platforms.sheets import NotInSheet, fill_sheet
from polygrade.platforms.worksheet import Participant, read_worksheet
from polygrade.reports.feedback import Questions
from polygrade.reports.sheets import grades_table, questions_table
from polygrade.system.files import write_atomically
from polygrade.workflow.publish import autograded_folder, feedback_folder, publish
from polygrade.workflow.worksheets import note_teams, note_times


@dataclass
class Export:
    """What was written for one assignment."""

    assignment: str
    folder: Path
    standings: list[Standing]
    zips: dict[str, Path] = field(default_factory=dict)  # by platform, the usual one first
    filled: Filled | None = None
    notes: list[str] = field(default_factory=list)


def totals(standings: list[Standing]) -> list[Total]:
    return [Total(s.student, s.name, s.total, s.max_score) for s in standings]


def export(book: Book, sheet: Path | None, asked: str | None, column: str | None) -> list[Export]:
    course = book.course
    rolls = {name: Roll(book, name) for name in book.recorded if asked in (None, name)}
    rolls = {name: roll for name, roll in rolls.items() if roll.authors}
    moved: list[Change] = []
    if sheet and rolls and (worksheet := read_worksheet(sheet)):
        name = _assignment_of(sheet, worksheet, rolls)
        rolls = {name: rolls[name]}
        attempts = [attempt for author in rolls[name].authors for attempt in author.attempts]
        if any(attempt.platform == "moodle" for attempt in attempts):
            moved = note_teams(book, name, worksheet)
        note_times(book, name, worksheet, attempts)
    catalogue = compile_course(course)
    everyone = publish(book, catalogue, moved)
    made = [Export(n, course.root / "export" / n, everyone[n]) for n in rolls if n in everyone]
    if not made:
        raise PolygradeError(f"{asked or course.root} has no marks yet. Run polygrade grade.")
    for each in made:
        each.notes += [f"Moved: {c.in_words}" for c in moved if c.assignment == each.assignment]
    if sheet:
        if column and made[1:]:
            raise PolygradeError(f"--column needs --assignment too: one of {', '.join(rolls)}.")
        _fill(book, sheet, column, made)
    for each in made:
        write_atomically(each.folder / "grades.csv", grades_table(each.standings))
        write_atomically(each.folder / "questions.csv", questions_table(each.standings))
        _pack_feedback(book, each, Questions(catalogue.assignments.get(each.assignment)))
    return made


def _assignment_of(sheet: Path, worksheet: list[Participant], rolls: dict[str, Roll]) -> str:
    """A Moodle worksheet belongs to one assignment, and does not name it."""
    teams = Groups(participant.member for participant in worksheet if participant.group)
    directory, by_title = Directory(read_roster(sheet)), titled(sheet.stem, rolls)

    def fit(name: str) -> tuple[bool, bool, bool]:
        authors = rolls[name].authors
        known = [Total(author.student, author.name, None, 0) for author in authors]
        by_id = 2 * sum(
            bool(directory.by_id(t)) and not directory.contradicts(t) for t in known
        ) > len(known)
        if teams.members and not any(author.group for author in authors):
            by_team = any(teams.group_of(author.attempts[0])[0] for author in authors)
            return by_team or by_id, False, name in by_title
        return by_id, by_id and authors[0].attempts[0].platform == "moodle", name in by_title

    fits = {name: fit(name) for name in rolls}
    best = [name for name in rolls if fits[name] == max(fits.values())]
    if best[1:]:
        raise PolygradeError(f"{sheet}: say with --assignment which it is for: {', '.join(best)}.")
    return best[0]


def _fill(book: Book, sheet: Path, column: str | None, made: list[Export]) -> None:
    """One sheet takes every assignment that it has a column for."""
    content = sheet_bytes(sheet)
    digest, columns, errors = hashlib.sha256(content).hexdigest(), dict[str, str](), []
    for each in made:
        ours = exports.exported_shares(book, each.assignment, digest)
        ready = [s for s in each.standings if s.attempt.replaced_at in (None, s.attempt.local_time)]
        marks = [replace(total, exported=ours.get(total.student, ())) for total in totals(ready)]
        try:
            each.filled = filled = fill_sheet(sheet, marks, each.assignment, column, content)
        except NotInSheet as error:
            errors.append(str(error))
            each.notes.append(f"Not filled in: {error}")
            continue
        if (rival := columns.setdefault(filled.column, each.assignment)) != each.assignment:
            raise PolygradeError(
                f"{sheet.name}: {filled.column!r} fits both {rival} and {each.assignment}. "
                "Export them one at a time, with --assignment and --column."
            )
        content = filled.content
        if filled.platform == "moodle" and exports.was_filled(book, each.assignment, digest):
            each.notes.append(
                "This worksheet was filled in before. If you have uploaded any grades or feedback "
                "since you downloaded it, Moodle will skip those rows: download a fresh worksheet."
            )
    if not columns:
        raise PolygradeError(" ".join(errors))
    for each in made:
        if each.filled:
            exports.save_exports(book, each.assignment, digest, each.filled.exported)
            write_atomically(each.folder / f"filled-{sheet.name}", content)


def _pack_feedback(book: Book, made: Export, questions: Questions) -> None:
    def returned(standing: Standing) -> Returned:
        work = autograded_folder(book.course, standing)
        published = feedback_folder(book.course, standing)
        pages = {f"{n}.html": (published / f"{n}.html").read_bytes() for n in standing.notebooks}
        notebook = b""
        if standing.attempt.platform == "canvas":  # the only one that may want it
            from polygrade.reports.feedback_notebook import feedback_notebook

            notebook = feedback_notebook(standing, work, questions)
        return Returned(standing.student, standing.attempt.origin, pages, notebook)

    for stale in made.folder.glob("feedback*.zip"):
        stale.unlink()
    platforms = Counter(standing.attempt.platform for standing in made.standings)
    for rank, (platform, _) in enumerate(platforms.most_common()):
        group = [standing for standing in made.standings if standing.attempt.platform == platform]
        is_confirmed = any(standing.attempt.is_listed for standing in group)
        if platform == "moodle" and not is_confirmed and may_be_teams([s.name for s in group]):
            made.notes.append(
                "No feedback zip was made: these may be teams, whose pages Moodle would give to "
                "other students. Give the assignment's grading worksheet: polygrade export SHEET"
            )
            continue
        if platform == "moodle" and not is_confirmed:
            made.notes.append(
                "If this is team work, do not upload this zip: Moodle would give its pages to "
                "other students. Export with the grading worksheet instead."
            )
        made.zips[platform] = made.folder / (f"feedback-{platform}.zip" if rank else "feedback.zip")
        feedback_zip(platform, map(returned, group), made.zips[platform])
        made.notes += [
            f"{s.who} uploaded no notebook, so attach the page in {s.student}/ of the zip by hand."
            for s in group
            if goes_by_hand(platform, s.attempt.origin)
        ]
