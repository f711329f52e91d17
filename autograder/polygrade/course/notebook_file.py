"""A notebook as Jupyter would save it, so that opening and saving one changes nothing."""

import json
from typing import Any

from polygrade.model.notebook import Cell, notebook_json


def notebook_bytes(metadata: dict[str, Any], cells: list[Cell]) -> bytes:
    in_lines = [c.as_json() | {"source": c.source.splitlines(keepends=True)} for c in cells]
    content = notebook_json(in_lines, metadata)
    return (json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()
