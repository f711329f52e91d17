"""A course with the exercises of kinds.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from courses import Notebook, cell, configure, graded_cell

WEEK = "kinds"
IMPORTS = """import datetime as dt
import enum
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge


@dataclass(frozen=True)
class Point:
    x: float
    y: float

    def size(self):
        return abs(self.x) + abs(self.y)


class Move(enum.Enum):
    ROCK, PAPER, SCISSORS = range(3)


cars = pd.read_csv("data/cars.csv")
"""
HELPERS = """import datetime as dt
import math

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from solutions.kinds import Move, Point

from polygrade.checks import Function, Variable

X, y = np.array([[1.0, 2], [2, 1], [3, 5], [4, 4]]), np.array([1.0, 3, 2, 7])


def sales(rng):
    return pd.DataFrame(
        {"shop": list("abcabc"), "price": rng.uniform(1, 9, 6), "sold": rng.permutation(6) + 1},
        index=list("uvwxyz"),
    )


SALES = sales(np.random.default_rng(0))
"""


@dataclass(frozen=True)
class Kind:
    reference: str
    declared: str  # the arguments after the name
    check: str
    right: str
    wrong: str
    says: str = ""  # in the wrong answer's feedback


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
KINDS = {name: Kind(**table) for name, table in _TABLES.items()}
VARIABLES = ("by_origin", "line")


def check_file(name, kind):
    declared = "Variable" if name in VARIABLES else "Function"
    text = f"\n\n{name}_ = {declared}({name!r}, {kind.declared})\n"
    body = "".join(f"    {line}\n" for line in kind.check.split("\n"))
    return text + f"\n\n@{name}_.check()\ndef test_{name}(student, rng):\n{body}" * bool(kind.check)


def kinds_course(folder, kinds=KINDS, week=WEEK):
    cells = [cell(f"import polycheck\n{IMPORTS}", grade_id="setup", locked=True)]
    for name in kinds:
        source = f"### BEGIN SOLUTION\n{name} = solutions.{name}\n### END SOLUTION"
        cells += [
            cell(source, grade_id=f"{name}_answer", solution=True),
            graded_cell(name, f'polycheck.check("{name}")'),
        ]
    Notebook.of(cells, f"{week}.ipynb").save(folder / "source" / week)
    checks = HELPERS + "".join(check_file(*kind) for kind in kinds.items())
    checks = checks.replace(f"solutions.{WEEK}", f"solutions.{week}")
    files = {
        "solutions/__init__.py": "",
        f"solutions/{week}.py": "\n\n".join([IMPORTS, *(k.reference for k in kinds.values())]),
        f"autograder/checks/{week}/test_kinds.py": checks,
        "exercises/data/cars.csv": "origin,weight,mpg\nus,3.5,16\njp,2,30\nus,3.1,18\njp,1.8,33\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    configure(folder, 'c = get_config()\nc.CourseDirectory.course_id = "kinds"')
    return folder
