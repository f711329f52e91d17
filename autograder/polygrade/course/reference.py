"""The reference answer as code that runs on its own in a notebook cell."""

import ast
import inspect
from pathlib import Path
from types import ModuleType

from polycheck.values import pack, show, unpack
from polygrade.model.code import needed_statements


def reference_code(name: str, solutions: ModuleType) -> str:
    """The definition of `name`, after the imports and helpers that it needs."""
    reference = getattr(solutions, name)
    if not inspect.isfunction(reference):
        return f"{name} = {show(unpack(pack(reference)), width=100_000)}"
    source = Path(inspect.getfile(reference)).read_text(encoding="utf-8")
    code = ""
    for statement in needed_statements({name, reference.__name__}, ast.parse(source).body):
        gap = "\n\n\n" if isinstance(statement, ast.FunctionDef) else "\n"
        code += f"{gap}{ast.get_source_segment(source, statement)}"
    return code.strip()
