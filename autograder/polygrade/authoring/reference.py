"""The reference answer as code that runs on its own in a notebook cell."""

import ast
import inspect
from pathlib import Path
from types import ModuleType

from polycheck.values import pack, show, unpack
from polygrade.code import bound_names


def reference_code(name: str, solutions: ModuleType) -> str:
    """The definition of `name`, after the imports and helpers that it needs."""
    reference = getattr(solutions, name)
    if not inspect.isfunction(reference):
        return f"{name} = {show(unpack(pack(reference)), width=100_000)}"
    source = Path(inspect.getfile(reference)).read_text(encoding="utf-8")
    needed, kept = {reference.__name__}, []
    statements = ast.parse(source).body
    while found := [s for s in statements if s not in kept and needed & bound_names(s)]:
        kept += found
        needed |= {n.id for s in found for n in ast.walk(s) if isinstance(n, ast.Name)}
    code = ""
    for statement in sorted(kept, key=statements.index):
        gap = "\n\n\n" if isinstance(statement, ast.FunctionDef) else "\n"
        code += f"{gap}{ast.get_source_segment(source, statement)}"
    return code.strip()
