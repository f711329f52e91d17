"""A record of every change to a mark, for appeals."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from polygrade.record import tables
from polygrade.record.gradebook import Book


@dataclass(frozen=True)
class Change:
    assignment: str
    student: str
    exercise: str  # empty for the whole submission
    old: float | None
    new: float | None
    reason: str


def log_changes(book: Book, changes: list[Change]) -> None:
    now = datetime.now(UTC).replace(tzinfo=None)
    book.add(tables.history, [{"at": now, **asdict(change)} for change in changes])
