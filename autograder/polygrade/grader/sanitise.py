"""Make a student's Markdown and output harmless. Formgrader shows whatever it is given."""

import base64
import re
from typing import Any

from polygrade.grader.images import LinkedImages
from polygrade.grader.markup import clean_html, markdown_html, one_line, preformatted
from polygrade.model.notebook import Cell
from polygrade.sandbox import wire

_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_ONLY_WORDS = re.compile(r"[^<>\[\\`~&$#|*_]*")
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MOST_TAGS = 10_000  # past this, cleaning can take quadratic time


def safe_source(cell: Cell, images: LinkedImages | None = None) -> str:
    """The source of a Markdown or raw cell, as Markdown that can do nothing."""
    if cell.type == "raw":
        return one_line(preformatted(cell.source))
    if _ONLY_WORDS.fullmatch(cell.source):
        return cell.source
    return markdown_html(cell.source, cell.attachments, images)


def safe_output(output: wire.Output, images: LinkedImages | None = None) -> dict[str, Any]:
    """An output in nbformat's form."""
    if isinstance(output, wire.Stream):
        return {"output_type": "stream", "name": output.name, "text": _ANSI.sub("", output.text)}
    if isinstance(output, wire.Error):
        where = [f"Line {output.line}: {output.source}"] if output.source else []
        lines = [*where, _ANSI.sub("", f"{output.name}: {output.message}")]
        return {
            "output_type": "error",
            "ename": output.name,
            "evalue": output.message,
            "traceback": lines,
        }
    bundle = _safe_bundle(output.data, images)
    display = {"output_type": "display_data", "metadata": {}, "data": bundle}
    return display | (
        {"output_type": "execute_result", "execution_count": None} if output.is_result else {}
    )


def _safe_bundle(data: dict[str, str], images: LinkedImages | None) -> dict[str, str]:
    bundle = {"text/plain": _ANSI.sub("", data.get("text/plain", ""))}
    for mime in ("image/png", "image/jpeg"):
        if mime in data and _BASE64.fullmatch(data[mime]):
            return bundle | {mime: data[mime]}
    if "image/svg+xml" in data:  # as an image, an SVG runs no script and fetches nothing
        encoded = base64.b64encode(data["image/svg+xml"].encode()).decode()
        bundle["text/html"] = f'<img src="data:image/svg+xml;base64,{encoded}">'
    elif "text/html" in data:
        markup = data["text/html"]
        if markup.count("<") <= _MOST_TAGS:
            bundle["text/html"] = clean_html(markup, images)
    elif text := data.get("text/markdown") or data.get("text/latex"):
        bundle["text/html"] = markdown_html(text, None, images)
    return bundle
