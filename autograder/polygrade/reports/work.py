"""A student's answers, read back from the autograded notebook, where they are already safe."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

# How a formula stands in a notebook that was graded before formulas became MathML.
# Other tags are matched too, so that text in an attribute is never taken for one.
_OLD_FORMULA = re.compile(
    r'<span>\\\(([^<]*)\\\)</span>|<div>\$\$([^<]*)\$\$</div>|<(?:[^>"]++|"[^"]*+")*+>'
)
_WARNINGS_FILE = re.compile(r"^<ipython-input-[\w-]+>:(?=\d+: )", re.MULTILINE)


class Piece(NamedTuple):
    kind: str  # html, image, code, output, warning or error
    content: str


class GradedWork(NamedTuple):
    answers: dict[str, list[Any]]  # each exercise's cells, as JSON
    questions: dict[str, str]  # those with the student's own numbers, as safe HTML


def answer_cells(path: Path) -> dict[str, list[Any]]:
    return read_work(path).answers


def read_work(path: Path) -> GradedWork:
    if not path.is_file():
        return GradedWork({}, {})
    notebook = msgspec.json.decode(path.read_bytes())
    cells = {cell.get("id"): cell for cell in notebook["cells"]}
    shown, asked = (notebook["metadata"].get(k, {}) for k in ("polygrade", "polygrade_questions"))
    return GradedWork(
        {name: [cells[i] for i in ids if i in cells] for name, ids in shown.items()},
        {name: joined(cells[i]["source"]) for name, i in asked.items() if i in cells},
    )


def pieces(cells: list[Any]) -> Iterator[Piece]:
    for cell in cells:
        if (source := joined(cell["source"])).strip():
            is_code = cell["cell_type"] == "code"
            yield Piece("code", source) if is_code else Piece("html", _formatted(source))
        yield from map(_output, cell.get("outputs", []))


def joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else "".join(text)


def _output(output: dict[str, Any]) -> Piece:
    data = {mime: joined(content) for mime, content in output.get("data", {}).items()}
    if mime := next((mime for mime in ("image/png", "image/jpeg") if mime in data), None):
        return Piece("image", f"data:{mime};base64,{data[mime]}")
    if "text/html" in data:
        return Piece("html", _up_to_date(data["text/html"]))
    if "traceback" in output:
        return Piece("error", "\n".join(output["traceback"]))
    text = data.get("text/plain") or joined(output.get("text", ""))
    if output.get("name") == "stderr":
        return Piece("warning", _WARNINGS_FILE.sub("Line ", text))
    return Piece("output", text)


def _formatted(source: str) -> str:
    """Markdown that could do no harm was stored as it was written."""
    if source.startswith("<div>"):
        return _up_to_date(source)
    from polygrade.grader.markup import markdown_html  # a run with nothing new needs no parser

    return markdown_html(source)


def _up_to_date(markup: str) -> str:
    has_old = "<span>\\(" in markup or "<div>$$" in markup
    return _OLD_FORMULA.sub(_typeset, markup) if has_old else markup


def _typeset(old: re.Match[str]) -> str:
    if not old.lastindex:
        return old[0]
    from polygrade.grader.formulas import Formula, mathml

    return mathml(Formula(old[0], html.unescape(old[old.lastindex]), old.lastindex == 2)) or old[0]
