"""The reference answer as code that runs on its own in a notebook cell."""

import ast
import functools
import inspect
import itertools
from pathlib import Path
from types import ModuleType

from polycheck.values import pack, show, unpack
from polygrade.model.code import compiles, needed_statements


def reference_code(name: str, solutions: ModuleType) -> str:
    """The definition of `name`, after the imports and helpers that it needs."""
    reference = getattr(solutions, name)
    if not inspect.isfunction(reference):
        return f"{name} = {show(unpack(pack(reference)), width=100_000)}"
    source = _without_annotations(Path(inspect.getfile(reference)).read_text(encoding="utf-8"))
    code = ""
    for statement in needed_statements({name, reference.__name__}, ast.parse(source).body):
        gap = "\n\n\n" if isinstance(statement, ast.FunctionDef) else "\n"
        code += f"{gap}{ast.get_source_segment(source, statement)}"
    return code.strip()


@functools.lru_cache(maxsize=32)
def _without_annotations(source: str) -> str:
    """They are noise to a beginner. Comments stay, so the text is edited, not written anew."""
    lines, edits = source.encode().splitlines(keepends=True), []
    starts = [0, *itertools.accumulate(map(len, lines))]
    tree = ast.parse(source)
    fields = {id(s) for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for s in node.body}
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign) and node.value and id(node) not in fields:
            first, last = node.target, node.annotation
            start = starts[(first.end_lineno or 1) - 1] + (first.end_col_offset or 0)
            edits.append(
                (start, starts[(last.end_lineno or 1) - 1] + (last.end_col_offset or 0), "")
            )
        elif isinstance(node, ast.FunctionDef) and (returns := node.returns):
            for argument in (each for each in ast.walk(node.args) if isinstance(each, ast.arg)):
                argument.annotation = None
            end = starts[(returns.end_lineno or 1) - 1] + (returns.end_col_offset or 0)
            header = f"def {node.name}({ast.unparse(node.args)})"
            edits.append((starts[node.lineno - 1] + node.col_offset, end, header))
    edited = source.encode()
    for start, end, text in sorted(edits, reverse=True):
        edited = edited[:start] + text.encode() + edited[end:]
    return edited.decode() if compiles(edited.decode()) else source
