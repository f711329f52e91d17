import numpy as np

from checks.level1_recognition.inputs import between, fraction
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

power_features = Function(
    "power_features", examples=[(2, 3), (5, 0), (-3, 4), (0, 2), (0.5, 2), (1.37, 4)], atol=0.0
)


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
    """Degree 0, x = 0, x = 1, a tiny x, and a high degree"""
    student.agrees(
        [(between(rng, 2, 9), 0), (0, 3), (1, 2), (between(rng, 11, 19) / 10, between(rng, 11, 15))]
    )
    student.agrees([(float(f"{between(rng, 2, 9)}e-7"), 3)])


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


@power_features.mistake(
    "The leading 1 is missing, so the intercept has no feature to multiply.", credit=0.5
)
def one_missing(x, degree):
    return by_multiplying(x, degree)[1:]


@power_features.mistake("The highest power is missing. A range stops before its end.", credit=0.5)
def highest_power_missing(x, degree):
    return by_multiplying(x, degree)[:-1]


@power_features.mistake("Every power is one too high. Which power of x is always 1?", credit=0.5)
def powers_start_at_one(x, degree):
    return by_multiplying(x, degree + 1)[1:]


@power_features.mistake(
    "The powers run downward. Features keep the order of the coefficients.", credit=0.75
)
def features_reversed(x, degree):
    return by_multiplying(x, degree)[::-1]


@power_features.mistake("These are multiples of x, not powers. One * multiplies.", credit=0.25)
def multiples_for_powers(x, degree):
    return [x * j for j in range(degree + 1)]


@power_features.mistake(
    "In Python, ^ is a bitwise operation on whole numbers. It is not a power.", credit=0.5
)
def caret_for_power(x, degree):
    return [x ^ j for j in range(degree + 1)]


@power_features.mistake(
    "There is one power too many. Which is the highest that the degree allows?", credit=0.5
)
def one_power_too_many(x, degree):
    return by_multiplying(x, degree + 1)


@power_features.mistake("The 1 is there twice. x⁰ already gives it.", credit=0.5)
def one_twice(x, degree):
    return [1, *by_multiplying(x, degree)]


@power_features.mistake(
    "The leading 1 and the highest power are both missing. Check both ends of your range.",
    credit=0.25,
)
def both_ends_missing(x, degree):
    return by_multiplying(x, degree)[1:-1]


@power_features.mistake("Degree 0 has a single feature, but your list always has x in it too.")
def always_has_x(x, degree):
    return by_multiplying(x, max(degree, 1))


X_IN_THE_EXPONENT = "The base and the exponent have changed places. Which of them is x?"


@power_features.mistake(X_IN_THE_EXPONENT, credit=0.25)
def x_in_the_exponent(x, degree):
    return [j**x for j in range(degree + 1)]


@power_features.mistake(X_IN_THE_EXPONENT, credit=0.25)
def x_in_the_exponent_after_one(x, degree):
    return [1, *(j**x for j in range(1, degree + 1))]


@power_features.mistake(
    "Every feature is the highest power. The exponent should change as you go.", credit=0.25
)
def same_power_throughout(x, degree):
    return [x**degree] * (degree + 1)


@power_features.mistake("This is only the last feature. Collect one for every power.", credit=0.25)
def only_the_highest_power(x, degree):
    return x**degree


@power_features.mistake("The list ends after its first feature. Is your return inside the loop?")
def returns_inside_loop(x, degree):
    return [1]


@power_features.mistake(
    "Each feature is the square of the one before. What takes you from one power to the next?",
    credit=0.5,
)
def squares_each_time(x, degree):
    row = [1, x]
    while len(row) <= degree:
        row.append(row[-1] * row[-1])
    return row[: degree + 1]


catalogue_rounding(power_features, by_multiplying, what="The features are")
