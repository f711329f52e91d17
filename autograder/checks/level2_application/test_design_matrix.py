import numpy as np

from checks.level2_application.inputs import decimals, near_one, whole
from checks.rounding import catalogue_rounding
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
        ([1.37, -0.6], 4),
    ],
    atol=0.0,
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
    """Degree 0, a single example, tiny x, and more columns than rows"""
    student.agrees(
        [
            (decimals(rng, 3), 0),
            (decimals(rng, 1), 0),
            (decimals(rng, 1), 3),
            (np.array(decimals(rng, 1)), 2),
            ([near_one(rng), -near_one(rng)], 12),
            ([float(f"{digit}e-7") for digit in whole(rng, 2)], 3),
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


@design_matrix.mistake(
    "The column of ones is missing, so the model has no constant term.", credit=0.5
)
def no_column_of_ones(x, degree):
    return by_vander(x, degree)[:, 1:]


@design_matrix.mistake(
    "The highest power is missing. How many columns does degree d need?", credit=0.5
)
def highest_power_missing(x, degree):
    return by_vander(x, degree)[:, :-1]


@design_matrix.mistake(
    "Every power is one too high. Which power of x gives a column of ones?", credit=0.5
)
def powers_start_at_one(x, degree):
    return by_vander(x, degree + 1)[:, 1:]


@design_matrix.mistake(
    "The columns run from the highest power down, as np.vander's do by default. Ours run upward.",
    credit=0.75,
)
def columns_reversed(x, degree):
    return by_vander(x, degree)[:, ::-1]


@design_matrix.mistake(
    "Rows and columns are exchanged. Each example should have a row.", credit=0.75
)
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


@design_matrix.mistake(
    "The decimals are cut off. Is the array that you fill made of integers?", credit=0.5
)
def decimals_cut_off(x, degree):
    return np.trunc(by_vander(x, degree))


@design_matrix.mistake(
    "Two things. The columns run from the highest power down, as np.vander's do by default. And "
    "whole numbers stay numpy's integers, whose powers wrap around.",
    credit=0.5,
)
def plain_vander(x, degree):
    return np.vander(x, degree + 1)


@design_matrix.mistake(
    "The columns run from the highest power down, and there is one too few. np.vander's second "
    "argument counts columns.",
    credit=0.25,
)
def vander_of_degree(x, degree):
    return np.vander(x, degree)


@design_matrix.mistake(
    "There is one column too many. Which is the highest power that the degree allows?", credit=0.5
)
def one_power_too_many(x, degree):
    return by_vander(x, degree + 1)


@design_matrix.mistake("The column of ones is there twice. x⁰ already gives it.", credit=0.5)
def ones_twice(x, degree):
    return np.insert(by_vander(x, degree), 0, 1, axis=1)


def with_column(table, column, value):
    table[:, column] = value
    return table


@design_matrix.mistake(
    "The last column is all zeros. Does your loop reach the highest power?", credit=0.5
)
def last_column_zero(x, degree):
    return with_column(by_vander(x, degree), -1, 0)


@design_matrix.mistake(
    "The last column is all ones. Does your loop reach the highest power?", credit=0.5
)
def last_column_one(x, degree):
    return with_column(by_vander(x, degree), -1, 1)


@design_matrix.mistake("The first column is all zeros. What is x⁰?", credit=0.5)
def first_column_zero(x, degree):
    return with_column(by_vander(x, degree), 0, 0)


@design_matrix.mistake("These are multiples of x, not powers. One * multiplies.", credit=0.25)
def multiples_for_powers(x, degree):
    return np.outer(x, np.arange(degree + 1.0))


@design_matrix.mistake(
    "Degree 0 gives a 1-D array. The result is a table even with one column.", credit=0.75
)
def flat_for_degree_zero(x, degree):
    return by_vander(x, degree) if degree else np.ones(len(x))


@design_matrix.mistake(
    "The values are right, but they are in lists. The result must be a numpy array."
)
def nested_lists(x, degree):
    return by_vander(x, degree).tolist()


STILL_A_LIST = "x may be a list, and a list cannot be raised to a power. What must come first?"


@design_matrix.mistake(STILL_A_LIST, credit=0.5)
def list_not_converted(x, degree):
    return np.column_stack([x**j for j in range(degree + 1)])


@design_matrix.mistake(STILL_A_LIST, credit=0.5)
def list_not_converted_after_ones(x, degree):
    return np.column_stack([np.ones(len(x)), *(x**j for j in range(1, degree + 1))])


@design_matrix.mistake(
    "The right numbers are in the wrong places. Reshaping refills a table in reading order: it "
    "does not turn rows into columns.",
    credit=0.5,
)
def reshaped_not_transposed(x, degree):
    return transposed(x, degree).reshape(len(x), -1)


@design_matrix.mistake(
    "Every row holds the last example's powers. `[row] * m` repeats one list, and makes no copies.",
    credit=0.5,
)
def one_row_shared(x, degree):
    return by_vander([x[-1]] * len(x), degree)


@design_matrix.mistake(
    "The rows are in reverse order. Without an axis, np.flip reverses rows as well as columns.",
    credit=0.5,
)
def rows_reversed(x, degree):
    return np.flip(np.vander(np.array(x, dtype=float), degree + 1))


catalogue_rounding(design_matrix, by_vander, what="The powers are")
