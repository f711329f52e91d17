"""A notebook's opening: the given cells that run before anything of the student's can matter."""

import ast
import re

from polygrade.grader.repair import Placed
from polygrade.model.assignment import MasterNotebook, Runs
from polygrade.model.code import bound_in_cell

# Code that could see or change a name without spelling it.
_ANY_NAME = re.compile(r"import \*|\b(globals|locals|vars|dir|exec|eval)\(|%(who|run|reset|store)")


def opening_of(master: MasterNotebook, placed: list[Placed]) -> dict[int, str]:
    """The cells' code, by position. It goes on past a cell such as `NAME = "…"`."""
    opening, texts = {}, set[str]()
    for position, item in enumerate(placed):
        given, source = item.master, item.cell.source
        if item.cell.type != "code" or not source.strip():
            continue
        if given and given.item:
            break
        if not given or given.is_answer or item.by_student or source != given.graded_source:
            if not _only_names_texts(source):
                break
            texts |= bound_in_cell(source)
        elif given.runs is Runs.IF_NEEDED:
            break
        elif given.runs is Runs.ALWAYS and master.skip_tag not in given.released.tags:
            if texts and (texts & set(re.findall(r"\w+", source)) or _ANY_NAME.search(source)):
                break
            opening[position] = source
    return opening


def _only_names_texts(source: str) -> bool:
    try:
        body = ast.parse(source).body if len(source) < 2000 and "\\" not in source else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return body is not None and all(map(_names_a_text, body))


def _names_a_text(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str())):
            return not name.startswith("_")
    return False
