"""Load a course's masters, preparing only those that changed since last time."""

import contextlib

import msgspec
from msgspec.structs import replace

from polygrade import files
from polygrade.course import Course
from polygrade.master import Master, master_paths
from polygrade.masters.folder import is_workbook, support_files
from polygrade.masters.kernelspec import find_kernelspec
from polygrade.versions import engine_digest


def load_master(course: Course, assignment: str) -> Master:
    """Raises PolygradeError if nbgrader cannot make an assignment of the master."""
    master = _prepared(course, assignment)
    notebooks = [replace(n, kernel=find_kernelspec(course, n.metadata)) for n in master.notebooks]
    return replace(master, notebooks=notebooks)


def _prepared(course: Course, assignment: str) -> Master:
    digest = _digest(course, assignment)
    kept = course.state / "cache" / f"{assignment}.json"
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        master = msgspec.json.decode(kept.read_bytes(), type=Master)
        if master.digest == digest:
            return master
    from polygrade.masters.prepare import prepare  # imports nbgrader, which is slow

    master = prepare(course, assignment, digest)
    files.write_atomically(kept, msgspec.json.encode(master))
    return master


def _digest(course: Course, assignment: str) -> str:
    frame = course.config.IncludeHeaderFooter
    extras = [frame.get("header", ""), frame.get("footer", ""), "autotests.yml"]
    paths = [*master_paths(course.source, assignment), *(course.root / name for name in extras)]
    inputs = {path.name: path for path in paths if path.is_file()} | course.config_files
    if is_workbook(course, assignment):
        inputs |= files.course_files(course.solutions, "solutions/")
    return files.digest(inputs | support_files(course, assignment), engine_digest())
