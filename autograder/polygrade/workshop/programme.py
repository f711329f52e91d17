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

from polygrade.authoring.editions import worked_solutions
from polygrade.authoring.handout import handout_zip
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.master import Master
from polygrade.masters.load import load_master

WORKBOOK = "workbook.zip"


@dataclass(frozen=True)
class Exercise:
    name: str
    level: str
    label: str
    hints: Mapping[str, str]
    solution: str | None


@dataclass(frozen=True)
class Level:
    name: str
    title: str
    exercises: tuple[Exercise, ...]


@dataclass(frozen=True)
class Programme:
    levels: tuple[Level, ...]
    downloads: Mapping[str, bytes]

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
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
    for master in (load_master(course, name) for name in chosen):
        name = master.assignment
        if master.is_workbook:
            downloads[f"{name}.zip"] = handout_zip(course, name)
            # Read from the handout, so that the board knows exactly what participants have.
            with zipfile.ZipFile(io.BytesIO(downloads[f"{name}.zip"])) as handout:
                downloads[f"{name}.ipynb"] = handout.read(
                    f"{name}/{master.notebooks[0].name}.ipynb"
                )
                cases = json.loads(handout.read(f"{name}/polycheck/cases/{name}.json"))
            solutions = _kept_apart(worked_solutions(course, name))
            levels.append(_level(master, msgspec.convert(cases, _Cases), solutions))
        elif names:
            raise PolygradeError(f"{course.source / name} has no self-checks for a room to follow.")
    if not levels:
        raise PolygradeError(f"{course.source} has no level with self-checks for a room to follow.")
    downloads[WORKBOOK] = _merge([downloads[f"{level.name}.zip"] for level in levels])
    return Programme(tuple(levels), downloads)


def _level(master: Master, cases: _Cases, solutions: Mapping[str, str]) -> Level:
    """Take the title, and problem numbers such as G3, from the notebook's headings."""
    name = master.assignment
    titles: list[str] = []
    labels: dict[str, str] = {}
    label = ""
    for cell in (cell for each in master.notebooks for cell in each.cells):
        prose = cell.released.source if cell.released.type == "markdown" else ""
        titles += re.findall(r"^# (.+)", prose, re.MULTILINE)
        label = [label, *re.findall(r"^#{1,3} ([A-Z]\d+\b)?", prose, re.MULTILINE)][-1]
        labels |= dict.fromkeys(cell.self_checks, label)
    exercises = tuple(
        Exercise(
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
