"""Prove that what students get holds no graded answer."""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from polygrade.checks import Function
from polygrade.course.editions import cases_file
from polygrade.course.settings import Course
from polygrade.course.stubs import without_solution_marks
from polygrade.grader.judge.suite import Suite
from polygrade.model.assignment import Assignment
from polygrade.model.code import statements
from polygrade.system import files
from polygrade.system.ipynb import read_cells

_TELLING = 24  # characters of code or prose, without spaces, that do not recur by chance


class Private(NamedTuple):
    what: str
    text: str  # without spaces


def leaks(course: Course, assignment: Assignment, private: list[Private]) -> Iterator[str]:
    given = files.course_files(course.exercises, "exercises/")
    given |= files.course_files(course.release, "release/")
    for name, path in given.items():
        content = path.read_text(encoding="utf-8", errors="replace")
        if name.endswith(".ipynb"):
            content = "\n".join(cell.source for cell in read_cells(path))
        elif name.endswith(cases_file(assignment)):
            for exercise, frozen in json.loads(content)["exercises"].items():
                if frozen["graded"] and '"answer":' in json.dumps(frozen):
                    yield f"{name} holds the answer to {exercise}"
        content = _squeezed(content)
        yield from (f"{name} holds {what}" for what, text in private if text in content)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def private_texts(assignment: Assignment, suite: Suite) -> Iterator[Private]:
    for cell, item in ((cell, cell.item) for cell in assignment.cells if cell.item):
        name, texts = item.name, {"rubric": item.rubric, "worked solution": item.explanation}
        if cell.is_answer and cell.solved_source != cell.released.source:
            texts["model answer"] = without_solution_marks(cell.solved_source)
        exercise = suite.exercises.get(name)
        if isinstance(exercise, Function):
            texts["reference code"] = _body(suite.reference(name))
            texts |= {f"mistake {n}": _body(m.answer) for n, m in exercise.mistakes.items()}
        elif exercise:
            yield Private(f"the answer to {name}", _squeezed(f"{name} = {suite.reference(name)!r}"))
        for what, text in texts.items():
            if len(_squeezed(text)) >= _TELLING:
                yield Private(f"the {what} of {name}", _squeezed(text))


def _body(function: Any) -> str:
    definition = statements(textwrap.dedent(inspect.getsource(function)))
    if not definition or not isinstance(definition[0], ast.FunctionDef):
        return ""
    body = definition[0].body[1 if ast.get_docstring(definition[0]) else 0 :]
    return "\n".join(inspect.getsource(function).split("\n")[body[0].lineno - 1 :]) if body else ""
