"""An ordinary nbgrader assignment in outline, and the course and class that are made from it."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.cohort import Cohort, Student
from benchmarks.stock_course import hidden, release_notebooks
from polygrade.model.notebook import Cell

_STUB = "raise NotImplementedError()"


@dataclass(frozen=True)
class Problem:
    name: str
    parameters: str
    points: float
    right: list[str]
    wrong: list[str]
    tests: list[str]  # a public one and a hidden one

    def defined_as(self, body: str) -> str:
        return f"def {self.name}({self.parameters}):\n    " + body.replace("\n", "\n    ")


@dataclass(frozen=True)
class Ungraded:
    """A cell that each student writes. Its `draft` is their number, so no two figures are alike."""

    name: str
    source: str


Part = str | Problem | Ungraded  # a text is the code of a given cell


@dataclass(frozen=True)
class Outline:
    name: str
    notebooks: list[list[Part]]
    files: Callable[[], dict[str, bytes]] = field(default=dict)

    def cohort(self, folder: Path, students: int) -> Cohort:
        masters = {
            f"{self.name}{number or ''}": _master_cells(parts)
            for number, parts in enumerate(self.notebooks)
        }
        release_notebooks(folder, self.name, masters, self.files())
        parts = [part for notebook in self.notebooks for part in notebook]
        points = {part.name: part.points for part in parts if isinstance(part, Problem)}
        return Cohort(folder, self.name, points, [_student(n + 1, parts) for n in range(students)])


def _student(number: int, parts: list[Part]) -> Student:
    rng = random.Random(number)
    answers, marks = {part.name: part.source for part in parts if isinstance(part, Ungraded)}, {}
    for problem in (part for part in parts if isinstance(part, Problem)):
        (bodies,) = rng.choices([problem.right, problem.wrong, [_STUB]], [70, 20, 10])
        answers[f"{problem.name}_answer"] = problem.defined_as(rng.choice(bodies))
        marks[problem.name] = problem.points if bodies is problem.right else 0
    return Student(number, answers, marks)


def _code(grade_id: str, source: str, **role: Any) -> Cell:
    flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return Cell("code", source, grade_id, {"nbgrader": flags | role | {"grade_id": grade_id}})


def _master_cells(parts: list[Part]) -> list[Any]:
    cells = [Cell("markdown", "# An assignment", "title")]
    for number, part in enumerate(parts):
        if isinstance(part, str):
            cells.append(_code(f"given_{number}", part, locked=True))
        elif isinstance(part, Ungraded):
            cells.append(_code(part.name, part.source, solution=True))
        else:
            name, solution = part.name, f"### BEGIN SOLUTION\n{part.right[0]}\n### END SOLUTION"
            public, secret = (f"assert {test}" for test in part.tests)
            tests = f"{public}\n{hidden(secret)}"
            cells += [
                Cell(
                    "markdown", f"## {name}\n\nWrite `{name}({part.parameters})`.", f"{name}_text"
                ),
                _code(f"{name}_answer", part.defined_as(solution), solution=True),
                _code(name, tests, grade=True, locked=True, points=part.points),
            ]
    return [cell.as_json() for cell in cells]
