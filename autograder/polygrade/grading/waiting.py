"""A zero needs proof: hold a mark that was lost to something that the grader did, or may have."""

import os
from collections.abc import Iterable
from pathlib import Path

from polygrade.course import Course
from polygrade.remedies import told_to_student
from polygrade.results import Cause, Obstacle, Outcome, Verdict

_OF_THE_SYSTEM = ("/tmp/", "/var/tmp/", "/dev/", "/proc/")


def waiting_verdict(obstacle: Obstacle) -> Verdict:
    return Verdict(Outcome.GRADER_FAULT, None, told_to_student(obstacle), obstacle=obstacle)


class Excuses:
    """Tells which of the obstacles that a child reports an ordinary kernel would not have met."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course = course
        packages = (folder.name for folder in (course.solutions, course.checks) if folder.is_dir())
        self._private_modules = {"polygrade", *packages}
        self._private = [path for path in course.private if path != course.source.resolve()]
        # Where a relative path would have started, under nbgrader and for the instructor.
        self._starts = [course.autograded / "student" / assignment, course.source / assignment]

    def first(self, obstacles: Iterable[Obstacle]) -> Obstacle | None:
        valid = [found for obstacle in obstacles if (found := self._valid(obstacle))]
        # A file that is there explains a module that is not, and a host says more than none.
        return min(
            valid,
            key=lambda o: (o.cause is not Cause.FILE or o.certain, not o.subject),
            default=None,
        )

    def _valid(self, obstacle: Obstacle) -> Obstacle | None:
        subject = obstacle.subject[:300]
        if obstacle.cause is Cause.MODULE:
            if subject.partition(".")[0] in self._private_modules:
                return None
        elif obstacle.cause is Cause.FILE:
            if "\0" in subject:
                return None
            spelt = os.path.expanduser(subject) if subject[:2] == "~/" else subject  # noqa: PTH111
            places = [Path(os.path.normpath(start / spelt)) for start in self._starts]
            present = [place for place in places if os.path.lexists(place)]
            if any(map(self._holds_answers, present or places[:1] * (subject[:1] == "/"))):
                return None
            if present:
                return Obstacle(Cause.FILE, subject, certain=False)
            if obstacle.certain and f"{subject}/".startswith(_OF_THE_SYSTEM):
                return Obstacle(Cause.REFUSAL, subject)
        return Obstacle(obstacle.cause, subject) if obstacle.certain else None

    def _holds_answers(self, place: Path) -> bool:
        """No student's own Jupyter can read these either."""
        is_master = place.suffix == ".ipynb" and place.is_relative_to(self._course.source)
        return is_master or any(map(place.is_relative_to, self._private))
