"""Find the text of a function in a check file, even of one lambda among several on a line."""

import ast
import copy
import dis
import functools
import linecache
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from polygrade.model.code import nested_code
from polygrade.model.errors import CannotCross

_CHANGES = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}


@dataclass(frozen=True)
class Source:
    text: str  # without decorators, defaults or annotations
    global_names: list[str]
    changed: set[str]  # names of containers that it may fill
    rebound: set[str]  # by `global` or `nonlocal`


@functools.lru_cache(maxsize=1024)
def source_of(code: CodeType, file: str) -> Source:
    node = copy.deepcopy(_definition(code, file))
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        vars(argument).update(annotation=None)
    vars(node).update(decorator_list=[], returns=None)
    steps = (step for inner in (code, *nested_code(code)) for step in dis.get_instructions(inner))
    used = sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})
    declarations = (n for n in ast.walk(node) if isinstance(n, ast.Global | ast.Nonlocal))
    rebound = {name for declaration in declarations for name in declaration.names}
    return Source(ast.unparse(node), used, set(_changed(node)), rebound)


def _definition(code: CodeType, file: str) -> ast.Lambda | ast.FunctionDef:
    linecache.checkcache(file)
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    parameters = list(code.co_varnames[: code.co_argcount])
    found = []
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if not isinstance(node, ast.Lambda | ast.FunctionDef):
            continue
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        names = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
        if (first, getattr(node, "name", "<lambda>")) != (code.co_firstlineno, code.co_name):
            continue
        if names == parameters and (isinstance(node, ast.FunctionDef) or _holds(node.body, spans)):
            found.append(node)
    if not found:
        raise CannotCross(f"the code of {code.co_name} cannot be found. Write it in the check file")
    return found[-1]  # the innermost


def _holds(body: ast.expr, spans: list[tuple[tuple[int, int], tuple[int, int]]]) -> bool:
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    return all(start <= first and last <= end for first, last in spans)


def _changed(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store() | ast.Del()):
                yield name
            case ast.Attribute(value=ast.Name(id=name), attr=method) if method in _CHANGES:
                yield name
