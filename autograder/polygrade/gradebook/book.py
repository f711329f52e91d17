"""nbgrader's gradebook, with bulk statements for what it would commit row by row."""

import functools
import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import Engine, Table, delete, insert, select, update
from sqlalchemy.orm import Session

from polygrade.course.settings import Course
from polygrade.gradebook import tables
from polygrade.model.names import MOST_NAMES

_LOOKALIKES = str.maketrans('<>"', "‹›”")


@functools.lru_cache(MOST_NAMES)
def gradebook_id(student: str) -> str:
    """Formgrader puts ids and names into its pages as they are, and nbgrader's CSV too."""
    return re.sub(r"^(?=[=+@-])", "_", student.translate(_LOOKALIKES))


def as_json(record: object) -> str:
    return msgspec.json.encode(record).decode()


def now() -> datetime:
    """The gradebook keeps every time in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


class Book:
    def __init__(self, course: Course, engine: Engine) -> None:
        self.course = course
        self._engine = engine
        self.session = Session(engine)

    def close(self) -> None:
        self.session.close()
        self._engine.dispose()

    def rows(self, table: Table, **equal: Any) -> list[Any]:
        return list(self.session.execute(select(table).filter_by(**equal)))

    @property
    def recorded(self) -> list[str]:
        """The course's assignments that are in the gradebook."""
        names = {row.name for row in self.rows(tables.assignments)}
        return sorted(names.intersection(self.course.assignments))

    def assignment(self, name: str) -> Any:
        """Its row alone. nbgrader's own object counts every submission when it is loaded."""
        return self.session.execute(select(tables.assignments).filter_by(name=name)).one()

    def open_assignment(self, name: str) -> Any:
        """Its row, which is added if there is none."""
        if not self.rows(tables.assignments, name=name):
            course = self.course.setting("CourseDirectory.course_id", "") or "default_course"
            if not self.rows(tables.courses, id=course):
                self.add(tables.courses, [{"id": course}])
            self.add(tables.assignments, [{"name": name, "course_id": course}])
        return self.assignment(name)

    def rows_among(self, table: Table, **among: Collection[str]) -> list[Any]:
        conditions = (table.c[name].in_(list(values)) for name, values in among.items())
        return list(self.session.execute(select(table).where(*conditions)))

    def add(self, table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.session.execute(insert(table), rows)

    def put(self, table: Table, **row: Any) -> None:
        """Insert a row, in place of the one with the same key."""
        self.remove(table, **{column.name: row[column.name] for column in table.primary_key})
        self.add(table, [row])

    def change(self, table: Table, row: Any, **values: Any) -> None:
        """Update a row that was read, if any value differs."""
        if any(getattr(row, name) != value for name, value in values.items()):
            key = {column.name: getattr(row, column.name) for column in table.primary_key}
            self.session.execute(update(table).filter_by(**key).values(**values))

    def remove(self, table: Table, **equal: Any) -> None:
        self.session.execute(delete(table).filter_by(**equal))

    def commit(self) -> None:
        self.session.commit()
