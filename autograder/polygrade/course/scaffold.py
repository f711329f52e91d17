"""Lay out a new course, or a learner's own copy of the workbook, from the bundled one."""

from pathlib import Path

from polygrade import TEMPLATE
from polygrade.model.errors import PolygradeError
from polygrade.system import files

_COURSE_FOLDERS = ("source", "solutions", "exercises", "autograder/checks")
_IGNORED_BY_GIT = (
    ".polygrade autograded export feedback gradebook.db* grades.csv handouts my-workbook* release "
    "reports self-study submitted"
)


def lay_out_course(folder: Path) -> None:
    if folder.exists() and (
        not folder.is_dir() or {p.name for p in folder.iterdir()} - files.CLUTTER - {".venv"}
    ):
        raise PolygradeError(f"{folder} is not empty. Give a new folder; nothing was changed.")
    contents = {"nbgrader_config.py": TEMPLATE / "nbgrader_config.py"}
    for name in _COURSE_FOLDERS:
        contents |= files.course_files(TEMPLATE / name, f"{name}/")
    files.copy_files(contents, folder)
    ignored = "".join(f"/{name}\n" for name in _IGNORED_BY_GIT.split())
    (folder / ".gitignore").write_text(f"{ignored}__pycache__/\n.ipynb_checkpoints/\n", "utf-8")


def copy_workbook(edition: Path, folder: Path) -> None:
    """Add what is missing. A notebook that the learner has, and its self-checks, are kept."""
    contents = files.course_files(edition)
    files.copy_files({n: p for n, p in contents.items() if not (folder / n).exists()}, folder)
