"""Run nbgrader's own generate_assignment steps on a master, keeping each stage of each cell."""

import contextlib
import json
import logging
import re
from pathlib import Path
from typing import Any

import msgspec
import nbformat
from nbgrader import preprocessors as stock
from nbgrader.converters.generate_assignment import GenerateAssignment
from traitlets import import_item

from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.master import Master, MasterCell, MasterNotebook, master_paths
from polygrade.masters.figures import draw_figures
from polygrade.masters.folder import is_workbook
from polygrade.notebook import Cell

_OUR_STEP = "polygrade.stock.Release"
_STUB_AFTER_BLANK = re.compile(r"(= \.\.\..*)\n+# YOUR CODE HERE\nraise NotImplementedError\(\)")


def prepare(course: Course, assignment: str, digest: str) -> Master:
    workbook = is_workbook(course, assignment)
    notebooks = []
    for path in master_paths(course.source, assignment):
        try:
            with contextlib.chdir(course.root):
                notebooks.append(_prepare_notebook(course, path, workbook))
        except Exception as error:
            raise PolygradeError(f"{path}: {str(error).strip() or repr(error)}") from error
    return Master(assignment, notebooks, workbook, digest)


def _steps(course: Course) -> list[Any]:
    named = course.config.GenerateAssignment.get("preprocessors")
    default = GenerateAssignment.class_traits()["preprocessors"].default()
    if hasattr(named, "get_value"):  # the config appended to the list
        named = named.get_value(default)
    steps = default if named in (None, [_OUR_STEP]) else named
    return [import_item(step) if isinstance(step, str) else step for step in steps]


def _prepare_notebook(course: Course, path: Path, workbook: bool) -> MasterNotebook:
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise PolygradeError(f"polygrade runs Python only, and this notebook is in {language}.")
    for cell in notebook.cells:
        cell.source = cell.source.replace("\r\n", "\n")  # as submissions are read
    notes = _apply_tags(course, path, notebook) if workbook else {}
    names = {"notebook": path.stem, "assignment": path.parent.name, "student": "."}
    resources = {"nbgrader": names, "metadata": {"path": str(path.parent)}}
    solved: dict[int, str] = {}
    graded: dict[int, tuple[str, str]] = {}
    for step in _steps(course):
        if issubclass(step, stock.ClearSolutions):
            solved = {id(cell): cell.source for cell in notebook.cells}
        if issubclass(step, stock.SaveCells):
            graded = {id(cell): (cell.source, _checksum(cell)) for cell in notebook.cells}
            continue
        worker = step(config=course.config, log=logging.Logger("quiet", logging.CRITICAL))
        notebook, resources = worker.preprocess(notebook, resources)
        if workbook and issubclass(step, stock.ClearSolutions):
            for cell in notebook.cells:
                cell.source = _STUB_AFTER_BLANK.sub(r"\1", cell.source)
    cells = []
    for number, cell in enumerate(notebook.cells):
        plain = json.loads(json.dumps(cell))
        # A master from before cell ids has none; these are the same at every build.
        cell_id = plain.get("id") or f"cell-{number}"
        attachments = msgspec.convert(plain.get("attachments", {}), dict[str, dict[str, str]])
        released = Cell(cell.cell_type, cell.source, cell_id, plain["metadata"], attachments)
        source, checksum = graded.get(id(cell), (cell.source, _checksum(cell)))
        extras = notes.get(id(cell), {})
        cells.append(MasterCell(released, source, solved.get(id(cell), source), checksum, **extras))
    skip_tag = stock.Execute(config=course.config).skip_cells_with_tag
    return MasterNotebook(path.stem, json.loads(json.dumps(notebook.metadata)), cells, skip_tag)


def _checksum(cell: Any) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("checksum", ""))


def _apply_tags(course: Course, path: Path, notebook: Any) -> dict[int, dict[str, str]]:
    """Drop what students must not get. Returns each graded cell's rubric and explanation."""
    draw_figures(course, path, notebook.cells)
    notes: dict[int, dict[str, str]] = {}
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
                latest = notes[id(cell)] = {}
    notebook.cells = kept
    return notes
