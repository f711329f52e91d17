"""A zero needs proof: hold a mark that was lost to something that the grader did, or may have."""

import os
from collections.abc import Iterable
from pathlib import Path

from polygrade import PACKAGE, TEMPLATE
from polygrade.model.assignment import Surroundings
from polygrade.model.marks import Outcome, Verdict
from polygrade.model.obstacles import Cause, Obstacle, told_to_student
from polygrade.system.software import POLYCHECK

_OF_THE_SYSTEM = ("/tmp/", "/var/tmp/", "/dev/", "/proc/")


def waiting_verdict(obstacle: Obstacle) -> Verdict:
    return Verdict(Outcome.GRADER_FAULT, None, told_to_student(obstacle), obstacle=obstacle)


class Excuses:
    """Tells which of the obstacles that a child reports an ordinary kernel would not have met."""

    def __init__(self, around: Surroundings, assignment: str) -> None:
        root, self._source = Path(around.root), Path(around.source)
        self._courses = (root, TEMPLATE)
        packages = (root / "solutions", root / "autograder" / "checks")
        self._private_modules = {"polygrade", *(p.name for p in packages if p.is_dir())}
        self._private = [Path(place) for place in around.private if place != around.source]
        self._private += [PACKAGE, POLYCHECK]  # which a traceback or a warning tries to quote
        # Where a relative path would have started, under nbgrader and for the instructor.
        self._starts = [root / "autograded" / "student" / assignment, self._source / assignment]

    def first(self, obstacles: Iterable[Obstacle]) -> Obstacle | None:
        valid = [found for obstacle in obstacles if (found := self._valid(obstacle))]
        return min(valid, key=_vagueness, default=None)

    def _valid(self, obstacle: Obstacle) -> Obstacle | None:
        cause, subject, certain = obstacle.cause, obstacle.subject[:300], obstacle.certain
        if cause is Cause.MODULE and subject.partition(".")[0] in self._private_modules:
            return None
        if cause is Cause.FILE:
            present = self._present(subject)
            if any(map(self._holds_answers, present or [Path(subject)])):
                return None
            if not present:
                is_refused = f"{subject}/".startswith(_OF_THE_SYSTEM)
                cause = Cause.REFUSAL if is_refused else Cause.ABSENT_FILE
            certain |= bool(present)
        elif cause is Cause.VARIABLE:
            certain |= subject in os.environ
        return Obstacle(cause, subject) if certain else None

    def _present(self, path: str) -> list[Path]:
        """What a path would have led to outside the sandbox."""
        spelt = Path.home() / path[2:] if path.startswith("~/") else path
        places = (os.path.normpath(start / spelt) for start in self._starts)
        return [Path(place) for place in places if os.path.lexists(place)]

    def _holds_answers(self, place: Path) -> bool:
        """No student's own Jupyter can read these either."""
        is_master = place.suffix == ".ipynb" and place.is_relative_to(self._source)
        return is_master or place in self._courses or any(map(place.is_relative_to, self._private))


def _vagueness(obstacle: Obstacle) -> tuple[bool, bool]:
    """A file that is there explains a module that is not, and a host says more than none."""
    return obstacle.cause is not Cause.FILE, not obstacle.subject
