"""Where a student stands now: automatic marks, hand marks and lateness together.

Feedback, sheets, the report and the terminal all show this one record, so they agree.
"""

from msgspec import Struct

from polygrade.results import Note, Verdict


class Line(Struct, frozen=True):
    notebook: str
    exercise: str
    max_score: float
    score: float | None  # None while it waits for a person
    by_hand: bool
    verdict: Verdict
    comments: list[str]

    @property
    def message(self) -> str:
        if not self.by_hand:
            return self.verdict.message
        if self.score is None:
            return "The answer changed after it was marked, and waits to be marked again."
        return "Marked by a person."


class Standing(Struct, frozen=True):
    student: str
    name: str
    assignment: str
    lines: list[Line]
    notes: list[Note]
    submitted: str  # times as the course shows them, or empty
    due: str
    hours_late: float
    penalty: float
    sandbox: str

    @property
    def waiting(self) -> list[str]:
        return [line.exercise for line in self.lines if line.score is None]

    @property
    def earned(self) -> float:
        """So far, and before any penalty."""
        return round(sum(line.score or 0 for line in self.lines), 6)

    @property
    def total(self) -> float | None:
        return None if self.waiting else round(self.earned - self.penalty, 6)

    @property
    def max_score(self) -> float:
        return round(sum(line.max_score for line in self.lines), 6)

    @property
    def who(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student
