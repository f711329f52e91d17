"""Slips in which one variable is used in place of another."""

import ast
import copy
from collections.abc import Sequence
from typing import Any

from polygrade.grader.judge.rewriting import Rewrites
from polygrade.model.edits import with_fields

_MOST_SWAPS = 80


def wrong_variables(
    function: ast.FunctionDef, parameters: Sequence[str]
) -> dict[int, list[tuple[str, ast.AST]]]:
    """For each use of a variable, by its id, the others that have a value by then."""
    names = [n for statement in function.body for n in ast.walk(statement) if type(n) is ast.Name]
    since = {parameter.arg: 0 for parameter in function.args.args}
    for name in sorted(names, key=lambda name: name.lineno):
        if type(name.ctx) is ast.Store:
            since.setdefault(name.id, name.lineno)
    swaps = {
        id(name): [
            (
                f"{other}_misused" if other in parameters else "wrong_variable",
                with_fields(name, id=other),
            )
            for other, line in since.items()
            if other != name.id and line < name.lineno
        ]
        for name in names
        if type(name.ctx) is ast.Load and name.id in since
    }
    return swaps if sum(map(len, swaps.values())) <= _MOST_SWAPS else {}


def mixed_up(node: ast.AST, parameters: Sequence[str]) -> Rewrites:
    """One argument used for a like one, in all of a call or an operation that uses several."""
    if not isinstance(node, ast.Call | ast.BinOp):
        return
    used = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in parameters]
    names = sorted({name.id for name in used}, key=parameters.index)
    free = [name for name in parameters if name not in names]
    for count in (1, 2):
        for i in range(len(names) - count + 1):
            for j in range(len(free) - count + 1):
                swaps = dict(zip(names[i : i + count], free[j : j + count], strict=True))
                if all(_are_akin(old, new) for old, new in swaps.items()):
                    memo: dict[int, Any] = {
                        id(n): with_fields(n, id=swaps.get(n.id, n.id)) for n in used
                    }
                    yield f"{free[j]}_for_{names[i]}", copy.deepcopy(node, memo)


def _are_akin(one: str, other: str) -> bool:
    """As `x_train` and `x_test` are, or `x1` and `x2`."""
    return one[0] == other[0] and not (one.isalpha() and other.isalpha())
