"""A room's whole state, in one SQLite file. Each change is saved before it is acknowledged."""

import itertools
import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from polygrade.model.errors import PolygradeError

Outcome = Literal["passed", "answered", "wrong", "raised", "not_attempted"]
DONE = ("passed", "answered")

# A span, so that a server in another time zone has no midnight in the middle of a class.
TODAY_SECONDS = 12 * 3600

# No vowels, which spell words, and no characters that look alike.
_CODE_CHARACTERS = "23456789bcdfghjkmnpqrstvwxz"

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS room (code TEXT NOT NULL, token TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    exercise TEXT,
    mistake TEXT,
    stuck_since REAL,
    help_since REAL,
    help_exercise TEXT
);
CREATE TABLE IF NOT EXISTS outcomes (
    person INTEGER REFERENCES people ON DELETE CASCADE,
    exercise TEXT,
    outcome TEXT NOT NULL,
    mistake TEXT,
    PRIMARY KEY (person, exercise)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS outcomes_by_exercise ON outcomes (exercise, outcome, mistake);
CREATE TABLE IF NOT EXISTS mistakes (
    person INTEGER REFERENCES people ON DELETE CASCADE,
    exercise TEXT,
    mistake TEXT,
    last_made REAL NOT NULL,
    PRIMARY KEY (person, exercise, mistake)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revealed (exercise TEXT NOT NULL UNIQUE);
"""

_PEOPLE = "SELECT id, name, exercise, mistake, stuck_since, help_since, help_exercise FROM people"


class Report(NamedTuple):
    exercise: str
    outcome: Outcome
    mistake: str | None


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    exercise: str | None
    mistake: str | None
    stuck_since: float | None
    help_since: float | None
    help_exercise: str | None


def room_file(folder: Path, new: bool) -> Path:
    """The latest room in `folder`, or a place for the next."""
    folder.mkdir(exist_ok=True)
    numbers = (path.stem.removeprefix("room-") for path in folder.glob("room-*.sqlite"))
    latest = max((int(number) for number in numbers if number.isdecimal()), default=0)
    return folder / f"room-{latest + 1 if new or not latest else latest}.sqlite"


class Store:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=0)
        try:
            self._db.executescript(_SCHEMA)
            with self._db:
                self._db.execute(
                    "INSERT INTO room SELECT ?, ? WHERE NOT EXISTS (SELECT * FROM room)",
                    (_new_code(), secrets.token_urlsafe(24)),
                )
        except sqlite3.Error as error:
            self._db.close()
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = "this room is already open in another process" if busy else error
            raise PolygradeError(f"{path}: {cause}. Pass --new for a fresh room.") from error
        code, token = self._db.execute("SELECT code, token FROM room").fetchone()
        self.code: str = code
        self.token: str = token

    def close(self) -> None:
        self._db.close()

    def person(self, key: str) -> Person | None:
        row = self._db.execute(f"{_PEOPLE} WHERE key = ?", (key,)).fetchone()
        return Person(*row) if row else None

    def people(self) -> list[Person]:
        return [Person(*row) for row in self._db.execute(_PEOPLE)]

    def names(self) -> set[str]:
        return {name for (name,) in self._db.execute("SELECT name FROM people")}

    def admit(self, key: str, name: str) -> str:
        """Add a participant, and return their name, numbered if it was taken."""
        taken = self.names()
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        free = next(each for each in itertools.chain([name], numbered) if each not in taken)
        with self._db:
            self._db.execute("INSERT INTO people (key, name) VALUES (?, ?)", (key, free))
        return free

    def erase(self, person: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM people WHERE id = ?", (person,))

    def record(self, person: int, reports: Iterable[Report], now: float) -> None:
        """Save reports. Receiving one twice changes nothing, so a sender may always retry."""
        with self._db:
            for report in reports:
                values = {"person": person, "now": now, "today": now - TODAY_SECONDS}
                # "Run All" reports every untouched exercise, which says nothing about anyone.
                if report.outcome != "not_attempted":
                    self._record(report, values | report._asdict())

    def _record(self, report: Report, values: dict[str, object]) -> None:
        changed = self._db.execute(
            """INSERT INTO outcomes VALUES (:person, :exercise, :outcome, :mistake)
            ON CONFLICT DO UPDATE SET outcome = :outcome, mistake = :mistake
            WHERE outcome != :outcome OR mistake IS NOT :mistake""",
            values,
        ).rowcount
        if report.outcome not in DONE:
            self._db.execute(
                """UPDATE people SET exercise = :exercise, mistake = :mistake,
                stuck_since = iif(stuck_since > :today, stuck_since, :now) WHERE id = :person""",
                values,
            )
        elif changed:
            # Only a new success is progress: running an earlier check again leaves one stuck.
            self._db.execute(
                """UPDATE people SET exercise = :exercise, mistake = NULL, stuck_since = NULL,
                help_since = iif(help_exercise = :exercise AND :outcome = 'passed',
                                 NULL, help_since)
                WHERE id = :person""",
                values,
            )
        if report.mistake:
            self._db.execute(
                "REPLACE INTO mistakes VALUES (:person, :exercise, :mistake, :now)", values
            )

    def raise_hand(self, person: int, exercise: str | None, now: float) -> int:
        """Return the place in the queue, which asking again does not lose."""
        values = {"person": person, "exercise": exercise, "now": now, "today": now - TODAY_SECONDS}
        with self._db:
            self._db.execute(
                """UPDATE people SET help_since = iif(help_since > :today, help_since, :now),
                help_exercise = coalesce(:exercise, iif(stuck_since > :today, exercise, NULL))
                WHERE id = :person""",
                values,
            )
        (place,) = self._db.execute(
            """SELECT count(*) FROM people WHERE help_since > :today
            AND help_since <= (SELECT help_since FROM people WHERE id = :person)""",
            values,
        ).fetchone()
        return int(place)

    def helped(self, person: int) -> None:
        with self._db:
            self._db.execute(
                "UPDATE people SET help_since = NULL, stuck_since = NULL WHERE id = ?", (person,)
            )

    def reveal(self, exercise: str, shown: bool) -> None:
        with self._db:
            self._db.execute("DELETE FROM revealed WHERE exercise = ?", (exercise,))
            if shown:
                self._db.execute("INSERT INTO revealed VALUES (?)", (exercise,))

    def revealed(self) -> list[str]:
        """Latest first."""
        rows = self._db.execute("SELECT exercise FROM revealed ORDER BY rowid DESC")
        return [exercise for (exercise,) in rows]

    def outcomes(self, exercise: str) -> list[tuple[int, Outcome, str | None]]:
        """Each person's latest outcome and mistake."""
        return self._db.execute(
            "SELECT person, outcome, mistake FROM outcomes WHERE exercise = ?", (exercise,)
        ).fetchall()

    def mistakes(self, now: float) -> list[tuple[str, str, int]]:
        """Exercise, mistake and how many people made it today, commonest first."""
        return self._db.execute(
            """SELECT exercise, mistake, count(*) AS people FROM mistakes WHERE last_made > ?
            GROUP BY exercise, mistake ORDER BY people DESC, exercise, mistake""",
            (now - TODAY_SECONDS,),
        ).fetchall()


def _new_code() -> str:
    return "-".join("".join(secrets.choice(_CODE_CHARACTERS) for _ in range(4)) for _ in range(2))
