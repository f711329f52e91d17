"""init, build and verify."""

import contextlib
from pathlib import Path

from polygrade.authoring.build import build, build_self_study
from polygrade.authoring.scaffold import lay_out_course
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.masters.load import load_master
from polygrade.run.settings import Sandbox
from polygrade.terminal import counted, say, shortest


def _levels(course: Course, asked: list[str] | None) -> list[str]:
    return [course.require_assignment(name) for name in asked or course.assignments]


def run_init(folder: Path) -> None:
    lay_out_course(folder)
    course = Course.load(folder)
    build(course, course.assignments)
    say(f"Made a course of {counted(len(course.assignments), 'level')} in {folder}.")
    say("It holds the answers, so keep it private. Give students a zip from its handouts/ folder.")


def run_build(course: Course, asked: list[str] | None, with_solutions: bool) -> None:
    levels = _levels(course, asked)
    if with_solutions:
        folder = build_self_study(course, levels)
        say(f"Wrote the self-study edition, with every answer, to {shortest(folder)}.")
        return
    build(course, levels)
    folders = [course.exercises, course.release, course.root / "handouts"]
    places = ", ".join(shortest(folder) for folder in folders if folder.is_dir())
    say(f"Built {counted(len(levels), 'assignment')} in {places}.")


def run_verify(course: Course, asked: list[str] | None, secrets: int, sandbox: Sandbox) -> None:
    from polygrade.authoring.leaks import leaks, stale_files
    from polygrade.authoring.rehearse import rehearse
    from polygrade.authoring.verify import verify_checks
    from polygrade.grading.pool import LocalRunner

    problems: dict[str, list[str]] = {}
    proved: dict[str, dict[str, int]] = {}
    with contextlib.closing(LocalRunner(course, sandbox, None)) as runner:
        masters = {level: load_master(course, level) for level in _levels(course, asked)}
        for level, master in masters.items():
            problems[level], proved[level] = [], {}
            if master.is_workbook:
                problems[level], proved[level] = verify_checks(course, master, secrets)
            if proved[level]:
                problems[level] += [*stale_files(course, master), *leaks(course, master)]
        sound = {level: m for level, m in masters.items() if proved[level] or not m.is_workbook}
        for level, problem in rehearse(course, sound, runner):
            problems[level].append(problem)
    for level, found in problems.items():
        counts = ", ".join(f"{count} {what}" for what, count in proved[level].items())
        say(f"{'✗' if found else '✓'} {level}{': ' if counts else ''}{counts}")
        for problem in found:
            say(f"    {problem}")
    if total := sum(map(len, problems.values())):
        raise PolygradeError(f"The course has {counted(total, 'problem')}.")
