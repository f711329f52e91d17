"""Turn a master's `figure` cells into pictures, which students see before running anything."""

import ast
import base64
import contextlib
import io
import re
import sys
from pathlib import Path
from typing import Any

from polygrade.course.settings import Course
from polygrade.grader.judge.suite import quietly
from polygrade.model.errors import PolygradeError, Unreadable
from polygrade.system import files
from polygrade.system.ipynb import read_cells

_RUN_FIRST = {"master-only", "setup"}


def draw_figures(course: Course, path: Path, cells: list[Any], given: dict[str, Path]) -> None:
    """Replace figure cells in place. Pictures whose code and data are unchanged are reused."""
    code = [c for c in cells if {"figure", *_RUN_FIRST} & set(c.metadata.get("tags", []))]
    figures = [cell for cell in code if "figure" in cell.metadata.tags]
    inputs = dict(given)
    if any("solutions" in cell.source for cell in figures):
        inputs |= files.course_files(course.solutions, "solutions/")
    inputs = {name: file for name, file in inputs.items() if not name.endswith(".md")}
    digest = files.digest(inputs, [cell.source for cell in code])[:16]
    pictures = _built_earlier(course.exercises / path.name, digest)
    if len(pictures) != len(figures):
        pictures = _draw(course, [cell for cell in code if cell.cell_type == "code"])
    for cell, picture in zip(figures, pictures, strict=True):
        del cell["outputs"], cell["execution_count"]
        metadata = {"editable": False, "tags": ["figure"], "figure_digest": digest}
        cell.update(cell_type="markdown", source=picture, metadata=metadata)


def _built_earlier(edition: Path, digest: str) -> list[str]:
    try:
        return [c.source for c in read_cells(edition) if c.metadata.get("figure_digest") == digest]
    except (FileNotFoundError, Unreadable):
        return []


def _draw(course: Course, cells: list[Any]) -> list[str]:
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    namespace: dict[str, Any] = {}
    pictures, search_path = [], sys.path.copy()
    with (
        contextlib.chdir(course.exercises),
        quietly(),
        plt.rc_context(),
    ):
        for cell in cells:
            exec(compile(cell.source, f"cell {cell.get('id', '')}", "exec"), namespace)
            if "figure" in cell.metadata.tags:
                pictures.append(_picture(cell.source, plt.gcf()))
            plt.close("all")
    sys.path[:] = search_path
    return pictures


def _picture(source: str, figure: Any) -> str:
    from PIL import Image

    description = ast.get_docstring(ast.parse(source))
    if not description or not figure.axes:
        raise PolygradeError(f"a figure cell must start with its alt text and plot: {source[:60]}")
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", bbox_inches="tight")
    # A palette keeps a plot's look at a third of the size.
    image = (
        Image.open(full)
        .convert("RGB")
        .quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    )
    image.save(small, format="png", optimize=True)
    alt = re.sub(r"\s+", " ", description).replace("[", "(").replace("]", ")")
    return f"![{alt}](data:image/png;base64,{base64.b64encode(small.getvalue()).decode()})"
