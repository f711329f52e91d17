"""The student's inputs meet five broken versions of poly_mse.

The arithmetic is in fractions of the decimals as typed. So it agrees with working by hand, and
neither overflow nor rounding noise can pass for an exposed bug.
"""

from fractions import Fraction

from polygrade.checks import Cases

LONGEST_LIST = 20

bug_hunt = Cases(
    "poly_mse_bug_hunt", like=([1, 2], [(1, 4), (2, 7)]), most=6, lengths=(1, LONGEST_LIST)
)


def value(coeffs, x):
    total = 0
    for coefficient in reversed(coeffs):
        total = total * x + coefficient
    return total


def mean_square(errors):
    return round(sum(error**2 for error in errors) / len(errors), 4)


def sound(coeffs, points):
    return mean_square([value(coeffs, x) - y for x, y in points])


def drops_zero_coefficients(coeffs, points):
    return sound([c for c in coeffs if c], points)


def zero_to_the_zero_is_zero(coeffs, points):
    return mean_square([(value(coeffs, x) if x else 0) - y for x, y in points])


def keeps_one_point_per_x(coeffs, points):
    return sound(coeffs, dict(points).items())


def counts_only_misses(coeffs, points):
    misses = [(x, y) for x, y in points if abs(value(coeffs, x) - y) > 1e-9]
    return sound(coeffs, misses) if misses else 0


def rounds_predictions(coeffs, points):
    return mean_square([round(value(coeffs, x), 4) - y for x, y in points])


def allowed(coeffs, points):
    return all(1 <= len(items) <= LONGEST_LIST for items in (coeffs, points))


def as_typed(numbers):
    return [Fraction(str(round(float(number), 12))) for number in numbers]


def assert_exposed(broken, student):
    inputs = [
        (as_typed(coeffs), [as_typed(point) for point in points])
        for coeffs, points in student.answer()
        if allowed(coeffs, points)
    ]
    assert inputs, f"No input has 1 to {LONGEST_LIST} coefficients and 1 to {LONGEST_LIST} points."
    exposed = any(broken(*case) != sound(*case) for case in inputs)
    assert exposed, "This version gives the right result on each of your allowed inputs."


@bug_hunt.check()
def test_dropped_zeros(student):
    """Exposes version 1, which drops zero coefficients"""
    assert_exposed(drops_zero_coefficients, student)


@bug_hunt.check()
def test_zero_to_the_zero(student):
    """Exposes version 2, which takes every power of zero for zero"""
    assert_exposed(zero_to_the_zero_is_zero, student)


@bug_hunt.check()
def test_dictionary(student):
    """Exposes version 3, which stores the points in a dictionary"""
    assert_exposed(keeps_one_point_per_x, student)


@bug_hunt.check()
def test_only_misses(student):
    """Exposes version 4, which counts only the points that the curve misses"""
    assert_exposed(counts_only_misses, student)


@bug_hunt.check()
def test_rounded_predictions(student):
    """Exposes version 5, which rounds each prediction"""
    assert_exposed(rounds_predictions, student)


bug_hunt.correct([([7.00004, 0, 2], [(0, 90), (1, 9.00004), (3, 1), (3, 500)])])
bug_hunt.correct(
    [
        ([0.1, 0.2], [(1, 0.3), (0, 2), (0, -1)]),
        ([0, 0, 1 / 3], [(-2, 40)]),
    ]
)
bug_hunt.correct(
    [
        ([], [(1, 1)]),
        ([1, 2], []),
        ([1e300, 1e300], [(1e300, 0)]),
        ([-2, 0, 0, 1], [(0, -2), (-2, 4), (-2, 6)]),
        ([1, 1], [(0.12344, -50)]),
    ]
)
