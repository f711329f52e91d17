"""Compile a course's masters to assignments. Only those that changed are prepared again."""

import contextlib
import fnmatch
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade.course.data import used_data
from polygrade.course.kernelspec import find_kernelspec
from polygrade.course.settings import Course
from polygrade.course.surroundings import surroundings
from polygrade.grader.identify import fingerprint, fingerprints
from polygrade.model.assignment import (
    Assignment,
    Fingerprint,
    HiddenChecks,
    MasterNotebook,
    Surroundings,
)
from polygrade.model.errors import PolygradeError, Unreadable
from polygrade.model.notebook import Cell
from polygrade.system import files
from polygrade.system.ipynb import read_cells
from polygrade.system.software import engine_digest

_IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


class _Prepared(msgspec.Struct):
    inputs: str  # a digest
    notebooks: list[MasterNotebook]
    checks: HiddenChecks | None
    used_data: list[str]


@dataclass(frozen=True)
class Catalogue:
    """A course's assignments. One that does not compile is in no other's way."""

    assignments: dict[str, Assignment]
    errors: dict[str, PolygradeError]
    fingerprints: list[Fingerprint]  # of both, so that neither's work is taken for the other's


def compile_course(course: Course) -> Catalogue:
    compiled, errors, known, around = {}, {}, [], surroundings(course)
    for name in course.assignments:
        try:
            compiled[name] = compile_assignment(course, name, around)
            known += fingerprints(compiled[name])
        except PolygradeError as error:
            errors[name] = error
            known += [fingerprint(name, path.stem, _cells(path)) for path in course.masters(name)]
    for name, assignment in compiled.items():
        compiled[name] = replace(assignment, others=[f for f in known if f.assignment != name])
    return Catalogue(compiled, errors, known)


def _cells(master: Path) -> list[Cell]:
    with contextlib.suppress(Unreadable, OSError):
        return read_cells(master)
    return []


def compile_assignment(course: Course, name: str, around: Surroundings | None = None) -> Assignment:
    """Raises PolygradeError if its masters do not make an assignment."""
    ignored = [*course.setting("CourseDirectory.ignore", _IGNORED), "*.ipynb", "*.ipynb[.~_-]*"]
    given = {
        place: path
        for place, path in files.course_files(course.source / name).items()
        if not any(fnmatch.filter(place.split("/"), pattern) for pattern in ignored)
    }
    data = files.course_files(course.exercises / "data", "data/")
    prepared = _prepared(course, name, given, data)
    notebooks = [replace(n, kernel=find_kernelspec(course, n.metadata)) for n in prepared.notebooks]
    checks, hidden = None, {}
    if prepared.checks:
        cells = [cell for notebook in notebooks for cell in notebook.cells]
        given = {place: data[place] for place in prepared.used_data} | given
        hidden = {f"exercises/{place}": path for place, path in data.items()}
        hidden |= files.course_files(course.solutions, "solutions/")
        hidden |= files.course_files(course.checks, "autograder/checks/")
        sets = {p.relative_to(course.root).as_posix(): p for p in _stored_sets(course, name)}
        hidden |= sets
        checks = replace(
            prepared.checks,
            root=str(course.root),
            files=list(hidden),
            own_numbers=course.has_own_numbers(name) and any(cell.asks for cell in cells),
            number_sets=list(sets),
        )
    to_edit = list(course.setting("Autograde.exclude_overwriting", {}).get(name, []))
    limits = course.limits(name)
    settings = to_edit, limits, checks and checks.own_numbers
    digest = files.digest(hidden | given, msgspec.json.encode([notebooks, *settings]))
    paths = {place: str(path) for place, path in given.items()}
    around = around or surroundings(course)
    return Assignment(name, notebooks, paths, to_edit, limits, checks, around, digest)


def _stored_sets(course: Course, name: str) -> list[Path]:
    """The files of an assignment's sets of numbers, oldest first."""
    return sorted((course.own_numbers / name).glob("[0-9]*-*.json"))


def _prepared(
    course: Course, name: str, given: dict[str, Path], data: dict[str, Path]
) -> _Prepared:
    frame = [course.setting(f"IncludeHeaderFooter.{part}", "") for part in ("header", "footer")]
    paths = [*course.masters(name), *(course.root / extra for extra in (*frame, "autotests.yml"))]
    inputs = {
        f"{n} {p.name}": p for n, p in enumerate([*paths, *course.config_files]) if p.is_file()
    }
    inputs |= files.course_files(course.solutions, "solutions/") | data | given
    digest = files.digest(inputs, engine_digest(), course.assignments)
    kept = course.state / "cache" / f"{name}.json"
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        prepared = msgspec.json.decode(kept.read_bytes(), type=_Prepared)
        if prepared.inputs == digest:
            return prepared
    from polygrade.course.masters import prepare  # imports nbgrader, which is slow

    notebooks, checks = prepare(course, name, data | given)
    used = _used_data(notebooks, given, data) if checks else []
    prepared = _Prepared(digest, notebooks, checks, used)
    files.write_atomically(kept, msgspec.json.encode(prepared))
    return prepared


def _used_data(
    notebooks: list[MasterNotebook], given: dict[str, Path], data: dict[str, Path]
) -> list[str]:
    cells = [cell for notebook in notebooks for cell in notebook.cells]
    code = (
        s for c in cells if c.released.type == "code" for s in (c.graded_source, c.right_answer)
    )
    modules = (p.read_text("utf-8", "replace") for p in given.values() if p.suffix == ".py")
    used = used_data(data, [*code, *modules], (cell.released.source for cell in cells))
    return [place for place in data if place in used]
