"""Where a student stands now: automatic marks, hand marks and lateness together.

Feedback, sheets, the report and the terminal all show this one record, so they agree.
"""

from msgspec import Struct

from polygrade.model.attempt import Attempt
from polygrade.model.marks import Note, Verdict


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 4):.10g}"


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
            return "The work changed after this was marked, so it waits to be marked again."
        return "Marked by a person."

    @property
    def details(self) -> list[str]:
        """Its feedback as plain text."""
        details = [self.message, *(f"Marker's comment: {comment}" for comment in self.comments)]
        if example := self.verdict.example:
            expected = [f"Expected: {example.expected}"] if example.expected else []
            details += [f"Input: {example.call}", *expected, f"Yours: {example.got}"]
        return details + [f"{'✓' if c.passed else '✗'} {c.label}" for c in self.verdict.checks]


class Standing(Struct, frozen=True):
    student: str
    name: str
    assignment: str
    attempt: Attempt  # in a group, it may be stored under another's id
    lines: list[Line]
    notes: list[Note]
    submitted: str  # times as the course shows them, or empty
    due: str
    hours_late: float
    penalty: float
    sandbox: str
    revision: str  # changes whenever the work is graded anew
    group: str = ""

    @property
    def notebooks(self) -> list[str]:
        return list(dict.fromkeys(line.notebook for line in self.lines))

    @property
    def waiting(self) -> list[str]:
        return [line.exercise for line in self.lines if line.score is None]

    @property
    def has_marks(self) -> bool:
        return len(self.waiting) < len(self.lines)

    @property
    def earned(self) -> float:
        """So far, and before any penalty."""
        return round(sum(line.score or 0 for line in self.lines), 6)

    @property
    def so_far(self) -> float:
        return round(self.earned - self.penalty, 6)

    @property
    def total(self) -> float | None:
        return None if self.waiting else self.so_far

    @property
    def max_score(self) -> float:
        return round(sum(line.max_score for line in self.lines), 6)

    @property
    def who(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student
