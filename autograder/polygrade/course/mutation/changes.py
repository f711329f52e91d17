"""The ways in which one place in a reference is changed."""

import ast
from collections.abc import Iterable, Iterator

from polygrade.grader.judge.rewriting import Edit, Original
from polygrade.model.edits import (
    omissions,
    one_branch,
    other_constants,
    other_operators,
    other_orders,
    with_fields,
)


def changes(original: Original) -> list[Edit]:
    """In the order of the file. The wording of an error is nobody's answer, so it stays."""
    nodes = list(original.nodes())
    errors = (node for node in nodes if isinstance(node, ast.Raise | ast.Assert))
    wording = {part for error in errors for part in ast.walk(error) if part is not error}
    mixed_up = _mix_ups([node for node in nodes if node not in wording])

    def rewrite(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
        if node not in wording:
            yield from (("swapped name", other) for other in mixed_up.get(node, ()))
            for label, kind in _KINDS.items():
                yield from ((label, replacement) for replacement in kind(node))

    return sorted(original.edits(rewrite), key=lambda edit: getattr(edit.node, "lineno", 0))


_KINDS = {
    "other operator": other_operators,
    "other constant": other_constants,
    "other order": other_orders,
    "left out": omissions,
    "one branch only": one_branch,
}


def _mix_ups(nodes: list[ast.AST]) -> dict[ast.AST, list[ast.AST]]:
    """Each use of a parameter, an attribute of `self` or a label, as the next of its kind."""
    found: dict[ast.AST, list[ast.AST]] = {}

    def mix(uses: Iterable[ast.AST], field: str, names: Iterable[str]) -> None:
        ring = list(dict.fromkeys(names))
        following = dict(zip(ring, ring[1:] + ring[:1], strict=True)) if ring[1:] else {}
        for use in uses:
            is_read = isinstance(getattr(use, "ctx", ast.Load()), ast.Load)
            if is_read and (name := getattr(use, field)) in following:
                found.setdefault(use, []).append(with_fields(use, **{field: following[name]}))

    for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
        names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
        mix(names, "id", (a.arg for a in function.args.args if a.arg != "self"))
    own = [n for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "self"]
    mix(own, "attr", (node.attr for node in own if isinstance(node.ctx, ast.Store)))
    labels = [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    mix(labels, "value", (str(label.value) for label in labels))
    return found
