"""Find the functions that a student corrected further down, below the test that judges them."""

import ast
import functools
from dataclasses import dataclass

from polycheck.saved import functions_in
from polygrade.grader.repair import Placed
from polygrade.model.code import (
    bound_in_cell,
    bound_names,
    needed_statements,
    statements,
    text_of,
    used_names,
)

_function_names = functools.lru_cache(maxsize=64)(functions_in)


@dataclass(frozen=True)
class Correction:
    names: str  # as a sentence lists them
    positions: list[int]  # of the cells that it is in
    sources: list[str]  # the statements to run before the test, in order


def find_correction(position: int, placed: list[Placed], tested: set[str]) -> Correction | None:
    """The last definitions of what a test calls. A value is never taken: it may be a guess."""
    below = _own_code_below(position, placed)
    own = [
        item.cell.source
        for item in placed[:position]
        if item.cell.type == "code" and (item.by_student or (item.master and item.master.is_answer))
    ]
    # Parsing is slow, and few notebooks define a function twice.
    functions = {name for p in below for name in _function_names(placed[p].cell.source)}
    if not functions & tested.union(*map(_function_names, own)):
        return None
    above = [s for source in own for s in statements(source) if _is_function(s)]
    known = tested.union(*map(bound_names, above))
    called = tested.union(*map(used_names, needed_statements(tested, above))) & known
    later = [
        (p, statement)
        for p, taken in below.items()
        for statement in statements(placed[p].cell.source)
        if bound_names(statement) and not bound_names(statement) & taken
    ]
    corrections = [(p, s) for p, s in later if _is_function(s) and bound_names(s) & called]
    if not corrections:
        return None
    names = set().union(*(bound_names(statement) for _, statement in corrections))
    usable = [
        (p, s)
        for p, s in later
        if p <= corrections[-1][0] and (_is_function(s) or not bound_names(s) & tested)
    ]
    needed = set(needed_statements(names, [statement for _, statement in usable]))
    kept = [(p, s) for p, s in usable if s in needed]
    sources = [text_of(statement, placed[p].cell.source) for p, statement in kept]
    listed = " and ".join(f"`{name}`" for name in sorted(names))
    return Correction(listed, sorted({p for p, _ in kept}), sources)


def _own_code_below(position: int, placed: list[Placed]) -> dict[int, set[str]]:
    """The student's cells, each with the names that the master has put to a new use by then."""
    below, taken = {}, set[str]()
    for later, item in enumerate(placed[position + 1 :], position + 1):
        if item.cell.type != "code":
            continue
        if item.master:
            taken = taken | _bound_by_master(item.master.solved_source)
        if item.by_student:
            below[later] = taken
    return below


@functools.lru_cache(maxsize=1024)
def _bound_by_master(source: str) -> set[str]:
    return bound_in_cell(source)


def _is_function(statement: ast.stmt) -> bool:
    """One that takes nothing and calls nothing is the answer to a question."""
    match statement:
        case (
            ast.FunctionDef()
            | ast.AsyncFunctionDef()
            | ast.ClassDef()
            | ast.Assign(value=ast.Lambda())
        ):
            return any(isinstance(node, ast.arg | ast.Call) for node in ast.walk(statement))
    return False
