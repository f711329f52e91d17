"""grade: run the batch, then say what happened and where the files are."""

import contextlib
import json
import statistics
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polygrade.course import Course
from polygrade.files import write_atomically
from polygrade.grading.jobs import Request, Runner
from polygrade.grading.pool import LocalRunner
from polygrade.run.settings import Sandbox
from polygrade.terminal import counted, first_few, say, shortest, with_progress_bar

if TYPE_CHECKING:
    from polygrade.grading.batch import Summary

_MOST_LINES, _MOST_CAUSES = 25, 10


def run_grade(
    course: Course,
    request: Request,
    sandbox: Sandbox,
    workers: int | None,
    scheduler: str | None,
    roster: Path | None,
    as_json: bool,
) -> None:
    runner: Runner
    if scheduler:
        from polygrade.grading.cluster import ClusterRunner

        runner = ClusterRunner(course, sandbox, scheduler)
    else:
        runner = LocalRunner(course, sandbox, workers, *filter(None, [request.path]))
    # Whatever a course's own code prints must not get into the JSON.
    with contextlib.closing(runner), contextlib.redirect_stdout(sys.stderr):
        from polygrade.grading.batch import grade_class  # loads while the server warms up
        from polygrade.platforms.roster import read_roster

        enrolled = read_roster(roster) if roster else None
        summary = grade_class(course, request, runner, with_progress_bar)
    if as_json:
        print(json.dumps(json_rows(summary)))
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        _tell(course, summary, sandbox)
        if enrolled is not None:
            from polygrade.commands.term import tell_absent

            tell_absent(enrolled, summary.standings)


def json_rows(summary: "Summary") -> list[dict[str, Any]]:
    fields = ("student", "assignment", "exercise", "score", "max_score", "mistake", "message")
    rows: list[tuple[Any, ...]] = [
        (s.student, s.assignment, m.exercise, m.score, m.max_score, m.verdict.mistake, m.message)
        for s in summary.standings
        for m in s.lines
    ]
    rows += [(student, *[None] * 5, cause) for student, cause in summary.unplaced.items()]
    return [dict(zip(fields, row, strict=True)) for row in rows]


def _tell(course: Course, summary: "Summary", sandbox: Sandbox) -> None:
    from polygrade.publish.pages import points
    from polygrade.publish.refresh import report_path
    from polygrade.publish.report import attention, holdups

    unchanged = len(summary.standings) - summary.graded
    rest = f"; {unchanged} unchanged since the last run" if unchanged else ""
    unconfined = " WITHOUT A SANDBOX" if sandbox is Sandbox.NONE else ""
    say(f"Graded {counted(summary.graded, 'submission')}{unconfined}{rest}.")
    groups = defaultdict(list)
    for standing in summary.standings:
        groups[standing.assignment].append(standing)
    for assignment, standings in groups.items():
        scores = [s.earned - s.penalty for s in standings if len(s.waiting) < len(s.lines)]
        mean = (
            f", mean {statistics.fmean(scores):.1f} of {points(standings[0].max_score)}"
            if scores
            else ""
        )
        say(f"{assignment}: {counted(len(standings), 'student')}{mean}")
        held = holdups(standings)
        for holdup in held[:_MOST_CAUSES]:
            say(f"  Marks that wait ({len(holdup.exercises)}): {first_few([*holdup.exercises])}")
            say(f"    {holdup.cause}")
            say(f"    {holdup.remedy}")
        if more := held[_MOST_CAUSES:]:
            say(f"  Marks wait for {counted(len(more), 'more cause')}, which the report lists.")
        for title, entries in attention(standings).items():
            if title in ("Unreadable", "Grader fault"):
                for who, texts in entries:
                    say(f"  {title}: {who}: {' '.join(texts)}")
            else:
                names = first_few([who for who, _ in entries])
                say(f"  {title} ({len(entries)}): {names}")
    for student, cause in summary.unplaced.items():
        say(f"Not graded: {student}: {cause}. Name its assignment with --assignment.")
    listing = partial(_listing, course)
    listing(
        "files-not-graded",
        "Files not graded",
        [f"{s.file}: {s.status}: {s.reason}" for s in summary.skipped],
    )
    moved = [
        f"{c.student}, {c.exercise}: {points(c.old)} → {points(c.new)} ({c.reason})"
        for c in summary.moved
    ]
    listing("marks-moved", "Marks that moved", sorted(moved))
    if groups:
        say(f"Marks:    {shortest(course.root / 'grades.csv')}")
        say(f"Feedback: {shortest(course.feedback)}/<student>/<assignment>/")
    for assignment in groups:
        say(f"Report:   {shortest(report_path(course, assignment))}")


def _listing(course: Course, name: str, title: str, lines: list[str]) -> None:
    """Long lists go to a file, so that the summary stays short."""
    if not lines:
        return
    say(f"{title} ({len(lines)}):")
    for line in lines[:_MOST_LINES]:
        say(f"  {line}")
    if lines[_MOST_LINES:]:
        path = course.root / "reports" / f"{name}.txt"
        write_atomically(path, "\n".join([*lines, ""]).encode(errors="replace"))
        say(f"  … all are in {shortest(path)}")
