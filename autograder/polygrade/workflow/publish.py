"""Bring feedback, grades.csv and the class reports into line with the gradebook."""

import contextlib
import hmac
import os
import shutil
from functools import partial
from pathlib import Path
from urllib.parse import quote

from polygrade.course.compile import Catalogue
from polygrade.course.settings import Course
from polygrade.gradebook.book import Book, gradebook_id
from polygrade.gradebook.history import Change
from polygrade.gradebook.standings import Standings
from polygrade.model.standing import Standing
from polygrade.reports.feedback import Questions, feedback_pages, revision
from polygrade.reports.report import Links, SimilarLink, class_report
from polygrade.reports.sheets import grades_table
from polygrade.reports.similar.revision import class_revision
from polygrade.system.files import write_atomically

_TOP_OF_A_PAGE = 1000


def publish(
    book: Book, catalogue: Catalogue, moved: list[Change] | None = None
) -> dict[str, list[Standing]]:
    """Returns the standings of each assignment that has any. New penalties join `moved`."""
    course, everyone = book.course, {}
    for name in book.recorded:
        assignment = catalogue.assignments.get(name)
        reader = Standings(book, name, assignment)
        if standings := reader.of():
            if moved is not None:
                moved += reader.moved
            everyone[name] = standings
            remove_team_pages(course, standings)
            write_feedback(course, standings, Questions(assignment))
            write_report(course, name, standings)
    write_grades(course, everyone)
    return everyone


def write_grades(course: Course, everyone: dict[str, list[Standing]]) -> None:
    if standings := [standing for group in everyone.values() for standing in group]:
        write_atomically(course.root / "grades.csv", grades_table(standings))


def write_report(course: Course, name: str, standings: list[Standing]) -> None:
    links, work = _links(course, standings), partial(autograded_folder, course)
    similar = similar_link(course, name, standings)
    write_atomically(report_path(course, name), class_report(name, standings, links, work, similar))


def similar_link(course: Course, name: str, standings: list[Standing]) -> SimilarLink | None:
    top = _top(page := similar_path(course, name))
    return SimilarLink(quote(page.name), class_revision(standings).encode() in top) if top else None


def report_path(course: Course, assignment: str) -> Path:
    return course.root / "reports" / f"{assignment}.html"


def similar_path(course: Course, assignment: str) -> Path:
    return report_path(course, f"{assignment}-similar")


def autograded_folder(course: Course, standing: Standing) -> Path:
    return course.autograded / gradebook_id(standing.attempt.student) / standing.assignment


def feedback_folder(course: Course, standing: Standing) -> Path:
    return course.feedback / standing.student / standing.assignment


def _links(course: Course, standings: list[Standing]) -> dict[str, Links]:
    """By student. They are relative, so that they hold when the course's folder moves."""
    feedback, submitted = (
        Path(os.path.relpath(folder, report_path(course, "").parent)).as_posix()
        for folder in (course.feedback, course.submitted)
    )

    def address(*parts: str) -> str:
        return quote("/".join(parts), errors="surrogateescape")

    return {
        s.student: Links(
            {n: address(feedback, s.student, s.assignment, f"{n}.html") for n in s.notebooks},
            address(submitted, s.attempt.student, s.assignment, ""),
        )
        for s in standings
    }


def remove_team_pages(course: Course, standings: list[Standing]) -> None:
    """Those from before its members were known. `standings` are the whole class's."""
    teams = {s.attempt.student for s in standings} - {s.student for s in standings}
    for team in teams:
        shutil.rmtree(course.feedback / team / standings[0].assignment, ignore_errors=True)


def write_feedback(course: Course, standings: list[Standing], questions: Questions) -> None:
    for standing in standings:
        folder = feedback_folder(course, standing)
        work = autograded_folder(course, standing)
        wanted = revision(standing, work, questions).encode()
        if not all(wanted in _top(folder / f"{name}.html") for name in standing.notebooks):
            pages = feedback_pages(standing, work, questions)
            for name, content in (_for_the_exchange(course, standing) | pages).items():
                write_atomically(folder / name, content)


def _top(page: Path) -> bytes:
    with contextlib.suppress(FileNotFoundError), page.open("rb") as file:
        return file.read(_TOP_OF_A_PAGE)
    return b""


def _for_the_exchange(course: Course, standing: Standing) -> dict[str, bytes]:
    """`nbgrader release_feedback` needs these two files, wherever the work came from."""
    label = f"{standing.student}/{standing.assignment}".encode(errors="replace")
    secret = hmac.new(course.secret.encode(), label, "sha256").hexdigest()
    contents = {"timestamp.txt": b"", "submission_secret.txt": secret.encode()}
    for name in contents if standing.attempt.student == standing.student else ():
        given = course.submitted / standing.student / standing.assignment / name
        if given.is_file() and not given.is_symlink():
            contents[name] = _top(given) or contents[name]
            write_atomically(autograded_folder(course, standing) / name, contents[name])
    if own := standing.attempt.origin.get("secret") if standing.group else None:
        contents["submission_secret.txt"] = own.encode()
    return contents
