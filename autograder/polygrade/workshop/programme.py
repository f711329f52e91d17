"""What a room offers: its levels, their exercises and the files to download."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from polygrade.authoring.editions import worked_solutions
from polygrade.authoring.handout import handout_zip
from polygrade.authoring.masters import load_master
from polygrade.course import Course
from polygrade.errors import PolygradeError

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
    folder = course.exercises / "polycheck" / "cases"
    built = [name for name in course.assignments if (folder / f"{name}.json").is_file()]
    chosen = sorted(set(map(course.require_assignment, names or built)))
    if not chosen or not set(chosen) <= set(built):
        missing = ", ".join(name for name in chosen if name not in built) or "any level"
        raise PolygradeError(f"{folder} has no self-checks for {missing}. Run `polygrade build`.")
    levels, downloads = [], {}
    for name in chosen:
        path = folder / f"{name}.json"
        try:
            cases = msgspec.json.decode(path.read_bytes(), type=_Cases)
        except msgspec.DecodeError as error:
            raise PolygradeError(f"{path}: {error}. Run `polygrade build`.") from error
        downloads[f"{name}.zip"] = handout_zip(course, name)
        with zipfile.ZipFile(io.BytesIO(downloads[f"{name}.zip"])) as handout:
            downloads[f"{name}.ipynb"] = handout.read(f"{name}/{name}.ipynb")
        levels.append(_level(course, name, cases))
    downloads[WORKBOOK] = _merge([downloads[f"{name}.zip"] for name in chosen])
    return Programme(tuple(levels), downloads)


def _level(course: Course, name: str, cases: _Cases) -> Level:
    """Take the title, and problem numbers such as G3, from the notebook's headings."""
    titles: list[str] = []
    labels: dict[str, str] = {}
    label = ""
    for cell in (cell for each in load_master(course, name).notebooks for cell in each.cells):
        prose = cell.released.source if cell.released.type == "markdown" else ""
        titles += re.findall(r"^# (.+)", prose, re.MULTILINE)
        label = [label, *re.findall(r"^#{1,3} ([A-Z]\d+\b)?", prose, re.MULTILINE)][-1]
        labels |= dict.fromkeys(cell.self_checks, label)
    solutions = worked_solutions(course, name)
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


def _merge(zips: Sequence[bytes]) -> bytes:
    merged = io.BytesIO()
    with zipfile.ZipFile(merged, "w") as whole:
        for content in zips:
            with zipfile.ZipFile(io.BytesIO(content)) as part:
                for entry in part.infolist():
                    whole.writestr(entry, part.read(entry))
    return merged.getvalue()
