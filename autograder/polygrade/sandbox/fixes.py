"""The single changes that may put a student's function right, and what each says of the slip."""

import ast
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from polygrade.model import edits
from polygrade.model.code import used_names
from polygrade.model.edits import with_fields

# A replacement for a node, and the node to point the student at.
Change = tuple[ast.AST, ast.AST]
Finder = Callable[[ast.AST, list[str]], Iterator[Change]]  # also given the function's variables

_BLOCKS = ast.For | ast.While | ast.If
_REDUCES = {"sum", "mean", "std", "var", "min", "max", "norm", "median", "prod", "cumsum", "sort"}
_OPTIONS = {
    "ddof=0 ddof=1": {"std", "var", "cov"},
    "keepdims=True": _REDUCES,
    "increasing=True": {"vander"},
    "trim='b' trim='f'": {"trim_zeros"},
    "reverse=True": {"sorted", "sort"},
    "ascending=False": {"sort_values", "sort_index", "rank"},
    "how='left' how='outer'": {"merge", "join"},
    "dropna=False": {"groupby", "value_counts"},
    "drop=True": {"reset_index"},
    "start=1": {"enumerate"},
    "replace=False": {"choice"},
}
_MAKES_ARRAY = re.compile(r"(zeros|ones|empty|full)(_like)?|(as)?array|arange")


class Fix(NamedTuple):
    hint: str
    find: Finder


def _code(template: str, **parts: ast.AST) -> Any:
    """The expression, with these nodes in place of these names."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    return Filler().visit(ast.parse(template, mode="eval").body)


def _called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _given(call: Any, options: str) -> Any:
    added = _code(f"f({options})").keywords
    kept = [k for k in call.keywords if k.arg not in {keyword.arg for keyword in added}]
    return with_fields(call, keywords=kept + added)


def _here(find: Callable[[Any], Iterator[ast.AST]]) -> Finder:
    return lambda node, _: ((replacement, node) for replacement in find(node))


def _stops_early(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Break):
        yield from (ast.Continue(), ast.Pass())


def _rows_shared(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) if not isinstance(row, ast.Constant):
            yield _code("[row for _ in range(count)]", row=row, count=count)


def _integer_array(node: ast.AST) -> Iterator[ast.AST]:
    if _MAKES_ARRAY.fullmatch(_called(node)):
        yield _given(node, "dtype=float")
    elif _called(node) == "copy":
        yield _code("array.astype(float)", array=node)


def _tolerance_used(node: ast.AST) -> Iterator[ast.AST]:
    if _called(node) in ("isclose", "allclose"):
        yield from (_given(node, "rtol=0, atol=0"), _given(node, "rel_tol=0, abs_tol=0"))


def _reshaped(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Call(ast.Attribute(array, "reshape")):
            yield from (_code("array.T", array=array), _given(node, "order='F'"))


def _zero_as_none(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(ast.Not(), ast.Name() | ast.Attribute() as value):
            yield _code("value is None", value=value)
        case ast.If(ast.Name() as value) | ast.IfExp(ast.Name() as value):
            yield with_fields(node, test=_code("value is not None", value=value))


def _no_copy(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Assign(value=ast.Name() | ast.Subscript() | ast.Attribute() as value):
            yield with_fields(node, value=_code("__import__('copy').deepcopy(value)", value=value))
        case ast.Call(ast.Attribute(attr="append"), [ast.Name() as value]):
            yield with_fields(node, args=[_code("value.copy()", value=value)])
        case ast.Attribute(attr="asarray"):
            yield with_fields(node, attr="array")


def _assignments(statement: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    match statement:
        case ast.Assign([ast.Name(name)], value):
            yield name, value
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            pairs = zip(targets, values, strict=False)
            yield from ((t.id, value) for t, value in pairs if isinstance(t, ast.Name))


def _not_reset(node: Any, _: list[str]) -> Iterator[Change]:
    body = _body(node)
    for at, loop in enumerate(body):
        if isinstance(loop, ast.For | ast.While):
            # Resetting a total that the loop only adds to would throw away all but the last round.
            names = (name for name in ast.walk(loop) if isinstance(name, ast.Name))
            used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
            starts = [(s, n, v) for s in body[:at] for n, v in _assignments(s) if n in used]
            # Inputs and targets are often collected side by side.
            twins = itertools.combinations(starts, 2)
            twins_alike = (two for two in twins if ast.dump(two[0][2]) == ast.dump(two[1][2]))
            for chosen in (*([start] for start in starts), *twins_alike):
                again = [ast.Assign([ast.Name(n, ast.Store())], v) for _, n, v in chosen]
                yield _spliced(node, at, 1, _spliced(loop, 0, 0, *again)), chosen[0][0]


def _body(node: ast.AST) -> list[Any]:
    return list(node.body) if isinstance(node, _BLOCKS | ast.FunctionDef) else []


def _spliced(node: Any, at: int, count: int, *statements: ast.AST) -> Any:
    return with_fields(node, body=[*node.body[:at], *statements, *node.body[at + count :]])


def _reset_each_round(node: ast.AST, _: list[str]) -> Iterator[Change]:
    for at, loop in enumerate(_body(node)):
        if isinstance(loop, ast.For | ast.While):
            for place, inner in enumerate(loop.body):
                if isinstance(inner, ast.Assign):
                    yield _spliced(node, at, 1, inner, _spliced(loop, place, 1, ast.Pass())), inner


def _indentation(node: ast.AST, _: list[str]) -> Iterator[Change]:
    body = _body(node)
    for at, block in enumerate(body):
        if isinstance(block, _BLOCKS) and not block.orelse:
            *others, last = block.body
            yield _spliced(node, at, 1, with_fields(block, body=others or [ast.Pass()]), last), last
            for below in body[at + 1 : at + 2]:
                yield _spliced(node, at, 2, with_fields(block, body=[*block.body, below])), below


def _steps_swapped(node: ast.AST, _: list[str]) -> Iterator[Change]:
    for at, (first, second) in enumerate(itertools.pairwise(_body(node))):
        if not isinstance(second, ast.Return) and used_names(first) & used_names(second):
            yield _spliced(node, at, 2, second, first), first


def _wrong_axis(node: ast.AST) -> Iterator[ast.AST]:
    if _called(node) in _REDUCES:
        yield from (_given(node, f"axis={axis}") for axis in (0, 1, None))


def _wrong_option(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call):
        for keyword in node.keywords:
            yield with_fields(node, keywords=[k for k in node.keywords if k is not keyword])
        for options, functions in _OPTIONS.items():
            yield from (_given(node, o) for o in options.split() if _called(node) in functions)


def _brackets(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp) and isinstance(left := node.left, ast.BinOp):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, node.right))
    if isinstance(node, ast.BinOp) and isinstance(right := node.right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(node.left, node.op, right.left), right.op, right.right)
    match node:
        case ast.BinOp(ast.Call(args=[inner, *others]) as call, op, other):
            yield with_fields(call, args=[ast.BinOp(inner, op, other), *others])
        case ast.Call(args=[ast.BinOp(inner, op, other), *others]):
            yield ast.BinOp(with_fields(node, args=[inner, *others]), op, other)


def _off_by_one(node: ast.AST) -> Iterator[ast.AST]:
    def moved(value: Any) -> list[Any]:
        is_number = isinstance(value, ast.Name | ast.BinOp | ast.Call)
        return [_code(f"value {sign} 1", value=value) for sign in "+-" if is_number]

    match node:
        case ast.Constant(int(value)) if not isinstance(value, bool):
            yield from edits.other_constants(node)
        case ast.Call(args=arguments) if _called(node).endswith(("range", "vander", "fit")):
            for at, argument in enumerate(arguments):
                for other in moved(argument):
                    yield with_fields(node, args=[*arguments[:at], other, *arguments[at + 1 :]])
        case ast.Slice():
            for end in ("lower", "upper"):
                yield from (
                    with_fields(node, **{end: other}) for other in moved(getattr(node, end))
                )
        case ast.Subscript(slice=index):
            yield from (with_fields(node, slice=other) for other in moved(index))
        case ast.BinOp(op=ast.Pow() | ast.Div(), right=right):
            yield from (with_fields(node, right=other) for other in moved(right))


def _wrong_position(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant | ast.UnaryOp):
        yield from (with_fields(node, slice=ast.Constant(end)) for end in (0, -1))


def _wrong_count(node: ast.AST, variables: list[str]) -> Iterator[Change]:
    if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Div):
        field = "right" if isinstance(node, ast.BinOp) else "value"
        if isinstance(getattr(node, field), ast.Name | ast.Subscript | ast.Attribute):
            for name in variables:
                yield with_fields(node, **{field: _code(f"len({name})")}), node


def _not_divided(node: ast.AST, variables: list[str]) -> Iterator[Change]:
    if isinstance(node, ast.Return) and node.value:
        for count in (*variables, *(f"len({name})" for name in variables)):
            yield with_fields(node, value=_code(f"v / {count}", v=node.value)), node


def _wrong_operation(node: ast.AST) -> Iterator[ast.AST]:
    yield from edits.other_operators(node)
    match node:
        case ast.BinOp(op=ast.Mult()):
            yield with_fields(node, op=ast.MatMult())
        case ast.Compare(ops=[ast.Gt() | ast.Lt()]):
            yield with_fields(node, ops=[ast.NotEq()])
        case ast.BinOp(op=ast.BitXor()):
            yield with_fields(node, op=ast.Pow())
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield ast.AugAssign(target, ast.Add(), value)
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)


def _extra_step(node: ast.AST) -> Iterator[ast.AST]:
    yield from edits.omissions(node)
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    elif isinstance(node, ast.If | ast.IfExp):
        yield from edits.one_branch(node)


def _missing_step(node: Any) -> Iterator[ast.AST]:
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
        for step in ("v ** 2", "v ** 0.5", "abs(v)", "-v", "2 * v", "v / 2", "v.T", "v[::-1]"):
            yield with_fields(node, value=_code(step, v=node.value))


def _wrong_variable(node: ast.AST, variables: list[str]) -> Iterator[Change]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in variables:
        yield from ((ast.Name(name, ast.Load()), node) for name in variables if name != node.id)


# The particular come first, since a general change may happen to cover the same slip.
FIXES = {
    "stops_early": Fix(
        "A `break` ends the loop while there is still work to do.", _here(_stops_early)
    ),
    "rows_shared": Fix(
        "Multiplying a list repeats the very same row, so writing to one row writes to all.",
        _here(_rows_shared),
    ),
    "array_of_integers": Fix(
        "An array of whole numbers cuts off decimals, and its powers can overflow.",
        _here(_integer_array),
    ),
    "close_taken_for_equal": Fix(
        "Values that are only close are taken to be equal.", _here(_tolerance_used)
    ),
    "reshaped_not_transposed": Fix(
        "`reshape` deals the entries out row by row. It does not turn rows into columns.",
        _here(_reshaped),
    ),
    "zero_taken_for_none": Fix("A test of truth treats 0 as it treats None.", _here(_zero_as_none)),
    "not_copied": Fix(
        "Two names share one object here, so a change to one changes the other.", _here(_no_copy)
    ),
    "not_reset": Fix(
        "A value is set once before a loop, but each round needs to start afresh.", _not_reset
    ),
    "reset_each_round": Fix(
        "A value starts afresh in each round of a loop, but should carry over.", _reset_each_round
    ),
    "indentation": Fix(
        "A statement is at the wrong depth: inside a block or outside it.", _indentation
    ),
    "steps_out_of_order": Fix(
        "A statement and the one after it are in the wrong order.", _steps_swapped
    ),
    "axis_to_change": Fix(
        "An operation runs along the wrong axis, or over the whole array.", _here(_wrong_axis)
    ),
    "option_to_change": Fix(
        "A call has an option that it should not have, or lacks one.", _here(_wrong_option)
    ),
    "extra_step": Fix(
        "The code does something that the problem does not ask for.", _here(_extra_step)
    ),
    "off_by_one": Fix("A number, a bound or a position is off by one.", _here(_off_by_one)),
    "wrong_position": Fix("An item is taken from the wrong position.", _here(_wrong_position)),
    "operation_to_change": Fix(
        "One operator, comparison or function is the wrong one.", _here(_wrong_operation)
    ),
    "operands_swapped": Fix("Two values are the wrong way round.", _here(edits.other_orders)),
    "brackets": Fix("A bracket is in the wrong place, or missing.", _here(_brackets)),
    "variable_mixed_up": Fix("One variable is used where another is meant.", _wrong_variable),
    "wrong_count": Fix("A total is divided by the wrong count.", _wrong_count),
    "missing_step": Fix(
        "A value lacks one last step, such as a sign, a factor or a power.", _here(_missing_step)
    ),
    "not_divided": Fix("A total is returned without being divided by its count.", _not_divided),
}
# These mend one thing. Any other can turn a slip into a mistake that the student never made.
NARROW = {
    "stops_early",
    "rows_shared",
    "array_of_integers",
    "close_taken_for_equal",
    "reshaped_not_transposed",
    "not_copied",
    "not_reset",
    "axis_to_change",
    "option_to_change",
}
