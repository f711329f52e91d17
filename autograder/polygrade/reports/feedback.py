"""A student's feedback: what was earned, what failed and why, beside their own work."""

import hashlib
import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from polygrade.model.marks import Concern
from polygrade.model.notebook import Cell, notebook_json
from polygrade.model.standing import Line, Standing, points
from polygrade.reports.pages import render

_FOR_STUDENTS = (Concern.REPAIRED, Concern.IGNORED, Concern.UNREADABLE, Concern.PASSED_OVER)


def feedback_pages(standing: Standing, autograded: Path) -> dict[str, bytes]:
    """One page per notebook, by file name."""
    notes = [note.text for note in standing.notes if note.kind in _FOR_STUDENTS]
    pages, stamp = {}, revision(standing, autograded)
    for notebook in standing.notebooks:
        answers = _answers(autograded / f"{notebook}.ipynb")
        lines = [
            (line, _tone(line), list(_pieces(answers.get(line.exercise, []))))
            for line in standing.lines
            if line.notebook == notebook
        ]
        page = render(
            "feedback.html",
            standing=standing,
            notebook=notebook,
            lines=lines,
            notes=notes,
            revision=stamp,
        )
        pages[f"{notebook}.html"] = page
    return pages


def revision(standing: Standing, autograded: Path) -> str:
    """Each page carries this near its top, so that one that is up to date is not made again."""
    is_there = [(autograded / f"{n}.ipynb").is_file() for n in standing.notebooks]
    shown = repr((replace(standing, attempt=None), standing.attempt.origin, is_there))
    return hashlib.sha256(shown.encode(errors="replace")).hexdigest()


def feedback_notebook(standing: Standing, autograded: Path) -> bytes:
    """The same feedback, for a platform that gives it the name of the student's upload."""
    total = f"{points(standing.total)} of {points(standing.max_score)}"
    if standing.total is None:
        total = f"{points(standing.so_far)} so far; some marks wait for a person"
    late = (
        f" That includes a late penalty of {points(standing.penalty)}." if standing.penalty else ""
    )
    cells = [_text_cell(f"Feedback on {standing.assignment}", f"Total: {total}.{late}")]
    answers: dict[str, dict[str, list[Any]]] = {}
    for line in standing.lines:
        if line.notebook not in answers:
            answers[line.notebook] = _answers(autograded / f"{line.notebook}.ipynb")
        heading = f"{line.exercise}: {points(line.score)} of {points(line.max_score)}"
        cells.append(_text_cell(heading, "\n".join(line.details)))
        cells += [
            {**cell, "metadata": {}} for cell in answers[line.notebook].get(line.exercise, [])
        ]
    cells = [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return msgspec.json.encode(notebook_json(cells, {}))


def _text_cell(heading: str, text: str) -> dict[str, Any]:
    markup = f"<h3>{html.escape(heading)}</h3><pre>{html.escape(text)}</pre>"
    return Cell("markdown", markup.replace("\r", "").replace("\n", "&#10;")).as_json()


def _tone(line: Line) -> str:
    return "wait" if line.score is None else "good" if line.score >= line.max_score else "bad"


def _answers(path: Path) -> dict[str, list[Any]]:
    """Each exercise's answer cells in an autograded notebook, where they are already sanitised."""
    if not path.is_file():
        return {}
    notebook = msgspec.json.decode(path.read_bytes())
    cells = {cell.get("id"): cell for cell in notebook["cells"]}
    shown = notebook["metadata"].get("polygrade", {})
    return {name: [cells[i] for i in ids if i in cells] for name, ids in shown.items()}


def _pieces(cells: list[Any]) -> Iterator[tuple[str, str]]:
    for cell in cells:
        source = _joined(cell["source"])
        if cell["cell_type"] != "code":
            yield ("html" if source.startswith("<div>") else "words"), source
        elif source.strip():
            yield "code", source
        for output in cell.get("outputs", []):
            data = {mime: _joined(content) for mime, content in output.get("data", {}).items()}
            if mime := next((mime for mime in ("image/png", "image/jpeg") if mime in data), None):
                yield "image", f"data:{mime};base64,{data[mime]}"
            elif "text/html" in data:
                yield "html", data["text/html"]
            else:
                text = data.get("text/plain") or _joined(output.get("text", ""))
                yield "output", text or "\n".join(output.get("traceback", []))


def _joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else "".join(text)
