"""What grading finds out. These records are stored, so fields are only ever added."""

from enum import StrEnum

from msgspec import Struct


class Outcome(StrEnum):
    PASSED = "passed"
    WRONG = "wrong"
    RAISED = "raised"
    OUT_OF_TIME = "out of time"
    OUT_OF_MEMORY = "out of memory"
    CRASHED = "crashed"
    NOT_ATTEMPTED = "not attempted"
    FOR_A_PERSON = "marked by a person"
    UNREADABLE = "unreadable"
    GRADER_FAULT = "grader fault"


class Stopped(Exception):
    """Student code hit a limit or took its process down."""

    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


class Cause(StrEnum):
    """Why code that may be right could not run here."""

    MODULE = "module"
    PROGRAM = "program"
    FILE = "file"
    ABSENT_FILE = "absent file"
    SPELLING = "spelling"
    VARIABLE = "variable"
    NETWORK = "network"
    REFUSAL = "refusal"
    RESERVATION = "reservation"
    TIMING = "timing"
    KERNEL = "kernel"
    GRADER = "grader"


class Obstacle(Struct, frozen=True, omit_defaults=True):
    cause: Cause
    subject: str  # the module, the path, the host or the error
    certain: bool = True  # otherwise it matters only if the grader's machine has that thing


class Check(Struct, frozen=True):
    label: str
    weight: float
    passed: bool
    message: str = ""


class Example(Struct, frozen=True):
    """The smallest input that failed."""

    call: str
    expected: str
    got: str


class Verdict(Struct, frozen=True, omit_defaults=True):
    outcome: Outcome
    share: float | None  # of the cell's points; None waits for a person
    message: str
    mistake: str | None = None
    checks: list[Check] = []
    example: Example | None = None
    missing_name: str = ""  # a name that was used before it was defined
    obstacle: Obstacle | None = None  # why the mark waits


def fault_verdict(reason: object) -> Verdict:
    return Verdict(
        Outcome.GRADER_FAULT, None, f"Grader fault, not yours: {str(reason).rstrip('.')}."
    )


class Mark(Struct, frozen=True):
    notebook: str
    exercise: str
    max_score: float
    score: float | None
    verdict: Verdict
    answer_digest: str = ""


class Note(Struct, frozen=True):
    """Something for the instructor to look at."""

    kind: str  # repaired, order, unreadable, missing, accident, fault or ignored
    text: str


class Result(Struct, frozen=True):
    student: str
    assignment: str
    marks: list[Mark]
    notes: list[Note] = []
    unanswered: list[tuple[str, str]] = []  # notebook and answer cell
    sandbox: str = ""
    work_digest: str = ""
    grader_digest: str = ""  # empty after a fault, so that the next run tries again
