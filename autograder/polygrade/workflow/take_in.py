"""Find the work that a request names, and enter what is new as attempts."""

import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from polygrade.course.compile import Catalogue, compile_course
from polygrade.course.settings import Course
from polygrade.gradebook import deadlines, tables
from polygrade.gradebook.attempts import counting, in_order_begun
from polygrade.gradebook.book import Book, gradebook_id
from polygrade.gradebook.groups import load_groups, save_members
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.receiver import Receiver
from polygrade.gradebook.roll import Roll
from polygrade.gradebook.structure import sync_assignment
from polygrade.model.attempt import Attempt, HandIn, Skipped
from polygrade.model.errors import PolygradeError
from polygrade.platforms.arrivals import read_arrivals
from polygrade.platforms.exchange import Exchange
from polygrade.platforms.placing import Placer
from polygrade.platforms.roster import read_groups
from polygrade.platforms.worksheet import read_worksheet
from polygrade.workflow.request import GradeRequest, Summary
from polygrade.workflow.worksheets import note_teams, note_times


def take_in(course: Course, request: GradeRequest) -> Summary:
    """Without grading."""
    summary = Summary()
    with open_gradebook(course) as book:
        Intake(book, compile_course(course), request, summary).run()
    return summary


class Intake:
    def __init__(
        self, book: Book, catalogue: Catalogue, request: GradeRequest, summary: Summary
    ) -> None:
        self._book, self._course, self._catalogue = book, book.course, catalogue
        self._request, self._summary = request, summary
        self._worksheet = read_worksheet(request.roster) if request.roster else []
        self._members = None
        if request.groups:
            origins = {row.id: row.member.origin for row in self._worksheet}
            members = read_groups(request.groups, request.roster)
            self._members = [replace(m, origin=origins.get(m.student, {})) for m in members]
        self.chosen: dict[str, list[str]] = defaultdict(list)  # students' folders, by assignment
        self.work: dict[str, list[tuple[Attempt, dict[str, Path]]]] = {}  # what of it can be graded
        held = self._course.submitted.glob("*/*") if request.only_new else ()
        self._held = {(folder.name, folder.parent.name) for folder in held}
        self._receivers: dict[str, Receiver] = {}

    def run(self) -> None:
        path, student = self._request.path, self._request.student
        inside = path.resolve().is_relative_to(self._course.submitted) if path else True
        parts = path.resolve().relative_to(self._course.submitted).parts if path and inside else ()
        if path and not path.exists():
            raise PolygradeError(f"{path}: no such file or folder.")
        is_anothers = student and parts and parts[0] != student
        if path and (not inside or (is_anothers and path.is_file())):
            self._from_outside(path)
        elif is_anothers:
            raise PolygradeError(
                f"{path} is the work of {parts[0]}. To grade it as {student}'s, give the notebook."
            )
        else:
            self._from_submitted(*parts[:2])
        for name, receiver in self._receivers.items():
            self.work[name] = [*filter(None, map(receiver.current, self.chosen[name]))]
            note_times(
                self._book, name, self._worksheet, [attempt for attempt, _ in self.work[name]]
            )
            if self._members:
                self._tell_idle_groups(name)
        self._book.commit()

    def _tell_idle_groups(self, name: str) -> None:
        roll = Roll(self._book, name)
        if idle := sorted(roll.groups.members.keys() - {author.group for author in roll.authors}):
            self._summary.notices.append(
                f"No work was found for these groups of {self._request.groups}: {', '.join(idle)}. "
                "If they did hand in, give the download's ids or full names, or add --roster."
            )

    def _from_submitted(self, student: str | None = None, assignment: str | None = None) -> None:
        submitted, assignment = self._course.submitted, assignment or self._request.assignment
        everyone = sorted(submitted.glob("[!.]*/"))
        if not student and (typed := self._request.student):
            known = {self._stored_id(typed, name) for name in self._course.assignments}
            everyone = [submitted / folder for folder in sorted(known)]
        found, names = defaultdict(list), self._course.assignments
        for folder in [submitted / student] if student else everyone:
            for part in sorted(folder.glob("[!.]*")):
                if part.name not in names or not part.is_dir():
                    self._skip(
                        f"{folder.name}/{part.name}", "it is not the folder of an assignment"
                    )
                elif assignment in (None, part.name):
                    found[part.name].append(folder.name)
        if not found:
            raise PolygradeError(
                f"There is nothing to grade in {submitted}/<student>/<assignment>/. "
                "Give the download or folder: polygrade grade PATH."
            )
        self._require_one_assignment(list(found))
        for name, students in found.items():
            self.chosen[name] = [student for student in students if self._admits(student, name)]
            self._open(name, is_from_moodle=len(found) == 1)

    def _from_outside(self, path: Path) -> None:
        course, request, known = self._course, self._request, self._catalogue.fingerprints
        if course.root.is_relative_to(path.resolve()):
            raise PolygradeError(f"{path} holds the course itself. Give the students' folder.")
        names = {
            name: [m.notebook for m in known if m.assignment == name] for name in course.assignments
        }
        zones = deadlines.load_policy(self._book, request.assignment or "").likely_zones(course)
        exchange = Exchange(zones, course.setting("ExchangeCollect.check_owner", True))
        placer = Placer(known, in_order_begun(self._book))
        with tempfile.TemporaryDirectory(dir=course.state) as scratch:
            download = read_arrivals(path, names, Path(scratch), request.student, exchange)
            # The whole download tells its assignment better than one student's part of it.
            placed = placer.place(download, request.assignment)
            placed = [one for one in placed if request.student in (None, one.attempt.student)]
            self._summary.skipped += download.skipped
            self._summary.notices += download.notices
            if not placed:
                causes = "".join(f" {file}: {reason}." for file, _, reason in download.skipped[:3])
                raise PolygradeError(f"{path}: no student's work was found in it.{causes}")
            found = defaultdict(list)
            for hand_in in placed:
                if hand_in.assignment:
                    found[hand_in.assignment].append(hand_in)
                else:
                    self._summary.unplaced[hand_in.attempt.student] = placer.why_unplaced(hand_in)
            self._require_one_assignment(list(found))
            for name, hand_ins in found.items():
                self._open(name, is_from_moodle=download.platform == "moodle")
                self._add(name, hand_ins)

    def _require_one_assignment(self, names: list[str]) -> None:
        if self._members is not None and names[1:]:
            raise PolygradeError(
                f"{self._request.groups}: say with --assignment which these groups are for: "
                f"{', '.join(names)}."
            )

    def _open(self, name: str, is_from_moodle: bool) -> None:
        if error := self._catalogue.errors.get(name):
            self._summary.stopped[name] = str(error)
        elif deadlines.closed_at(self._book, name):
            self._summary.stopped[name] = (
                f"It is closed. To grade it: polygrade close {name} --reopen"
            )
        else:
            assignment = self._catalogue.assignments[name]
            self._summary.moved += sync_assignment(self._book, assignment)
            self._receivers[name] = Receiver(self._book, assignment)
            if self._members is not None:
                self._summary.moved += save_members(self._book, name, self._members)
            elif is_from_moodle:
                self._summary.moved += note_teams(self._book, name, self._worksheet)
            self._follow_groups(name)

    def _follow_groups(self, name: str) -> None:
        """Work that was stored with a group goes with its uploader, if they have left."""
        receiver, groups = self._receivers[name], load_groups(self._book, name)

        def is_foreign(attempt: Attempt) -> bool:
            group = attempt.uploader and groups.group_of(attempt.as_uploaded)[0]
            return bool(attempt.uploader) and not (group and group == groups.group_of(attempt)[0])

        for student, attempts in list(receiver.known.items()):
            if hand_ins := receiver.give_back(student, is_foreign):
                self.chosen[name].append(attempts[0].student)
                self._add(name, hand_ins)

    def _add(self, name: str, hand_ins: list[HandIn]) -> None:
        if name not in self._receivers:
            self.chosen[name] = [hand_in.attempt.student for hand_in in hand_ins]
            return
        receiver, groups = self._receivers[name], load_groups(self._book, name)
        counted = filter(None, map(counting, receiver.known.values()))
        carriers = {groups.group_of(attempt)[0]: attempt for attempt in counted}
        cutoffs = self._cutoffs(name)
        chosen = dict.fromkeys(self.chosen[name])
        for hand_in in hand_ins:
            attempt = hand_in.attempt
            if attempt.is_repair:
                attempt = replace(attempt, student=self._stored_id(attempt.student, name))
            is_known = receiver.known.get(gradebook_id(attempt.student))
            if attempt.is_repair and not is_known and any(receiver.known.values()):
                self._summary.notices.append(f"{attempt.student} is a new student in {name}.")
            group = "" if is_known else groups.group_of(attempt)[0]
            if group:
                attempt = attempt.stored_with(carriers.setdefault(group, attempt))
            is_held = self._request.only_new and (name, attempt.student) in self._held
            if not is_held and self._admits(attempt.student, name):
                chosen[attempt.student] = None
                cutoff = cutoffs[gradebook_id(attempt.student)]
                self._summary.skipped += filter(
                    None, [receiver.add(hand_in._replace(attempt=attempt), cutoff)]
                )
        self.chosen[name] = list(chosen)
        self._book.commit()

    def _cutoffs(self, name: str) -> dict[str, datetime | None]:
        """With nbgrader's `before_duedate`, each student's own deadline."""
        due = self._book.assignment(name).duedate
        if not (due and self._course.setting("ExchangeCollect.before_duedate", False)):
            return defaultdict(lambda: None)
        granted = self._book.rows(tables.extensions, assignment=name)
        extensions = {row.student: deadlines.extension_of(row, due) for row in granted}
        extensions |= Roll(self._book, name).extensions[0]
        return defaultdict(
            lambda: due, {student: due + time for student, time in extensions.items()}
        )

    def _stored_id(self, typed: str, name: str) -> str:
        author = Roll(self._book, name).find_one(typed) if name in self._book.recorded else None
        return author.attempts[0].student if author else typed

    def _admits(self, student: str, name: str) -> bool:
        excluded = self._course.setting("CourseDirectory.student_id_exclude", "").split(",")
        reason = ""
        if student in map(str.strip, excluded):
            reason = "c.CourseDirectory.student_id_exclude leaves this student out"
        elif not self._course.setting("Autograde.create_student", True) and not self._book.rows(
            tables.students, id=gradebook_id(student)
        ):
            reason = "this student is not in the gradebook, and c.Autograde.create_student is False"
        if reason:
            self._skip(f"{student}/{name}", reason)
        return not reason

    def _skip(self, file: str, reason: str) -> None:
        self._summary.skipped.append(Skipped(file, "ignored", reason))
