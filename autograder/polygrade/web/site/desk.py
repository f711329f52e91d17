"""The gradebook as the site sees it: each class's standings, kept current as marks are given."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import text

from polygrade.gradebook.book import Book, gradebook_id
from polygrade.gradebook.rules import Calendar, Enrolment
from polygrade.gradebook.standings import Standings
from polygrade.gradebook.structure import sync_assignment
from polygrade.model.assignment import Assignment
from polygrade.model.standing import Standing
from polygrade.reports.feedback import Questions
from polygrade.web.site.material import Material
from polygrade.workflow.publish import (
    remove_team_pages,
    write_feedback,
    write_grades,
    write_report,
)

_PAGES_AT_A_TIME = 10


class Desk:
    """For the clerk's thread alone, while it is the only writer."""

    def __init__(self, book: Book, material: Material, enrolment: Enrolment) -> None:
        self.book, self.material, self._enrolment = book, material, enrolment
        self.changes = 0  # rises whenever a standing or a release may have changed
        self.term_changes = 0  # rises when the site changes a rule or a date
        self.outside_changes = 0  # the same, by another process
        self._classes: dict[str, dict[str, Standing]] = {}
        self._synced: set[str] = set()
        self._unpublished: dict[str, set[str]] = defaultdict(set)  # students, by assignment
        self._version: object = None

    def catch_up(self, material: Material) -> None:
        """With what the command line, formgrader or an editor has done since the last call."""
        version = self._ask_sqlite("PRAGMA data_version")
        if version != self._version or material is not self.material:
            self._version, self.material, self.book.course = version, material, material.course
            self._synced.clear()
            self.outside_changes += 1
            self._forget()

    def _forget(self) -> None:
        self._classes.clear()
        self.changes += 1

    def calendar(self, name: str) -> Calendar:
        return Calendar(self.book, name, self._enrolment)

    def standings(self, name: str) -> dict[str, Standing]:
        """By student. It changes in place, so it must not leave the clerk's thread."""
        if name not in self._classes:
            found = self._reader(name).of() if name in self.book.recorded else []
            self._classes[name] = {standing.student: standing for standing in found}
        return self._classes[name]

    def standing(self, name: str, student: str) -> Standing | None:
        """Without reading the whole class for it."""
        if name in self._classes:
            return self._classes[name].get(student)
        if name not in self.book.recorded:
            return None
        found = self._reader(name, [student]).sharing_work_with([student])
        return next((s for s in found if gradebook_id(s.student) == gradebook_id(student)), None)

    def refresh(self, name: str, students: Collection[str] | None = None) -> list[Standing]:
        """Commit a change to the work that is stored under these ids, or to anyone's."""
        self.book.commit()
        if students is None:
            self._classes.pop(name, None)
            found = list(self.standings(name).values())
        else:
            found = self._reader(name, students).sharing_work_with(students)
            known = self._classes.get(name, {})
            # A member goes by the table's spelling of their id until they have work of their own.
            if groups := {standing.group for standing in found if standing.group}:
                for student in [s for s, standing in known.items() if standing.group in groups]:
                    del known[student]
            known.update((s.student, s) for s in found)
        self._unpublished[name].update(standing.student for standing in found)
        self.changes += 1
        return found

    def refresh_terms(self, name: str, students: Collection[str] | None = None) -> None:
        """The same, after a change to rules or dates."""
        self.refresh(name, students)
        self.term_changes += 1

    def sync(self, assignment: Assignment) -> None:
        """Enter a master's cells before marks are recorded for them."""
        if assignment.name not in self._synced:
            written = self._ask_sqlite("SELECT total_changes()")
            sync_assignment(self.book, assignment)
            if written != self._ask_sqlite("SELECT total_changes()"):
                self._forget()
            self._synced.add(assignment.name)

    def publish(self) -> bool:
        """The course's files, as `polygrade grade` would leave them.

        Each call does a little, so that no hand-in waits long. Says whether it did anything.
        """
        if not self._unpublished:
            return False
        course, everyone = self.book.course, {}
        for name, students in self._unpublished.items():
            if some := [students.pop() for _ in range(min(len(students), _PAGES_AT_A_TIME))]:
                behind = [*filter(None, map(self.standings(name).get, some))]
                write_feedback(course, behind, self.material.questions.get(name) or Questions(None))
                return True
        for name in self.book.recorded:
            everyone[name] = standings = sorted(self.standings(name).values(), key=_by_student)
            if standings and name in self._unpublished:
                remove_team_pages(course, standings)
                write_report(course, name, standings)
        write_grades(course, everyone)
        self._unpublished.clear()
        return True

    def _ask_sqlite(self, count: str) -> object:
        """Another database does not tell, so its answer is new each time."""
        is_sqlite = self.book.session.get_bind().dialect.name == "sqlite"
        return self.book.session.scalar(text(count)) if is_sqlite else object()

    def _reader(self, name: str, near: Collection[str] = ()) -> Standings:
        return Standings(self.book, name, self.material.assignment(name), near)


def _by_student(standing: Standing) -> str:
    return standing.student
