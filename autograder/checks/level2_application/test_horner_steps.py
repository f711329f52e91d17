from itertools import accumulate

import numpy as np

from checks.level2_application.inputs import long_cases, signed_cases, special_cases, whole_cases
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

horner_steps = Function(
    "horner_steps",
    examples=[
        ([5, -1, 4, 2], 3),
        ([7], 3),
        ([1, 0, 0, 2], -3),
        ([0.5, 2.0, -1.5], 0.25),
        ([1, -2, 4, 5, 3], 0.37),
    ],
    atol=1e-12,
)


@horner_steps.check(weight=2)
def test_whole_numbers(student, rng):
    """Degrees 1 to 4, in whole numbers"""
    student.agrees(whole_cases(rng))


@horner_steps.check(weight=2)
def test_signs_and_decimals(student, rng):
    """Negative x and decimals"""
    student.agrees(signed_cases(rng))


@horner_steps.check()
def test_special_coefficients(student, rng):
    """A constant, x = 0, and zero or repeated coefficients"""
    student.agrees(special_cases(rng))


@horner_steps.check()
def test_high_degree(student, rng):
    """High degrees"""
    student.agrees(long_cases(rng))


@horner_steps.correct
def by_accumulating(coeffs, x):
    return list(accumulate(coeffs[::-1], lambda so_far, c: so_far * x + c))


@horner_steps.correct
def by_evaluating_tails(coeffs, x):
    return np.array([np.polyval(coeffs[::-1][: n + 1], x) for n in range(len(coeffs))])


@horner_steps.correct
def by_popping(coeffs, x):
    values = [coeffs.pop()]
    while coeffs:
        values += [coeffs.pop() + x * values[-1]]
    return tuple(values)


@horner_steps.mistake(
    "You start from the constant. Horner starts at the other end of the list.", credit=0.5
)
def starts_at_constant(coeffs, x):
    return by_accumulating(coeffs[::-1], x)


@horner_steps.mistake(
    "The values are right but in reverse order. The result should come last.", credit=0.75
)
def steps_reversed(coeffs, x):
    return by_accumulating(coeffs, x)[::-1]


@horner_steps.mistake(
    "The first running value is missing. There is one for each coefficient.", credit=0.75
)
def first_step_missing(coeffs, x):
    return by_accumulating(coeffs, x)[1:]


@horner_steps.mistake("The last step is missing. Does your loop reach the constant?", credit=0.5)
def last_step_missing(coeffs, x):
    return by_accumulating(coeffs, x)[:-1]


@horner_steps.mistake(
    "There is an extra 0 in front. Record a value only once it has a coefficient.", credit=0.75
)
def starts_with_zero(coeffs, x):
    return [0, *by_accumulating(coeffs, x)]


@horner_steps.mistake(
    "This is only the final value. Keep every running value on the way to it.", credit=0.5
)
def only_the_result(coeffs, x):
    return by_accumulating(coeffs, x)[-1]


@horner_steps.mistake(
    "You add the coefficient and then multiply. Check the order in the table.", credit=0.5
)
def adds_before_multiplying(coeffs, x):
    return list(accumulate(coeffs[::-1], lambda so_far, c: (so_far + c) * x, initial=0))[1:]


@horner_steps.mistake(
    "These are running totals of the terms. They end at the right value, "
    "but Horner's rule never computes a power.",
    credit=0.25,
)
def partial_sums(coeffs, x):
    return list(accumulate([c * x**j for j, c in enumerate(coeffs)][::-1]))


@horner_steps.mistake(
    "The highest coefficient is used twice: to start with, and again in the loop.", credit=0.5
)
def top_coefficient_twice(coeffs, x):
    return by_accumulating([*coeffs, coeffs[-1]], x)


@horner_steps.mistake(
    "Every value comes one place late. Do you record before you update?", credit=0.5
)
def records_too_early(coeffs, x):
    return [0, *last_step_missing(coeffs, x)]


@horner_steps.mistake(
    "x multiplies the new coefficient. In the table it multiplies the running value.", credit=0.25
)
def multiplies_the_coefficient(coeffs, x):
    return list(accumulate(coeffs[::-1], lambda so_far, c: so_far + c * x, initial=0))[1:]


@horner_steps.mistake(
    "A zero coefficient still gets its step: the running value must be multiplied."
)
def skips_zero_coefficients(coeffs, x):
    return by_accumulating([c for c in coeffs if c], x)


@horner_steps.mistake(
    "These are running totals of the terms, from the constant up. Horner's rule starts at the "
    "other end, and computes no power.",
    credit=0.25,
)
def partial_sums_from_the_constant(coeffs, x):
    return list(accumulate(c * x**j for j, c in enumerate(coeffs)))


@horner_steps.mistake("The list ends after its first value. Is your return inside the loop?")
def returns_inside_loop(coeffs, x):
    return coeffs[-1:]


@horner_steps.mistake(
    "The running value starts at 1, which adds a power of x. What is there before any coefficient?",
    credit=0.5,
)
def starts_at_one(coeffs, x):
    return by_accumulating([*coeffs, 1], x)[1:]


catalogue_rounding(horner_steps, by_accumulating, what="The running values are")
