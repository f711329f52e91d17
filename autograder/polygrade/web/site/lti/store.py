"""lti.sqlite: records by key, read once and written through."""

import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from polygrade.platforms.lti.registration import Registration
from polygrade.web.plumbing.database import open_database
from polygrade.web.site.lti.records import Delivery, Membership, PlatformCourse, PlatformLink

_FIRST_TABLE = """
CREATE TABLE records (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (kind, key)
);
"""

Record = TypeVar("Record", bound=msgspec.Struct)


class RecordShelf(Mapping[str, Record], Generic[Record]):
    def __init__(self, database: sqlite3.Connection, kind: str, shape: type[Record]) -> None:
        self._db, self._kind = database, kind
        rows = database.execute(
            "SELECT key, record FROM records WHERE kind = ? ORDER BY rowid", (kind,)
        )
        self._records = {key: msgspec.json.decode(text, type=shape) for key, text in rows}

    def __getitem__(self, key: str) -> Record:
        return self._records[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def save(self, records: Mapping[str, Record | None]) -> None:
        """All or none. None removes a record."""
        changes = {key: new for key, new in records.items() if new != self._records.get(key)}
        with self._db:
            for key, new in changes.items():
                if new is None:
                    self._db.execute(
                        "DELETE FROM records WHERE kind = ? AND key = ?", (self._kind, key)
                    )
                else:
                    self._db.execute(
                        """INSERT INTO records VALUES (?, ?, ?)
                        ON CONFLICT (kind, key) DO UPDATE SET record = excluded.record""",
                        (self._kind, key, msgspec.json.encode(new).decode()),
                    )
        for key, new in changes.items():
            if new is None:
                del self._records[key]
            else:
                self._records[key] = new

    def change(self, key: str, **fields: object) -> None:
        self.save({key: msgspec.structs.replace(self[key], **fields)})


class LtiStore:
    def __init__(self, path: Path) -> None:
        self._db = database = open_database(path, (_FIRST_TABLE,))
        self.platforms = RecordShelf(database, "platform", Registration)
        self.courses = RecordShelf(database, "course", PlatformCourse)
        self.links = RecordShelf(database, "link", PlatformLink)
        self.members = RecordShelf(database, "member", Membership)
        self.outbox = RecordShelf(database, "delivery", Delivery)

    def platform_of(self, course_key: str) -> Registration | None:
        """None unless the course is connected, by a deployment that is still registered."""
        course = self.courses.get(course_key)
        if not (course and course.is_connected):
            return None
        platform = self.platforms.get(course.platform)
        return platform if platform and course.deployment in platform.deployments else None

    def live_links(self) -> dict[str, PlatformLink]:
        return {key: link for key, link in self.links.items() if self.platform_of(link.course)}

    def students_in(self, course_key: str) -> dict[int, str]:
        """The platform's id for each student's account."""
        return {
            member.account: member.user.subject
            for member in self.members.values()
            if member.account and not member.is_staff and course_key in member.courses
        }

    def failures(self) -> int:
        return sum(bool(delivery.cause) for delivery in self.outbox.values())

    def unconfirmed(self) -> int:
        return sum(not (member.is_staff or member.account) for member in self.members.values())

    def close(self) -> None:
        self._db.close()
