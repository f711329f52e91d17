"""Load a course's masters, preparing only those that changed since last time."""

import contextlib
import fnmatch
from pathlib import Path

import msgspec

from polygrade import files
from polygrade.course import Course
from polygrade.master import Master, master_paths
from polygrade.versions import engine_digest

_IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


def load_master(course: Course, assignment: str) -> Master:
    """Raises PolygradeError if nbgrader cannot make an assignment of the master."""
    digest = _digest(course, assignment)
    kept = course.state / "cache" / f"{assignment}.json"
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        master = msgspec.json.decode(kept.read_bytes(), type=Master)
        if master.digest == digest:
            return master
    from polygrade.authoring.prepare import prepare  # imports nbgrader, which is slow

    master = prepare(course, assignment, digest)
    files.write_atomically(kept, msgspec.json.encode(master))
    return master


def is_workbook(course: Course, assignment: str) -> bool:
    masters = master_paths(course.source, assignment)
    return any(b"polycheck.check(" in path.read_bytes() for path in masters)


def support_files(course: Course, assignment: str) -> dict[str, Path]:
    """The instructor's files that lie beside the notebooks, by relative name."""
    ignored = [*course.setting("ignore", _IGNORED), "*.ipynb"]
    found = {
        name: path
        for name, path in files.course_files(course.source / assignment).items()
        if not any(fnmatch.filter(name.split("/"), pattern) for pattern in ignored)
    }
    if is_workbook(course, assignment):
        return files.course_files(course.exercises / "data", "data/") | found
    return found


def _digest(course: Course, assignment: str) -> str:
    frame = course.config.IncludeHeaderFooter
    extras = [frame.get("header", ""), frame.get("footer", ""), "autotests.yml"]
    paths = [*master_paths(course.source, assignment), *(course.root / name for name in extras)]
    inputs = {path.name: path for path in paths if path.is_file()} | course.config_files
    if is_workbook(course, assignment):
        inputs |= files.course_files(course.solutions, "solutions/")
    return files.digest(inputs | support_files(course, assignment), engine_digest())
