"""What an assignment's source folder holds."""

import fnmatch
from pathlib import Path

from polygrade import files
from polygrade.course import Course
from polygrade.master import master_paths

_IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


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
