"""Write the masters out as release/, exercises/, handouts/ and the self-study edition."""

import shutil
from pathlib import Path

from polygrade.authoring.editions import edition_files
from polygrade.authoring.handout import zip_edition
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.files import PROGRAM_MODE, is_program, write_atomically
from polygrade.master import Master
from polygrade.masters.load import load_master
from polygrade.record.gradebook import open_gradebook
from polygrade.record.structure import sync_master


def build(course: Course, levels: list[str]) -> None:
    masters = [load_master(course, level) for level in levels]
    _refuse_shared_names(masters)
    with open_gradebook(course) as book:
        for master in masters:
            edition = edition_files(course, master)
            shutil.rmtree(course.release / master.assignment, ignore_errors=True)
            write_files(edition, course.release / master.assignment)
            handout = course.root / "handouts" / f"{master.assignment}.zip"
            write_atomically(handout, zip_edition(master, edition))
            if master.is_workbook:
                write_files(edition, course.exercises)
            sync_master(book, master)


def build_self_study(course: Course, levels: list[str]) -> Path:
    folder = course.root / "self-study"
    for level in levels:
        write_files(edition_files(course, load_master(course, level), with_solutions=True), folder)
    return folder


def write_files(contents: dict[str, bytes], folder: Path) -> None:
    for name, content in contents.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != content:
            write_atomically(path, content)
        if is_program(content):
            path.chmod(PROGRAM_MODE)


def _refuse_shared_names(masters: list[Master]) -> None:
    homes: dict[str, str] = {}
    for master in masters:
        cells = [cell for notebook in master.notebooks for cell in notebook.cells]
        for name in (name for cell in cells for name in cell.self_checks):
            if homes.setdefault(name, master.assignment) != master.assignment:
                raise PolygradeError(f"{homes[name]} and {master.assignment} both have {name}.")
