"""Read a notebook leniently, and within limits."""

import json
from pathlib import Path
from typing import Any

from polygrade.model import limits
from polygrade.model.errors import Unreadable
from polygrade.model.notebook import CARRIER_ID, Cell, without_carried

_STAMP_CHARACTERS = 500


def read_cells(path: Path) -> list[Cell]:
    """The cells of a notebook in format 3 or 4, without outputs. Raises Unreadable."""
    if path.stat().st_size > limits.NOTEBOOK_BYTES:
        raise Unreadable(f"it is larger than {limits.NOTEBOOK_BYTES // limits.MB} MB")
    return cells_in(path.read_bytes())


def cells_in(content: bytes) -> list[Cell]:
    too_deep = Unreadable(f"it is nested more than {limits.NOTEBOOK_NESTING} levels deep")
    try:
        notebook = json.loads(content)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Unreadable(_why_not_json(content, error)) from None
    match notebook:
        case {"cells": [*cells]} | {"worksheets": [{"cells": [*cells]}]}:
            if len(cells) > limits.NOTEBOOK_CELLS:
                raise Unreadable(f"it has more than {limits.NOTEBOOK_CELLS} cells")
            if _is_too_deep(notebook):
                raise too_deep
            read = (_cell(cell, number) for number, cell in enumerate(cells, 1))
            return [cell for cell in read if cell.source or cell.id != CARRIER_ID]
    raise Unreadable("it is JSON, but not a notebook")


def _why_not_json(content: bytes, error: ValueError) -> str:
    start = content[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start:
        return "it is empty"
    kinds = {b"%PDF": "a PDF", b"PK": "a zip or Office file", b"<": "a web page"}
    for signature, kind in kinds.items():
        if start.startswith(signature):
            return f"it is {kind}, not a notebook"
    return f"it is cut short or damaged ({error})" if start[:1] == b"{" else "it is not a notebook"


def _is_too_deep(notebook: Any) -> bool:
    layer = [notebook]
    for _ in range(limits.NOTEBOOK_NESTING):
        inside = (part.values() if type(part) is dict else part for part in layer)
        layer = [item for items in inside for item in items if type(item) in (dict, list)]
        if not layer:
            return False
    return True


def _text(value: Any) -> str | None:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    # JSON can spell half of a surrogate pair, which nothing can encode.
    return value.encode(errors="replace").decode() if isinstance(value, str) else None


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _cell(cell: Any, number: int) -> Cell:
    source = _text(cell.get("source", cell.get("input")) or "") if isinstance(cell, dict) else None
    if source is None:
        raise Unreadable(f"its cell {number} is damaged")
    source = without_carried(source.replace("\r\n", "\n"))
    kind = cell.get("cell_type")
    kind = "code" if kind in ("code", None) else "raw" if kind == "raw" else "markdown"
    if kind == "code" and len(source) > limits.CELL_CHARACTERS:
        raise Unreadable(f"its cell {number} has more than {limits.CELL_CHARACTERS} characters")
    metadata = _mapping(cell.get("metadata"))
    attachments = {
        _text(name) or "": {mime: _text(data) or "" for mime, data in _mapping(bundle).items()}
        for name, bundle in _mapping(cell.get("attachments")).items()
    }
    # Colab keeps a cell's id in its metadata.
    cell_id = _text(cell.get("id")) or _text(metadata.get("id")) or ""
    return Cell(kind, source, cell_id, metadata, attachments, _shown(cell.get("outputs")))


def _shown(outputs: Any) -> str:
    first = outputs[: limits.CELL_OUTPUTS] if isinstance(outputs, list) else []
    bundles = (_mapping(_mapping(output).get("data")) for output in first)
    texts = (_text(bundle.get("text/plain")) for bundle in bundles if "text/markdown" in bundle)
    return "\n".join(text[-_STAMP_CHARACTERS:] for text in texts if text)
