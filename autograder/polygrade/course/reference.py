"""The reference answer as code that runs on its own in a notebook cell."""

import ast
import contextlib
import functools
import itertools
from types import ModuleType
from typing import Any

from polycheck.packing import pack
from polycheck.showing import show
from polycheck.unpacking import unpack
from polygrade.grader.judge.origin import home_source, making
from polygrade.model.code import compiles, text_of


def reference_code(name: str, solutions: ModuleType) -> str:
    """The definition of `name`, after the imports and helpers that it needs."""
    reference = getattr(solutions, name)
    if not callable(reference) and (literal := _literal(reference)):
        return f"{name} = {literal}"
    source = _without_annotations(home_source(name, solutions))
    code = ""
    for statement in making({name, getattr(reference, "__name__", name)}, source):
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        text = (
            text_of(statement, source)
            if is_definition
            else ast.get_source_segment(source, statement)
        )
        code += "\n" * (3 if is_definition else 1) + (text or "")
    return code.strip()


def _literal(value: Any) -> str:
    """Its text, if that is short and says all of it."""
    text = show(unpack(pack(value)), width=5_000)
    with contextlib.suppress(SyntaxError, ValueError):
        ast.literal_eval(text.replace("np.array", ""))
        return text
    return ""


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
