"""grade: run the batch, then say what happened and where the files are."""

import contextlib
import json
import statistics
import sys
from collections import defaultdict
from functools import partial

from polygrade.course.settings import Course
from polygrade.course.surroundings import safe_surroundings
from polygrade.model.marks import Concern
from polygrade.model.standing import Standing, points
from polygrade.reports.rows import json_rows
from polygrade.runners.jobs import Runner
from polygrade.runners.local import LocalRunner
from polygrade.sandbox.settings import Sandbox
from polygrade.system.files import write_atomically
from polygrade.system.terminal import counted, first_few, say, shortest, with_progress_bar
from polygrade.workflow.request import GradeRequest, Summary

_MOST_LINES, _MOST_CAUSES = 25, 10
_ONE_BY_ONE = (Concern.UNREADABLE, Concern.FAULT, Concern.PASSED_OVER)
_IN_FULL = (Concern.OUTDATED, Concern.DRAFT, Concern.GROUP, Concern.LATE)


def run_grade(
    course: Course,
    request: GradeRequest,
    sandbox: Sandbox,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    # Only this machine can tell whether a shared folder holds answers, even for a cluster.
    around = safe_surroundings(course, *filter(None, [request.path]))
    runner: Runner
    if scheduler:
        from polygrade.runners.cluster import ClusterRunner

        runner = ClusterRunner(sandbox, scheduler)
    else:
        runner = LocalRunner(around, course.limits(request.assignment or ""), sandbox, workers)
    # Whatever a course's own code prints must not get into the JSON.
    with contextlib.closing(runner), contextlib.redirect_stdout(sys.stderr):
        from polygrade.platforms.roster import read_roster
        from polygrade.web.site.place import tell_ungraded
        from polygrade.workflow.batch import grade_class  # loads while the server warms up

        enrolled = read_roster(request.roster) if request.roster else None
        summary = grade_class(course, request, runner, with_progress_bar, _tell_of_slow_ones)
    if as_json:
        print(json.dumps(json_rows(summary.standings, summary.unplaced)))
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        _tell(course, summary, sandbox)
        tell_ungraded(course)
        if enrolled is not None:
            from polygrade.cli.term import tell_absent

            tell_absent(enrolled, summary.everyone)


def _tell_of_slow_ones(count: int) -> None:
    say(
        f"Still grading {counted(count, 'slow submission')}. Everyone else's marks and feedback "
        "are written."
    )


def _tell(course: Course, summary: Summary, sandbox: Sandbox) -> None:
    from polygrade.workflow.publish import report_path

    rest = f"; {summary.unchanged} unchanged since the last run" if summary.unchanged else ""
    unconfined = " WITHOUT A SANDBOX" if sandbox is Sandbox.NONE else ""
    say(f"Graded {counted(summary.graded, 'submission')}{unconfined}{rest}.")
    groups = defaultdict(list)
    for standing in summary.standings:
        groups[standing.assignment].append(standing)
    for standings in groups.values():
        _tell_assignment(standings)
    for notice in summary.notices:
        say(notice)
    for assignment, cause in summary.stopped.items():
        say(f"Not graded: {assignment}: {cause}")
    for student, cause in summary.unplaced.items():
        say(f"Not graded: {student}: {cause}. Name its assignment with --assignment.")
    listing = partial(_listing, course)
    listing(
        "files-not-graded",
        "Files not graded",
        [": ".join(s) for s in summary.skipped],
    )
    moved = [change.in_words for change in summary.moved]
    listing("marks-moved", "Marks that moved", sorted(moved))
    if groups:
        say(f"Marks:    {shortest(course.root / 'grades.csv')}")
        say(f"Feedback: {shortest(course.feedback)}/<student>/<assignment>/")
    for assignment in groups:
        say(f"Report:   {shortest(report_path(course, assignment))}")


def _tell_assignment(standings: list[Standing]) -> None:
    from polygrade.reports.attention import TITLES, attention, holdups
    from polygrade.reports.unnamed import unnamed_groups

    scores, first = [standing.so_far for standing in standings if standing.has_marks], standings[0]
    mean = f", mean {statistics.fmean(scores):.1f} of {points(first.max_score)}" if scores else ""
    say(f"{first.assignment}: {counted(len(standings), 'student')}{mean}")
    if groups := unnamed_groups(standings):
        answers = counted(sum(len(group.standings) for group in groups), "wrong answer")
        say(f"  Without a name: {answers} of {counted(len(groups), 'kind')}, shown in the report.")
    held = holdups(standings)
    for holdup in held[:_MOST_CAUSES]:
        names = [standing.who for standing, _ in holdup.entries]
        say(f"  Marks that wait ({len(names)}): {first_few(names)}")
        say(f"    {holdup.cause}")
        say(f"    {holdup.remedy}")
    if more := held[_MOST_CAUSES:]:
        say(f"  Marks wait for {counted(len(more), 'more cause')}, which the report lists.")
    for kind, found in attention(standings).items():
        entries = [(standing.who, texts) for standing, texts in found]
        if kind in _ONE_BY_ONE:
            for who, texts in entries:
                say(f"  {TITLES[kind]}: {who}: {' '.join(texts)}")
        elif kind in _IN_FULL:
            for text in dict.fromkeys(text for _, texts in entries for text in texts):
                names = [who for who, texts in entries if text in texts]
                listed = (
                    "everyone" if len(names) == len(standings) > _MOST_LINES else ", ".join(names)
                )
                say(f"  {TITLES[kind]} ({len(names)}): {listed}")
                say(f"    {text}")
        else:
            say(f"  {TITLES[kind]} ({len(entries)}): {first_few([who for who, _ in entries])}")
        if kind is Concern.PASSED_OVER:
            say("    To count a notebook all the same: polygrade grade NOTEBOOK --student ID")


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
