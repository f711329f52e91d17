"""Slips that people make in any code, as rewrites of one place in the reference.

A hint names the kind of slip and never quotes the reference, which it would give away.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from polygrade.grader.judge.rewriting import Rewrite

_Rewrites = Iterator[tuple[str, ast.AST]]

# Each completes "The results match code in which ...".
HINTS = {
    "star_for_matrix_product": "`*`, which works entry by entry, stands for a matrix product",
    "transpose_misplaced": "a transpose is missing, or is on the wrong factor",
    "sign_flipped": "a term is added where it should be subtracted, or the other way round",
    "times_and_divide": "a multiplication and a division are mixed up",
    "times_for_plus": "a multiplication and an addition are mixed up",
    "floor_division": "`//` drops the remainder of a division",
    "operands_swapped": "the two sides of a subtraction, a division or a power are swapped",
    "brackets_missing": "brackets are missing, so that an operator takes only part of its operand",
    "times_for_power": "a number is multiplied by its exponent, and not raised to it",
    "caret_for_power": "`^` stands for a power. In Python that is `**`",
    "square_missing": "something is not squared that should be",
    "absolute_for_square": "an absolute value stands for a square",
    "division_missing": "a division is left out",
    "factor_missing": "a factor is left out",
    "term_missing": "a term of a sum or a difference is left out",
    "off_by_one": "a count, an index or a limit is off by one",
    "wrong_start": "a running value starts from the wrong number",
    "returns_inside_loop": "a loop ends after its first round, as when `return` is inside it",
    "loop_skips_first": "a loop leaves out its first round",
    "loop_skips_last": "a loop leaves out its last round",
    "last_round_only": "only a loop's last round counts, as with `=` for `+=` or a wrong indent",
    "boundary_case": "a comparison goes the wrong way when its two sides are equal",
    "condition_inverted": "a condition or a selection is the wrong way round",
    "condition_missing": "a condition is never tested",
    "and_for_or": "`and` and `or`, or `any` and `all`, are mixed up",
    "wrong_axis": "an operation runs along the wrong axis",
    "axis_missing": "an operation runs over the whole array, and not along one axis",
    "sum_for_mean": "a sum stands for a mean",
    "mean_for_sum": "a mean stands for a sum",
    "median_for_mean": "a median stands for a mean",
    "mean_over_one_less": "a mean or a variance divides by one less than the count",
    "population_for_sample": "a variance divides by the count, and not by one less",
    "mean_for_median": "a mean stands for a median",
    "root_of_mean": "the square root of a mean is taken, where the mean itself is needed",
    "min_and_max": "the smallest and the largest are mixed up",
    "variance_and_deviation": "a variance and a standard deviation are mixed up",
    "zeros_and_ones": "an array of zeros and an array of ones are mixed up",
    "ones_for_identity": "a number is added to every entry of a matrix, and not just its diagonal",
    "wrong_logarithm": "a logarithm has the wrong base",
    "root_missing": "a square root is left out",
    "absolute_missing": "an absolute value is left out",
    "order_reversed": "a sequence is taken in the opposite order",
    "not_sorted": "something is not sorted that should be",
    "stays_integer": "whole numbers stay of integer type, and so are cut off or overflow",
    "wrong_entry": "an index picks the wrong entry, row or column",
    "assignment_missing": "an entry that needs a value of its own never gets it",
    "items_swapped": "two neighbouring items of a list have changed places",
    "item_missing": "an item of a list is left out",
    "stacked_as_rows": "rows are stacked where columns are needed",
    "first_counted_twice": "the first item counts twice: once before a loop, and once in it",
    "mean_missing": "values are used one by one where their mean is needed",
    "computed_once": "a value is computed once, before a loop, and not in each round",
    "square_of_the_mean": "a mean or a sum is squared, where the squares should come first",
    "power_too_wide": "a power takes in a factor that should stay outside it",
    "position_for_value": "an item's position is used in place of the item",
    "whole_for_part": "a whole sequence is used where only a part of it should be",
    "negatives_left_out": "a test for a difference passes over one side, such as the negative",
    "entrywise_inverse": "`1 / A` or `A ** -1`, which work entry by entry, stand for an inverse",
    "not_solved": "a matrix multiplies where its inverse should",
    "wrong_variable": "one variable is used in place of another",
    "step_missing": "a step that changes a variable is left out",
}
_SWEEPING = ("wrong_variable", "step_missing", "factor_missing", "term_missing", "item_missing")
_VAGUE = (*_SWEEPING, "off_by_one", "order_reversed", "operands_swapped", "whole_for_part")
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
_BOTH_WAYS = [
    ("min_and_max", "min", "max"),
    ("min_and_max", "argmin", "argmax"),
    ("min_and_max", "minimum", "maximum"),
    ("variance_and_deviation", "std", "var"),
    ("zeros_and_ones", "zeros", "ones"),
    ("zeros_and_ones", "zeros_like", "ones_like"),
    ("and_for_or", "any", "all"),
    ("wrong_logarithm", "log", "log2"),
    ("wrong_logarithm", "log", "log10"),
]
_FUNCTIONS = [
    *_BOTH_WAYS,
    *((label, other, one) for label, one, other in _BOTH_WAYS),
    ("sum_for_mean", "mean", "sum"),
    ("mean_for_sum", "sum", "mean"),
    ("median_for_mean", "mean", "median"),
    ("mean_for_median", "median", "mean"),
    ("star_for_matrix_product", "dot", "multiply"),
    ("stacked_as_rows", "column_stack", "vstack"),
]
_LEFT_OUT = {
    "sqrt": "root_missing",
    "abs": "absolute_missing",
    "reversed": "order_reversed",
    "sorted": "not_sorted",
    "sort": "not_sorted",
}
_MOST_SWAPS = 80
_NUMPY = "__import__('numpy')"


def rewrite_of(parameters: Sequence[str], sweeping: bool) -> Rewrite:
    """Either the slips that have a precise hint, or the many that have only a sweeping one.

    The labels are keys of HINTS, or are made of parameters. `hint_for` knows both.
    """
    swaps: dict[int, list[tuple[str, ast.AST]]] = {}

    def rewrite(node: ast.AST) -> _Rewrites:
        yield from (slip for slip in _slips_in(node) if (slip[0] in _SWEEPING) == sweeping)
        if not sweeping:
            yield from _mixed_up(node, parameters)
        elif isinstance(node, ast.FunctionDef):  # which is met before the names in it
            swaps.update(_wrong_variables(node, parameters))
        yield from swaps.get(id(node), ())

    return rewrite


def _slips_in(node: ast.AST) -> _Rewrites:
    match node:
        case ast.BinOp():
            yield from _of_arithmetic(node)
        case ast.AugAssign(target=target, op=op, value=value):
            yield from ((n, _with(node, op=new())) for n, new in _OPERATORS.get(type(op), []))
            yield "last_round_only", ast.Assign([target], value, lineno=0)
            yield "step_missing", ast.Pass()
        case ast.Compare(ops=[comparison]):
            changes = _COMPARISONS.get(type(comparison), [])
            yield from ((n, _with(node, ops=[new()])) for n, new in changes)
        case ast.BoolOp(op=joint):
            yield "and_for_or", _with(node, op=ast.Or() if type(joint) is ast.And else ast.And())
        case ast.UnaryOp(op=ast.Invert() | ast.Not(), operand=operand):
            yield "condition_inverted", operand
        case ast.UnaryOp(op=ast.USub(), operand=operand) if type(operand) is not ast.Constant:
            yield "sign_flipped", operand
        case ast.Attribute(attr="T", value=value):
            yield "transpose_misplaced", value
        case ast.Call():
            yield from _of_call(node)
        case ast.Subscript():
            yield from _of_index(node)
        case ast.For() | ast.comprehension():
            yield from _of_loop(node)
        case ast.If(orelse=[], body=[*_, last]) if type(last) is not ast.Raise:
            yield "condition_missing", _with(node, test=ast.Constant(False))
        case ast.Assign(targets=[ast.Subscript()]):
            yield "assignment_missing", ast.Pass()
        case ast.Assign(value=ast.Constant(value=0 | 1 as start)):
            yield "wrong_start", _with(node, value=ast.Constant(1 - start))
        case ast.List(elts=[_, _, _, *_] as items, ctx=ast.Load()):
            for i in range(min(len(items), 8)):
                yield "item_missing", _with(node, elts=items[:i] + items[i + 1 :])
                swapped = [*items[:i], *items[i : i + 2][::-1], *items[i + 2 :]]
                yield "items_swapped", _with(node, elts=swapped)
        case ast.FunctionDef():
            yield from _misplaced_in_loops(node)
            yield from _everywhere(node)
        case ast.Assign(targets=[ast.Name()], value=ast.Call() as call) if not _is_library(call):
            for sign in "+-":
                yield "off_by_one", _with(node, value=_code(f"{{}} {sign} 1", call))


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _code(template: str, *parts: ast.AST) -> ast.expr:
    text = template.format(*(f"({ast.unparse(part)})" for part in parts), np=_NUMPY)
    return ast.parse(text, mode="eval").body


def _is_constant(node: ast.AST, value: float) -> bool:
    return isinstance(node, ast.Constant) and node.value == value


def _of_arithmetic(node: ast.BinOp) -> _Rewrites:
    left, op, right = node.left, type(node.op), node.right
    if op in (ast.Add, ast.Sub) and _is_constant(right, 1):
        yield "off_by_one", left
        yield "off_by_one", _with(node, right=ast.Constant(2))
        return
    yield from ((label, _with(node, op=new())) for label, new in _OPERATORS.get(op, []))
    if op in (ast.Sub, ast.Div, ast.Pow) and not isinstance(right, ast.Constant):
        yield "operands_swapped", _with(node, left=right, right=left)
    if op in (ast.Mult, ast.Div, ast.Pow, ast.MatMult):
        if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
            yield "brackets_missing", _with(left, right=_with(node, left=left.right))
        if isinstance(right, ast.BinOp) and isinstance(right.op, ast.Add | ast.Sub):
            yield "brackets_missing", _with(right, left=_with(node, right=right.left))
    if op is ast.Mult and isinstance(right, ast.BinOp) and isinstance(right.op, ast.Pow):
        yield "power_too_wide", _with(right, left=_with(node, right=right.left))
    if op is ast.Pow and _is_constant(right, 2):
        yield "square_missing", left
        yield "absolute_for_square", _code("abs({})", left)
    elif op is ast.Pow and _is_constant(right, 0.5):
        yield "root_missing", left
    elif op is ast.Pow:
        yield from (("off_by_one", _code(f"{{}} ** ({{}} {d} 1)", left, right)) for d in "+-")
    elif op is ast.Div:
        yield "division_missing", left
        if isinstance(right, ast.Call) and _called(right) == "len":
            yield "mean_over_one_less", _code("{} / ({} - 1)", left, right)
    elif op in (ast.Add, ast.Sub, ast.Mult):
        label = "factor_missing" if op is ast.Mult else "term_missing"
        yield from ((label, side) for side in (left, right) if type(side) is not ast.Constant)
    elif op is ast.MatMult and isinstance(left, ast.Attribute) and left.attr == "T":
        yield "transpose_misplaced", _code("{} @ {}.T", left.value, right)


def _called(node: ast.Call) -> str:
    return str(getattr(node.func, "attr", getattr(node.func, "id", "")))


def _is_library(node: ast.Call) -> bool:
    return isinstance(node.func, ast.Attribute) and not node.func.attr.startswith(("arg", "index"))


def _of_call(node: ast.Call) -> _Rewrites:
    name = _called(node)
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    for label, old, new in _FUNCTIONS:
        if old == name:
            yield label, _with(node, func=_with(node.func, **{field: new}))
    if name in _LEFT_OUT and node.args:
        yield _LEFT_OUT[name], node.args[0]
    if name in ("std", "var"):
        others = [keyword for keyword in node.keywords if keyword.arg != "ddof"]
        for ddof, label in enumerate(("population_for_sample", "mean_over_one_less")):
            yield label, _with(node, keywords=[*others, ast.keyword("ddof", ast.Constant(ddof))])
    if name == "mean" and isinstance(node.func, ast.Attribute):
        values = node.args[0] if node.args else node.func.value
        if not node.args:  # an array has no such method
            yield "median_for_mean", _with(node, func=_code("{np}.median"), args=[values])
        yield "mean_missing", values
        if not node.keywords:
            yield "root_of_mean", _code("{} ** 0.5", node)
            yield "mean_over_one_less", _code("{np}.sum({0}) / ({np}.size({0}) - 1)", values)
    match name, node.args:
        case "mean" | "sum", [ast.BinOp(op=ast.Pow()) as power]:
            yield "square_of_the_mean", _with(power, left=_with(node, args=[power.left]))
        case "mean" | "sum", [ast.GeneratorExp(elt=ast.BinOp(op=ast.Pow()) as power) as terms]:
            unsquared = _with(node, args=[_with(terms, elt=power.left)])
            yield "square_of_the_mean", _with(power, left=unsquared)
        case "solve", [matrix, right]:
            yield "entrywise_inverse", _code("1 / {} @ {}", matrix, right)
            yield "not_solved", _code("{} @ {}", matrix, right)
            yield "transpose_misplaced", _with(node, args=[_code("{}.T", matrix), right])
        case "diag", [entries]:
            yield "ones_for_identity", _code("{np}.asarray({})", entries)
        case "inv", [matrix]:
            yield "entrywise_inverse", _code("1 / {}", matrix)
            yield "not_solved", matrix
    if name in ("eye", "identity"):
        yield "ones_for_identity", _code("{np}.ones_like({})", node)
    if name == "len":
        yield from (("off_by_one", _code(f"{{}} {sign} 1", node)) for sign in "+-")
    for i, limit in enumerate(node.args if name in ("range", "arange") else ()):
        for sign in "" if isinstance(limit, ast.BinOp) else "+-":
            moved = _code(f"{{}} {sign} 1", limit)
            yield "off_by_one", _with(node, args=[*node.args[:i], moved, *node.args[i + 1 :]])
    if name == "enumerate" and len(node.args) == 1:
        yield "off_by_one", _with(node, args=[*node.args, ast.Constant(1)])
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        match keyword:
            case ast.keyword(arg="axis", value=ast.Constant(value=0 | 1 as axis)):
                turned = ast.keyword("axis", ast.Constant(1 - axis))
                yield "wrong_axis", _with(node, keywords=[*others, turned])
                yield "axis_missing", _with(node, keywords=others)
            case ast.keyword(arg="dtype", value=ast.Name(id="float")):
                yield "stays_integer", _with(node, keywords=others)
            case ast.keyword(arg="increasing" | "reverse" | "ascending"):
                yield "order_reversed", _with(node, keywords=others)


def _of_index(node: ast.Subscript) -> _Rewrites:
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
                    yield "off_by_one", _with(index, upper=_code(f"{{}} {sign} 1", upper))

    if isinstance(node.ctx, ast.Load) and isinstance(node.slice, ast.Call):
        yield "position_for_value", node.slice
    elif isinstance(node.ctx, ast.Load) and type(node.slice) in (ast.Slice, ast.UnaryOp, ast.Name):
        yield "whole_for_part", node.value
    if not isinstance(node.slice, ast.Tuple):
        yield from ((label, _with(node, slice=new)) for label, new in variants(node.slice))
        return
    # An index that is written twice, as on a diagonal, is changed in both places.
    for part in {ast.dump(part): part for part in node.slice.elts}.values():
        for label, new in variants(part):
            parts = [new if ast.dump(old) == ast.dump(part) else old for old in node.slice.elts]
            yield label, _with(node, slice=_with(node.slice, elts=parts))


def _of_loop(node: ast.For | ast.comprehension) -> _Rewrites:
    cuts = {"loop_skips_first": "1:", "loop_skips_last": ":-1", "last_round_only": "-1:"}
    for label, cut in cuts.items():
        yield label, _with(node, iter=_code(f"list({{}})[{cut}]", node.iter))
    yield "first_counted_twice", _with(node, iter=_code("[*{0}][:1] + [*{0}]", node.iter))
    if isinstance(node.target, ast.Name) and isinstance(node.iter, ast.Name):
        yield "position_for_value", _with(node, iter=_code("range(len({}))", node.iter))
    if isinstance(node, ast.comprehension):
        yield "returns_inside_loop", _with(node, iter=_code("list({})[:1]", node.iter))
        if node.ifs:
            yield "condition_missing", _with(node, ifs=[])


def _misplaced_in_loops(function: ast.FunctionDef) -> _Rewrites:
    for i, loop in enumerate(function.body):
        if not isinstance(loop, ast.For | ast.While):
            continue
        before, after, (first, *rest) = function.body[:i], function.body[i + 1 :], loop.body
        once = _with(loop, body=[*loop.body, ast.Break()])
        yield "returns_inside_loop", _with(function, body=[*before, once, *after])
        if rest and isinstance(first, ast.Assign):
            stale = [*before, first, _with(loop, body=rest), *after]
            yield "computed_once", _with(function, body=stale)


def _everywhere(function: ast.FunctionDef) -> _Rewrites:
    """Someone who misunderstands an operation gets it wrong each time."""
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    places: dict[str, dict[int, Any]] = {}
    for node in (node for node in nodes if isinstance(node, ast.expr)):
        for label, replacement in _slips_in(node):
            places.setdefault(label, {}).setdefault(id(node), replacement)
    for label, replacements in places.items():
        if len(replacements) > 1 and label not in _SWEEPING:
            yield label, copy.deepcopy(function, dict(replacements))


def _wrong_variables(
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
            (f"{other}_misused" if other in parameters else "wrong_variable", _with(name, id=other))
            for other, line in since.items()
            if other != name.id and line < name.lineno
        ]
        for name in names
        if type(name.ctx) is ast.Load and name.id in since
    }
    return swaps if sum(map(len, swaps.values())) <= _MOST_SWAPS else {}


def _mixed_up(node: ast.AST, parameters: Sequence[str]) -> _Rewrites:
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
                    memo: dict[int, Any] = {id(n): _with(n, id=swaps.get(n.id, n.id)) for n in used}
                    yield f"{free[j]}_for_{names[i]}", copy.deepcopy(node, memo)


def _are_akin(one: str, other: str) -> bool:
    """As `x_train` and `x_test` are, or `x1` and `x2`."""
    return one[0] == other[0] and not (one.isalpha() and other.isalpha())


def is_vague(label: str) -> bool:
    return label in _VAGUE or label.endswith("_misused")


def hint_for(label: str, parameters: Sequence[str]) -> str:
    cause = HINTS.get(label)
    if not cause and label.removesuffix("_misused") in parameters:
        cause = f"one step uses `{label.removesuffix('_misused')}` where it needs another value"
    elif not cause:
        used, meant = next(
            (a, b) for a in parameters for b in parameters if label == f"{a}_for_{b}"
        )
        cause = f"one step uses the data of `{used}` where it needs that of `{meant}`"
    return f"The results match code in which {cause}."
