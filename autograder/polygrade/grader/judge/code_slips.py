"""Slips that people make in any code, as rewrites of one place in the reference."""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from polygrade.grader.judge.call_slips import called, slips_in_call
from polygrade.grader.judge.name_slips import mixed_up, wrong_variables
from polygrade.grader.judge.rewriting import Rewrite, Rewrites, code_of
from polygrade.grader.judge.slip_hints import SWEEPING
from polygrade.model.edits import with_fields

_OPERATORS: dict[type, list[tuple[str, type]]] = {
    ast.MatMult: [("star_for_matrix_product", ast.Mult)],
    ast.Add: [("sign_flipped", ast.Sub), ("times_for_plus", ast.Mult)],
    ast.Sub: [("sign_flipped", ast.Add)],
    ast.Mult: [("times_and_divide", ast.Div), ("times_for_plus", ast.Add)],
    ast.Div: [("floor_division", ast.FloorDiv), ("times_and_divide", ast.Mult)],
    ast.Pow: [("times_for_power", ast.Mult), ("caret_for_power", ast.BitXor)],
}
_COMPARISONS: dict[type, list[tuple[str, type]]] = {
    ast.Lt: [("boundary_case", ast.LtE), ("condition_inverted", ast.Gt)],
    ast.LtE: [("boundary_case", ast.Lt), ("condition_inverted", ast.GtE)],
    ast.Gt: [("boundary_case", ast.GtE), ("condition_inverted", ast.Lt)],
    ast.GtE: [("boundary_case", ast.Gt), ("condition_inverted", ast.LtE)],
    ast.Eq: [("condition_inverted", ast.NotEq)],
    ast.NotEq: [("condition_inverted", ast.Eq), ("negatives_left_out", ast.Gt)],
}


def rewrite_of(parameters: Sequence[str], sweeping: bool) -> Rewrite:
    """Either the slips that have a precise hint, or the many that have only a sweeping one.

    The labels are keys of HINTS, or are made of parameters. `hint_for` knows both.
    """
    swaps: dict[int, list[tuple[str, ast.AST]]] = {}

    def rewrite(node: ast.AST) -> Rewrites:
        yield from (slip for slip in _slips_in(node) if (slip[0] in SWEEPING) == sweeping)
        if not sweeping:
            yield from mixed_up(node, parameters)
        elif isinstance(node, ast.FunctionDef):  # which is met before the names in it
            swaps.update(wrong_variables(node, parameters))
        yield from swaps.get(id(node), ())

    return rewrite


def _slips_in(node: ast.AST) -> Rewrites:
    match node:
        case ast.BinOp():
            yield from _of_arithmetic(node)
        case ast.AugAssign(target=target, op=op, value=value):
            yield from ((n, with_fields(node, op=new())) for n, new in _OPERATORS.get(type(op), []))
            yield "last_round_only", ast.Assign([target], value, lineno=0)
            yield "step_missing", ast.Pass()
        case ast.Compare(ops=[comparison]):
            changes = _COMPARISONS.get(type(comparison), [])
            yield from ((n, with_fields(node, ops=[new()])) for n, new in changes)
        case ast.BoolOp(op=joint):
            yield (
                "and_for_or",
                with_fields(node, op=ast.Or() if type(joint) is ast.And else ast.And()),
            )
        case ast.UnaryOp(op=ast.Invert() | ast.Not(), operand=operand):
            yield "condition_inverted", operand
        case ast.UnaryOp(op=ast.USub(), operand=operand) if type(operand) is not ast.Constant:
            yield "sign_flipped", operand
        case ast.Attribute(attr="T", value=value):
            yield "transpose_misplaced", value
        case ast.Call():
            yield from slips_in_call(node)
        case ast.Subscript():
            yield from _of_index(node)
        case ast.For() | ast.comprehension():
            yield from _of_loop(node)
        case ast.If(orelse=[], body=[*_, last]) if type(last) is not ast.Raise:
            yield "condition_missing", with_fields(node, test=ast.Constant(False))
        case ast.Assign(targets=[ast.Subscript()]):
            yield "assignment_missing", ast.Pass()
        case ast.Assign(value=ast.Constant(value=0 | 1 as start)):
            yield "wrong_start", with_fields(node, value=ast.Constant(1 - start))
        case ast.List(elts=[_, _, _, *_] as items, ctx=ast.Load()):
            for i in range(min(len(items), 8)):
                yield "item_missing", with_fields(node, elts=items[:i] + items[i + 1 :])
                swapped = [*items[:i], *items[i : i + 2][::-1], *items[i + 2 :]]
                yield "items_swapped", with_fields(node, elts=swapped)
        case ast.FunctionDef():
            yield from _misplaced_in_loops(node)
            yield from _everywhere(node)
        case ast.Assign(targets=[ast.Name()], value=ast.Call() as call) if not _is_library(call):
            for sign in "+-":
                yield "off_by_one", with_fields(node, value=code_of(f"{{}} {sign} 1", call))


def _is_constant(node: ast.AST, value: float) -> bool:
    return isinstance(node, ast.Constant) and node.value == value


def _of_arithmetic(node: ast.BinOp) -> Rewrites:
    left, op, right = node.left, type(node.op), node.right
    if op in (ast.Add, ast.Sub) and _is_constant(right, 1):
        yield "off_by_one", left
        yield "off_by_one", with_fields(node, right=ast.Constant(2))
        return
    yield from ((label, with_fields(node, op=new())) for label, new in _OPERATORS.get(op, []))
    if op in (ast.Sub, ast.Div, ast.Pow) and not isinstance(right, ast.Constant):
        yield "operands_swapped", with_fields(node, left=right, right=left)
    if op in (ast.Mult, ast.Div, ast.Pow, ast.MatMult):
        if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
            yield "brackets_missing", with_fields(left, right=with_fields(node, left=left.right))
        if isinstance(right, ast.BinOp) and isinstance(right.op, ast.Add | ast.Sub):
            yield "brackets_missing", with_fields(right, left=with_fields(node, right=right.left))
    if op is ast.Mult and isinstance(right, ast.BinOp) and isinstance(right.op, ast.Pow):
        yield "power_too_wide", with_fields(right, left=with_fields(node, right=right.left))
    if op is ast.Pow and _is_constant(right, 2):
        yield "square_missing", left
        yield "absolute_for_square", code_of("abs({})", left)
    elif op is ast.Pow and _is_constant(right, 0.5):
        yield "root_missing", left
    elif op is ast.Pow:
        yield from (("off_by_one", code_of(f"{{}} ** ({{}} {d} 1)", left, right)) for d in "+-")
    elif op is ast.Div:
        yield "division_missing", left
        if isinstance(right, ast.Call) and called(right) == "len":
            yield "mean_over_one_less", code_of("{} / ({} - 1)", left, right)
    elif op in (ast.Add, ast.Sub, ast.Mult):
        label = "factor_missing" if op is ast.Mult else "term_missing"
        yield from ((label, side) for side in (left, right) if type(side) is not ast.Constant)
    elif op is ast.MatMult and isinstance(left, ast.Attribute) and left.attr == "T":
        yield "transpose_misplaced", code_of("{} @ {}.T", left.value, right)


def _is_library(node: ast.Call) -> bool:
    return isinstance(node.func, ast.Attribute) and not node.func.attr.startswith(("arg", "index"))


def _of_index(node: ast.Subscript) -> Rewrites:
    def variants(index: ast.expr) -> Iterator[tuple[str, ast.expr]]:
        match index:
            case ast.Constant(value=0):
                yield from (("wrong_entry", ast.Constant(other)) for other in (1, -1))
            case ast.Constant(value=int(place)):
                yield "wrong_entry", ast.Constant(place - 1)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=1)):
                yield "wrong_entry", ast.Constant(0)
            case ast.Slice(lower=None, upper=None, step=ast.UnaryOp()):
                yield "order_reversed", ast.Slice()
            case ast.Slice(upper=ast.Name() as upper):
                for sign in "+-":
                    yield "off_by_one", with_fields(index, upper=code_of(f"{{}} {sign} 1", upper))

    if isinstance(node.ctx, ast.Load) and isinstance(node.slice, ast.Call):
        yield "position_for_value", node.slice
    elif isinstance(node.ctx, ast.Load) and type(node.slice) in (ast.Slice, ast.UnaryOp, ast.Name):
        yield "whole_for_part", node.value
    if not isinstance(node.slice, ast.Tuple):
        yield from ((label, with_fields(node, slice=new)) for label, new in variants(node.slice))
        return
    # An index that is written twice, as on a diagonal, is changed in both places.
    for part in {ast.dump(part): part for part in node.slice.elts}.values():
        for label, new in variants(part):
            parts = [new if ast.dump(old) == ast.dump(part) else old for old in node.slice.elts]
            yield label, with_fields(node, slice=with_fields(node.slice, elts=parts))


def _of_loop(node: ast.For | ast.comprehension) -> Rewrites:
    cuts = {"loop_skips_first": "1:", "loop_skips_last": ":-1", "last_round_only": "-1:"}
    for label, cut in cuts.items():
        yield label, with_fields(node, iter=code_of(f"list({{}})[{cut}]", node.iter))
    yield "first_counted_twice", with_fields(node, iter=code_of("[*{0}][:1] + [*{0}]", node.iter))
    if isinstance(node.target, ast.Name) and isinstance(node.iter, ast.Name):
        yield "position_for_value", with_fields(node, iter=code_of("range(len({}))", node.iter))
    if isinstance(node, ast.comprehension):
        yield "returns_inside_loop", with_fields(node, iter=code_of("list({})[:1]", node.iter))
        if node.ifs:
            yield "condition_missing", with_fields(node, ifs=[])


def _misplaced_in_loops(function: ast.FunctionDef) -> Rewrites:
    for i, loop in enumerate(function.body):
        if not isinstance(loop, ast.For | ast.While):
            continue
        before, after, (first, *rest) = function.body[:i], function.body[i + 1 :], loop.body
        once = with_fields(loop, body=[*loop.body, ast.Break()])
        yield "returns_inside_loop", with_fields(function, body=[*before, once, *after])
        if rest and isinstance(first, ast.Assign):
            stale = [*before, first, with_fields(loop, body=rest), *after]
            yield "computed_once", with_fields(function, body=stale)


def _everywhere(function: ast.FunctionDef) -> Rewrites:
    """Someone who misunderstands an operation gets it wrong each time."""
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    places: dict[str, dict[int, Any]] = {}
    for node in (node for node in nodes if isinstance(node, ast.expr)):
        for label, replacement in _slips_in(node):
            places.setdefault(label, {}).setdefault(id(node), replacement)
    for label, replacements in places.items():
        if len(replacements) > 1 and label not in SWEEPING:
            yield label, copy.deepcopy(function, dict(replacements))
