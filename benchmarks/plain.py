"""A plain nbgrader course of 20 cells with two figures, and a class for it."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.cohort import Cohort, Student
from benchmarks.stock_course import hidden, release
from polygrade.model.notebook import Cell

ASSIGNMENT = "lines"
_STUB = "raise NotImplementedError()"


@dataclass(frozen=True)
class Problem:
    name: str
    parameters: str
    points: float
    right: list[str]
    wrong: list[str]
    tests: list[str]

    def defined_as(self, body: str) -> str:
        return f"def {self.name}({self.parameters}):\n    {body}"


PROBLEMS = [
    Problem(
        "predict",
        "a, b, x",
        1,
        ["return a + b * np.asarray(x)", "return np.polyval([b, a], x)"],
        ["return b + a * np.asarray(x)", "return b * np.asarray(x)"],
        ["np.allclose(predict(1, 2, [0, 3]), [1, 7])", "np.allclose(predict(-4, 0, [5]), [-4])"],
    ),
    Problem(
        "mean_square",
        "errors",
        2,
        ["return np.mean(np.square(errors))", "return sum(e * e for e in errors) / len(errors)"],
        ["return np.sum(np.square(errors))", "return np.mean(errors) ** 2"],
        ["np.isclose(mean_square([3]), 9)", "np.isclose(mean_square([1, -3]), 5)"],
    ),
    Problem(
        "centre",
        "x",
        1,
        ["return np.asarray(x) - np.mean(x)", "return [v - sum(x) / len(x) for v in x]"],
        ["return np.asarray(x) - np.median(x)", "return x - x.average()"],
        ["np.allclose(centre([1, 3]), [-1, 1])", "np.allclose(centre([0, 0, 6]), [-2, -2, 4])"],
    ),
    Problem(
        "powers",
        "x, degree",
        3,
        [
            "return np.vander(x, degree + 1, increasing=True)",
            "return np.array([[v**j for j in range(degree + 1)] for v in x])",
        ],
        ["return np.vander(x, degree + 1)", "return np.vander(x, degree, increasing=True)"],
        ["np.shape(powers([1, 2], 3)) == (2, 4)", "np.allclose(powers([3], 2), [[1, 3, 9]])"],
    ),
    Problem(
        "slope",
        "x, y",
        3,
        ["return np.polyfit(x, y, 1)[0]", "return np.cov(x, y)[0, 1] / np.var(x, ddof=1)"],
        ["return np.polyfit(x, y, 1)[1]", "return np.cov(x, y)[0, 1] / np.var(x)"],
        ["np.isclose(slope([0, 1], [1, 3]), 2)", "np.isclose(slope([0, 1, 2], [4, 1, 0]), -2)"],
    ),
]

_SETUP = "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np"
# `draft` is the student's number, so that nobody's figures are the same.
_FIGURES = {
    "fit_figure": "x = np.linspace(0, 5, 40)\n"
    "y = 1 + 2 * x + np.random.default_rng(draft).normal(size=40)\n"
    "line = np.polyval(np.polyfit(x, y, 1), x)\n"
    "plt.scatter(x, y)\nplt.plot(x, line)\nplt.xlabel('x')\nplt.ylabel('y')\nplt.show()",
    "residual_figure": "plt.scatter(x, y - line)\nplt.axhline(0)\n"
    "plt.xlabel('x')\nplt.ylabel('residual')\nplt.show()",
}


def plain_cohort(folder: Path, students: int) -> Cohort:
    release(folder, ASSIGNMENT, _master_cells(), {})
    points = {problem.name: problem.points for problem in PROBLEMS}
    return Cohort(folder, ASSIGNMENT, points, [_student(n) for n in range(1, students + 1)])


def _student(number: int) -> Student:
    rng = random.Random(number)
    answers, marks = dict(_FIGURES), {}
    for problem in PROBLEMS:
        (bodies,) = rng.choices([problem.right, problem.wrong, [_STUB]], [70, 20, 10])
        answers[f"{problem.name}_answer"] = problem.defined_as(rng.choice(bodies))
        marks[problem.name] = problem.points if bodies is problem.right else 0
    return Student(number, answers, marks)


def _code(grade_id: str, source: str, **role: Any) -> Cell:
    flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return Cell("code", source, grade_id, {"nbgrader": flags | role | {"grade_id": grade_id}})


def _master_cells() -> list[Any]:
    cells = [Cell("markdown", "# Straight lines", "title"), _code("setup", _SETUP, locked=True)]
    for problem in PROBLEMS:
        name = problem.name
        solution = f"### BEGIN SOLUTION\n    {problem.right[0]}\n    ### END SOLUTION"
        public, secret = (f"assert {test}" for test in problem.tests)
        tests = f"{public}\n{hidden(secret)}"
        cells += [
            Cell("markdown", f"## {name}\n\nWrite `{name}({problem.parameters})`.", f"{name}_text"),
            _code(f"{name}_answer", problem.defined_as(solution), solution=True),
            _code(name, tests, grade=True, locked=True, points=problem.points),
        ]
    cells.append(Cell("markdown", "## Plot a fit and its residuals", "figures"))
    cells += [_code(name, source, solution=True) for name, source in _FIGURES.items()]
    return [cell.as_json() for cell in cells]
