"""What a student is told of a slip in code.

A hint names the kind of slip and never quotes the reference, which it would give away.
"""

from collections.abc import Sequence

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
SWEEPING = ("wrong_variable", "step_missing", "factor_missing", "term_missing", "item_missing")
_VAGUE = (*SWEEPING, "off_by_one", "order_reversed", "operands_swapped", "whole_for_part")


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
