"""Open the gradebook for one writer at a time, making it or migrating it first."""

import contextlib
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path

import nbgrader.api
from sqlalchemy import Connection, create_engine, delete, insert, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from polygrade.course.settings import Course
from polygrade.gradebook import tables
from polygrade.gradebook.book import Book
from polygrade.model.errors import PolygradeError
from polygrade.system.locks import try_lock, wait_for_lock


class Locked(Exception):
    """Another process is writing to the course."""


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[Book]:
    """Commits at the end. Whatever happens before, the file holds whole transactions only."""
    with (
        explaining_errors(course),
        only_writer(course),
        contextlib.closing(connect(course)) as book,
    ):
        yield book
        book.commit()


def connect(course: Course) -> Book:
    """The caller is the only writer, since the gradebook may have to be made or migrated."""
    engine = create_engine(course.db_url)
    with engine.begin() as connection:
        _bring_up_to_date(course, connection)
    return Book(course, engine)


@contextlib.contextmanager
def explaining_errors(course: Course) -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        cause = getattr(error, "orig", error)
        raise PolygradeError(f"{_location(course)}: {cause}. No recorded mark was lost.") from error


def _location(course: Course) -> str:
    return str(course.db_file or "the gradebook")


@contextlib.contextmanager
def only_writer(course: Course, may_wait: bool = True) -> Iterator[None]:
    """Raises Locked if it may not wait for another process."""
    with (course.state / "lock").open("w") as lock:
        if not try_lock(lock):
            if not may_wait:
                raise Locked
            print("Waiting for another polygrade in this course to finish…", file=sys.stderr)
            wait_for_lock(lock)
        yield


def _bring_up_to_date(course: Course, connection: Connection) -> None:
    present = set(inspect(connection).get_table_names())
    stored = connection.scalar(select(tables.version)) if tables.version.name in present else None
    if stored == tables.FORMAT_VERSION:
        return
    if stored and stored > tables.FORMAT_VERSION:
        raise PolygradeError(
            f"{_location(course)} has format {stored}, from a newer polygrade than this one "
            f"(format {tables.FORMAT_VERSION}). Upgrade polygrade; nothing was changed."
        )
    if not stored:
        _refuse_second_gradebook(course)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")  # its driver would commit each table alone
    nbgrader.api.Base.metadata.create_all(connection)
    if not present:  # nbgrader would do this by running an `alembic` from the PATH
        from alembic.migration import MigrationContext
        from alembic.script import ScriptDirectory

        scripts = ScriptDirectory(str(Path(nbgrader.api.__file__).with_name("alembic")))
        MigrationContext.configure(connection).stamp(scripts, "head")
    tables.ours.create_all(connection)
    if stored == 1:
        from polygrade.gradebook.migration import from_format_1

        from_format_1(course, connection)
    connection.execute(delete(tables.version))
    connection.execute(insert(tables.version).values(version=tables.FORMAT_VERSION))


def _refuse_second_gradebook(course: Course) -> None:
    """Starting afresh at another db_url would leave the course's hand marks behind."""
    usual = course.root / "gradebook.db"
    if usual == course.db_file or not usual.is_file():
        return
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(usual)) as database:
        database.execute(f"SELECT * FROM {tables.version.name}")
        if database.execute("SELECT * FROM submitted_assignment").fetchone():
            raise course.error(
                f"db_url names {_location(course)}, but this course's marks are in {usual}. "
                "Move that file there, or take db_url out"
            )
