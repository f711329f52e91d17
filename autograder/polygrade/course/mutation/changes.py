"""The ways in which one place in a reference is changed."""

import ast
import copy
from collections.abc import Iterable, Iterator
from typing import Any

from polygrade.grader.judge.rewriting import Edit, Original
from polygrade.model.code import used_names

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_ORDERED = ast.Sub | ast.Div | ast.FloorDiv | ast.Mod | ast.Pow | ast.MatMult
_PAIRS = (
    "min/max argmin/argmax idxmin/idxmax minimum/maximum sum/mean std/var any/all floor/ceil "
    "sin/cos zeros/ones zeros_like/ones_like lower/upper head/tail triu/tril hstack/vstack"
)
_SIBLINGS = {"median": "mean"} | {
    one: other
    for pair in (text.split("/") for text in _PAIRS.split())
    for one, other in (pair, pair[::-1])
}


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


def _with(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _operators(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for at, comparison in enumerate(ops):
                for other in _OPERATORS[type(comparison)]:
                    yield _with(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.Name(id=name, ctx=ast.Load()) if name in _SIBLINGS:
            yield _with(node, id=_SIBLINGS[name])
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _SIBLINGS:
            yield _with(node, attr=_SIBLINGS[name])


def _constants(node: ast.AST) -> Iterator[ast.AST]:
    """One up and one down also turns an axis into the other."""
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1) if value else ast.UnaryOp(ast.USub(), ast.Constant(1))
        case ast.Constant(float(value)):
            yield ast.Constant(2 * value or 1.0)


def _orders(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, op, right) if isinstance(op, _ORDERED):
            yield ast.BinOp(right, op, left)
        case ast.Call(args=[first, second, *rest]):
            yield _with(node, args=[second, first, *rest])
        case ast.Tuple([first, second, *rest]) | ast.List([first, second, *rest]):
            yield _with(node, elts=[second, first, *rest])


def _omissions(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(operand=inner) | ast.Attribute(inner, "T", ast.Load()):
            yield inner
        case ast.Subscript(inner, ast.Slice(), ast.Load()):
            yield inner
        case ast.Call(function, arguments, keywords):
            yield from arguments[:1]
            if isinstance(function, ast.Attribute):
                yield function.value
            for keyword in keywords:
                yield _with(node, keywords=[k for k in keywords if k is not keyword])
        case ast.Assign([ast.Name(name)], value) if name not in used_names(value):
            pass  # without it, the name would only be missing
        case (
            ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Raise() | ast.Break() | ast.Continue()
        ):
            yield ast.Pass()


def _branches(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.If | ast.IfExp):
        yield from (_with(node, test=ast.Constant(taken)) for taken in (False, True))


_KINDS = {
    "other operator": _operators,
    "other constant": _constants,
    "other order": _orders,
    "left out": _omissions,
    "one branch only": _branches,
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
                found.setdefault(use, []).append(_with(use, **{field: following[name]}))

    for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
        names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
        mix(names, "id", (a.arg for a in function.args.args if a.arg != "self"))
    own = [n for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "self"]
    mix(own, "attr", (node.attr for node in own if isinstance(node.ctx, ast.Store)))
    labels = [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    mix(labels, "value", (str(label.value) for label in labels))
    return found
