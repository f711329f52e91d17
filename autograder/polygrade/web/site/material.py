"""The course's assignments as they are now. The instructor may edit them while the site runs."""

import asyncio
import contextlib
import time
from dataclasses import dataclass

from polygrade.course.compile import Catalogue, compile_course
from polygrade.course.settings import Course
from polygrade.course.surroundings import safe_surroundings
from polygrade.grader.identify import Identifier
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError
from polygrade.reports.feedback import Questions
from polygrade.system import files

_FRESH_SECONDS, _LONGEST_SECONDS = 0.2, 10.0
IDLE_FOR_EACH_SECOND = 20  # that is spent on looking for changed files


@dataclass(frozen=True)
class Material:
    course: Course
    catalogue: Catalogue
    recognisers: dict[str, tuple[Assignment, Identifier]]  # from when each last compiled
    questions: dict[str, Questions]

    @property
    def names(self) -> list[str]:
        """With those that do not compile just now."""
        return sorted([*self.catalogue.assignments, *self.catalogue.errors])

    def assignment(self, name: str) -> Assignment | None:
        return self.catalogue.assignments.get(name)


class Library:
    def __init__(self, course: Course) -> None:
        """Raises PolygradeError if the course's settings cannot be graded with."""
        self._state = _state_of(course)
        self.latest = _compiled(course)
        self._fresh_until = 0.0
        self._looking = asyncio.Lock()

    async def current(self) -> Material:
        async with self._looking:
            if time.monotonic() > self._fresh_until:
                began = time.thread_time()
                # On the loop, since a thread would queue for the interpreter at each file.
                with contextlib.suppress(FileNotFoundError):  # an editor is saving
                    if (state := _state_of(self.latest.course)) != self._state:
                        self.latest = await asyncio.to_thread(_reloaded, self.latest)
                        self._state = state
                # A course of very many files is looked at less often.
                pause = min(IDLE_FOR_EACH_SECOND * (time.thread_time() - began), _LONGEST_SECONDS)
                self._fresh_until = time.monotonic() + max(pause, _FRESH_SECONDS)
        return self.latest


def _state_of(course: Course) -> list[tuple[str, int, int]]:
    folders = course.source, course.solutions, course.checks, course.own_numbers
    paths = [
        path
        for folder in (*folders, course.exercises / "data")
        for path in files.course_files(folder).values()
    ]
    paths += filter(lambda path: path.is_file(), course.config_files)
    return [(str(path), (status := path.stat()).st_size, status.st_mtime_ns) for path in paths]


def _compiled(course: Course, before: Material | None = None) -> Material:
    course.require_supported()
    safe_surroundings(course)
    catalogue = compile_course(course)
    assignments = catalogue.assignments
    return Material(
        course,
        catalogue,
        (before.recognisers if before else {})
        | {name: (each, Identifier.beside(each)) for name, each in assignments.items()},
        {name: Questions(assignments.get(name)) for name in course.assignments},
    )


def _reloaded(before: Material) -> Material:
    """While the settings are broken, hand-ins are kept and nothing is graded."""
    try:
        return _compiled(Course.load(before.course.folder), before)
    except PolygradeError as error:
        broken = Catalogue({}, dict.fromkeys(before.names, error), before.catalogue.fingerprints)
        return Material(before.course, broken, before.recognisers, before.questions)
