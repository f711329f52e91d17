"""Small changes to one node of Python code. Each leaves the node itself as it is."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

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


def with_fields(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def other_operators(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (with_fields(node, op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for at, comparison in enumerate(ops):
                for other in _OPERATORS[type(comparison)]:
                    yield with_fields(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.Name(id=name, ctx=ast.Load()) if name in _SIBLINGS:
            yield with_fields(node, id=_SIBLINGS[name])
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _SIBLINGS:
            yield with_fields(node, attr=_SIBLINGS[name])


def other_constants(node: ast.AST) -> Iterator[ast.AST]:
    """One up and one down also turns an axis into the other."""
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1) if value else ast.UnaryOp(ast.USub(), ast.Constant(1))
        case ast.Constant(float(value)):
            yield ast.Constant(2 * value or 1.0)


def other_orders(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, op, right) if isinstance(op, _ORDERED):
            yield ast.BinOp(right, op, left)
        case ast.Call(args=[first, second, *rest]):
            yield with_fields(node, args=[second, first, *rest])
        case ast.Tuple([first, second, *rest]) | ast.List([first, second, *rest]):
            yield with_fields(node, elts=[second, first, *rest])


def omissions(node: ast.AST) -> Iterator[ast.AST]:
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
                yield with_fields(node, keywords=[k for k in keywords if k is not keyword])
        case ast.Assign([ast.Name(name)], value) if name not in used_names(value):
            pass  # without it, the name would only be missing
        case (
            ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Raise() | ast.Break() | ast.Continue()
        ):
            yield ast.Pass()


def one_branch(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.If | ast.IfExp):
        yield from (with_fields(node, test=ast.Constant(taken)) for taken in (False, True))
