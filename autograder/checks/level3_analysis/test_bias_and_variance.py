import statistics

import numpy as np

from polygrade.checks import Function

bias_and_variance = Function(
    "bias_and_variance",
    examples=[
        (np.array([[1.0, 4.0], [3.0, 8.0]]), np.array([2.0, 2.0])),
        (np.array([[0.0, 1.0, 5.0], [2.0, -2.0, 4.0], [7.0, 4.0, 0.0]]), np.array([1.0, 4.0, 2.0])),
        (np.array([[0.5, -1.0, 2.0]]), np.array([1.0, 1.0, 1.0])),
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
    student.agrees([(fits, rng.integers(-9, 10, 4)), (fits, fits.mean(axis=0))])


@bias_and_variance.mistake("The two results are swapped. The squared bias comes first.")
def swapped(predictions, truth):
    return predictions.var(axis=0).mean(), np.mean((predictions.mean(axis=0) - truth) ** 2)


@bias_and_variance.mistake(
    "The first result is the whole error. Bias compares only the average fit with the truth."
)
def bias_of_every_fit(predictions, truth):
    return np.mean((predictions - truth) ** 2), predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "Too high at one place cancels too low at another. Square before averaging over places."
)
def bias_squared_last(predictions, truth):
    return np.mean(predictions - truth) ** 2, predictions.var(axis=0).mean()


@bias_and_variance.mistake(
    "This variance runs along each curve. It should compare different fits at the same place."
)
def variance_along_rows(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=1).mean()


@bias_and_variance.mistake(
    "This is the variance of the whole table. Each place has its own average to vary around."
)
def variance_of_everything(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var()


@bias_and_variance.mistake("The variance divides by one less than the number of training sets.")
def sample_variance(predictions, truth):
    average = predictions.mean(axis=0)
    with np.errstate(invalid="ignore"):
        spread = ((predictions - average) ** 2).sum(axis=0) / (len(predictions) - 1)
    return np.mean((average - truth) ** 2), spread.mean()


@bias_and_variance.mistake("The second result is a standard deviation. Variance is in units of y².")
def standard_deviation(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.std(axis=0).mean()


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
