"""init, new, build and verify."""

import contextlib
import shlex
from pathlib import Path

from polygrade.course.build import write_self_study
from polygrade.course.compile import compile_assignment
from polygrade.course.scaffold import lay_out_course, new_assignment
from polygrade.course.settings import Course
from polygrade.course.surroundings import safe_surroundings
from polygrade.model.errors import PolygradeError
from polygrade.sandbox.settings import Sandbox
from polygrade.system.terminal import counted, first_few, say, shortest
from polygrade.workflow.building import build


def _levels(course: Course, asked: list[str] | None) -> list[str]:
    return [course.require_assignment(name) for name in asked or course.require_assignments()]


def run_init(folder: Path, is_empty: bool) -> None:
    lay_out_course(folder, is_empty)
    if is_empty:
        say(f"Made an empty course in {folder}. It will hold the answers, so keep it private.")
        say("In that folder, add an assignment with: polygrade new NAME")
        return
    course = Course.load(folder)
    build(course, course.assignments)
    say(f"Made a course of {counted(len(course.assignments), 'level')} in {folder}.")
    say("It holds the answers, so keep it private. Give students a notebook from handouts/.")


def run_new(course: Course, name: str) -> None:
    with new_assignment(course, name) as paths:
        build(course, [name])
    say(f"Made and built {name}, with one sample function. Edit these:")
    places = [shortest(path) for path in paths]
    roles = "the statement, in JupyterLab", "the reference answer", "examples and hidden checks"
    for place, role in zip(places, roles, strict=True):
        say(f"    {place:{max(map(len, places))}}  {role}")
    where = [] if course.root == Path.cwd() else ["--course", shortest(course.root)]
    say(
        f"Then prove it and build it again with: {shlex.join(['polygrade', 'verify', name, *where])}"
    )
    say(f"Give students {shortest(course.root / 'handouts' / f'{name}.ipynb')}.")
    if course.setting("Autograde.exporter_class", "") != "polygrade.stock.GradeAll":
        say("Grade it with polygrade grade. This course's nbgrader does not run hidden checks.")


def run_build(course: Course, asked: list[str] | None, with_solutions: bool) -> None:
    if not (asked or course.assignments):
        build(course, [])  # which clears away what the last assignment left
        say("There is no assignment to build. Make one with: polygrade new NAME")
        return
    levels = _levels(course, asked)
    if with_solutions:
        folder = write_self_study(course, [compile_assignment(course, name) for name in levels])
        say(f"Wrote the self-study edition, with every answer, to {shortest(folder)}.")
        return
    if moved := build(course, levels):
        gone = first_few(sorted({change.exercise for change in moved}))
        say(f"Cells that had marks are gone: {gone}. Hand marks return with a cell's id.")
    folders = [course.exercises, course.release, course.root / "handouts"]
    places = ", ".join(shortest(folder) for folder in folders if folder.is_dir())
    say(f"Built {counted(len(levels), 'assignment')} in {places}.")
    if only_zipped := [
        name for name in levels if not any(course.root.glob(f"handouts/{name}*.ipynb"))
    ]:
        say(
            f"Give students the zip of {first_few(only_zipped)}: a notebook cannot carry its files."
        )


def run_verify(course: Course, asked: list[str] | None, secrets: int, sandbox: Sandbox) -> None:
    from polygrade.course.leaks import leaks, stale_files
    from polygrade.course.verify import verify_checks
    from polygrade.runners.local import LocalRunner
    from polygrade.runners.rehearse import rehearse

    problems: dict[str, list[str]] = {}
    proved: dict[str, dict[str, int]] = {}
    sound = {}
    with contextlib.closing(
        LocalRunner(safe_surroundings(course), course.limits(), sandbox)
    ) as runner:
        for level in _levels(course, asked):
            problems[level], proved[level] = [], {}
            try:
                assignment = compile_assignment(course, level)
            except PolygradeError as error:
                problems[level].append(str(error))
                continue
            if assignment.checks:
                problems[level], proved[level] = verify_checks(course, assignment, secrets)
            if proved[level]:
                problems[level] += [*stale_files(course, assignment), *leaks(course, assignment)]
            if proved[level] or not assignment.checks:
                sound[level] = assignment
        for level, problem in rehearse(course, sound, runner):
            problems[level].append(problem)
    for level, found in problems.items():
        counts = ", ".join(f"{count} {what}" for what, count in proved[level].items())
        say(f"{'✗' if found else '✓'} {level}{': ' if counts else ''}{counts}")
        for problem in found:
            say(f"    {problem}")
    if total := sum(map(len, problems.values())):
        raise PolygradeError(f"The course has {counted(total, 'problem')}.")
