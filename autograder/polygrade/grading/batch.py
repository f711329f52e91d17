"""Grade a class: take the work in, grade what changed, record it and publish the results."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from polygrade import files
from polygrade.course import Course
from polygrade.errors import PolygradeError, Unreadable
from polygrade.grading.jobs import Graded, Job, Request, Runner
from polygrade.grading.plan import plan_jobs
from polygrade.grading.ungraded import ungraded, unreadable_verdict
from polygrade.intake.assign import assign, why_unplaced
from polygrade.intake.deliveries import Delivery, read_arrivals
from polygrade.intake.store import store
from polygrade.intake.submission import refuse_oversized
from polygrade.master import Master
from polygrade.masters.folder import support_files
from polygrade.masters.load import load_master
from polygrade.platforms.records import Skipped
from polygrade.publish.refresh import refresh
from polygrade.record.gradebook import Book, gradebook_id, open_gradebook
from polygrade.record.history import Change
from polygrade.record.structure import sync_master
from polygrade.record.writer import Writer
from polygrade.results import Result
from polygrade.standing import Standing

Progress = Callable[[Iterable[Graded], int], Iterable[Graded]]
_COMMIT_SECONDS = 1.0


@dataclass
class Summary:
    standings: list[Standing] = field(default_factory=list)  # of those who were asked for
    graded: int = 0
    moved: list[Change] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)  # student, and why no assignment fits


def grade_class(course: Course, request: Request, runner: Runner, progress: Progress) -> Summary:
    summary = Summary()
    with open_gradebook(course) as book:
        masters = _usable_masters(course, request, summary)
        refused: list[Graded] = []
        if request.path is None or request.path.resolve().is_relative_to(course.submitted):
            chosen = _already_submitted(course, masters, request, summary)
        else:
            chosen = _take_in(book, masters, request, summary, refused)
        jobs = []
        for assignment, students in chosen.items():
            summary.moved += sync_master(book, masters[assignment])
            set_aside = {g.result.student for g in refused if g.result.assignment == assignment}
            to_grade = [student for student in students if student not in set_aside]
            jobs += plan_jobs(book, masters[assignment], to_grade, runner.sandbox, request.force)
        summary.graded = len(jobs) + len(refused)
        _record(book, refused, summary)
        if jobs:
            _record(book, progress(runner.grade(masters, jobs), len(jobs)), summary)
        for assignment, standings in refresh(book, masters).items():
            asked = set(chosen.get(assignment, ()))
            summary.standings += [standing for standing in standings if standing.student in asked]
    return summary


def _usable_masters(course: Course, request: Request, summary: Summary) -> dict[str, Master]:
    """A draft that nbgrader cannot release yet is in nobody's way until it has submissions."""
    if request.assignment:
        course.require_assignment(request.assignment)
    masters, errors = {}, []
    for name in course.assignments:
        try:
            masters[name] = load_master(course, name)
        except PolygradeError as error:
            if name == request.assignment or any(course.submitted.glob(f"*/{name}")):
                raise
            errors.append(str(error))
            summary.skipped.append(Skipped(f"the assignment {name}", "ignored", str(error)))
    if not masters:
        raise PolygradeError("; ".join(errors) or f"{course.source} holds no assignment.")
    return masters


def _already_submitted(
    course: Course, masters: dict[str, Master], request: Request, summary: Summary
) -> dict[str, list[str]]:
    parts = request.path.resolve().relative_to(course.submitted).parts if request.path else ()
    student, assignment = (*parts, None, None)[:2]
    student, assignment = student or request.student, assignment or request.assignment
    chosen = defaultdict(list)
    everyone = sorted(course.submitted.glob("[!.]*/"))
    for folder in [course.submitted / student] if student else everyone:
        for part in sorted(folder.glob("[!.]*")):
            if part.name not in masters or not part.is_dir():
                reason = "it is not the folder of an assignment"
                summary.skipped.append(Skipped(f"{folder.name}/{part.name}", "ignored", reason))
            elif assignment in (None, part.name):
                chosen[part.name].append(folder.name)
    if not chosen:
        raise PolygradeError(
            f"There is nothing to grade in {course.submitted}/<student>/<assignment>/. "
            "Give the download or folder: polygrade grade PATH."
        )
    return chosen


def _take_in(
    book: Book,
    masters: dict[str, Master],
    request: Request,
    summary: Summary,
    refused: list[Graded],
) -> dict[str, list[str]]:
    assert request.path
    if book.course.root.is_relative_to(request.path.resolve()):
        raise PolygradeError(f"{request.path} holds the course itself. Give the students' folder.")
    chosen: dict[str, list[str]] = defaultdict(list)
    accepted: dict[str, list[Delivery]] = defaultdict(list)
    with tempfile.TemporaryDirectory(dir=book.course.state) as scratch:
        arrivals = read_arrivals(request.path, masters, Path(scratch), request.student)
        arrivals.deliveries = [
            d for d in arrivals.deliveries if request.student in (None, d.receipt.student)
        ]
        if not arrivals.deliveries:
            raise PolygradeError(f"{request.path}: no student's work was found in it.")
        for delivery in assign(arrivals, masters, request.assignment):
            student, assignment = delivery.receipt.student, delivery.assignment
            if assignment is None:
                summary.unplaced[student] = why_unplaced(delivery, masters)
                continue
            chosen[assignment].append(student)
            try:
                refuse_oversized(delivery.files)
                accepted[assignment].append(delivery)
            except Unreadable as error:
                verdict, job = unreadable_verdict(str(error)), Job(student, assignment, {})
                refused.append(ungraded(job, masters[assignment], verdict, "unreadable"))
        summary.skipped += arrivals.skipped
        for assignment, deliveries in accepted.items():
            summary.skipped += store(book, assignment, deliveries)
    return chosen


def _record(book: Book, results: Iterable[Graded], summary: Summary) -> None:
    """Files first, then the rows that say they are there, in short transactions."""
    writers: dict[str, Writer] = {}
    pictures: dict[str, dict[str, Path]] = {}
    pending: list[Result] = []
    last_commit = time.monotonic()

    def commit() -> None:
        batch, pending[:] = pending.copy(), []
        for result in batch:
            summary.moved += writers[result.assignment].record(result)
        book.commit()

    try:
        for graded in results:
            result = graded.result
            if result.assignment not in writers:
                writers[result.assignment] = Writer(book, result.assignment)
                pictures[result.assignment] = _pictures(book.course, result.assignment)
            folder = book.course.autograded / gradebook_id(result.student) / result.assignment
            for name, content in graded.notebooks.items():
                files.write_atomically(folder / f"{name}.ipynb", content)
            for name, path in pictures[result.assignment].items():
                files.write_atomically(folder / name, path.read_bytes())
            pending.append(result)
            if time.monotonic() - last_commit > _COMMIT_SECONDS:
                commit()
                last_commit = time.monotonic()
    except PolygradeError:  # the runner gave up, and what it finished still counts
        commit()
        raise
    commit()


def _pictures(course: Course, assignment: str) -> dict[str, Path]:
    """The instructor's images, which formgrader looks for beside the notebook."""
    suffixes = (".png", ".jpg", ".jpeg", ".gif", ".svg")
    return {
        n: p for n, p in support_files(course, assignment).items() if n.lower().endswith(suffixes)
    }
