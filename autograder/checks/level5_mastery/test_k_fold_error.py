import numpy as np

from checks.level5_mastery.inputs import (
    both_errors,
    errors_a_degree_lower,
    mse,
    sample,
    whole_numbers,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

k_fold_error = Function(
    "k_fold_error",
    examples=[
        (np.array([0.0, 1.0, 2.0, 3.0]), np.array([0.0, 2.0, 4.0, 10.0]), 0, 2),
        (np.arange(7.0), np.array([1.0, 2.0, 2.0, 5.0, 4.0, 7.0, 9.0]), 1, 3),
        (np.arange(5.0), np.array([0.3, 0.1, 0.4, 0.2, 0.7]), 1, 4),
        (np.array([0.0, 0.0, 1.0, 2.0]), np.array([1.0, 3.0, 2.0, 7.0]), 0, 2),
    ],
    rtol=1e-6,
    atol=1e-15,
)


def small_units(rng, m):
    """The error is then below 0.00005, so that it cannot survive rounding by chance."""
    x, y = sample(rng, m)
    return x, y / 1000


@k_fold_error.check(weight=2)
def test_equal_folds(student, rng):
    """Folds of equal size, each judged by a model that never saw it"""
    student.agrees([(*small_units(rng, 12), 2, 3), (*sample(rng, 32), 6, 4)])


@k_fold_error.check()
def test_unequal_folds(student, rng):
    """Rows that do not divide evenly"""
    student.agrees([(*sample(rng, 14), 3, 4), (*small_units(rng, 7), 0, 2)])


@k_fold_error.check()
def test_leave_one_out(student, rng):
    """Leave-one-out, and whole numbers with repeated x"""
    student.agrees([(*small_units(rng, 5), 1, 5), (*whole_numbers(rng, 12), 2, 3)])


def dealt(m, k):
    return [np.arange(fold, m, k) for fold in range(k)]


def splits(x, y, folds):
    return [(np.delete(x, rows), np.delete(y, rows), x[rows], y[rows]) for rows in folds]


def fold_errors(x, y, degree, folds):
    return [both_errors(*split, degree)[1] for split in splits(x, y, folds)]


@k_fold_error.mistake(
    "Each fold is judged by a model fitted to all the rows, that fold among them. That is a "
    "leak, and the result is only a training error.",
    credit=0.25,
)
def fits_every_row(x, y, degree, k):
    model = np.polynomial.Polynomial.fit(x, y, degree)
    return np.mean([mse(model, x[rows], y[rows]) for rows in dealt(len(x), k)])


@k_fold_error.mistake(
    "Your folds are blocks of neighbouring rows. Here the rows are dealt out in turn, like cards.",
    credit=0.5,
)
def folds_in_blocks(x, y, degree, k):
    return np.mean(fold_errors(x, y, degree, np.array_split(np.arange(len(x)), k)))


@k_fold_error.mistake(
    "You fit to one fold and judge on the others. Which side should have most of the rows?",
    credit=0.5,
)
def fits_the_fold(x, y, degree, k):
    others = [np.delete(np.arange(len(x)), rows) for rows in dealt(len(x), k)]
    return np.mean(fold_errors(x, y, degree, others))


@k_fold_error.mistake(
    "You average over all rows at once, which gives larger folds more weight. Here each fold "
    "has one vote."
)
def averages_over_rows(x, y, degree, k):
    folds = dealt(len(x), k)
    return np.average(fold_errors(x, y, degree, folds), weights=[len(rows) for rows in folds])


@k_fold_error.mistake("This is the sum of the folds' errors, so it grows with k.", credit=0.5)
def sums_the_folds(x, y, degree, k):
    return sum(fold_errors(x, y, degree, dealt(len(x), k)))


@k_fold_error.mistake("Only the first fold counts. Is your `return` inside the loop?", credit=0.5)
def first_fold_only(x, y, degree, k):
    return fold_errors(x, y, degree, dealt(len(x), k))[0]


@k_fold_error.mistake(
    "Only the last fold counts. What becomes of the earlier folds' errors?", credit=0.5
)
def last_fold_only(x, y, degree, k):
    return fold_errors(x, y, degree, dealt(len(x), k))[-1]


@k_fold_error.mistake(
    "Your folds are equal blocks of neighbouring rows, and any rows left over are never judged. "
    "Here the rows are dealt out in turn, like cards.",
    credit=0.5,
)
def equal_blocks(x, y, degree, k):
    return np.mean(fold_errors(x, y, degree, np.arange(len(x) // k * k).reshape(k, -1)))


@k_fold_error.mistake("Fold 0 is never judged. Where does your loop start?", credit=0.5)
def first_fold_skipped(x, y, degree, k):
    return np.mean(fold_errors(x, y, degree, dealt(len(x), k)[1:]))


@k_fold_error.mistake("The last fold is never judged. Where does your loop stop?", credit=0.5)
def last_fold_skipped(x, y, degree, k):
    return np.mean(fold_errors(x, y, degree, dealt(len(x), k)[:-1]))


@k_fold_error.mistake(
    "These are the right errors for each fold. The result is one number.", credit=0.75
)
def not_averaged(x, y, degree, k):
    return fold_errors(x, y, degree, dealt(len(x), k))


@k_fold_error.mistake("You average the roots of the folds' MSEs. No root is asked for.", credit=0.5)
def root_of_mse(x, y, degree, k):
    return np.sqrt(not_averaged(x, y, degree, k)).mean()


@k_fold_error.mistake(
    "Each fold's error is a sum of squares, not a mean, so it grows with the fold's size.",
    credit=0.5,
)
def sum_within_folds(x, y, degree, k):
    return averages_over_rows(x, y, degree, k) * len(x) / k


@k_fold_error.mistake(
    "Each fold's error is rounded to 4 decimals, as poly_mse rounds it. Keep every digit.",
    credit=0.75,
)
def folds_rounded(x, y, degree, k):
    return np.round(not_averaged(x, y, degree, k), 4).mean()


@k_fold_error.mistake(
    "Each model is judged on the rows that it was fitted to. Which rows were held out for that?",
    credit=0.25,
)
def training_errors(x, y, degree, k):
    return np.mean([both_errors(*split, degree)[0] for split in splits(x, y, dealt(len(x), k))])


@k_fold_error.mistake(
    "Each fit is one degree too low. Degree d has d + 1 coefficients.", credit=0.5
)
def degree_too_low(x, y, degree, k):
    return np.mean([errors_a_degree_lower(*s, degree)[1] for s in splits(x, y, dealt(len(x), k))])


@k_fold_error.mistake(
    "`~` gives the other rows only for a Boolean mask. On positions it counts from the end.",
    credit=0.5,
)
def positions_negated(x, y, degree, k):
    folds = dealt(len(x), k)
    return np.mean([both_errors(x[~f], y[~f], x[f], y[f], degree)[1] for f in folds])


@k_fold_error.mistake(
    "This is half the error. Some courses halve their cost; the MSE itself has no ½.", credit=0.75
)
def half_the_mean(x, y, degree, k):
    return by_lists(x, y, degree, k) / 2


@k_fold_error.mistake(
    "The fit and the evaluation disagree on which coefficient comes first.", credit=0.5
)
def coefficients_reversed(x, y, degree, k):
    def error(x_train, y_train, x_val, y_val):
        return mse(np.polynomial.Polynomial(np.polyfit(x_train, y_train, degree)), x_val, y_val)

    return np.mean([error(*split) for split in splits(x, y, dealt(len(x), k))])


@k_fold_error.mistake(
    "The training rows of earlier folds stay in, so held-out rows leak into the fit. Where do you "
    "empty your lists?",
    credit=0.5,
)
def training_rows_pile_up(x, y, degree, k):
    kept, errors = [], []
    for rows in dealt(len(x), k):
        kept += [i for i in range(len(x)) if i not in rows]
        errors.append(both_errors(x[kept], y[kept], x[rows], y[rows], degree)[1])
    return np.mean(errors)


@k_fold_error.mistake(
    "A training row is dropped when it shares its x with the fold. Pick rows by position, not by "
    "value."
)
def rows_picked_by_value(x, y, degree, k):
    masks = [(~np.isin(x, x[rows]), rows) for rows in dealt(len(x), k)]
    return np.mean([both_errors(x[m], y[m], x[rows], y[rows], degree)[1] for m, rows in masks])


@k_fold_error.correct
def by_lists(x, y, degree, k):
    total = 0
    for fold in range(k):
        kept = [i for i in range(len(x)) if i % k != fold]
        p = np.polyfit([x[i] for i in kept], [y[i] for i in kept], degree)
        squares = [(np.polyval(p, x[i]) - y[i]) ** 2 for i in range(fold, len(x), k)]
        total += sum(squares) / len(squares)
    return total / k


@k_fold_error.correct
def by_downdating_the_normal_equation(x, y, degree, k):
    Phi = np.vander(x, degree + 1).astype(float)
    errors = []
    for fold in range(k):
        A, b = Phi[fold::k], y[fold::k]
        theta = np.linalg.solve(Phi.T @ Phi - A.T @ A, Phi.T @ y - A.T @ b)
        errors.append(np.mean((A @ theta - b) ** 2))
    return np.mean(errors)


@k_fold_error.correct
def by_zero_weights(x, y, degree, k):
    folds = np.resize(np.arange(k), len(x))
    models = [np.polynomial.Chebyshev.fit(x, y, degree, w=1.0 * (folds != f)) for f in range(k)]
    return np.mean([mse(h, x[folds == f], y[folds == f]) for f, h in enumerate(models)])


catalogue_rounding(k_fold_error, by_lists)
