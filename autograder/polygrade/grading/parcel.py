"""A course cut down to what grading needs, for a machine that has no copy of it."""

from dataclasses import asdict
from pathlib import Path

import msgspec
from msgspec import Struct
from traitlets.config.loader import Config

from polygrade import files
from polygrade.course import Course
from polygrade.limits import RunLimits
from polygrade.master import Master, master_paths
from polygrade.masters.folder import support_files
from polygrade.shared import named_folders

_MANIFEST = "parcel.json"


class _Manifest(Struct, frozen=True):
    """Settings travel as values: nbgrader_config.py is code, and may hold a database's password."""

    masters: dict[str, Master]
    limits: RunLimits
    exclude_overwriting: dict[str, list[str]]
    shared: list[str]


def pack_course(course: Course, masters: dict[str, Master], limits: RunLimits) -> dict[str, bytes]:
    """File contents by relative name. They hold the answers, and no student's work or marks."""
    paths: dict[str, Path] = {}
    for assignment in masters:
        given = support_files(course, assignment)
        given |= {path.name: path for path in master_paths(course.source, assignment)}
        paths |= {f"source/{assignment}/{name}": path for name, path in given.items()}
    theirs_to_edit = dict(course.config.Autograde.get("exclude_overwriting", {}))
    shared = list(map(str, named_folders(course)))
    parcel = {_MANIFEST: msgspec.json.encode(_Manifest(masters, limits, theirs_to_edit, shared))}
    if any(master.is_workbook for master in masters.values()):
        for folder in (course.solutions, course.checks, course.exercises / "data"):
            paths |= files.course_files(folder, f"{folder.relative_to(course.root).as_posix()}/")
        parcel[".polygrade/secret"] = course.secret.encode()
    return parcel | {name: path.read_bytes() for name, path in paths.items()}


def open_course(folder: Path) -> tuple[Course, dict[str, Master]]:
    """The course and its masters, from a folder that a parcel's files were written to."""
    manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
    # Shared data is not sent. Where this machine lacks it, the marks that need it wait.
    shared = [name for name in manifest.shared if Path(name).is_dir()]
    config = Config(
        Autograde={"exclude_overwriting": manifest.exclude_overwriting},
        CourseDirectory={"ignore": []},  # what the course ignores was left behind
        Execute={"timeout": manifest.limits.seconds},
        Polygrade=asdict(manifest.limits) | {"shared_folders": shared},
    )
    return Course(folder.resolve(), config, {}), manifest.masters
