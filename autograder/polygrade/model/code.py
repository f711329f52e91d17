"""Look at Python source without running it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from types import CodeType

_LONGEST = 100_000
_DEFINITION = re.compile(r"^(?:(?:async +)?def +|class +|(?=\w+ *(?::[^=\n]+)?=[^=]))(\w+)", re.M)
_MAGIC = re.compile(r"^(?=[%!])", re.MULTILINE)


def statements(source: str) -> list[ast.stmt]:
    """The top-level statements of a cell, or none if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(_MAGIC.sub("#", source)).body if len(source) < _LONGEST else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def bound_names(statement: ast.stmt) -> set[str]:
    """The names that a definition, import or assignment binds."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
        case ast.Assign() | ast.AnnAssign():
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def bound_in_cell(source: str) -> set[str]:
    """The names that a cell's top-level statements bind."""
    return set().union(*map(bound_names, statements(source)))


def needed_statements(names: set[str], candidates: list[ast.stmt]) -> list[ast.stmt]:
    """Those that bind one of the names, or a name that these use in turn. In their order."""
    needed, pending = set(names), list(candidates)
    while found := [statement for statement in pending if bound_names(statement) & needed]:
        pending = [statement for statement in pending if not bound_names(statement) & needed]
        needed |= set().union(*map(used_names, found))
    return [statement for statement in candidates if bound_names(statement) & needed]


def used_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def imported_modules(source: str) -> Iterator[str]:
    for node in (node for statement in statements(source) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def text_of(statement: ast.stmt, source: str) -> str:
    """The lines of a cell that hold one of its statements."""
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return "\n".join(source.split("\n")[first - 1 : statement.end_lineno])


def defined_names(source: str) -> set[str]:
    """The names that a cell defines or assigns at its top level. Quick, and blind to syntax."""
    return set(_DEFINITION.findall(source[:_LONGEST]))


def compiles(source: str) -> bool:
    """Whether a cell is valid on its own, once IPython has removed its indentation."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(textwrap.dedent(source[:_LONGEST]), "cell", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def missing_name(error_message: str) -> str:
    """The name that a NameError is about, or nothing."""
    found = re.search(r"name '(\w+)' is not defined", error_message)
    return found[1] if found else ""


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)
