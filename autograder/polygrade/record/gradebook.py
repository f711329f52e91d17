"""Open nbgrader's gradebook for one writer at a time."""

import contextlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbgrader.api
from sqlalchemy import Table, create_engine, delete, insert, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.record import tables

_LOOKALIKES = str.maketrans('<>"', "‹›”")


def gradebook_id(student: str) -> str:
    """Formgrader puts ids and names into its pages as they are, and nbgrader's CSV too."""
    return re.sub(r"^(?=[=+@-])", "_", student.translate(_LOOKALIKES))


class Book:
    """nbgrader's Gradebook, with bulk statements for what it would commit row by row."""

    def __init__(self, course: Course, stock: nbgrader.api.Gradebook) -> None:
        self.course = course
        self.stock = stock
        self.session = stock.db

    def rows(self, table: Table, **equal: Any) -> list[Any]:
        return list(self.session.execute(select(table).filter_by(**equal)))

    def add(self, table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.session.execute(insert(table), rows)

    def put(self, table: Table, **row: Any) -> None:
        """Insert a row, in place of the one with the same key."""
        key = {column.name: row[column.name] for column in table.primary_key}
        self.session.execute(delete(table).filter_by(**key))
        self.add(table, [row])

    def commit(self) -> None:
        self.session.commit()


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[Book]:
    """Commits at the end. Whatever happens before, the file holds whole transactions only."""
    course_id = course.setting("course_id", "") or "default_course"
    try:
        with _only_writer(course):
            _create(course.db_url)
            with nbgrader.api.Gradebook(course.db_url, course_id) as stock:
                book = Book(course, stock)
                _check_format(book)
                yield book
                book.commit()
    except SQLAlchemyError as error:
        cause = getattr(error, "orig", error)
        raise PolygradeError(f"{_location(course)}: {cause}. No recorded mark was lost.") from error


def _location(course: Course) -> str:
    return (
        course.db_url.removeprefix("sqlite:///") if "sqlite" in course.db_url else "the gradebook"
    )


@contextlib.contextmanager
def _only_writer(course: Course) -> Iterator[None]:
    with (course.state / "lock").open("w") as lock:
        if sys.platform != "win32":
            import fcntl

            try:
                # Unlike flock, this lock is not inherited by workers, and dies with its process.
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                print("Waiting for another polygrade in this course to finish…", file=sys.stderr)
                fcntl.lockf(lock, fcntl.LOCK_EX)
        yield


def _create(url: str) -> None:
    """Gradebook would do this itself, but by running an `alembic` that may not be on PATH."""
    engine = create_engine(url)
    with engine.begin() as connection:
        present = set(inspect(connection).get_table_names())
        if not present >= tables.ours.tables.keys():
            if engine.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")  # its driver would commit each table alone
            if not present:
                from alembic.migration import MigrationContext
                from alembic.script import ScriptDirectory

                nbgrader.api.Base.metadata.create_all(connection)
                scripts = ScriptDirectory(str(Path(nbgrader.api.__file__).with_name("alembic")))
                MigrationContext.configure(connection).stamp(scripts, "head")
            tables.ours.create_all(connection)
    engine.dispose()


def _check_format(book: Book) -> None:
    stored = book.rows(tables.version)
    if not stored:
        book.add(tables.version, [{"version": tables.FORMAT_VERSION}])
        book.commit()
    elif stored[0].version > tables.FORMAT_VERSION:
        raise PolygradeError(
            f"{_location(book.course)} has format {stored[0].version}, from a newer polygrade than "
            f"this one (format {tables.FORMAT_VERSION}). Upgrade polygrade; nothing was changed."
        )
