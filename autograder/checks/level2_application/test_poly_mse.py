import math
import statistics

import numpy as np

from checks.level2_application.inputs import decimals, near_one, whole
from polygrade.checks import Function

poly_mse = Function(
    "poly_mse",
    examples=[
        ([0, 1], [(0, 0), (1, 1), (2, 2)]),
        ([1, 2], [(0, 2), (1, 1), (3, 4)]),
        ([3], [(5, 1)]),
        ([1, 2], [(12, 21), (12, 30), (15, 33)]),
        ([0.5, -1.25, 0.75], [(1.27, 0.4), (-0.71, 5.2), (2.19, -1.3)]),
        ([0.1, 0.3], [(0.13, 0.7), (0.52, 0.1), (0.94, 0.6)]),
        ([1, 0, 0, 0, 1e-20], [(100_000, 4), (200_000, 16)]),
        ([1, 2, 3], [(100_000, 4)]),
        ([1, 2], []),
    ],
    raises=(ValueError,),
    rtol=1e-9,
    resembles=5.1e-5,  # just enough to know a mistake whose result was also left unrounded
)


def predict(coeffs, x):
    return sum(c * x**j for j, c in enumerate(coeffs))


def errors(coeffs, points):
    if not points:
        raise ValueError("no points")
    return [predict(coeffs, x) - y for x, y in points]


def squares(coeffs, points):
    return [error**2 for error in errors(coeffs, points)]


def missed_by(misses, coeffs, xs):
    """Points that the polynomial misses by the given amounts.

    With whole misses and 1, 2, 4 or 5 points, or with `tenths`, the error has at most three
    decimals, so a slip in rounding costs only the check on rounding.
    """
    ys = [round(predict(coeffs, x) + miss, 12) for x, miss in zip(xs, misses, strict=True)]
    return coeffs, list(zip(xs, ys, strict=True))


def tenths(rng):
    """Five misses, the first two equal, whose mean square has exactly three decimals.

    An even count would put some mistakes' results on a tie, which noise rounds either way.
    """
    while True:
        first, *others = whole(rng, 4, largest=35)
        misses = [first, first, *others]
        if math.gcd(sum(miss**2 for miss in misses), 10) == 1 and sum(misses):
            return [miss / 10 for miss in misses]


def rounding_case(rng, slip, upward):
    """A case well clear of a tie, which rounds up or down as asked and which `slip` gets wrong."""
    while True:
        numbers = decimals(rng, 9, largest=2)
        case = numbers[:3], list(zip(numbers[3:6], numbers[6:], strict=True))
        exact = never_rounded(*case)
        beyond = exact * 10_000 % 1
        clear = 0.55 < beyond < 0.9 if upward else 0.1 < beyond < 0.45
        # Nor may the mean of the errors, or of their sizes, be on a tie.
        millionths = [round(1e6 * error) for error in errors(*case)]
        clear = clear and sum(millionths) % 50 and sum(map(abs, millionths)) % 50
        if clear and abs(slip(*case) - round(exact, 4)) > 1e-5:
            return case


@poly_mse.check(weight=3)
def test_whole_numbers(student, rng):
    """Lines to cubics in whole numbers, with a perfect fit and a single point"""
    student.agrees(
        [
            missed_by(whole(rng, 1), whole(rng, 2), whole(rng, 1)),
            missed_by([0, 0, 0], whole(rng, 3), whole(rng, 3)),
            missed_by([3, 2 * int(rng.integers(-4, 0))], whole(rng, 2), whole(rng, 2)),
            missed_by([0, *whole(rng, 3)], whole(rng, 3), [0, *whole(rng, 3)]),
            missed_by(whole(rng, 5, largest=90), whole(rng, 4), whole(rng, 5)),
        ]
    )


@poly_mse.check(weight=3)
def test_any_points(student, rng):
    """Decimals, unsorted and repeated points, and degrees from 0 to 9"""
    a, b, c = decimals(rng, 3)
    near = [sign * near_one(rng) for sign in (1, -1, 1, -1, 1)]
    student.agrees(
        [
            missed_by(tenths(rng), decimals(rng, 1), decimals(rng, 5)),
            missed_by(tenths(rng), [a, 0, a, b, 0], decimals(rng, 5, largest=2)),
            missed_by(tenths(rng), decimals(rng, 3), [a, a, b, a, c]),
            missed_by(tenths(rng), decimals(rng, 10), near),
            missed_by(tenths(rng) * 3, whole(rng, 3), decimals(rng, 15)),
            missed_by(tenths(rng), decimals(rng, 3), whole(rng, 5)),
        ]
    )


@poly_mse.check(weight=2)
def test_rounding(student, rng):
    """The result is rounded to 4 decimals, and nothing before it is"""
    student.agrees(
        [
            rounding_case(rng, squares_rounded, upward=True),
            rounding_case(rng, predictions_rounded, upward=False),
            rounding_case(rng, sum_rounded, upward=False),
        ]
    )


@poly_mse.check()
def test_no_points(student, rng):
    """ValueError when there are no points, and only then"""
    one_point = missed_by([int(rng.integers(3, 10))], [int(rng.integers(2, 10))], [30])
    student.agrees([(whole(rng, 3), []), one_point])


@poly_mse.check()
def test_large_whole_x(student, rng):
    """Large whole-number x, whose powers must not overflow"""
    # Each coefficient is as small as its power is large, so the sum is well conditioned.
    coeffs = [float(f"{digit}e-{5 * j}") for j, digit in enumerate(whole(rng, 5))]
    xs = [100_000 * x for x in whole(rng, 5, largest=5)]
    # y is whole too, or an array of the pairs would turn x into floats by luck.
    points = [(x, round(y)) for x, y in missed_by(whole(rng, 5), coeffs, xs)[1]]
    # With whole coefficients nothing is a float: first the squares overflow, then the predictions.
    # A single point is a special case, so an overflow here seldom hides another slip's name.
    student.agrees([(coeffs, points), (whole(rng, 3), points[:1]), (whole(rng, 5), points[:1])])


@poly_mse.correct
def by_polyval(coeffs, points):
    if not points:
        raise ValueError
    xs, ys = np.array(points, dtype=float).T
    return np.round(np.mean((np.polyval(coeffs[::-1], xs) - ys) ** 2), 4)


@poly_mse.correct
def by_running_mean(coeffs, points):
    if not points:
        raise ValueError("empty")
    mean = 0
    for seen, (x, y) in enumerate(points, start=1):
        guess = 0
        for c in coeffs[::-1]:
            guess = c + x * guess
        mean += ((y - guess) ** 2 - mean) / seen
    return float(f"{mean:.4f}")


@poly_mse.correct
def by_distance(coeffs, points):
    xs, ys = zip(*points, strict=True)
    guesses = np.polynomial.Polynomial(coeffs)(np.array(xs))
    return round(math.dist(guesses, ys) ** 2 / len(ys), 4)


@poly_mse.mistake(
    "Every power is one too high. Which power of x goes with the constant?", credit=0.5
)
def power_off_by_one(coeffs, points):
    return round(statistics.fmean(squares([0, *coeffs], points)), 4)


@poly_mse.mistake(
    "The coefficients are read backwards. Ours start with the constant; "
    "np.polyval expects the highest power first.",
    credit=0.5,
)
def coefficients_reversed(coeffs, points):
    return round(statistics.fmean(squares(coeffs[::-1], points)), 4)


@poly_mse.mistake(
    "The fraction is cut off: // divides and then rounds down to a whole number.", credit=0.5
)
def integer_division(coeffs, points):
    return float(sum(squares(coeffs, points)) // len(points))


@poly_mse.mistake(
    "This is the root of the mean squared error (RMSE). The MSE is in squared units.", credit=0.5
)
def root_of_mse(coeffs, points):
    return round(math.sqrt(never_rounded(coeffs, points)), 4)


@poly_mse.mistake(
    "This is the sum of the squared errors, which grows with every point you add.", credit=0.5
)
def sum_for_mean(coeffs, points):
    return round(sum(squares(coeffs, points)), 4)


@poly_mse.mistake(
    "This is half the MSE. Some courses halve their cost; the MSE itself has no ½.", credit=0.75
)
def half_the_mean(coeffs, points):
    return round(never_rounded(coeffs, points) / 2, 4)


@poly_mse.mistake(
    "You divide by m − 1, as for a sample variance. This is a plain average.", credit=0.75
)
def divides_by_m_minus_one(coeffs, points):
    return round(sum(squares(coeffs, points)) / (len(points) - 1), 4)


@poly_mse.mistake(
    "This is the mean absolute error. A miss twice as big should cost four times more.", credit=0.25
)
def absolute_error(coeffs, points):
    return round(statistics.fmean(map(abs, errors(coeffs, points))), 4)


@poly_mse.mistake(
    "The errors are not squared, so misses above and below the curve cancel.", credit=0.25
)
def errors_not_squared(coeffs, points):
    return round(statistics.fmean(errors(coeffs, points)), 4)


@poly_mse.mistake(
    "You average the errors and then square, so misses of opposite sign cancel first.", credit=0.25
)
def square_of_the_mean(coeffs, points):
    return round(statistics.fmean(errors(coeffs, points)) ** 2, 4)


@poly_mse.mistake(
    "The value is right but not rounded. How many decimals does the statement ask for?"
)
def never_rounded(coeffs, points):
    return statistics.fmean(squares(coeffs, points))


@poly_mse.mistake("You round each squared error. Rounding on the way changes the last digit.")
def squares_rounded(coeffs, points):
    return round(statistics.fmean(round(square, 4) for square in squares(coeffs, points)), 4)


@poly_mse.mistake("You round each prediction or error, and squaring magnifies what was lost.")
def predictions_rounded(coeffs, points):
    return round(statistics.fmean(round(error, 4) ** 2 for error in errors(coeffs, points)), 4)


@poly_mse.mistake("You round the sum, and the division brings new decimals. Which step is last?")
def sum_rounded(coeffs, points):
    return round(sum(squares(coeffs, points)), 4) / len(points)


@poly_mse.mistake(
    "The polynomial is evaluated at y and compared with x. Each pair is (x, y).", credit=0.5
)
def x_and_y_swapped(coeffs, points):
    return round(never_rounded(coeffs, [(y, x) for x, y in points]), 4)


@poly_mse.mistake(
    "The powers overflow: numpy's integers wrap around above about 9.2e18, without an error. "
    "What type is x when you raise it to a power?"
)
def powers_overflow(coeffs, points):
    xs, ys = zip(*points, strict=True)
    guesses = np.vander(xs, len(coeffs), increasing=True) @ np.array(coeffs, dtype=float)
    return round(float(np.mean((guesses - ys) ** 2)), 4)


@poly_mse.mistake(
    "When the coefficients and the points are all whole, you compute in numpy's integers, which "
    "wrap around above about 9.2e18, without an error."
)
def whole_numbers_overflow(coeffs, points):
    xs, ys = zip(*points, strict=True)
    return round(float(np.mean((np.polyval(coeffs[::-1], np.array(xs)) - ys) ** 2)), 4)


@poly_mse.mistake(
    "Two things. This is the sum of the squared errors, not their mean. And whole numbers stay "
    "numpy's integers, which wrap around above about 9.2e18.",
    credit=0.45,
)
def sum_that_overflows(coeffs, points):
    xs, ys = zip(*points, strict=True)
    return round(float(np.sum((np.polyval(coeffs[::-1], np.array(xs)) - ys) ** 2)), 4)


@poly_mse.mistake("With no points you divide by zero. Reject that input before you compute.")
def empty_divides_by_zero(coeffs, points):
    return round(sum((predict(coeffs, x) - y) ** 2 for x, y in points) / len(points), 4)


@poly_mse.mistake("With no points you return 0, which claims a perfect fit. No score is possible.")
def empty_scores_zero(coeffs, points):
    return round(never_rounded(coeffs, points), 4) if points else 0.0


@poly_mse.mistake("With no points you return nan, which spreads silently. Reject that input.")
def empty_scores_nan(coeffs, points):
    return round(never_rounded(coeffs, points), 4) if points else math.nan


@poly_mse.mistake(
    "With no points you return None, which the caller may not notice. Raise an error."
)
def empty_returns_none(coeffs, points):
    return round(never_rounded(coeffs, points), 4) if points else None


@poly_mse.mistake(
    "The value is right, but it is rounded to fewer decimals than the statement asks for.",
    credit=0.75,
)
def two_decimals(coeffs, points):
    return round(never_rounded(coeffs, points), 2)


@poly_mse.mistake(
    "Each prediction still holds the ones before it. Where do you set it back to zero?", credit=0.5
)
def prediction_carried_over(coeffs, points):
    totals = np.cumsum([predict(coeffs, x) for x, _ in points], dtype=float)
    return round(never_rounded([0, 1], list(zip(totals, (y for _, y in points), strict=True))), 4)


@poly_mse.mistake(
    "Only the last point counts. Does each square add to the total, or replace it?", credit=0.25
)
def total_overwritten(coeffs, points):
    return round(squares(coeffs, points)[-1] / len(points), 4)


@poly_mse.mistake("Only the first point counts. Is your return inside the loop?", credit=0.25)
def returns_inside_loop(coeffs, points):
    return round(squares(coeffs, points)[0] / len(points), 4)


@poly_mse.mistake("You divide by the number of coefficients. What is this a mean over?", credit=0.5)
def divides_by_coefficients(coeffs, points):
    return round(sum(squares(coeffs, points)) / len(coeffs), 4)


@poly_mse.mistake(
    "You add the errors and then square, so misses of opposite sign cancel first.", credit=0.25
)
def square_of_the_sum(coeffs, points):
    return round(sum(errors(coeffs, points)) ** 2 / len(points), 4)


@poly_mse.mistake(
    "The square is on y alone. A power binds more tightly than a subtraction.", credit=0.25
)
def square_on_y_alone(coeffs, points):
    return round(statistics.fmean(errors(coeffs, [(x, y**2) for x, y in points])), 4)


@poly_mse.mistake(
    "This is the variance of the errors. It forgives a curve that is too high everywhere.",
    credit=0.25,
)
def variance_of_the_errors(coeffs, points):
    return round(float(np.var(errors(coeffs, points))), 4)


@poly_mse.mistake(
    "Of points that share an x, only the last counts. A dict keeps one value for each key."
)
def repeated_x_lost(coeffs, points):
    return round(never_rounded(coeffs, list(dict(points).items())), 4)
