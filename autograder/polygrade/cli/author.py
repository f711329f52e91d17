"""init, new, build and verify."""

import contextlib
import shlex
from pathlib import Path

from polygrade.course.build import write_self_study
from polygrade.course.compile import compile_assignment
from polygrade.course.remarks import Remark
from polygrade.course.scaffold import lay_out_course, new_assignment
from polygrade.course.settings import Course
from polygrade.course.surroundings import safe_surroundings
from polygrade.model.errors import PolygradeError
from polygrade.sandbox.settings import Sandbox
from polygrade.system.terminal import counted, first_few, say, shortest
from polygrade.workflow.building import build


def _levels(course: Course, asked: list[str] | None) -> list[str]:
    return [course.require_assignment(name) for name in asked or course.require_assignments()]


def _build(course: Course, levels: list[str], new_numbers: bool = False) -> None:
    renewed, moved = build(course, levels, new_numbers)
    if renewed:
        what = "numbers" if new_numbers else "words"
        say(
            f"The questions of {first_few(renewed)} have new {what}."
            " Work on an earlier handout is still marked by what that one asked."
        )
    if moved:
        gone = first_few(sorted({change.exercise for change in moved}))
        say(f"Cells that had marks are gone: {gone}. Hand marks return with a cell's id.")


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
    command = shlex.join(["polygrade", "verify", name, *where])
    say(f"Then prove it, and build it again, with: {command}")
    say(f"Give students {shortest(course.root / 'handouts' / f'{name}.ipynb')}.")
    if course.setting("Autograde.exporter_class", "") != "polygrade.stock.GradeAll":
        say("Grade it with polygrade grade. This course's nbgrader does not run hidden checks.")


def run_build(
    course: Course, asked: list[str] | None, with_solutions: bool, new_numbers: bool
) -> None:
    if new_numbers and with_solutions:
        raise PolygradeError(
            "The self-study edition has the fixed numbers, so it takes no new ones."
        )
    if not (asked or course.assignments):
        build(course, [])  # which clears away what the last assignment left
        say("There is no assignment to build. Make one with: polygrade new NAME")
        return
    levels = _levels(course, asked)
    if with_solutions:
        folder = write_self_study(course, [compile_assignment(course, name) for name in levels])
        say(f"Wrote the self-study edition, with every answer, to {shortest(folder)}.")
        return
    if new_numbers and not any(map(course.has_own_numbers, levels)):
        raise course.error("own_numbers is off, so there are no numbers to draw")
    _build(course, levels, new_numbers)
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
    from polygrade.course.leaks import leaks
    from polygrade.course.verify import Verified, verify_checks
    from polygrade.runners.local import LocalRunner
    from polygrade.runners.rehearse import rehearse

    found = {level: Verified() for level in _levels(course, asked)}
    sound = {}
    with contextlib.closing(
        LocalRunner(safe_surroundings(course), course.limits(), sandbox)
    ) as runner:
        for level in found:
            try:
                assignment = compile_assignment(course, level)
            except PolygradeError as error:
                found[level] = Verified([Remark(str(error))])
                continue
            if assignment.checks:
                found[level] = verify_checks(course, assignment, secrets)
            if found[level].counts or not assignment.checks:
                sound[level] = assignment
        for level, problem in rehearse(course, sound, runner):
            if not ("Grader fault" in problem and found[level].problems):  # or it is told already
                found[level].remarks.append(Remark(problem))
    # What students are given changes only to something that was proved.
    if built := [level for level, each in found.items() if each.is_stale and not each.problems]:
        _build(course, built)
    for level, each in found.items():
        if each.counts:
            each.remarks.extend(map(Remark, leaks(course, sound[level], each.private)))
        if each.is_stale and level not in built:
            text = "its handout is out of date, and verify builds it once the problems are gone"
            each.remarks.append(Remark(text, is_problem=False))
        _tell(level, each.remarks, each.counts)
    if built:
        say(f"Built {first_few(built)} again. Give students the new copy from handouts/.")
    if total := sum(each.problems for each in found.values()):
        raise PolygradeError(f"The course has {counted(total, 'problem')}.")


def _tell(level: str, remarks: list[Remark], proved: dict[str, int]) -> None:
    counts = ", ".join(counted(count, what) for what, count in proved.items())
    mark = "✗" if any(remark.is_problem for remark in remarks) else "✓"
    say(f"{mark} {level}{': ' if counts else ''}{counts}")
    for remark in remarks:
        say(f"    {'' if remark.is_problem else 'Advice: '}{remark.text}")
