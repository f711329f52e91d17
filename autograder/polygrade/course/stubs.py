"""The solution marks of an answer cell. A blank, or a bare call of the reference, needs none."""

import ast
import re

from polygrade.model.code import statements

_MARKS = re.compile(r"^.*(?:BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def without_solution_marks(source: str) -> str:
    return _MARKS.sub("", source)


def with_solution_marks(source: str, begin: str, end: str) -> str:
    """Without them nbgrader blanks the whole cell, with the signature and the docstring."""
    if begin in source:
        return source
    match statements(source):
        case [ast.Assign(value=ast.Constant(value=blank))] if blank is ...:
            return f"{source.rstrip()}\n### {begin}\n### {end}"
    code = [part for statement in statements(source) for part in _definitions(statement)]
    calls = [call for statement in code if (call := _call_of_reference(statement))]
    # Anything else in the cell may be part of the answer, so nbgrader's own rule holds.
    if len(calls) != len(code):
        return source
    lines = source.split("\n")
    for call in reversed(calls):
        indent = lines[call.lineno - 1][: call.col_offset]
        if indent.strip():
            return source
        lines.insert(call.end_lineno or call.lineno, f"{indent}### {end}")
        lines.insert(call.lineno - 1, f"{indent}### {begin}")
    return "\n".join(lines)


def _definitions(statement: ast.stmt) -> list[ast.stmt]:
    """A class's methods, or the statement itself."""
    if isinstance(statement, ast.ClassDef):
        return statement.body[1 if ast.get_docstring(statement) else 0 :]
    return [] if isinstance(statement, ast.Import | ast.ImportFrom) else [statement]


def _call_of_reference(statement: ast.stmt) -> ast.stmt | None:
    if not isinstance(statement, ast.FunctionDef):
        return None
    match statement.body[1 if ast.get_docstring(statement) else 0 :]:
        case [ast.Return(ast.Call(called)) | ast.Expr(ast.Call(called)) as call]:
            return call if ast.unparse(called).startswith("solutions.") else None
    return None
