"""Assignments with their files, for a machine that has no copy of the course."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade import TEMPLATE
from polygrade.model.assignment import Assignment, Surroundings

_INDEX = "assignments.json"


def pack(assignments: list[Assignment]) -> dict[str, bytes]:
    """File contents by relative name. They hold the answers, and no student's work or marks."""
    paths: dict[str, Path] = {}
    for assignment in assignments:
        paths |= {_place(assignment, name): Path(path) for name, path in assignment.given.items()}
        if checks := assignment.checks:
            paths |= {name: Path(checks.root, name) for name in checks.files}
    contents = {name: path.read_bytes() for name, path in paths.items()}
    anywhere = [
        _moved(assignment, Path(), assignment.surroundings.shared) for assignment in assignments
    ]
    return contents | {_INDEX: msgspec.json.encode(anywhere)}


def unpacked(folder: Path) -> dict[str, Assignment]:
    """The assignments in a folder that a bundle's files were written to."""
    found = {}
    for assignment in msgspec.json.decode((folder / _INDEX).read_bytes(), type=list[Assignment]):
        # Shared data is not sent. Where this machine lacks it, the marks that need it wait.
        shared = {
            p: names for p, names in assignment.surroundings.shared.items() if Path(p).is_dir()
        }
        found[assignment.name] = _moved(assignment, folder.resolve(), shared, TEMPLATE)
    return found


def _place(assignment: Assignment, name: str) -> str:
    return f"source/{assignment.name}/{name}"


def _moved(
    assignment: Assignment, folder: Path, shared: dict[str, list[str]], *courses: Path
) -> Assignment:
    """`courses` are others on the same machine, whose answers must stay hidden too."""
    answers = (
        course / name for course in courses for name in ("source", "solutions", "autograder/checks")
    )
    private, libraries = (*map(str, (folder, *answers)),), assignment.surroundings.libraries
    return replace(
        assignment,
        given={name: str(folder / _place(assignment, name)) for name in assignment.given},
        checks=assignment.checks and replace(assignment.checks, root=str(folder)),
        surroundings=Surroundings(str(folder), str(folder / "source"), private, shared, libraries),
    )
