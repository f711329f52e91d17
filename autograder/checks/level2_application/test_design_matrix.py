import numpy as np

from checks.level2_application.inputs import decimals, near_one, whole
from polygrade.checks import Function

design_matrix = Function(
    "design_matrix",
    examples=[
        ([2, 3], 2),
        (np.array([0.5, -1.5, 0.5, 0.0]), 2),
        ([4, 7, 6], 0),
        ([-3], 4),
        ([100_000, 3], 4),
        (np.array([100_000, 3]), 4),
    ],
    typed=True,
)


@design_matrix.check(weight=3)
def test_columns(student, rng):
    """A row for each example and a column for each power, with x negative, unsorted or repeated"""
    a, b, c = sorted(decimals(rng, 3))
    student.agrees(
        [
            (whole(rng, 2), 2),
            (decimals(rng, 4), 1),
            ([c, -abs(a), 0, c, b], 3),
            (np.array(decimals(rng, 3)), 2),
            (np.array(decimals(rng, 12)), 4),
        ]
    )


@design_matrix.check(weight=2)
def test_extreme_shapes(student, rng):
    """Degree 0, a single example, and more columns than rows"""
    student.agrees(
        [
            (decimals(rng, 3), 0),
            (decimals(rng, 1), 0),
            (decimals(rng, 1), 3),
            (np.array(decimals(rng, 1)), 2),
            ([near_one(rng), -near_one(rng)], 12),
        ]
    )


@design_matrix.check()
def test_float_array(student, rng):
    """The result is an array of floats, even for whole-number x"""
    student.agrees(
        [(whole(rng, 3), 1), (np.array(whole(rng, 2)), 3), (whole(rng, 2), 0)], typed=True
    )


@design_matrix.check(weight=2)
def test_large_whole_x(student, rng):
    """Large whole numbers do not overflow, in a list or in an array"""
    years = rng.integers(1950, 2030, 3)
    student.agrees([(years.tolist(), 6), (years, 6), (-rng.integers(70_000, 900_000, 2), 5)])


@design_matrix.correct
def by_vander(x, degree):
    return np.vander(np.array(x, dtype=float), degree + 1, increasing=True)


@design_matrix.correct
def by_rows(x, degree):
    return np.array([[float(value) ** j for j in range(degree + 1)] for value in x])


@design_matrix.correct
def by_multiplying_columns(x, degree):
    table = np.ones((len(x), degree + 1))
    for j in range(degree):
        table[:, j + 1] = table[:, j] * x
    return table


@design_matrix.mistake("The column of ones is missing, so the model has no constant term.")
def no_column_of_ones(x, degree):
    return by_vander(x, degree)[:, 1:]


@design_matrix.mistake("The highest power is missing. How many columns does degree d need?")
def highest_power_missing(x, degree):
    return by_vander(x, degree)[:, :-1]


@design_matrix.mistake("Every power is one too high. Which power of x gives a column of ones?")
def powers_start_at_one(x, degree):
    return by_vander(x, degree + 1)[:, 1:]


@design_matrix.mistake(
    "The columns run from the highest power down, as np.vander's do by default. Ours run upward."
)
def columns_reversed(x, degree):
    return by_vander(x, degree)[:, ::-1]


@design_matrix.mistake("Rows and columns are exchanged. Each example should have a row.")
def transposed(x, degree):
    return by_vander(x, degree).T


@design_matrix.mistake(
    "The powers are taken in numpy's integers, which wrap around above about 9.2e18. "
    "Converting to floats afterwards is too late."
)
def powers_overflow(x, degree):
    return np.vander(x, degree + 1, increasing=True).astype(float)


@design_matrix.mistake(
    "Lists work, but an array of whole numbers overflows: its entries are numpy's integers, "
    "which wrap around, even when you take them out one at a time."
)
def arrays_overflow(x, degree):
    return by_vander(x, degree) if isinstance(x, list) else powers_overflow(x, degree)


@design_matrix.mistake("The decimals are cut off. Is the array that you fill made of integers?")
def decimals_cut_off(x, degree):
    return np.trunc(by_vander(x, degree))
