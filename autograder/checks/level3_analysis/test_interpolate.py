import numpy as np

from checks.level3_analysis.inputs import powers, spread_out
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

interpolate = Function(
    "interpolate",
    examples=[
        ([(1, 2), (2, 3), (3, 6)],),
        ([(3, 1), (-1, 4)],),
        ([(2, 1), (-1, 3), (0, -2), (3, 5)],),
        ([(0.5, 7.5)],),
        ([(0, 0.1), (7, 0.2)],),
    ],
    rtol=1e-6,
    atol=1e-9,
)


def through(x, rng, unit=1.0):
    """Points on a polynomial with no coefficient near zero, which a solver might trim."""
    coeffs = unit * rng.uniform(0.5, 3, len(x)) * np.resize([1, -1, -1], len(x))
    y = powers(x, len(x) - 1) @ coeffs
    return (list(zip(x.tolist(), y.tolist(), strict=True)),)


@interpolate.check()
def test_few_points(student, rng):
    """One, two and three points"""
    student.agrees(through(np.sort(spread_out(rng, m, 0.5, 4)), rng) for m in (1, 2, 3))


@interpolate.check()
def test_any_order(student, rng):
    """Negative x, points in any order, and very small y"""
    student.agrees(through(spread_out(rng, m, -3, 2), rng) for m in (3, 4, 5))
    student.agrees([through(spread_out(rng, 3, -3, 2), rng, unit=1e-7)])


@interpolate.check()
def test_whole_numbers(student, rng):
    """Whole-number points, with x = 0 and y = 0 among them"""
    for x in ([0, 3, -2], [2, -3, 0, 5], [4, 1, -1]):
        # These signs alternate along the x axis, so the top coefficient cannot vanish.
        signs = (-1) ** np.argsort(np.argsort(x))
        y = signs * rng.integers(1, 30, len(x))
        y[-1] = 0
        student.agrees([(list(zip(x, y.tolist(), strict=True)),)])


@interpolate.check()
def test_many_points(student, rng):
    """Six to eight points"""
    student.agrees(through(spread_out(rng, m, -1.5, 1.5), rng) for m in (6, 7, 8))


@interpolate.mistake(
    "The coefficients are in reverse order. Ours run from the constant upward.", credit=0.75
)
def highest_power_first(points):
    x, y = np.array(points, dtype=float).T
    return np.linalg.solve(np.vander(x), y)


@interpolate.mistake(
    "This always fits a quadratic. The number of points sets the degree.", credit=0.25
)
def always_quadratic(points):
    x, y = np.array(points, dtype=float).T
    return np.linalg.lstsq(powers(x, 2), y)[0]


TOO_HIGH = "There is one coefficient too many. How many unknowns can m equations fix?"


@interpolate.mistake(TOO_HIGH, credit=0.5)
def degree_too_high(points):
    x, y = np.array(points, dtype=float).T
    return np.linalg.lstsq(powers(x, len(x)), y)[0]


@interpolate.mistake(
    "The matrix is transposed. Each point is one equation, and so one row.", credit=0.5
)
def matrix_transposed(points):
    x, y = np.array(points, dtype=float).T
    return np.linalg.solve(powers(x, len(x) - 1).T, y)


@interpolate.mistake(
    "The x values were sorted, but the y values did not move with them.", credit=0.5
)
def sorted_x_only(points):
    x, y = np.array(points, dtype=float).T
    return np.linalg.solve(powers(np.sort(x), len(x) - 1), y)


@interpolate.mistake(
    "These coefficients belong to a rescaled x: Polynomial.fit maps the data to [-1, 1] first.",
    credit=0.5,
)
def rescaled_coefficients(points):
    x, y = np.array(points, dtype=float).T
    return np.polynomial.Polynomial.fit(x, y, len(x) - 1).coef if len(x) > 1 else y


@interpolate.mistake(
    "These are Newton's divided differences, not yet coefficients of powers of x.", credit=0.25
)
def divided_differences(points):
    x, table = np.array(points, dtype=float).T
    for gap in range(1, len(x)):
        table[gap:] = (table[gap:] - table[gap - 1 : -1]) / (x[gap:] - x[:-gap])
    return table


def columns(points):
    return np.array(points, dtype=float).T


@interpolate.mistake(TOO_HIGH, credit=0.5)
def degree_too_high_in_polyfit(points):
    return np.polyfit(*columns(points), len(points))[::-1]


@interpolate.mistake(TOO_HIGH, credit=0.5)
def degree_too_high_in_fit(points):
    return np.polynomial.Polynomial.fit(*columns(points), len(points)).convert().coef


@interpolate.mistake(
    "There is one coefficient too many, and np.polyfit puts the highest power first.", credit=0.25
)
def degree_too_high_and_reversed(points):
    return np.polyfit(*columns(points), len(points))


@interpolate.mistake(
    "Your matrix is not square. How many coefficients can m equations fix, and which degree has "
    "that many?",
    credit=0.25,
)
def matrix_not_square(points):
    x, y = columns(points)
    return np.linalg.solve(powers(x, len(x)), y)


@interpolate.mistake(
    "There is one coefficient too few, so the curve cannot reach every point.", credit=0.5
)
def degree_too_low(points):
    x, y = columns(points)
    return np.linalg.lstsq(powers(x, len(x) - 2), y)[0]


@interpolate.mistake("This polynomial gives x from y. Each pair is (x, y).", credit=0.5)
def x_and_y_swapped(points):
    y, x = columns(points)
    return np.linalg.solve(powers(x, len(x) - 1), y)


@interpolate.mistake(
    "Your matrix has the powers 1 to m. Which column goes with the constant?", credit=0.5
)
def powers_start_at_one(points):
    x, y = columns(points)
    return np.linalg.solve(powers(x, len(x))[:, 1:], y)


@interpolate.mistake(
    "This multiplies y by the matrix of powers. To find θ you have to undo that matrix.",
    credit=0.25,
)
def multiplied_not_solved(points):
    x, y = columns(points)
    return powers(x, len(x) - 1) @ y


@interpolate.mistake(
    "The coefficients are right, but they stand in a column. The result must be 1-D.", credit=0.75
)
def as_a_column(points):
    return by_polyfit(points)[:, None]


@interpolate.mistake(
    "The x and the y values are sorted separately, which breaks up the pairs.", credit=0.5
)
def columns_sorted_apart(points):
    return by_polyfit(np.sort(points, axis=0))


@interpolate.correct
def by_elimination(points):
    rows = [[x**j for j in range(len(points))] + [y] for x, y in points]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


@interpolate.correct
def by_lagrange(points):
    total = np.polynomial.Polynomial([0])
    for x, y in points:
        term = np.polynomial.Polynomial([y])
        for other, _ in points:
            if other != x:
                term *= np.polynomial.Polynomial([-other, 1]) / (x - other)
        total += term
    return tuple(total.coef)


@interpolate.correct
def by_polyfit(points):
    xs, ys = zip(*points, strict=True)
    return np.polyfit(xs, ys, len(xs) - 1)[::-1]


@interpolate.correct
def by_inverting_the_normal_equation(points):
    Phi = np.array([[x**j for j in range(len(points))] for x, _ in points])
    return np.linalg.inv(Phi.T @ Phi) @ Phi.T @ [y for _, y in points]


catalogue_rounding(interpolate, by_polyfit, what="The coefficients are")
