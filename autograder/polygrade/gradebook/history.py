"""A record of every change to a mark, for appeals."""

from dataclasses import asdict, dataclass

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, now
from polygrade.model.standing import points


@dataclass(frozen=True)
class Change:
    assignment: str
    student: str
    exercise: str  # empty for the whole submission
    old: float | None
    new: float | None
    reason: str

    @property
    def in_words(self) -> str:
        if self.old is self.new is None:
            return f"{self.student}, {self.exercise}: {self.reason}"
        move = f"{points(self.old)} → {points(self.new)}"
        if not self.exercise:
            return f"{self.student}, {self.reason}: {move}"
        return f"{self.student}, {self.exercise}: {move} ({self.reason})"


def log_changes(book: Book, changes: list[Change]) -> None:
    book.add(tables.history, [{"at": now(), **asdict(change)} for change in changes])
