from itertools import accumulate, combinations, count, pairwise

import numpy as np

from checks.level1_recognition.inputs import between, positive
from polygrade.checks import Function

degree_from_table = Function(
    "degree_from_table",
    examples=[
        ([2, 3, 6, 11, 18],),
        ([7, 7],),
        ([0, 0, 0],),
        ([9, 6, 3, 0, -3],),
        ([4, 1, 0, 1, 4],),
        ([5, 5, 7, 11],),
        ([1, 5, 7, 7],),
        ([0, 1, 8, 27, 64, 125],),
    ],
)


def table(row_starts, spare=0):
    """The arguments for a table whose rows of differences start with the given numbers.

    The last of them fills the constant row, which has 2 + spare entries.
    """
    row = [row_starts[-1]] * (2 + spare)
    for start in row_starts[-2::-1]:
        row = list(accumulate(row, initial=start))
    return (row,)


@degree_from_table.check(weight=2)
def test_rising_tables(student, rng):
    """Rising tables of degree 1 to 3, short and long"""
    student.agrees(
        table(positive(rng, degree + 1), spare)
        for degree, spare in [(1, 0), (1, 5), (2, between(rng, 1, 4)), (3, 0), (3, 3)]
    )


@degree_from_table.check(weight=2)
def test_tables_that_turn(student, rng):
    """Tables that fall, turn, or repeat a value"""
    a, b, c = positive(rng, 3)
    student.agrees(
        [
            table([a, -b], 2),
            table([a, -3 * b, 2 * b], 1),  # symmetric: it ends where it began
            table([a, b, -2 * b], 0),
            table([a, 0, -c], 1),  # its first two values are equal
            table([a, -2 * c, c], 0),  # its last two values are equal
            table([-a, b, 0, c], 1),  # its first three values lie on a line
            table([0, b, -2 * b, 4 * b], 0),
        ]
    )
    # Whichever two entries of a row are compared, one of these tables has them equal.
    student.agrees(
        ([a + c * (k - i) * (k - j) for k in range(5)],) for i, j in combinations(range(5), 2)
    )


@degree_from_table.check()
def test_extremes(student, rng):
    """Constants, a high degree, and a slight bend in large values"""
    student.agrees(
        [
            table([-between(rng, 1, 99)]),
            table([0], 2),
            table(positive(rng, between(rng, 7, 9)), 1),
            table(positive(rng, between(rng, 13, 15))),
            table([between(rng, 10**6, 10**7), between(rng, 10**6, 10**7), 1], 1),
        ]
    )


def differences(row):
    return [after - before for before, after in pairwise(row)]


def all_equal(row):
    return len(set(row)) <= 1


def rounds_until(done, row, step=differences):
    return 0 if done(row) else 1 + rounds_until(done, step(row), step)


@degree_from_table.mistake(
    "One round too many. Stop when a row is constant, not when it is zero.", credit=0.5
)
def waits_for_zeros(values):
    return rounds_until(lambda row: not any(row), values)


@degree_from_table.mistake(
    "One too high: you count the rows. The table itself is round 0.", credit=0.5
)
def counts_rows(values):
    return 1 + rounds_until(all_equal, values)


@degree_from_table.mistake(
    "A constant table needs no round at all. Look before you take differences."
)
def constant_missed(values):
    return 1 + rounds_until(all_equal, differences(values))


@degree_from_table.mistake("You compare only a row's first two entries. All of them must be equal.")
def first_two_compared(values):
    return rounds_until(lambda row: all_equal(row[:2]), values)


@degree_from_table.mistake("You compare only a row's two ends. It can leave a value and come back.")
def ends_compared(values):
    return rounds_until(lambda row: row[0] == row[-1], values)


@degree_from_table.mistake("The differences lose their signs. A fall is not the same as a rise.")
def absolute_differences(values):
    return rounds_until(all_equal, values, lambda row: [abs(d) for d in differences(row)])


@degree_from_table.mistake("This depends only on the table's length. A line can fill a long table.")
def degree_from_length(values):
    return len(values) - 1


@degree_from_table.mistake(
    "You stop after one round at most. Is your return inside the loop?", credit=0.25
)
def returns_inside_loop(values):
    return None if all_equal(values) else 1


@degree_from_table.mistake("A table of zeros comes out as −1. It is a constant like any other.")
def zeros_give_minus_one(values):
    return waits_for_zeros(values) - 1


@degree_from_table.mistake(
    "One too low. Which round gives the first constant row, if the table is round 0?", credit=0.5
)
def one_round_short(values):
    return rounds_until(all_equal, values) - 1


@degree_from_table.mistake(
    "This is the value in the constant row. How many rounds did it take to get there?", credit=0.25
)
def returns_the_constant(values):
    return np.diff(values, rounds_until(all_equal, values))[0]


@degree_from_table.mistake("You compare only a row's last two entries. All of them must be equal.")
def last_two_compared(values):
    return rounds_until(lambda row: all_equal(row[-2:]), values)


@degree_from_table.correct
def by_recursion(values):
    return rounds_until(all_equal, values)


@degree_from_table.correct
def by_vanishing_difference(values):
    return next(n for n in count() if not np.diff(values, n + 1).any())


@degree_from_table.correct
def by_newton_coefficients(values):
    for start in range(1, len(values)):
        for i in range(len(values) - 1, start - 1, -1):
            values[i] -= values[i - 1]
    return np.flatnonzero([1, *values[1:]])[-1]
