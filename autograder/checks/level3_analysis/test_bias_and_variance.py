import statistics

import numpy as np

from checks.rounding import catalogue_rounding
from polygrade.checks import Function

bias_and_variance = Function(
    "bias_and_variance",
    examples=[
        (np.array([[1.0, 4.0], [3.0, 8.0]]), np.array([2.0, 2.0])),
        (np.array([[0.0, 1.0, 5.0], [2.0, -2.0, 4.0], [7.0, 4.0, 0.0]]), np.array([1.0, 4.0, 2.0])),
        (np.array([[0.5, -1.0, 2.0]]), np.array([1.0, 1.0, 1.0])),
        (np.array([[0.1], [0.2], [0.4]]), np.array([0.3])),
    ],
)


def refits(rng, sets, places):
    truth = rng.uniform(-3, 3, places)
    return truth + rng.normal(size=places) + rng.normal(size=(sets, places)), truth


@bias_and_variance.check()
def test_any_shape(student, rng):
    """More training sets than places, fewer, and as many"""
    student.agrees(refits(rng, *shape) for shape in [(7, 3), (3, 8), (4, 4)])


@bias_and_variance.check()
def test_one_row_or_column(student, rng):
    """A single training set, and a single place"""
    student.agrees(refits(rng, *shape) for shape in [(1, 5), (5, 1), (2, 2)])


@bias_and_variance.check()
def test_whole_numbers(student, rng):
    """Whole numbers, and fits that are right on average"""
    fits = rng.integers(-9, 10, (7, 4))
    fits[0] += [1, 0, 0, 0] - fits.sum(axis=0) % 7  # so the results always have endless decimals
    student.agrees([(fits, rng.integers(-9, 10, 4)), (fits, fits.mean(axis=0))])


@bias_and_variance.mistake(
    "The two results are swapped. The squared bias comes first.", credit=0.75
)
def swapped(predictions, truth):
    return predictions.var(axis=0).mean(), np.mean((predictions.mean(axis=0) - truth) ** 2)


@bias_and_variance.mistake(
    "The first result is the whole error. Bias compares only the average fit with the truth.",
    credit=0.5,
)
def bias_of_every_fit(predictions, truth):
    return np.mean((predictions - truth) ** 2), predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "Too high at one place cancels too low at another. Square before averaging over places.",
    credit=0.5,
)
def bias_squared_last(predictions, truth):
    return np.mean(predictions - truth) ** 2, predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "This variance runs along each curve. It should compare different fits at the same place.",
    credit=0.5,
)
def variance_along_rows(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=1).mean()


@bias_and_variance.mistake(
    "This is the variance of the whole table. Each place has its own average to vary around.",
    credit=0.5,
)
def variance_of_everything(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var()


@bias_and_variance.mistake(
    "The variance divides by one less than the number of training sets.", credit=0.75
)
def sample_variance(predictions, truth):
    average = predictions.mean(axis=0)
    with np.errstate(invalid="ignore"):
        spread = ((predictions - average) ** 2).sum(axis=0) / (len(predictions) - 1)
    return np.mean((average - truth) ** 2), spread.mean()


@bias_and_variance.mistake(
    "The second result is a standard deviation. Variance is in units of y².", credit=0.5
)
def standard_deviation(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.std(axis=0).mean()


def gaps(predictions, truth):
    return predictions.mean(axis=0) - truth


@bias_and_variance.mistake(
    "The second result is the whole error. Variance is spread around the average fit, and never "
    "looks at the truth.",
    credit=0.5,
)
def variance_around_truth(predictions, truth):
    return np.mean(gaps(predictions, truth) ** 2), np.mean((predictions - truth) ** 2)


@bias_and_variance.mistake(
    "These are right for each place. Each result is one average over the places.", credit=0.5
)
def one_for_each_place(predictions, truth):
    return gaps(predictions, truth) ** 2, predictions.var(axis=0)


@bias_and_variance.mistake(
    "These are sums over the places, so they grow with n. Both are averages.", credit=0.5
)
def summed_over_places(predictions, truth):
    return np.sum(gaps(predictions, truth) ** 2), predictions.var(axis=0).sum()


@bias_and_variance.mistake(
    "The gaps are not squared, so too high at one place cancels too low at another.", credit=0.5
)
def bias_not_squared(predictions, truth):
    return gaps(predictions, truth).mean(), predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "The first result is the mean size of the gaps. It should be in units of y².", credit=0.5
)
def absolute_bias(predictions, truth):
    return np.abs(gaps(predictions, truth)).mean(), predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "Both results are in units of y: a mean gap and a standard deviation. Both should be in "
    "units of y².",
    credit=0.25,
)
def nothing_squared(predictions, truth):
    return np.abs(gaps(predictions, truth)).mean(), predictions.std(axis=0).mean()


@bias_and_variance.mistake(
    "This is how the average fit varies from place to place. Variance compares different fits at "
    "the same place.",
    credit=0.5,
)
def variance_of_the_average(predictions, truth):
    return np.mean(gaps(predictions, truth) ** 2), predictions.mean(axis=0).var()


@bias_and_variance.mistake(
    "Your bias compares the truth with one average of the whole table. Each place has its own "
    "average.",
    credit=0.5,
)
def one_average_for_all(predictions, truth):
    return np.mean((predictions.mean() - truth) ** 2), predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "You average the sizes of the gaps and then square. Each place's gap is squared first.",
    credit=0.5,
)
def square_of_the_mean_gap(predictions, truth):
    return np.abs(gaps(predictions, truth)).mean() ** 2, predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "The variance is a sum over the places, so it grows with n. It should be an average.",
    credit=0.5,
)
def variance_summed(predictions, truth):
    return np.mean(gaps(predictions, truth) ** 2), predictions.var(axis=0).sum()


@bias_and_variance.mistake(
    "The squared bias is a sum over the places, so it grows with n. It should be an average.",
    credit=0.5,
)
def bias_summed(predictions, truth):
    return np.sum(gaps(predictions, truth) ** 2), predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "The sums over the places are divided by the number of fits. How many terms does each have?",
    credit=0.5,
)
def divides_by_fits(predictions, truth):
    return np.divide(summed_over_places(predictions, truth), len(predictions))


@bias_and_variance.mistake(
    "You average the standard deviations and then square. Each place's variance comes first.",
    credit=0.5,
)
def square_of_the_mean_deviation(predictions, truth):
    return np.mean(gaps(predictions, truth) ** 2), predictions.std(axis=0).mean() ** 2


@bias_and_variance.correct
def by_columns(predictions, truth):
    columns = predictions.T.tolist()
    misses = [statistics.fmean(c) - t for c, t in zip(columns, truth, strict=True)]
    return [sum(e * e for e in misses) / len(truth), np.mean([np.var(c) for c in columns])]


@bias_and_variance.correct
def by_subtracting_from_the_total(predictions, truth):
    errors = predictions - truth
    variance = errors.var(axis=0).mean()
    return np.square(errors).mean() - variance, variance


@bias_and_variance.correct
def by_moments(predictions, truth):
    average = sum(predictions) / len(predictions)
    miss = average - truth
    return np.array([miss @ miss, sum(sum(predictions**2) / len(predictions) - average**2)]) / len(
        truth
    )


catalogue_rounding(bias_and_variance, by_moments, what="Both results are")
