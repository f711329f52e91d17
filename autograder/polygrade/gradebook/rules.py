"""An assignment's rules on the course site, and where they leave one student."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
from sqlalchemy import select

from polygrade.gradebook import deadlines, tables
from polygrade.gradebook.book import Book, as_json, gradebook_id
from polygrade.gradebook.deadlines import Policy
from polygrade.gradebook.groups import load_groups
from polygrade.model.attempt import Member
from polygrade.model.names import Names, id_key, spellings, squashed
from polygrade.model.rules import SiteRules

# Each student's id and name, by the `id_key` of that id.
Enrolment = Mapping[str, tuple[str, str]]


def load_rules(book: Book, assignment: str) -> SiteRules:
    rows = book.rows(tables.rules, assignment=assignment)
    return msgspec.json.decode(rows[0].rules, type=SiteRules) if rows else SiteRules()


def save_rules(book: Book, assignment: str, rules: SiteRules) -> None:
    book.put(tables.rules, assignment=assignment, rules=as_json(rules))


@dataclass(frozen=True)
class Window:
    """When one student may hand in, and from when they see their final marks."""

    rules: SiteRules
    policy: Policy
    due: datetime | None  # with their extension
    is_extended: bool
    is_closed: bool
    team: tuple[str, ...]  # the ids whose hand-ins are theirs too, with their own
    member: Member | None
    known_as: tuple[str, ...]

    def is_visible(self, at: datetime) -> bool:
        return self.rules.is_listed and (self.rules.opens or at) <= at

    def is_late(self, at: datetime) -> bool:
        return bool(self.due and at > self.due + timedelta(minutes=self.policy.grace_minutes))

    def is_released(self, at: datetime) -> bool:
        """Feedback gives answers away, so it waits for as long as an extension runs."""
        has_time = self.is_extended and not self.is_late(at)
        return bool(self.rules.released) and not has_time

    def is_spent(self, used: int) -> bool:
        """Whether that many hand-ins leave no attempt."""
        return bool(self.rules.attempts and used >= self.rules.attempts)

    def why_shut(self, at: datetime) -> str:
        if self.is_released(at):
            return "Its marks have been released, so it takes no more work."
        if self.is_closed:
            return "It is closed."
        if self.due and self.is_late(at) and not self.rules.takes_late:
            return f"It was due {self.policy.show(self.due)}, and takes no late work."
        return ""


class Calendar:
    """One assignment's dates. Reading them writes nothing, and so needs no lock."""

    def __init__(self, book: Book, assignment: str, enrolled: Enrolment) -> None:
        self._enrolled = enrolled
        self.rules = load_rules(book, assignment)
        if book.course.setting("ExchangeCollect.before_duedate", False):
            self.rules = msgspec.structs.replace(self.rules, takes_late=False)
        self.policy = deadlines.load_policy(book, assignment)
        query = select(tables.assignments.c.duedate).filter_by(name=assignment)
        self.due: datetime | None = book.session.scalar(query)
        self.is_closed = bool(deadlines.closed_at(book, assignment))
        self._groups = load_groups(book, assignment)
        self._extensions: dict[str, list[tuple[str, timedelta]]] = defaultdict(list)
        if self.due:
            for row in book.rows(tables.extensions, assignment=assignment):
                granted = row.student, deadlines.extension_of(row, self.due)
                for key in {squashed(row.student), *spellings(row.student)}:
                    self._extensions[key].append(granted)

    def window(self, student: str, name: str) -> Window:
        group, own = self._groups.group_by_id(student, name)
        members = self._groups.members.get(group, [])
        listed = (
            self._enrolled.get(id_key(each)) for m in members for each in (m.student, *m.aliases)
        )
        team = {s: n for s, n in filter(None, listed) if self._groups.group_by_id(s, n)[0] == group}
        names = {member.student: member.name for member in members} | team | {student: name}
        extension = self._extension(group, names)
        rules = self.rules
        if rules.attempts:
            extra = max(rules.extra_attempts.get(each, 0) for each in (student, *team))
            rules = msgspec.structs.replace(rules, attempts=rules.attempts + extra)
        return Window(
            rules,
            self.policy,
            self.due and self.due + extension,
            bool(extension),
            self.is_closed,
            tuple(sorted({student, *team})),
            own,
            self._groups.ids_in(group, student, name),
        )

    def strangers(self) -> list[str]:
        """The members of groups whose ids are no student's."""
        members = (member for team in self._groups.members.values() for member in team)
        return [
            member.student
            for member in members
            if self._enrolled.keys().isdisjoint(map(id_key, (member.student, *member.aliases)))
        ]

    def _extension(self, group: str, names: dict[str, str]) -> timedelta:
        """It may have been granted by an id, by a name or for the group."""
        keys = {squashed(text) for text in (group, *names, *names.values()) if text}
        ids = {gradebook_id(each).casefold() for each in names}
        return max(
            (
                time
                for key in keys
                for typed, time in self._extensions.get(key, ())
                if typed.casefold() in ids or typed == group or Names(names).find(typed)
            ),
            default=timedelta(0),
        )
