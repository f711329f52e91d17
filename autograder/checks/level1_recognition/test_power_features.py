import numpy as np

from checks.level1_recognition.inputs import between, fraction
from polygrade.checks import Function

power_features = Function("power_features", examples=[(2, 3), (5, 0), (-3, 4), (0, 2), (0.5, 2)])


@power_features.check(weight=2)
def test_whole_numbers(student, rng):
    """Positive whole numbers, degrees 1 to 5"""
    student.agrees((between(rng, 3, 12), degree) for degree in (1, 2, 3, 5))


@power_features.check(weight=2)
def test_signs_and_decimals(student, rng):
    """Negative x and decimals"""
    student.agrees([(-between(rng, 2, 9), 3), (fraction(rng), 3), (-fraction(rng), 4)])


@power_features.check()
def test_extremes(student, rng):
    """Degree 0, x = 0, x = 1, and a high degree"""
    student.agrees(
        [(between(rng, 2, 9), 0), (0, 3), (1, 2), (between(rng, 11, 19) / 10, between(rng, 11, 15))]
    )


@power_features.correct
def by_multiplying(x, degree):
    row = [1]
    while len(row) <= degree:
        row.append(row[-1] * x)
    return row


@power_features.correct
def by_numpy(x, degree):
    return np.power(x, np.arange(1 + degree))


@power_features.correct
def by_recursion(x, degree):
    return (1.0, *(x * entry for entry in by_recursion(x, degree - 1))) if degree else (1.0,)


@power_features.mistake("The leading 1 is missing, so the intercept has no feature to multiply.")
def one_missing(x, degree):
    return by_multiplying(x, degree)[1:]


@power_features.mistake("The highest power is missing. A range stops before its end.")
def highest_power_missing(x, degree):
    return by_multiplying(x, degree)[:-1]


@power_features.mistake("Every power is one too high. Which power of x is always 1?")
def powers_start_at_one(x, degree):
    return by_multiplying(x, degree + 1)[1:]


@power_features.mistake("The powers run downward. Features keep the order of the coefficients.")
def features_reversed(x, degree):
    return by_multiplying(x, degree)[::-1]


@power_features.mistake("These are multiples of x, not powers. One * multiplies.")
def multiples_for_powers(x, degree):
    return [x * j for j in range(degree + 1)]


@power_features.mistake("In Python, ^ is a bitwise operation on whole numbers. It is not a power.")
def caret_for_power(x, degree):
    return [x ^ j for j in range(degree + 1)]
