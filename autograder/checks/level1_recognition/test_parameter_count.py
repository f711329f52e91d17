import math

import numpy as np

from checks.level1_recognition.inputs import between
from polygrade.checks import Function

parameter_count = Function("parameter_count", examples=[(2,), (0,), (5,)])


@parameter_count.check(weight=2)
def test_everyday_degrees(student, rng):
    """Lines, cubics and a little beyond"""
    student.agrees([(1,), (3,), (4,), (between(rng, 6, 9),)])


@parameter_count.check()
def test_constant(student, rng):
    """A constant model, beside one that bends"""
    student.agrees([(0,), (2,), (between(rng, 10, 19),)])


@parameter_count.check()
def test_high_degrees(student, rng):
    """High degrees"""
    student.agrees([(between(rng, 20, 99),), (between(rng, 100, 999),)])


@parameter_count.mistake(
    "One parameter is missing. Which one is not attached to a power of x?", credit=0.25
)
def intercept_forgotten(degree):
    return degree


@parameter_count.mistake(
    "One too many. The intercept and the coefficient of x⁰ are the same thing.", credit=0.25
)
def intercept_counted_twice(degree):
    return degree + 2


@parameter_count.mistake("This counts the turns that the curve can make, not its parameters.")
def counts_turns(degree):
    return degree - 1


@parameter_count.mistake("Degree 0 is a model too: it predicts a constant, which must be learned.")
def constant_has_none(degree):
    return degree and 1 + degree


@parameter_count.mistake(
    "These are the powers that have a parameter. How many of them are there?", credit=0.5
)
def lists_the_powers(degree):
    return list(range(degree + 1))


@parameter_count.correct
def by_listing_powers(degree):
    return len([0, *range(1, 1 + degree)])


@parameter_count.correct
def by_combinations(degree):
    return math.comb(1 + degree, degree)


@parameter_count.correct
def by_numpy(degree):
    return np.ones_like(np.polynomial.Polynomial.basis(degree).coef, dtype=int).sum()
