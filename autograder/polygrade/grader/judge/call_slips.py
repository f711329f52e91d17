"""Slips in calling a function: the wrong one, none, or the wrong options."""

import ast

from polygrade.grader.judge.rewriting import Rewrites, code_of
from polygrade.model.edits import with_fields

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


def called(node: ast.Call) -> str:
    return str(getattr(node.func, "attr", getattr(node.func, "id", "")))


def slips_in_call(node: ast.Call) -> Rewrites:
    name = called(node)
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    for label, old, new in _FUNCTIONS:
        if old == name:
            yield label, with_fields(node, func=with_fields(node.func, **{field: new}))
    if name in _LEFT_OUT and node.args:
        yield _LEFT_OUT[name], node.args[0]
    if name in ("std", "var"):
        others = [keyword for keyword in node.keywords if keyword.arg != "ddof"]
        for ddof, label in enumerate(("population_for_sample", "mean_over_one_less")):
            other = ast.keyword("ddof", ast.Constant(ddof))
            yield label, with_fields(node, keywords=[*others, other])
    if name == "mean" and isinstance(node.func, ast.Attribute):
        values = node.args[0] if node.args else node.func.value
        if not node.args:  # an array has no such method
            yield "median_for_mean", with_fields(node, func=code_of("{np}.median"), args=[values])
        yield "mean_missing", values
        if not node.keywords:
            yield "root_of_mean", code_of("{} ** 0.5", node)
            yield "mean_over_one_less", code_of("{np}.sum({0}) / ({np}.size({0}) - 1)", values)
    match name, node.args:
        case "mean" | "sum", [ast.BinOp(op=ast.Pow()) as power]:
            unsquared = with_fields(node, args=[power.left])
            yield "square_of_the_mean", with_fields(power, left=unsquared)
        case "mean" | "sum", [ast.GeneratorExp(elt=ast.BinOp(op=ast.Pow()) as power) as terms]:
            unsquared = with_fields(node, args=[with_fields(terms, elt=power.left)])
            yield "square_of_the_mean", with_fields(power, left=unsquared)
        case "solve", [matrix, right]:
            yield "entrywise_inverse", code_of("1 / {} @ {}", matrix, right)
            yield "not_solved", code_of("{} @ {}", matrix, right)
            yield "transpose_misplaced", with_fields(node, args=[code_of("{}.T", matrix), right])
        case "diag", [entries]:
            yield "ones_for_identity", code_of("{np}.asarray({})", entries)
        case "inv", [matrix]:
            yield "entrywise_inverse", code_of("1 / {}", matrix)
            yield "not_solved", matrix
    if name in ("eye", "identity"):
        yield "ones_for_identity", code_of("{np}.ones_like({})", node)
    if name == "len":
        yield from (("off_by_one", code_of(f"{{}} {sign} 1", node)) for sign in "+-")
    for i, limit in enumerate(node.args if name in ("range", "arange") else ()):
        for sign in "" if isinstance(limit, ast.BinOp) else "+-":
            moved = code_of(f"{{}} {sign} 1", limit)
            yield "off_by_one", with_fields(node, args=[*node.args[:i], moved, *node.args[i + 1 :]])
    if name == "enumerate" and len(node.args) == 1:
        yield "off_by_one", with_fields(node, args=[*node.args, ast.Constant(1)])
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        match keyword:
            case ast.keyword(arg="axis", value=ast.Constant(value=0 | 1 as axis)):
                turned = ast.keyword("axis", ast.Constant(1 - axis))
                yield "wrong_axis", with_fields(node, keywords=[*others, turned])
                yield "axis_missing", with_fields(node, keywords=others)
            case ast.keyword(arg="dtype", value=ast.Name(id="float")):
                yield "stays_integer", with_fields(node, keywords=others)
            case ast.keyword(arg="increasing" | "reverse" | "ascending"):
                yield "order_reversed", with_fields(node, keywords=others)
