"""Grade a class: take the work in, grade what changed, record it and publish the results."""

import itertools
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import select

from polygrade.course.compile import compile_course
from polygrade.course.settings import Course
from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, gradebook_id
from polygrade.gradebook.groups import load_groups
from polygrade.gradebook.history import Change
from polygrade.gradebook.opening import open_gradebook
from polygrade.gradebook.writer import Writer
from polygrade.grader.ungraded import ungraded
from polygrade.model.assignment import Assignment
from polygrade.model.attempt import Attempt
from polygrade.model.errors import PolygradeError
from polygrade.model.marks import Concern, Graded, Scorecard, unreadable_verdict
from polygrade.runners.jobs import Job, Runner
from polygrade.workflow.publish import publish
from polygrade.workflow.request import GradeRequest, Summary
from polygrade.workflow.results import grader_digest, job_for, machine_digest, write_notebooks
from polygrade.workflow.take_in import Intake

Results = Iterable[tuple[Job, Graded]]
_COMMIT_SECONDS = 1.0


@dataclass(frozen=True)
class _Due:
    """An attempt whose work or grader has changed since it was graded."""

    job: Job
    attempt: Attempt
    grader: str  # a digest of all that its marks depend on, but for the work
    has_notebooks: bool  # autograded ones, for this very work
    is_first: bool


def grade_class(
    course: Course,
    request: GradeRequest,
    runner: Runner,
    progress: Callable[[Results, int], Results] = lambda results, _: results,
    before_slow_ones: Callable[[int], None] = lambda _: None,
) -> Summary:
    course.require_supported()
    if not course.assignments:
        raise PolygradeError(f"{course.source} holds no assignment.")
    if request.assignment:
        course.require_assignment(request.assignment)
    summary = Summary()
    with open_gradebook(course) as book:
        catalogue = compile_course(course)
        intake = Intake(book, catalogue, request, summary)
        intake.run()
        if intake.chosen and intake.chosen.keys() <= catalogue.errors.keys():
            raise catalogue.errors[min(intake.chosen)]
        assignments = {name: catalogue.assignments[name] for name in intake.work}
        machine = machine_digest(course, runner.sandbox)
        due = [
            each
            for name, work in intake.work.items()
            for each in _due(book, assignments[name], work, machine, request.force)
        ]
        summary.graded = len(due)
        summary.unchanged = sum(map(len, intake.work.values())) - len(due)
        refused = [
            (d.job, _refusal(assignments[d.job.assignment], d.attempt))
            for d in due
            if d.attempt.refused
        ]
        jobs = [each.job for each in due if not each.attempt.refused]
        recorder, penalties = _Recorder(book, assignments, due, summary), list[Change]()

        def publish_early(slow: int) -> None:
            recorder.commit()
            publish(book, catalogue, penalties)
            book.commit()
            before_slow_ones(slow)

        results = runner.grade(assignments, jobs, publish_early)
        recorder.record(itertools.chain(refused, progress(results, len(jobs)) if jobs else []))
        everyone = publish(book, catalogue, penalties)
        first = {(d.job.assignment, gradebook_id(d.job.student)) for d in due if d.is_first}
        summary.moved += [c for c in penalties if (c.assignment, c.student) not in first]
        for name, standings in everyone.items():
            asked = set(intake.chosen.get(name, ()))
            summary.everyone += standings if asked else []
            summary.standings += [s for s in standings if s.attempt.student in asked]
    return summary


def _due(
    book: Book,
    assignment: Assignment,
    work: list[tuple[Attempt, dict[str, Path]]],
    machine: str,
    force: bool,
) -> Iterable[_Due]:
    course, name, cards = book.course, assignment.name, tables.scorecards.c
    submissions = book.rows(tables.submissions, assignment_id=book.assignment(name).id)
    present = {row.student_id for row in submissions}
    rows = book.session.execute(
        select(cards.student, cards.work, cards.grader).filter_by(assignment=name)
    )
    recorded = {row.student: (row.work, row.grader) for row in rows if row.student in present}
    groups = load_groups(book, name)
    for attempt, handed_in in work:
        job = replace(job_for(course, name, attempt, groups), files=handed_in)
        student, grader = gradebook_id(attempt.student), grader_digest(assignment, machine, job)
        graded_work, graded_by = recorded.get(student, ("", ""))
        folder = course.autograded / student / name
        has_notebooks = graded_work == attempt.work and all(
            (folder / f"{notebook.name}.ipynb").is_file() for notebook in assignment.notebooks
        )
        if force or not has_notebooks or graded_by != grader:
            yield _Due(job, attempt, grader, has_notebooks, not graded_work)


def _refusal(assignment: Assignment, attempt: Attempt) -> Graded:
    return ungraded(assignment, unreadable_verdict(attempt.refused), Concern.UNREADABLE)


class _Recorder:
    """Files first, then the rows that say they are there, in short transactions."""

    def __init__(
        self, book: Book, assignments: dict[str, Assignment], due: list[_Due], summary: Summary
    ) -> None:
        self._book, self._assignments, self._summary = book, assignments, summary
        self._writers = {name: Writer(book, name) for name in {d.job.assignment for d in due}}
        self._due = {each.job.key: each for each in due}
        self._pending: list[tuple[_Due, Scorecard]] = []

    def record(self, results: Results) -> None:
        last_commit = time.monotonic()
        try:
            for job, graded in results:
                each, assignment = self._due[job.key], self._assignments[job.assignment]
                is_placeholder = graded.scorecard.has_fault and not graded.scorecard.was_run
                if not (is_placeholder and each.has_notebooks):
                    write_notebooks(self._book.course, assignment, job.student, graded)
                self._pending.append((each, graded.scorecard))
                if time.monotonic() - last_commit > _COMMIT_SECONDS:
                    self.commit()
                    last_commit = time.monotonic()
        except PolygradeError:  # the runner gave up, and what it finished still counts
            self.commit()
            raise
        self.commit()

    def commit(self) -> None:
        batch, self._pending = self._pending, []
        for each, scorecard in batch:
            writer = self._writers[each.job.assignment]
            self._summary.moved += writer.record(each.attempt, scorecard, each.grader)
        self._book.commit()
