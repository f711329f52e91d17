"""Write the masters out as release/, exercises/, handouts/ and the self-study edition."""

import shutil
from pathlib import Path

from polygrade.course.editions import edition_files
from polygrade.course.handout import zip_edition
from polygrade.course.settings import Course
from polygrade.model.assignment import Assignment
from polygrade.system.files import PROGRAM_MODE, is_program, write_atomically


def write_editions(course: Course, assignment: Assignment) -> None:
    edition, name = edition_files(assignment), assignment.name
    shutil.rmtree(course.release / name, ignore_errors=True)
    write_files(edition, course.release / name)
    write_atomically(course.root / "handouts" / f"{name}.zip", zip_edition(assignment, edition))
    if assignment.checks:
        write_files(edition, course.exercises)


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
