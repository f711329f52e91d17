"""Bring feedback, grades.csv and the class reports into line with the gradebook."""

import hashlib
import hmac
from pathlib import Path

from sqlalchemy import bindparam, select, update

from polygrade.course import Course
from polygrade.files import write_atomically
from polygrade.master import Master
from polygrade.masters.load import load_master
from polygrade.publish.feedback import feedback_pages
from polygrade.publish.report import class_report
from polygrade.publish.sheets import grades_table
from polygrade.record import tables
from polygrade.record.gradebook import Book, gradebook_id
from polygrade.record.settle import settle
from polygrade.standing import Standing


def refresh(book: Book, masters: dict[str, Master]) -> dict[str, list[Standing]]:
    """Returns the standings of each assignment that has any."""
    course, everyone = book.course, {}
    for name in sorted({assignment.name for assignment in book.stock.assignments} & masters.keys()):
        if standings := settle(book, masters[name]):
            everyone[name] = standings
            refresh_feedback(book, name, standings)
            write_atomically(report_path(course, name), class_report(name, standings))
    if everyone:
        table = grades_table(standing for group in everyone.values() for standing in group)
        write_atomically(course.root / "grades.csv", table)
    return everyone


def refresh_recorded(book: Book) -> dict[str, list[Standing]]:
    """`refresh`, for every assignment of the course that has submissions."""
    graded = {
        assignment.name for assignment in book.stock.assignments if assignment.num_submissions
    }
    names = graded.intersection(book.course.assignments)
    return refresh(book, {name: load_master(book.course, name) for name in names})


def report_path(course: Course, assignment: str) -> Path:
    return course.root / "reports" / f"{assignment}.html"


def autograded_folder(course: Course, standing: Standing) -> Path:
    return course.autograded / gradebook_id(standing.student) / standing.assignment


def refresh_feedback(book: Book, assignment: str, standings: list[Standing]) -> None:
    results, course = tables.results, book.course
    query = select(results.c.student, results.c.published).filter_by(assignment=assignment)
    published = {row.student: row.published for row in book.session.execute(query)}
    secret, written = course.secret, []
    for standing in standings:
        student, folder = (
            gradebook_id(standing.student),
            course.feedback / standing.student / assignment,
        )
        digest = hashlib.sha256(repr(standing).encode(errors="replace")).hexdigest()
        present = all(
            (folder / f"{n}.html").is_file() for n in {line.notebook for line in standing.lines}
        )
        if published.get(student) != digest or not present:
            pages = feedback_pages(standing, autograded_folder(course, standing))
            for name, content in (pages | _for_the_exchange(course, standing, secret)).items():
                write_atomically(folder / name, content)
            written.append({"who": student, "published": digest})
    if written:
        mine = (results.c.assignment == assignment) & (results.c.student == bindparam("who"))
        book.session.execute(update(results).where(mine), written)
        book.commit()


def _for_the_exchange(course: Course, standing: Standing, secret: str) -> dict[str, bytes]:
    """`nbgrader release_feedback` needs these two files, wherever the work came from."""
    label = f"{standing.student}/{standing.assignment}".encode(errors="replace")
    contents = {
        "timestamp.txt": b"",
        "submission_secret.txt": hmac.new(secret.encode(), label, "sha256").hexdigest().encode(),
    }
    for name in contents:
        given = course.submitted / standing.student / standing.assignment / name
        if given.is_file() and not given.is_symlink():
            with given.open("rb") as file:
                contents[name] = file.read(1000) or contents[name]
            write_atomically(autograded_folder(course, standing) / name, contents[name])
    return contents
