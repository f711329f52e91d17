"""Write the masters out as release/, exercises/, handouts/ and the self-study edition."""

import shutil
from pathlib import Path

import msgspec

from polygrade.course.drawing import current_set, set_file
from polygrade.course.editions import Edition, fixed_edition, in_shared_folder
from polygrade.course.handout import single_notebooks, zip_edition
from polygrade.course.own_edition import own_edition
from polygrade.course.settings import Course
from polygrade.grader.judge.suite import Suite
from polygrade.model.assignment import Assignment
from polygrade.model.numbers import NumberSet
from polygrade.system.files import PROGRAM_MODE, is_program, write_atomically


def write_editions(course: Course, assignment: Assignment, new_numbers: bool = False) -> bool:
    """Returns whether its questions now differ from those of an earlier handout."""
    suite = Suite(assignment) if assignment.checks else None
    fixed, numbers = fixed_edition(assignment, suite=suite), None
    is_renewed = False
    if suite and assignment.checks and assignment.checks.own_numbers:
        numbers = current_set(course, assignment, suite, new_numbers)
        is_new = not set_file(course, assignment, numbers).exists()
        is_renewed = is_new and bool(assignment.checks.number_sets)
    wanted = _built_files(course, assignment, fixed, numbers)
    for stale in _single_files(course, assignment.name):
        stale.unlink(missing_ok=True)
    shutil.rmtree(course.release / assignment.name, ignore_errors=True)
    _write(wanted)
    return is_renewed


def is_built(course: Course, assignment: Assignment, fixed: Edition, numbers: NumberSet) -> bool:
    """Whether what students are given is what a build would make of this edition and this set."""
    return all(_holds(*file) for file in _built_files(course, assignment, fixed, numbers).items())


def _built_files(
    course: Course, assignment: Assignment, fixed: Edition, numbers: NumberSet | None
) -> dict[Path, bytes]:
    """A set of numbers comes first, so that no handout is ever there without it."""
    name, edition, wanted = assignment.name, fixed, dict[Path, bytes]()
    if numbers and assignment.checks and assignment.checks.own_numbers:
        wanted[set_file(course, assignment, numbers)] = msgspec.json.encode(numbers)
        edition = own_edition(assignment, fixed, numbers)
    handouts = single_notebooks(assignment, edition)
    handouts[f"{name}.zip"] = zip_edition(assignment, edition)
    wanted |= _within(course.release / name, edition.files)
    wanted |= _within(course.root / "handouts", handouts)
    return wanted | _within(course.exercises, in_shared_folder(fixed) if assignment.checks else {})


def remove_outputs_of_deleted(course: Course) -> None:
    """Only of assignments that we have built. Marks and students' work stay."""
    cases = "polycheck/cases/*.json"
    traces = [*course.state.glob("cache/*.json"), *course.exercises.glob(cases)]
    for name in {trace.stem for trace in traces if not (course.source / trace.stem).exists()}:
        in_use = {path.name for other in course.assignments for path in course.masters(other)}
        notebooks = {f"{name}.ipynb", *(p.name for p in (course.release / name).glob("*.ipynb"))}
        made = [*_single_files(course, name), course.root / "handouts" / f"{name}.zip"]
        for edition in (course.exercises, course.root / "self-study"):
            if (frozen := edition / cases.replace("*", name)).exists():
                made += [frozen, *(edition / notebook for notebook in notebooks - in_use)]
        shutil.rmtree(course.release / name, ignore_errors=True)
        for path in (*made, course.state / "cache" / f"{name}.json"):
            path.unlink(missing_ok=True)


def handouts_of(course: Course, name: str) -> list[Path]:
    """Those that have been built: the single notebooks, then the zip."""
    wanted = [*sorted(_single_files(course, name)), course.root / "handouts" / f"{name}.zip"]
    return [path for path in wanted if path.is_file()]


def _single_files(course: Course, name: str) -> list[Path]:
    several = (f"{name}-{path.name}" for path in (course.release / name).glob("*.ipynb"))
    return [course.root / "handouts" / file for file in (f"{name}.ipynb", *several)]


def write_self_study(course: Course, assignments: list[Assignment]) -> Path:
    folder = course.root / "self-study"
    for assignment in assignments:
        _write(_within(folder, fixed_edition(assignment, with_solutions=True).files))
    return folder


def _within(folder: Path, contents: dict[str, bytes]) -> dict[Path, bytes]:
    return {folder / name: content for name, content in contents.items()}


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _write(contents: dict[Path, bytes]) -> None:
    for path, content in contents.items():
        if not _holds(path, content):
            write_atomically(path, content)
        if is_program(content):
            path.chmod(PROGRAM_MODE)
