"""Groups, whose members hand in one piece of work between them."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import msgspec
from sqlalchemy import select

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, as_json
from polygrade.gradebook.history import Change, log_changes
from polygrade.model.attempt import Attempt, Member
from polygrade.model.names import MOST_NAMES, id_key, may_be_one_person, spellings, squashed


def save_members(book: Book, assignment: str, members: list[Member]) -> list[Change]:
    """Returns who has changed group, and so whose marks move."""
    before = {
        m.student: m.group for team in load_groups(book, assignment).members.values() for m in team
    }
    after = {member.student: member for member in members}
    changes = []
    for student in sorted(before.keys() | after.keys()) if before else ():
        old, new = before.get(student), after[student].group if student in after else None
        if old != new:
            reason = f"now in {new or 'no group'}, not in {old or 'none'}"
            changes.append(Change(assignment, student, "group", None, None, reason))
    log_changes(book, [replace(change, student=as_member(change.student)) for change in changes])
    book.remove(tables.members, assignment=assignment)
    rows = [{"student": student, "member": as_json(member)} for student, member in after.items()]
    book.add(tables.members, [{"assignment": assignment} | row for row in rows])
    return changes


def as_member(student: str) -> str:
    """A member's id in the history, where the same number may be a team's."""
    return f"member/{student}"


def load_groups(book: Book, assignment: str) -> "Groups":
    query = select(tables.members.c.member).filter_by(assignment=assignment)
    return _decoded(tuple(book.session.scalars(query).all()))


@functools.lru_cache(16)  # the site asks many times for each hand-in
def _decoded(members: tuple[str, ...]) -> "Groups":
    return Groups(msgspec.json.decode(member, type=Member) for member in members)


@functools.lru_cache(MOST_NAMES)
def as_in_a_zip(group: str) -> str:
    """A group's name without what Moodle takes out of a file's."""
    cleaned = re.sub(r"[\x00-\x1f&<>\"`|':\\/]", "", group.replace("_", " "))
    return " ".join(unicodedata.normalize("NFC", cleaned).split())


class Groups:
    def __init__(self, members: Iterable[Member]) -> None:
        self.members: dict[str, list[Member]] = defaultdict(list)
        self._teams: dict[str, set[str]] = defaultdict(set)
        self._ids: dict[str, list[Member]] = defaultdict(list)
        self._names: dict[str, list[Member]] = defaultdict(list)
        for member in members:
            self.members[member.group].append(member)
            self._teams[as_in_a_zip(member.group)].add(member.group)
            for key in {id_key(each) for each in (member.student, *member.aliases)}:
                self._ids[key].append(member)
            for key in set(spellings(member.name)):
                self._names[key].append(member)
        # The platform's own list has every team, so work that fits none is nobody's.
        self.are_the_platforms = any(m.is_platforms for team in self.members.values() for m in team)

    def group_of(self, attempt: Attempt) -> tuple[str, Member | None]:
        """The group that handed it in, if that is certain, and under which member's id."""
        if attempt.receipt:
            return self.group_by_id(attempt.student, attempt.name)
        if len(teams := self._teams.get(as_in_a_zip(attempt.name or attempt.student), ())) == 1:
            return min(teams), None
        found = self._ids.get(id_key(attempt.student), [])
        if attempt.platform == "moodle":  # the number may be a group's, or this assignment's own
            found = [member for member in found if self._is_named(member, attempt)]
        if not (found or self.are_the_platforms):
            found = self._names.get(squashed(attempt.name), [])
        return (found[0].group, found[0]) if len(found) == 1 else ("", None)

    def group_by_id(self, student: str, name: str) -> tuple[str, Member | None]:
        """For someone who has signed in. A namesake must not get into the group's work."""
        found = [m for m in self._ids.get(id_key(student), []) if may_be_one_person(m.name, name)]
        return (found[0].group, found[0]) if len(found) == 1 else ("", None)

    def ids_of(self, attempt: Attempt) -> tuple[str, ...]:
        """All that is known to name its student, or a member of their group."""
        return self.ids_in(self.group_of(attempt)[0], attempt.student, attempt.name)

    def ids_in(self, group: str, student: str, name: str) -> tuple[str, ...]:
        team = self.members.get(group, [])
        ids = [student, *(each for m in team for each in (m.student, *m.aliases))]
        return tuple(filter(None, [*ids, name]))

    @staticmethod
    def _is_named(member: Member, attempt: Attempt) -> bool:
        """Before 4.1, Moodle names each member's copy `Group-Member`."""
        in_team = as_in_a_zip(attempt.name).startswith(f"{as_in_a_zip(member.group)}-")
        is_nameless = not (member.name or member.is_platforms)
        return in_team or is_nameless or squashed(attempt.name) in spellings(member.name)
