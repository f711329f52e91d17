"""Make wrong answers from a reference, by rewriting one place in its code at a time."""

import ast
import copy
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

# Given a node, it yields a label and a replacement for each way to get that node wrong.
Rewrite = Callable[[ast.AST], Iterable[tuple[str, ast.AST]]]

_MOST_ROUNDS = 200_000


@dataclass(frozen=True, eq=False)
class Mutant:
    label: str
    before: str  # the code that was replaced
    after: str
    answer: Any


def mutants(reference: Any, rewrite: Rewrite) -> Iterator[Mutant]:
    """None for a reference whose source cannot be found. `rewrite` must leave its node as it is."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(reference)))
    except (OSError, TypeError, SyntaxError):
        return
    if not isinstance(tree.body[0], ast.FunctionDef | ast.ClassDef):
        return
    for node in ast.walk(tree):
        for label, replacement in rewrite(node):
            changed = copy.deepcopy(tree, {id(node): copy.deepcopy(replacement)})
            try:
                answer = _defined(changed, reference)
            except Exception:
                continue
            yield Mutant(label, ast.unparse(node), ast.unparse(replacement), answer)


def _defined(tree: Any, reference: Any) -> Any:
    """A rewritten loop may never end, so each counts its rounds."""
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.While):
            node.body.insert(0, ast.parse("_round()").body[0])
    rounds, frame = 0, 0

    def count_round() -> None:
        nonlocal rounds, frame
        caller = id(sys._getframe(1))
        rounds, frame = rounds + 1 if caller == frame else 1, caller
        if rounds > _MOST_ROUNDS:
            rounds = 0
            raise TimeoutError("the loop never ends")

    namespace = vars(sys.modules[reference.__module__]) | {"_round": count_round}
    exec(compile(ast.unparse(ast.fix_missing_locations(tree)), "<mutant>", "exec"), namespace)
    return namespace[tree.body[0].name]
