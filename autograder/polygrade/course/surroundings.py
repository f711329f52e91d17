"""What lies around a notebook as it runs: the course's secrets, and the data that it shares."""

import os
import re
import tempfile
from pathlib import Path

from polygrade.course.settings import Course
from polygrade.model.assignment import Surroundings
from polygrade.model.libraries import slow_imports
from polygrade.model.obstacles import SHARED_SETTING
from polygrade.system import files

_OF_THE_MACHINE = ("/dev", "/etc", "/proc", "/run", "/sys")
_OF_A_COURSE = (".polygrade", "gradebook.db")
_OF_A_MASTER = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)")


def surroundings(course: Course, *more_private: Path) -> Surroundings:
    private = [*course.private, *(path.resolve() for path in more_private)]
    shared = {}
    for folder in _named_folders(course):
        from_course = re.sub(r"^(\.\./)+", "", os.path.relpath(folder, course.root))
        shared[str(folder)] = sorted({folder.name, from_course})
    masters = (
        path.read_text("utf-8", "replace")
        for path in course.source.glob("*/*.ipynb")
        if path.is_file()
    )
    libraries = sorted({name for master in masters for name in slow_imports(master)})
    source = str(course.source.resolve())
    return Surroundings(str(course.root), source, tuple(map(str, private)), shared, (*libraries,))


def safe_surroundings(course: Course, *more_private: Path) -> Surroundings:
    """Raises PolygradeError if a shared folder would show students what they must not see."""
    around = surroundings(course, *more_private)
    for folder in map(Path, around.shared):
        if reason := _why_refused(folder.resolve(), course, [*map(Path, around.private)]):
            raise course.error(
                f"{SHARED_SETTING} names {folder}, which {reason}. Nothing was graded"
            )
    return around


def _named_folders(course: Course) -> list[Path]:
    named = course.setting("Polygrade.shared_folders", []) or []
    named = [named] if isinstance(named, str | Path) else named
    if not isinstance(named, list | tuple) or not all(isinstance(n, str | Path) for n in named):
        raise course.error(f"{SHARED_SETTING} must be a list of paths")
    return [Path(os.path.normpath(course.root / Path(name).expanduser())) for name in named]


def shared_digest(course: Course) -> str:
    return files.digest({}, sorted(files.states(_named_folders(course))))


def _why_refused(folder: Path, course: Course, private: list[Path]) -> str:
    if not folder.is_dir():
        return "is not a folder"
    machine = [*map(Path, _OF_THE_MACHINE)]
    if any(map(folder.is_relative_to, machine)) or Path(
        tempfile.gettempdir()
    ).resolve().is_relative_to(folder):
        return "holds more than data: every student could read the grader's own files"
    for place in private:
        # Data often lies in source/, beside the assignments.
        is_inside = folder.is_relative_to(place) and place != course.source.resolve()
        if place.is_relative_to(folder) or is_inside:
            return f"would show students {max(place, folder)}, where answers or marks are kept"
    for path in files.contents(folder):
        if path.name in _OF_A_COURSE or (path.suffix == ".ipynb" and _is_master(path, course)):
            return f"would show students {path}, where answers or marks are kept"
    return ""


def _is_master(notebook: Path, course: Course) -> bool:
    in_source = notebook.is_relative_to(course.source.resolve())
    is_readable = notebook.is_file() and os.access(notebook, os.R_OK)
    return in_source or is_readable and bool(_OF_A_MASTER.search(notebook.read_bytes()))
