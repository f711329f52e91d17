"""The class's answers to one question, in the groups that are marked as one."""

import asyncio
import hashlib
import hmac
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from polygrade.course.settings import Course
from polygrade.gradebook.book import gradebook_id
from polygrade.model.assignment import Assignment, Item
from polygrade.model.marks import Verdict
from polygrade.model.standing import Line, Standing
from polygrade.reports.alike import Kinship, Response, asked_with, kinship, read_response, works
from polygrade.web.site.marking.leases import Leases
from polygrade.workflow.publish import autograded_folder

# A person can look at only so much at once, and one write must not hold up the site.
MOST_SPELLINGS = 6
MOST_MEMBERS = 500


class Script(NamedTuple):
    """One piece of work's answer to the question."""

    student: str  # the gradebook id of the work
    authors: list[Standing]
    line: Line

    @property
    def revision(self) -> str:
        return self.authors[0].revision


class _Read(NamedTuple):
    basis: tuple[str, Verdict]
    file: tuple[int, int] | None
    kinship: Kinship


def scripts_of(pieces_of_work: list[list[Standing]], item: Item) -> list[Script]:
    """Without work that only nbgrader has graded, whose answers were never read."""
    return [
        Script(gradebook_id(authors[0].attempt.student), authors, line)
        for authors in pieces_of_work
        if authors[0].revision
        for line in authors[0].lines
        if line.exercise == item.name and line.notebook == item.notebook
    ]


class Pile:
    def __init__(self, course: Course, assignment: Assignment, item: Item) -> None:
        self._course, self.assignment, self.item = course, assignment.name, item
        self._asked = asked_with(item, assignment.items)
        self.leases = Leases()
        self.scripts: dict[str, Script] = {}
        self.changes: int | None = None  # the desk's count, when the scripts were made
        self._key = f"{course.secret}/{assignment.name}/{item.notebook}/{item.name}".encode()
        self._handles: dict[str, str] = {}
        self._students: dict[str, str] = {}
        self._read: dict[str, _Read] = {}
        self._reading = asyncio.Lock()

    def follow(self, course: Course, assignment: Assignment, item: Item) -> None:
        """The master may be edited while its answers are marked."""
        asked = asked_with(item, assignment.items)
        if (item, asked) != (self.item, self._asked):
            self._read.clear()
        self._course, self.item, self._asked = course, item, asked

    def update(self, changes: int, standings: list[Standing]) -> None:
        """A mark changes few of them, and the others' scripts stay."""
        known = {script.authors[0].student: script for script in self.scripts.values()}
        self.changes, self.scripts = changes, {}
        for authors in works(standings):
            old = known.get(authors[0].student)
            for script in (
                [old] if old and old.authors == authors else scripts_of([authors], self.item)
            ):
                self.scripts[script.student] = script
        for student in self.scripts.keys() - self._handles.keys():
            handle = hmac.new(self._key, student.encode(errors="replace"), hashlib.sha256)
            self._handles[student] = handle.hexdigest()[:16]
            self._students[self._handles[student]] = student

    def handle(self, student: str) -> str:
        """What pages call an answer. It names nobody, and is the same after a restart."""
        return self._handles[student]

    def students(self, handles: Iterable[str]) -> list[str]:
        return [self._students[handle] for handle in handles if handle in self._students]

    def path(self, script: Script) -> Path:
        return autograded_folder(self._course, script.authors[0]) / f"{self.item.notebook}.ipynb"

    def response(self, script: Script) -> Response:
        return read_response(self.path(script), self.item, self._asked, script.line.verdict)

    async def read(self, scripts: list[Script]) -> None:
        """Each graded notebook is read once, and only its digests are kept."""
        if not all(map(self._is_known, scripts)):
            async with self._reading:
                new = [script for script in scripts if not self._is_known(script)]
                await asyncio.to_thread(self._read_all, new)

    def is_as_read(self, script: Script) -> bool:
        """A regrade can change a notebook's output, and nothing else. Then it is read anew."""
        read = self._read.get(script.student)
        if read and read.file != _file_state(self.path(script)):
            self._read.pop(script.student, None)
        return self._is_known(script)

    def groups(self, scripts: Iterable[Script]) -> list[list[list[Script]]]:
        """Each is a list of spellings. Low marks come first, then large groups."""
        found: dict[object, dict[str, list[Script]]] = defaultdict(lambda: defaultdict(list))
        for script in sorted(filter(self._is_known, scripts), key=lambda s: self.handle(s.student)):
            kin, line = self._read[script.student].kinship, script.line
            mark = line.score, line.by_hand, line.extra_credit, *line.comments
            found[kin.group or script.student, mark][kin.spelling].append(script)
        groups = [group for each in found.values() for group in _within_limits(each.values())]
        return sorted(groups, key=lambda g: (g[0][0].line.score or 0, -sum(map(len, g))))

    def _is_known(self, script: Script) -> bool:
        read = self._read.get(script.student)
        return read is not None and read.basis == (script.revision, script.line.verdict)

    def _read_all(self, scripts: list[Script]) -> None:
        for script in scripts:
            basis, file = (script.revision, script.line.verdict), _file_state(self.path(script))
            self._read[script.student] = _Read(basis, file, kinship(self.response(script)))


def _within_limits(spellings: Iterable[list[Script]]) -> list[list[list[Script]]]:
    groups: list[list[list[Script]]] = []
    for members in sorted(spellings, key=len, reverse=True):
        for start in range(0, len(members), MOST_MEMBERS):
            part = members[start : start + MOST_MEMBERS]
            has_room = groups and sum(map(len, groups[-1])) + len(part) <= MOST_MEMBERS
            if not (has_room and len(groups[-1]) < MOST_SPELLINGS):
                groups.append([])
            groups[-1].append(part)
    return groups


def _file_state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
