"""Run nbgrader's own generate_assignment steps on a master, keeping each stage of each cell."""

import contextlib
import json
import logging
import re
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import nbformat
from nbgrader import preprocessors as stock
from nbgrader.converters.generate_assignment import GenerateAssignment
from nbgrader.utils import is_solution
from traitlets import import_item

from polygrade.course.cells import Stages, compile_cells
from polygrade.course.config import EXECUTE, setting
from polygrade.course.figures import draw_figures
from polygrade.course.homes import own_solutions
from polygrade.course.self_checks import SelfChecks
from polygrade.course.settings import Course
from polygrade.course.stubs import with_solution_marks
from polygrade.grader.images import LinkedImages
from polygrade.grader.judge.collect import import_solutions
from polygrade.model.assignment import HiddenChecks, MasterNotebook
from polygrade.model.errors import PolygradeError
from polygrade.model.notebook import Cell

_OUR_STEP = "polygrade.stock.Release"
_STUB_AFTER_BLANK = re.compile(r"(= \.\.\..*)\n+# YOUR CODE HERE\nraise NotImplementedError\(\)")


def prepare(
    course: Course, assignment: str, given: dict[str, Path]
) -> tuple[list[MasterNotebook], HiddenChecks | None]:
    """The notebooks and, if they have hidden checks, where their references are."""
    masters = {path: _read(path) for path in course.masters(assignment)}
    checks = solutions = None
    if any(map(_calls_self_check, masters.values())):
        checks = own_solutions(course, assignment)
        with _blaming(course.solutions):
            solutions = import_solutions(checks)
    notebooks = []
    for path, notebook in masters.items():
        with _blaming(path), contextlib.chdir(course.root):
            if solutions:
                draw_figures(course, path, notebook.cells, given)
            notebooks.append(_prepare_notebook(course, path, notebook, solutions, given))
    return notebooks, checks


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        inside = [
            f"{f.filename}, line {f.lineno}" for f in frames if path in Path(f.filename).parents
        ]
        raise PolygradeError(
            f"{inside[-1] if inside else path}: {str(error).strip() or repr(error)}"
        ) from error


def _read(path: Path) -> Any:
    with _blaming(path):
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise PolygradeError(f"polygrade runs Python only, and this notebook is in {language}.")
        for cell in notebook.cells:
            cell.source = cell.source.replace("\r\n", "\n")  # as submissions are read
    return notebook


def _calls_self_check(notebook: Any) -> bool:
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return any(map(SelfChecks(code).exercises, code))


def _steps(course: Course) -> list[Any]:
    default = GenerateAssignment.class_traits()["preprocessors"].default()
    named = course.setting("GenerateAssignment.preprocessors", default)
    steps = [part for step in named for part in (default if step == _OUR_STEP else [step])]
    return [import_item(step) if isinstance(step, str) else step for step in steps]


def _prepare_notebook(
    course: Course, path: Path, notebook: Any, solutions: ModuleType | None, given: dict[str, Path]
) -> MasterNotebook:
    remarks = _apply_tags(notebook) if solutions else {}
    names = {"notebook": path.stem, "assignment": path.parent.name, "student": "."}
    resources = {"nbgrader": names, "metadata": {"path": str(path.parent)}}
    solved: dict[int, str] = {}
    graded: dict[int, tuple[str, str]] = {}
    for step in _steps(course):
        if issubclass(step, stock.SaveCells):
            graded = {id(cell): (cell.source, _checksum(cell)) for cell in notebook.cells}
            continue
        worker = step(config=course.config, log=logging.Logger("quiet", logging.CRITICAL))
        if issubclass(step, stock.ClearSolutions):
            marks = worker.begin_solution_delimeter, worker.end_solution_delimeter
            for cell in filter(is_solution, notebook.cells if solutions else ()):
                cell.source = with_solution_marks(cell.source, *marks)
            solved = {id(cell): cell.source for cell in notebook.cells}
        notebook, resources = worker.preprocess(notebook, resources)
        if solutions and issubclass(step, stock.ClearSolutions):
            for cell in notebook.cells:
                cell.source = _STUB_AFTER_BLANK.sub(r"\1", cell.source)
    stages = []
    for number, cell in enumerate(notebook.cells):
        plain = json.loads(json.dumps(cell))
        # A master from before cell ids has none; these are the same at every build.
        cell_id = plain.get("id") or f"cell-{number}"
        attachments = msgspec.convert(plain.get("attachments", {}), dict[str, dict[str, str]])
        released = Cell(cell.cell_type, cell.source, cell_id, plain["metadata"], attachments)
        source, checksum = graded.get(id(cell), (cell.source, _checksum(cell)))
        extras = remarks.get(id(cell), {})
        stages.append(Stages(released, source, solved.get(id(cell), source), checksum, **extras))
    ignoring = stock.IgnorePattern(config=course.config)
    return MasterNotebook(
        path.stem,
        json.loads(json.dumps(notebook.metadata)),
        compile_cells(path.stem, stages, solutions, LinkedImages(given)),
        setting(course.config, EXECUTE, "skip_cells_with_tag", "skip-execution"),
        ignoring.pattern if ignoring.enabled else "",
    )


def _checksum(cell: Any) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("checksum", ""))


def _apply_tags(notebook: Any) -> dict[int, dict[str, str]]:
    """Drop what students must not get. Returns each graded cell's rubric and explanation."""
    remarks: dict[int, dict[str, str]] = {}
    latest: dict[str, str] = {}
    kept = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "rubric" in tags or "solution" in tags:
            field = "rubric" if "rubric" in tags else "explanation"
            latest[field] = f"{latest.get(field, '')}\n\n{cell.source}".strip()
        elif "master-only" not in tags:
            kept.append(cell)
            if cell.metadata.get("nbgrader", {}).get("grade"):
                latest = remarks[id(cell)] = {}
    notebook.cells = kept
    return remarks
