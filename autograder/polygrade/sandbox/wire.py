"""The messages between the grader and a child. Whatever a child sends is hostile input."""

import hashlib
from enum import StrEnum
from typing import Any, Literal

from msgspec import DecodeError, Struct, msgpack

from polycheck.allowance import BYTES_PER_CELL, Allowance
from polycheck.rules import Rules
from polygrade.model import limits
from polygrade.model.obstacles import Obstacle

HEADER_BYTES = 4
READY = b"ready"
HEAD_START_FILE = "head-start"  # in a lane's folder
# A child that cannot reply any more says why by its exit code.
EXIT_OUT_OF_MEMORY, EXIT_OUR_FAULT = 86, 87


class CellRole(StrEnum):
    """Whose cell it is."""

    STUDENT = "student"
    GIVEN = "given"
    TEST = "test"


class RunCell(Struct, tag=True):
    ticket: int
    source: str
    role: CellRole
    # With these, each picture has its figure's digest and a colon before it. It is left out if
    # the digest's seal is here, and a seal does not give the digest away.
    figures: list[str] | None = None


class CallFunction(Struct, tag=True):
    ticket: int
    name: str
    cases: list[Any]
    rules: Rules
    cells: int  # in the right results
    lent: list[str]  # earlier exercises that the reference stands in for


class FetchValue(Struct, tag=True):
    ticket: int
    name: str


class Target(Struct):
    case: Any
    expected: dict[str, Any]  # as `observe` gives it: by mistake, and the right one under ""
    rules: Rules


class FindFix(Struct, tag=True):
    """Sent only once the exercise has its mark, since it holds right results."""

    ticket: int
    name: str
    targets: list[Target]


class Loan(Struct, tag=True):
    """The reply to Borrow."""

    result: Any


class Stream(Struct, tag=True):
    name: Literal["stdout", "stderr"]
    text: str


class Display(Struct, tag=True):
    data: dict[str, str]
    is_result: bool = False


class Error(Struct, tag=True):
    name: str
    message: str
    cell_line: int = 0  # in the cell that was run
    line: int = 0  # in the student's code
    source: str = ""
    passed_over: bool = False  # the cell carried on


Output = Stream | Display | Error


class CellRan(Struct, tag=True):
    ticket: int
    outputs: list[Output]
    error: Error | None = None
    value: bool | float | None = None  # the last expression, if it can be a score
    value_is_numpy: bool = False
    complaint: str = ""  # what the instructor's own code wrote to stderr
    obstacles: list[Obstacle] = []
    starved: bool = False  # the memory limit is still used up

    @property
    def is_clean(self) -> bool:
        return not (self.error or self.obstacles)


class Answered(Struct, tag=True):
    ticket: int
    values: list[Any] | None  # None if the name is not defined
    obstacles: list[Obstacle] = []
    starved: bool = False
    stderr: str = ""


class Borrow(Struct, tag=True):
    ticket: int
    name: str
    arguments: Any  # packed (positional, keywords)


Request = RunCell | CallFunction | FetchValue | FindFix
Reply = CellRan | Answered | Borrow

_replies = msgpack.Decoder(Reply)
requests = msgpack.Decoder(Request | Loan)


def seal(figure_digest: str) -> str:
    return hashlib.sha256(figure_digest.encode()).hexdigest()


def frame(message: Struct) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body


def largest_reply(request: Request) -> int:
    """In bytes. Only the course's own data can make room for a larger one."""
    cells = Allowance.beside(request.cells).cells if isinstance(request, CallFunction) else 0
    return limits.MESSAGE_BYTES + cells * BYTES_PER_CELL


def take_reply(received: bytearray, most_bytes: int = limits.MESSAGE_BYTES) -> Reply | None:
    """Remove and decode the first whole message, if any. Raises ValueError on garbage."""
    if len(received) < HEADER_BYTES:
        return None
    end = HEADER_BYTES + int.from_bytes(received[:HEADER_BYTES])
    if end > most_bytes:
        raise ValueError("message too large")
    if len(received) < end:
        return None
    body = received[HEADER_BYTES:end]
    del received[:end]
    try:
        reply: Reply = _replies.decode(body)
    except (DecodeError, RecursionError, TypeError, OverflowError) as error:
        raise ValueError("malformed message") from error
    return reply
