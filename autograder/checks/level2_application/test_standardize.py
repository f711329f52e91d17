import statistics

import numpy as np

from checks.level2_application.inputs import decimals, whole
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

standardize = Function(
    "standardize",
    examples=[
        ([10, 20],),
        ([2, 4, 6, 8],),
        (np.array([7, -2, 7, 0, 1]),),
        (np.array([0.5, 3.25, -1.0]),),
        ([0, 1, 2.1],),
        ([1e-30, 2e-30, 6e-30],),
    ],
    rtol=1e-6,
    typed=True,
    keeps_arguments=True,
)


def spread(values):
    """The values, then one far above them and one just below: unsorted, and never all equal.

    Their mean is never a whole number, which would hide a `//`.
    """
    high, low = round(max(values) + 7, 2), round(min(values) - 1, 2)
    return [*values, high + (round(sum(values) + high + low, 2) % (len(values) + 2) == 0), low]


@standardize.check(weight=3)
def test_z_scores(student, rng):
    """Lists of whole numbers and decimals, negative, unsorted or repeated"""
    a, b = whole(rng, 2)
    student.agrees(
        [
            (spread(whole(rng, 2)),),
            (spread(decimals(rng, 3)),),
            (spread([a, b, a, 0, a]),),
            (spread(decimals(rng, 28)),),
        ]
    )


@standardize.check(weight=2)
def test_any_scale(student, rng):
    """Just two values, and values that are tiny, large or far from 0"""
    high = int(rng.integers(3, 50))
    student.agrees(
        [
            ([high, -2],),
            ([value / 20 for value in spread(whole(rng, 2, largest=4))],),
            # So small that any guard on σ shows, and every such guard gives about 0.
            ([float(f"{value}e-30") for value in spread(whole(rng, 2))],),
            ([2000 + value for value in spread(whole(rng, 4))],),
            ([-1e9 * (20 + value) for value in spread(whole(rng, 3))],),
        ]
    )


@standardize.check(weight=2)
def test_float_array(student, rng):
    """The result is an array of floats, from a list or from an array of whole numbers"""
    student.agrees([(spread(whole(rng, 2)),), (np.array(spread(whole(rng, 3))),)], typed=True)


@standardize.check()
def test_input_unchanged(student, rng):
    """An array of floats is left unchanged"""
    student.agrees((np.array(spread(decimals(rng, count))),) for count in (1, 4))


def centred(values):
    return np.subtract(values, np.mean(values))


@standardize.mistake(
    "Your σ divides by m − 1, as a sample's does. This one divides by m.", credit=0.75
)
def sample_deviation(values):
    return centred(values) / np.std(values, ddof=1)


@standardize.mistake(
    "You divide by the variance, σ². The result's spread is then not 1.", credit=0.5
)
def divides_by_variance(values):
    return centred(values) / np.var(values)


@standardize.mistake("The spread is right, but the values are not centred on 0.", credit=0.25)
def not_centred(values):
    return np.divide(values, np.std(values))


@standardize.mistake("The values are centred, but they keep their old spread.", credit=0.25)
def not_scaled(values):
    return centred(values)


@standardize.mistake(
    "Only the mean is divided by σ. Division binds more tightly than subtraction.", credit=0.5
)
def missing_brackets(values):
    return np.subtract(values, np.mean(values) / np.std(values))


@standardize.mistake(
    "This squeezes the values into [0, 1]. Z-scores have mean 0 and spread 1.", credit=0.25
)
def min_max_scaling(values):
    return np.subtract(values, np.min(values)) / np.ptp(values)


@standardize.mistake(
    "Your σ comes from the sum of the squared deviations, not from their mean.", credit=0.5
)
def deviation_from_sum(values):
    return centred(values) / np.linalg.norm(centred(values))


@standardize.mistake(
    "Whole numbers in give whole numbers out: a copy of an integer array cannot hold decimals.",
    credit=0.75,
)
def keeps_integer_type(values):
    return (centred(values) / np.std(values)).astype(np.asarray(values).dtype)


@standardize.mistake(
    "The scores are right, but they overwrite the caller's array. `-=` and `/=` work in place, "
    "and np.asarray does not copy an array of floats."
)
def changes_the_input(values):
    column = np.asarray(values, dtype=float)
    column[:] = by_changing_a_copy(column)
    return column


@standardize.mistake(
    "Arrays work, but `values` may be a list, which has no .mean() or .std().", credit=0.75
)
def list_not_converted(values):
    return (values - values.mean()) / values.std()


@standardize.mistake(
    "The scores are right, but they are in a list. The result must be a numpy array."
)
def returns_a_list(values):
    return by_changing_a_copy(values).tolist()


@standardize.mistake(
    "Every sign is flipped. A value above the mean has a positive score.", credit=0.5
)
def signs_flipped(values):
    return -by_changing_a_copy(values)


@standardize.mistake(
    "Your σ is divided by m after the square root. The mean belongs under the root.", credit=0.5
)
def m_outside_the_root(values):
    return len(values) * deviation_from_sum(values)


@standardize.mistake(
    "You divide by the mean distance from μ. σ is made from squared distances.", credit=0.25
)
def mean_absolute_deviation(values):
    return centred(values) / np.abs(centred(values)).mean()


@standardize.mistake(
    "You divide by the range of the values. A z-score counts standard deviations.", credit=0.25
)
def divides_by_range(values):
    return centred(values) / np.ptp(values)


@standardize.mistake(
    "Very small values all score about 0, as when a constant is added to σ or a small σ is taken "
    "for zero. Z-scores do not depend on the unit, and these values are never all equal."
)
def guards_sigma(values):
    return centred(values) / (np.std(values) + 1e-12)


@standardize.mistake(
    "Only the first score is right. μ and σ change as you overwrite the values.",
    credit=0.5,
)
def statistics_drift(values):
    column = np.array(values, dtype=float)
    for i in range(len(column)):
        column[i] = by_changing_a_copy(column)[i]
    return column


@standardize.correct
def by_statistics(values):
    numbers = [float(value) for value in values]
    mu, sigma = statistics.fmean(numbers), statistics.pstdev(numbers)
    return np.array([(number - mu) / sigma for number in numbers])


@standardize.correct
def by_changing_a_copy(values):
    copy = np.array(values, dtype=float)
    copy -= copy.mean()
    copy *= np.sqrt(len(copy) / (copy @ copy))
    return copy


@standardize.correct
def by_running_sums(values):
    total = total_of_squares = 0.0
    for value in values:
        total += value
        total_of_squares += value * value
    mu = total / len(values)
    return (np.array(values) - mu) / (total_of_squares / len(values) - mu * mu) ** 0.5


catalogue_rounding(standardize, by_changing_a_copy, what="The scores are")
