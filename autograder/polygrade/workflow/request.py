"""What a run of the grader is asked to do, and what it has to tell."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from polygrade.model.attempt import Skipped
from polygrade.model.standing import Standing

if TYPE_CHECKING:  # it loads the database, and a request is made before that is worth waiting for
    from polygrade.gradebook.history import Change


@dataclass(frozen=True)
class GradeRequest:
    """Without a path, what is in submitted/."""

    path: Path | None = None
    assignment: str | None = None
    student: str | None = None
    force: bool = False
    roster: Path | None = None
    groups: Path | None = None
    only_new: bool = False  # leave out students who have work in submitted/


@dataclass
class Summary:
    standings: list[Standing] = field(default_factory=list)  # of those who were asked for
    everyone: list[Standing] = field(default_factory=list)  # in the same assignments
    notices: list[str] = field(default_factory=list)
    graded: int = 0
    unchanged: int = 0
    moved: list["Change"] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)  # student, and why no assignment fits
    stopped: dict[str, str] = field(default_factory=dict)  # assignment, and why it is not graded
