"""Lay out a new course, a new assignment, or a learner's own copy of the workbook."""

import contextlib
import re
import shutil
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from polygrade import TEMPLATE
from polygrade.course.config import CONFIG_FILE
from polygrade.course.settings import Course
from polygrade.course.starter import starter_files
from polygrade.model.errors import PolygradeError
from polygrade.system import files

_COURSE_FOLDERS = ("source", "solutions", "exercises", "autograder/checks")
_IGNORED_BY_GIT = (
    ".polygrade autograded export feedback gradebook.db* grades.csv handouts my-workbook* release "
    "reports self-study submitted"
)
# It names a folder, a module and a string in the master, on any system.
_NAME = re.compile(r"[^\W_]([\w -]{0,58}[^\W_])?")
_SOLUTIONS_PACKAGE = (
    '"""The reference answers. Those of an assignment are in the file of its name."""\n'
)


def lay_out_course(folder: Path, is_empty: bool = False) -> None:
    if folder.exists() and (
        not folder.is_dir() or {p.name for p in folder.iterdir()} - files.CLUTTER - {".venv"}
    ):
        raise PolygradeError(f"{folder} is not empty. Give a new folder; nothing was changed.")
    # The template is a public course, and so has the fixed numbers.
    config = (TEMPLATE / CONFIG_FILE).read_text(encoding="utf-8")
    config = config.replace("own_numbers = False", "own_numbers = True")
    for name, text in (
        _empty_course(folder, config) if is_empty else {CONFIG_FILE: config}
    ).items():
        files.write_atomically(folder / name, text.encode())
    for name in () if is_empty else _COURSE_FOLDERS:
        files.copy_files(files.course_files(TEMPLATE / name, f"{name}/"), folder)
    ignored = "".join(f"/{name}\n" for name in _IGNORED_BY_GIT.split())
    (folder / ".gitignore").write_text(f"{ignored}__pycache__/\n.ipynb_checkpoints/\n", "utf-8")


def _empty_course(folder: Path, config: str) -> dict[str, str]:
    course_id = re.sub(r"[^\w-]+", "_", folder.resolve().name).strip("_") or "course"
    return {
        CONFIG_FILE: re.sub(r'course_id = ".*"', f'course_id = "{course_id}"', config),
        "solutions/__init__.py": _SOLUTIONS_PACKAGE,
        **{f"{name}/.gitkeep": "" for name in ("source", "autograder/checks", "exercises")},
    }


@contextlib.contextmanager
def new_assignment(course: Course, name: str) -> Iterator[list[Path]]:
    """Gives the files to edit. If the block fails, they go again, with all that it built."""
    if not _NAME.fullmatch(name):
        raise PolygradeError(
            f"{name!r} cannot name an assignment. Use up to 60 letters and digits, with any "
            "spaces, - or _ between them, as in week-2."
        )
    for ours in (course.solutions, course.exercises):
        if any(map(ours.is_relative_to, (course.source, course.release, course.submitted))):
            raise course.error(f"hidden checks need {ours.name}/, which has another use here")
    own = _places_of(course, name)
    if taken := next(filter(None, map(_in_any_case, own)), None):
        raise PolygradeError(f"{taken} already exists. Give another name; nothing was changed.")
    starter, package = starter_files(course, name), course.solutions / "__init__.py"
    shared = [package, course.exercises / "polycheck"]
    made = {top for path in (*own, *shared) if (top := _first_missing(path))}
    try:
        for path, text in (starter | {package: _SOLUTIONS_PACKAGE}).items():
            if not path.exists():
                files.write_atomically(path, text.encode())
        yield list(starter)
    except BaseException:
        for path in made:
            shutil.rmtree(path, ignore_errors=True)
            with contextlib.suppress(OSError):
                path.unlink()
        raise


def _places_of(course: Course, name: str) -> list[Path]:
    """Where an assignment's files are written, or would be taken for its own."""
    return [
        *(folder / name for folder in (course.source, course.checks, course.solutions)),
        course.solutions / f"{name}.py",
        course.release / name,
        course.exercises / f"{name}.ipynb",
        course.exercises / "polycheck" / "cases" / f"{name}.json",
        *(course.root / "handouts" / f"{name}.{ending}" for ending in ("ipynb", "zip")),
    ]


def _in_any_case(path: Path) -> Path | None:
    """On a student's or a colleague's machine, Week2 and week2 may be one file."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    return next((p for p in path.parent.glob("*") if key(p.name) == key(path.name)), None)


def _first_missing(path: Path) -> Path | None:
    steps = (*reversed(path.parents), path)
    return next((step for step in steps if not (step.exists() or step.is_symlink())), None)


def copy_workbook(edition: Path, folder: Path) -> None:
    """Add what is missing. A notebook that the learner has, and its self-checks, are kept."""
    contents = files.course_files(edition)
    files.copy_files({n: p for n, p in contents.items() if not (folder / n).exists()}, folder)
