"""What goes to a worker, and where workers can be had."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from polygrade.model.assignment import Assignment
from polygrade.model.marks import Graded
from polygrade.sandbox.settings import Sandbox


@dataclass(frozen=True)
class Job:
    student: str
    assignment: str
    files: dict[str, Path]
    seed: str
    known_as: tuple[str, ...] = ()  # the ids that its students may have typed for their numbers

    @property
    def key(self) -> tuple[str, str]:
        return self.assignment, self.student


class Runner(Protocol):
    """Somewhere to grade: this machine's cores, or a cluster."""

    sandbox: Sandbox

    def grade(
        self,
        assignments: dict[str, Assignment],
        jobs: list[Job],
        before_slow_ones: Callable[[int], None] | None = None,
    ) -> Iterator[tuple[Job, Graded]]:
        """Exactly one result for each job, in any order.

        A runner may leave slow jobs to the end, and tell `before_slow_ones` how many they are.
        """

    def close(self) -> None: ...


class Pool(Protocol):
    """Graders that stay warm for work that comes singly. Any thread may call it."""

    @property
    def width(self) -> int:
        """How many jobs it can do at once at full speed."""

    def grade(self, job: Job) -> Graded:
        """Raises PolygradeError if nothing can be graded just now."""

    def close(self) -> None: ...
