"""What passes between a learning platform's files and the rest of the grader."""

from dataclasses import dataclass, field

from polygrade.model.attempt import HandIn, Skipped


@dataclass
class Download:
    """A platform's zip, a folder or one notebook, as a list of who handed in what."""

    hand_ins: list[HandIn] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    platform: str = ""  # if it is a platform's, and so for one assignment
    title: str = ""
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Total:
    """One student's grade, on its way into a sheet."""

    student: str
    name: str
    score: float | None  # None while it waits for a person
    max_score: float
    exported: tuple[float, ...] = ()  # what we have written for them before, as shares

    @property
    def who(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student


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
    notes: list[str]
    exported: dict[str, tuple[float, ...]]  # for each student whose cell was written

    @property
    def filled(self) -> int:
        return len(self.exported)


@dataclass(frozen=True)
class Returned:
    """One student's feedback: HTML pages by file name, and the same as a notebook."""

    student: str
    origin: dict[str, str]
    pages: dict[str, bytes]
    notebook: bytes
