"""What passes between a learning platform's files and the rest of the grader."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Skipped:
    """A file that is not graded as it came, and why."""

    file: str
    status: Literal["superseded", "ignored"]
    reason: str


@dataclass(frozen=True)
class Attempt:
    """What one student handed in at one time."""

    student: str  # the platform's id, safe as a folder name
    name: str
    submitted_at: datetime | None  # naive, on the platform's clock
    late: bool  # the platform's own flag
    files: dict[str, Path]  # by the student's own file names
    origin: dict[str, str]  # what the feedback zip needs


@dataclass(frozen=True)
class Download:
    platform: str
    title: str | None
    attempts: list[Attempt]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Mark:
    student: str
    name: str
    score: float | None  # None while it waits for a person
    max_score: float


@dataclass(frozen=True)
class Enrolled:
    """A row of a roster or grade sheet. The platform's own id comes first."""

    ids: tuple[str, ...]
    name: str


@dataclass(frozen=True)
class Filled:
    content: bytes
    platform: str
    column: str
    filled: int
    notes: list[str]


@dataclass(frozen=True)
class Returned:
    """One student's feedback: HTML pages by file name, and the same as a notebook."""

    student: str
    origin: dict[str, str]
    pages: dict[str, bytes]
    notebook: bytes
