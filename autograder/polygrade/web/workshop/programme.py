"""What a room offers: its levels, their exercises and the files to download."""

import io
import itertools
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from polygrade.course.compile import compile_course
from polygrade.course.editions import cases_file, fixed_edition, fixed_variants, worked_solutions
from polygrade.course.handout import single_notebooks, zip_edition
from polygrade.course.settings import Course
from polygrade.grader.judge.suite import Suite
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError

WORKBOOK = "workbook.zip"


@dataclass(frozen=True)
class RoomExercise:
    name: str
    level: str
    label: str
    hints: Mapping[str, str]
    solution: str | None


@dataclass(frozen=True)
class Level:
    name: str
    title: str
    exercises: tuple[RoomExercise, ...]


@dataclass(frozen=True)
class Programme:
    levels: tuple[Level, ...]
    downloads: Mapping[str, bytes]

    @cached_property
    def exercises(self) -> dict[str, RoomExercise]:
        return {exercise.name: exercise for level in self.levels for exercise in level.exercises}


class _Mistake(msgspec.Struct):
    name: str
    hint: str


class _Entry(msgspec.Struct):
    mistakes: tuple[_Mistake, ...] = ()


class _Cases(msgspec.Struct):
    exercises: dict[str, _Entry]


def load_programme(course: Course, names: Sequence[str] | None) -> Programme:
    """The named levels, or every level that has self-checks."""
    chosen = sorted(set(map(course.require_assignment, names or course.assignments)))
    levels, downloads = [], {}
    catalogue = compile_course(course)
    for name in chosen:
        if not (assignment := catalogue.assignments.get(name)):
            if names or not catalogue.assignments:
                raise catalogue.errors[name]
            continue
        if assignment.checks:
            suite = Suite(assignment)
            edition = fixed_edition(assignment, suite=suite)
            downloads[f"{name}.zip"] = zip_edition(assignment, edition)
            first = edition.files[f"{assignment.notebooks[0].name}.ipynb"]
            single = single_notebooks(assignment, edition).values()
            downloads[f"{name}.ipynb"] = next(iter(single), first)
            cases = msgspec.convert(json.loads(edition.files[cases_file(assignment)]), _Cases)
            solutions = worked_solutions(assignment, fixed_variants(suite))
            levels.append(_level(assignment, cases, _kept_apart(solutions)))
        elif names:
            raise PolygradeError(f"{course.source / name} has no self-checks for a room to follow.")
    if not levels:
        raise PolygradeError(f"{course.source} has no level with self-checks for a room to follow.")
    homes: dict[str, str] = {}
    for problem in (problem for level in levels for problem in level.exercises):
        if homes.setdefault(problem.name, problem.level) != problem.level:
            raise PolygradeError(
                f"{homes[problem.name]} and {problem.level} both have {problem.name}, and a room "
                "tells exercises apart by name. Name the levels for this room."
            )
    downloads[WORKBOOK] = _merge([downloads[f"{level.name}.zip"] for level in levels])
    return Programme(tuple(levels), downloads)


def _level(assignment: Assignment, cases: _Cases, solutions: Mapping[str, str]) -> Level:
    """Take the title, and problem numbers such as G3, from the notebook's headings."""
    name = assignment.name
    titles: list[str] = []
    labels: dict[str, str] = {}
    label = ""
    for cell in assignment.cells:
        prose = cell.released.source if cell.released.type == "markdown" else ""
        titles += re.findall(r"^# (.+)", prose, re.MULTILINE)
        label = [label, *re.findall(r"^#{1,3} ([A-Z]\d+\b)?", prose, re.MULTILINE)][-1]
        labels |= dict.fromkeys(cell.self_checks, label)
    exercises = tuple(
        RoomExercise(
            name=exercise,
            level=name,
            label=labels.get(exercise, ""),
            hints={mistake.name: mistake.hint for mistake in entry.mistakes},
            solution=solutions.get(exercise),
        )
        for exercise, entry in cases.exercises.items()
    )
    return Level(name, titles[0] if titles else name, exercises)


def _kept_apart(solutions: Mapping[str, str]) -> dict[str, str]:
    """A solution carries the functions that it calls. Revealing one must not reveal another."""
    apart = dict(solutions)
    for name, other in itertools.permutations(solutions, 2):
        definition = rf"^def {re.escape(other)}\(.*(\n+[ )].*)*"
        note = f"# This uses your own {other}."
        apart[name] = re.sub(definition, note, apart[name], flags=re.MULTILINE)
    return apart


def _merge(zips: Sequence[bytes]) -> bytes:
    merged = io.BytesIO()
    with zipfile.ZipFile(merged, "w") as whole:
        for content in zips:
            with zipfile.ZipFile(io.BytesIO(content)) as part:
                for entry in part.infolist():
                    whole.writestr(entry, part.read(entry))
    return merged.getvalue()
