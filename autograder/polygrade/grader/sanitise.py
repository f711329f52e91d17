"""Make a student's Markdown and output harmless. Formgrader shows whatever it is given."""

import base64
import html
import re
from typing import Any
from urllib.parse import unquote

import mistune
import nh3

from polygrade.model.notebook import Cell
from polygrade.sandbox import wire

_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]*")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_ONLY_WORDS = re.compile(r"[^<\[\\`~&]*")
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# MathJax commands that make links, set styles or load code.
_ACTIVE_MATHS = re.compile(r"\\(?=href|require|style|class|cssId|bbox|mmlToken|unicode)")
_ATTACHMENT = re.compile(r'src="attachment:([^"]*)"')
# Past these, parsing can take quadratic time, so the text is shown as it is.
_LONGEST_MARKDOWN, _MOST_TAGS = 20_000, 10_000
_INLINE_IMAGE = re.compile(r"data:image/[a-z+]+;base64,[A-Za-z0-9+/=]+")


def _allowed_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":  # a remote image would tell its owner who is marking, and when
        return value if _IMAGE.fullmatch(value) else None
    return None if attribute == "href" and not value.startswith(("http://", "https://")) else value


_cleaner = nh3.Cleaner(attribute_filter=_allowed_value, url_schemes={"http", "https", "data"})
_markdown = mistune.create_markdown(  # it lets everything through, for the cleaner to judge
    renderer=mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True),
    plugins=["table", "strikethrough", "math"],
)


def clean_html(markup: str) -> str:
    """One line of safe HTML, which a Markdown parser passes through unread."""
    cleaned = _ACTIVE_MATHS.sub(r"\\backslash ", _cleaner.clean(markup))
    return "<div>" + cleaned.replace("\r", "").replace("\n", "&#10;") + "</div>"


def markdown_html(source: str, attachments: dict[str, dict[str, str]] | None = None) -> str:
    # Images are set aside: they are most of a cell's length, and the parser is slow on them.
    images = {
        name: f"data:{mime};base64,{data}"
        for name, bundle in (attachments or {}).items()
        for mime, data in bundle.items()
    }

    def set_aside(image: re.Match[str]) -> str:
        images[name := f"inline-{len(images)}"] = image[0]
        return f"attachment:{name}"

    def put_back(reference: re.Match[str]) -> str:
        return f'src="{html.escape(images.pop(unquote(html.unescape(reference[1])), ""))}"'

    text = _INLINE_IMAGE.sub(set_aside, source)
    text = re.sub(r"\(attachment:([^)\n]{1,200})\)", lambda m: m[0].replace(" ", "%20"), text)
    try:
        markup = _as_text(text) if len(text) > _LONGEST_MARKDOWN else str(_markdown(text))
    except RecursionError:
        markup = _as_text(text)
    return clean_html(_ATTACHMENT.sub(put_back, markup))


def _as_text(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def safe_source(cell: Cell) -> str:
    """The source of a Markdown or raw cell, as Markdown that can do nothing."""
    if cell.type == "raw":
        return clean_html(_as_text(cell.source))
    if _ONLY_WORDS.fullmatch(cell.source):
        return cell.source
    return markdown_html(cell.source, cell.attachments)


def safe_output(output: wire.Output) -> dict[str, Any]:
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
    display = {"output_type": "display_data", "metadata": {}, "data": _safe_bundle(output.data)}
    return display | (
        {"output_type": "execute_result", "execution_count": None} if output.is_result else {}
    )


def _safe_bundle(data: dict[str, str]) -> dict[str, str]:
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
            bundle["text/html"] = clean_html(markup)
    elif text := data.get("text/markdown") or data.get("text/latex"):
        bundle["text/html"] = markdown_html(text)
    return bundle
