"""What an exception and its line show about its cause."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .calls import Raised


class _Sign(NamedTuple):
    name: str
    error: str  # a pattern for "Type: message"
    hint: str
    line: str = ""  # a pattern for the line that raised it


_BROADCAST = r"ValueError: operands could not be broadcast together with shapes "
_AS_ARRAY = "A list is used as if it were an array. `np.asarray` turns it into one."
_TUPLE = "`lstsq` returns a tuple of four things, and the solution is only the first."

# These leave open what led to them.
OPEN = ("shapes_do_not_match", "product_does_not_fit", "system_does_not_fit", "index_out_of_range")

# The first that fits is taken, so the narrow ones come first.
_SIGNS = (
    _Sign("undefined_name", "NameError", "A name is misspelt, or not yet defined or imported."),
    _Sign(
        "used_before_assignment",
        "UnboundLocalError",
        "A variable is read before any line has given it a value.",
    ),
    _Sign(
        "wrong_parameters",
        r"TypeError: {name}\(\) (missing|takes)",
        "The function must take the parameters that the statement gives it.",
    ),
    _Sign(
        "wrong_call",
        r"TypeError: .*(missing \d+ required|takes .* argument|unexpected keyword|multiple values)",
        "A call's arguments do not fit the function that it calls.",
    ),
    _Sign(
        "caret_for_power",
        r"TypeError: .*(for \^|bitwise_xor)",
        "In Python `^` is not a power. That is `**`.",
    ),
    _Sign(
        "function_not_called",
        r"(Type|Attribute)Error: .*'(builtin_function_or_method|method|function)'",
        "A function is used where its result is meant. Are its `()` missing or square?",
    ),
    _Sign(
        "not_a_function",
        "TypeError: .* object is not callable",
        "Round brackets follow a value that is no function. Is a `*` missing, is `[]` meant, or "
        "does a variable hide a function's name?",
    ),
    _Sign(
        "none_used",
        r"(Type|Attribute)Error: .*'?NoneType",
        "A value is None. Methods such as `append` and `sort` return None, and so does a function "
        "without `return`.",
    ),
    _Sign("whole_lstsq_tuple", r"'tuple'|inhomogeneous|too many values", _TUPLE, r"lstsq(?!.*\[0)"),
    _Sign(
        "list_used_as_array",
        r"AttributeError: 'list' object has no attribute "
        r"'(T|shape|size|ndim|mean|std|var|sum|min|max|argm..|astype|reshape|dot|flatten)'"
        r"|TypeError: unsupported operand type\(s\) for (\*\* or pow\(\)|[-/@]=?): .*'list'"
        r"|TypeError: list indices must be integers or slices, not tuple",
        _AS_ARRAY,
    ),
    _Sign(
        "sequence_times_number",
        "TypeError: can't multiply sequence by non-int",
        "A list or a tuple is multiplied as if it were an array or a number.",
    ),
    _Sign(
        "array_used_as_list",
        r"'numpy.ndarray' object has no attribute '(append|index|pop|count|extend)'",
        "An array is used as if it were a list, and has no such method.",
    ),
    _Sign(
        "no_such_attribute",
        "AttributeError",
        "An attribute is misspelt, or the value is of another type than the code expects.",
    ),
    _Sign(
        "floats_into_integers",
        r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('int",
        "An array of integers cannot take floats in place. Make it an array of floats first.",
    ),
    _Sign(
        "float_for_integer",
        r"float\d*' object cannot be interpreted as an integer|indices must be .*not \S*float",
        "A float stands where a whole number is needed. Note that `/` always gives a float.",
    ),
    _Sign(
        "sequence_for_integer",
        r"'(list|tuple|range)' object cannot be interpreted as an integer"
        r"|only (integer scalar|length-1|size-1|0-dimensional) arrays",
        "A whole sequence stands where one number is needed.",
    ),
    _Sign(
        "number_for_sequence",
        r"'(numpy\.)?(int|float)\d*' (object is not (iterable|subscriptable)|has no len)"
        r"|cannot unpack non-iterable|invalid index to scalar",
        "One number stands where a sequence is needed.",
    ),
    _Sign(
        "star_for_matrix_product",
        _BROADCAST + r"\((\d+),(\d+)\) \(\2,(\1)?\)",
        "These shapes fit a matrix product, which is `@`. `*` multiplies entry by entry.",
        r"\.T\s*\*[^*]|[^*]\*\s*\w+\.T\b",
    ),
    _Sign(
        "squares_of_two_sizes",
        _BROADCAST + r"\((\d+),\1\) \((\d+),\2\)",
        "Two square matrices of different sizes meet. An identity may have the wrong size, or a "
        "product may have its factors in the wrong order.",
    ),
    _Sign(
        "shapes_do_not_match",
        _BROADCAST + "|could not broadcast input array|non-broadcastable output",
        "Two arrays of different shapes are combined entry by entry. Print the shape of each.",
    ),
    _Sign(
        "product_does_not_fit",
        r"matmul: Input operand|shapes .* not aligned",
        "In a matrix product, the left factor needs as many columns as the right one has rows. "
        "Check their order, and which is transposed.",
    ),
    _Sign(
        "matrix_not_square",
        "LinAlgError: .*must be square",
        "Only a square matrix can be solved or inverted, and this one is not. Print its shape.",
    ),
    _Sign(
        "system_does_not_fit",
        r"solve1?: Input operand|LinAlgError: Incompatible dimensions",
        "The matrix and the right-hand side have different numbers of rows.",
    ),
    _Sign(
        "singular_matrix",
        "LinAlgError: Singular",
        "The matrix that you solve or invert is singular: some of its rows follow from the others.",
    ),
    _Sign(
        "wrong_dimensions",
        r"too many indices|-dimensional array given|axis -?\d+ is out of bounds"
        r"|same number of dimensions|must be a one-dimensional|expected 1D",
        "An array has more or fewer dimensions than this line needs. Print its shape.",
    ),
    _Sign(
        "lengths_differ",
        r"inhomogeneous|must match exactly|must have (the )?same (first dim|shape)|same length"
        r"|must be the same size|boolean index did not match",
        "Pieces that must be equally long are not. Print the shape of each.",
    ),
    _Sign(
        "array_as_condition",
        "truth value of an (empty )?array",
        "A whole array stands where one True or False is needed.",
    ),
    _Sign(
        "unpacking_does_not_fit",
        "values to unpack",
        "The number of names on the left is not the number of values on the right.",
    ),
    _Sign(
        "index_out_of_range",
        "IndexError: .*out of (range|bounds)",
        "An index runs past the end. Positions go from 0 to one less than the length.",
    ),
    _Sign(
        "empty_sequence",
        r"ValueError: .*(empty sequence|iterable argument is empty|zero-size array)",
        "A smallest or largest item is asked of a sequence that is empty.",
    ),
    _Sign(
        "divides_by_zero",
        "ZeroDivisionError",
        "For this input a divisor is zero. Follow it through your code to see why.",
    ),
    _Sign(
        "index_not_whole",
        r"IndexError: (only integers|arrays used as indices)",
        "An index must be a whole number or a mask, and this one is neither.",
    ),
    _Sign(
        "tuple_changed",
        "TypeError: '(tuple|range|str)' object does not support item assignment",
        "Only a list or an array can be changed in place.",
    ),
    _Sign("endless_recursion", "RecursionError", "The function calls itself without end."),
)


def cause_of(errors: Sequence[Raised], name: str) -> tuple[str, str] | None:
    """The name and the hint of the first of these errors, if most of them show the same."""
    signs = [_sign(error, name) for error in errors]
    if (sign := signs[0]) and 2 * signs.count(sign) >= len(signs):
        return sign.name, sign.hint
    return None


def _sign(error: Raised, name: str) -> _Sign | None:
    text = f"{error.types[0]}: {error.message}"
    for sign in _SIGNS:
        if re.search(sign.error.replace("{name}", name), text) and re.search(
            sign.line, error.source
        ):
            return sign
    return None
