"""What goes to a worker, and what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from polygrade.master import Master
from polygrade.results import Result
from polygrade.run.settings import Sandbox


@dataclass(frozen=True)
class Request:
    """What to grade. Without a path, what is in submitted/."""

    path: Path | None = None
    assignment: str | None = None
    student: str | None = None
    force: bool = False


@dataclass(frozen=True)
class Job:
    student: str
    assignment: str
    files: dict[str, Path]
    work_digest: str = ""
    grader_digest: str = ""


@dataclass(frozen=True)
class Graded:
    result: Result
    notebooks: dict[str, bytes]  # the autograded ones, by name


class Runner(Protocol):
    """Somewhere to grade: this machine's cores, or a cluster."""

    sandbox: Sandbox

    def grade(self, masters: dict[str, Master], jobs: list[Job]) -> Iterator[Graded]:
        """Exactly one result for each job, in any order."""

    def close(self) -> None: ...
