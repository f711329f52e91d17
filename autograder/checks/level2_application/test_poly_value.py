import numpy as np

from checks.level2_application.inputs import long_cases, signed_cases, special_cases, whole_cases
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

poly_value = Function(
    "poly_value",
    examples=[
        ([2, -3, 1], 4),
        ([7], 3),
        ([1, 0, 0, 2], -3),
        ([3, 3, 5], 2),
        ([4, 6], 0),
        ([0.5, 2.0, -1.5], 0.25),
        ([1, -2, 0, 0, 3], 0.37),
    ],
    atol=1e-12,
)


@poly_value.check(weight=2)
def test_whole_numbers(student, rng):
    """Degrees 1 to 4, in whole numbers"""
    student.agrees(whole_cases(rng))


@poly_value.check(weight=2)
def test_signs_and_decimals(student, rng):
    """Negative x and decimals"""
    student.agrees(signed_cases(rng))


@poly_value.check()
def test_special_coefficients(student, rng):
    """A constant, x = 0, and zero or repeated coefficients"""
    student.agrees([*special_cases(rng), ([int(rng.integers(1, 9)), 4, 0, 0], 3)])


@poly_value.check()
def test_high_degree(student, rng):
    """High degrees"""
    student.agrees(long_cases(rng))


@poly_value.mistake(
    "Every power is one too high. Which power of x goes with the constant?", credit=0.5
)
def power_too_high(coeffs, x):
    return sum(c * x ** (j + 1) for j, c in enumerate(coeffs))


@poly_value.mistake(
    "The coefficients are read backwards. Ours start with the constant; "
    "np.polyval expects the highest power first.",
    credit=0.5,
)
def coefficients_reversed(coeffs, x):
    return sum(c * x**j for j, c in enumerate(coeffs[::-1]))


@poly_value.mistake(
    "The coefficient is raised to the power along with x. Only x should be.", credit=0.5
)
def coefficient_inside_power(coeffs, x):
    return sum((c * x) ** j for j, c in enumerate(coeffs))


@poly_value.mistake(
    "In Python, ^ is a bitwise operation on whole numbers. It is not a power.", credit=0.5
)
def caret_for_power(coeffs, x):
    return sum(c * x ^ j for j, c in enumerate(coeffs))


@poly_value.mistake("The highest term is missing. Where does your loop stop?", credit=0.5)
def last_term_missing(coeffs, x):
    return sum(coeffs[j] * x**j for j in range(len(coeffs) - 1))


@poly_value.mistake("The constant term is missing. Where does your loop start?", credit=0.5)
def constant_missing(coeffs, x):
    return sum(coeffs[j] * x**j for j in range(1, len(coeffs)))


@poly_value.mistake("Only the first term is counted. Is your return inside the loop?", credit=0.25)
def returns_inside_loop(coeffs, x):
    return coeffs[0] * x**0


@poly_value.mistake(
    "Equal coefficients get the same power: list.index finds only the first of them."
)
def power_from_index(coeffs, x):
    return sum(c * x ** coeffs.index(c) for c in coeffs)


@poly_value.mistake("The constant is counted twice. What does your total start at?", credit=0.5)
def constant_twice(coeffs, x):
    return coeffs[0] + by_nesting(coeffs, x)


@poly_value.mistake("The result is always 1 too high. What does your total start at?", credit=0.5)
def total_starts_at_one(coeffs, x):
    return 1 + by_nesting(coeffs, x)


@poly_value.mistake(
    "Only the last term is counted. Does each term add to the total, or replace it?", credit=0.25
)
def total_overwritten(coeffs, x):
    return coeffs[-1] * x ** (len(coeffs) - 1)


@poly_value.mistake("Each term has a multiple of x, not a power. One * multiplies.", credit=0.25)
def multiples_for_powers(coeffs, x):
    return sum(c * x * j for j, c in enumerate(coeffs))


@poly_value.mistake(
    "^ does not raise x to a power. In Python it works on the bits of whole numbers.", credit=0.5
)
def caret_in_brackets(coeffs, x):
    return sum(c * (x ^ j) for j, c in enumerate(coeffs))


@poly_value.mistake(
    "Every coefficient is multiplied by x just once. Each has its own power.", credit=0.25
)
def same_power_throughout(coeffs, x):
    return sum(coeffs) * x


@poly_value.mistake(
    "These are the separate terms. The polynomial's value is one number.", credit=0.5
)
def terms_not_added(coeffs, x):
    return [c * x**j for j, c in enumerate(coeffs)]


@poly_value.mistake(
    "After a zero coefficient the powers are too low. A term that you skip still has its power."
)
def zeros_hold_the_power_back(coeffs, x):
    return by_nesting([c for c in coeffs if c], x)


@poly_value.correct
def by_nesting(coeffs, x):
    return coeffs[0] + x * by_nesting(coeffs[1:], x) if coeffs else 0


@poly_value.correct
def by_polyval(coeffs, x):
    return np.polyval(coeffs[::-1], x)


@poly_value.correct
def by_dot_product(coeffs, x):
    return np.dot(coeffs, x ** np.arange(len(coeffs)))


catalogue_rounding(poly_value, by_nesting)
