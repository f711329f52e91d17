"""Write the masters out as release/, exercises/, handouts/ and the self-study edition."""

import shutil
from pathlib import Path

from polygrade.course.editions import edition_files, in_shared_folder
from polygrade.course.handout import single_notebooks, zip_edition
from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.system.files import PROGRAM_MODE, is_program, write_atomically


def write_editions(course: Course, assignment: Assignment) -> None:
    edition, name = edition_files(assignment), assignment.name
    for stale in _single_files(course, name):
        stale.unlink(missing_ok=True)
    shutil.rmtree(course.release / name, ignore_errors=True)
    write_files(edition, course.release / name)
    write_atomically(course.root / "handouts" / f"{name}.zip", zip_edition(assignment, edition))
    write_files(single_notebooks(assignment, edition), course.root / "handouts")
    if assignment.checks:
        write_files(in_shared_folder(edition), course.exercises)


def is_built(course: Course, assignment: Assignment) -> bool:
    """Whether what students are given is what a build would write now."""
    edition, name = edition_files(assignment), assignment.name
    wanted = {course.release / name / file: content for file, content in edition.items()}
    wanted |= {course.exercises / file: data for file, data in in_shared_folder(edition).items()}
    handouts = single_notebooks(assignment, edition) | {
        f"{name}.zip": zip_edition(assignment, edition)
    }
    wanted |= {course.root / "handouts" / file: content for file, content in handouts.items()}
    return all(path.is_file() and path.read_bytes() == content for path, content in wanted.items())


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


def _single_files(course: Course, name: str) -> list[Path]:
    several = (f"{name}-{path.name}" for path in (course.release / name).glob("*.ipynb"))
    return [course.root / "handouts" / file for file in (f"{name}.ipynb", *several)]


def write_self_study(course: Course, assignments: list[Assignment]) -> Path:
    folder = course.root / "self-study"
    for assignment in assignments:
        write_files(edition_files(assignment, with_solutions=True), folder)
    return folder


def write_files(contents: dict[str, bytes], folder: Path) -> None:
    for name, content in contents.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != content:
            write_atomically(path, content)
        if is_program(content):
            path.chmod(PROGRAM_MODE)
