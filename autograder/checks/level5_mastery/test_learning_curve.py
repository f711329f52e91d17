import numpy as np
from numpy.polynomial import Polynomial

from checks.level5_mastery.inputs import (
    SMALL_SPLIT,
    both_errors,
    both_variances,
    errors_a_degree_lower,
    errors_of,
    fit_pooled,
    mse,
    split,
    tiny_targets,
    whole_numbers,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

learning_curve = Function(
    "learning_curve",
    examples=[
        (*SMALL_SPLIT, 1, [3, 5]),
        (*SMALL_SPLIT[2:], *SMALL_SPLIT[:2], 0, [3, 2]),
        (*SMALL_SPLIT, 2, [5]),
    ],
    rtol=1e-6,
    atol=1e-15,
)


@learning_curve.check(weight=2)
def test_growing_sizes(student, rng):
    """Growing training sets, each judged on the whole validation set"""
    student.agrees([(*split(rng, 20, 9), 2, [4, 8, 14, 20])])


@learning_curve.check()
def test_any_sizes(student, rng):
    """Sizes in any order, down to a curve through every point"""
    student.agrees([(*split(rng, 24, 10), 5, [15, 6, 21]), (*split(rng, 6, 8), 0, [5, 2])])


@learning_curve.check()
def test_awkward_rows(student, rng):
    """Whole numbers, repeated x, tiny errors and a single validation row"""
    whole = (*whole_numbers(rng, 12), *whole_numbers(rng, 5), 1, [3, 11])
    student.agrees([whole, (*split(rng, 9, 1), 2, [6]), (*tiny_targets(*split(rng, 9, 5)), 1, [7])])


@learning_curve.check()
def test_every_row(student, rng):
    """A size that takes every training row"""
    # Random subsets cannot be catalogued. Here the choice of rows is no issue, so they earn this.
    student.agrees([(*split(rng, 11, 6), 3, [11])])


def curve(x_train, y_train, x_val, y_val, degree, sizes, errors=both_errors):
    return np.transpose([errors(x_train[:n], y_train[:n], x_val, y_val, degree) for n in sizes])


@learning_curve.mistake(
    "The training error covers all the training rows, even those this fit never saw. Which rows "
    "was it trained on?",
    credit=0.5,
)
def training_error_on_all_rows(x_train, y_train, x_val, y_val, degree, sizes):
    models = [Polynomial.fit(x_train[:n], y_train[:n], degree) for n in sizes]
    return errors_of(models, x_train, y_train, x_val, y_val)


@learning_curve.mistake(
    "The validation set is cut to n rows as well. If the exam changes with n, the marks cannot "
    "be compared.",
    credit=0.5,
)
def validation_set_cut_too(x_train, y_train, x_val, y_val, degree, sizes):
    return np.transpose(
        [both_errors(x_train[:n], y_train[:n], x_val[:n], y_val[:n], degree) for n in sizes]
    )


@learning_curve.mistake(
    "One model, fitted to all the training rows, serves every size. Each size needs its own fit.",
    credit=0.25,
)
def fits_once(x_train, y_train, x_val, y_val, degree, sizes):
    h = Polynomial.fit(x_train, y_train, degree)
    return [mse(h, x_train[:n], y_train[:n]) for n in sizes], [mse(h, x_val, y_val)] * len(sizes)


@learning_curve.mistake(
    "The validation rows take part in each fit. That is a leak, and it hides the very gap that "
    "a learning curve should show.",
    credit=0.25,
)
def fits_validation_rows_too(x_train, y_train, x_val, y_val, degree, sizes):
    def errors(x, y):
        model = fit_pooled(x, y, x_val, y_val, degree)
        return mse(model, x, y), mse(model, x_val, y_val)

    return np.transpose([errors(x_train[:n], y_train[:n]) for n in sizes])


@learning_curve.mistake(
    "Each fit gets one row too many. How many rows does your slice hold?", credit=0.5
)
def one_row_too_many(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, [n + 1 for n in sizes])


@learning_curve.mistake("The two lists have changed places. Which one comes first?", credit=0.75)
def lists_swapped(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, sizes)[::-1]


@learning_curve.mistake(
    "Each fit gets one row too few. A slice already stops before its end.", credit=0.5
)
def one_row_too_few(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, [n - 1 for n in sizes])


@learning_curve.mistake("You fit to the last n rows. Each size takes the first n.", credit=0.5)
def last_rows(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train[::-1], y_train[::-1], x_val, y_val, degree, sizes)


@learning_curve.mistake(
    "The training set can shrink but never grow again. Do you assign the slice to the same name?",
    credit=0.5,
)
def rows_overwritten(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, np.minimum.accumulate(sizes))


@learning_curve.mistake("The errors are in order of rising size. Keep the order of `sizes`.")
def sizes_sorted(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, sorted(sizes))


@learning_curve.mistake(
    "Each fit is one degree too low. Degree d has d + 1 coefficients.", credit=0.5
)
def degree_too_low(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, sizes, errors_a_degree_lower)


@learning_curve.mistake(
    "The training error is divided by the number of all the training rows. It is a mean over n.",
    credit=0.75,
)
def divides_by_all_rows(x_train, y_train, x_val, y_val, degree, sizes):
    train, val = curve(x_train, y_train, x_val, y_val, degree, sizes)
    return train * sizes / len(x_train), val


@learning_curve.mistake("These are roots of mean squared errors. No root is asked for.", credit=0.5)
def root_of_mse(x_train, y_train, x_val, y_val, degree, sizes):
    return np.sqrt(curve(x_train, y_train, x_val, y_val, degree, sizes))


@learning_curve.mistake(
    "This is a list of pairs. The result is a pair of lists: all the training errors, then all "
    "the validation errors.",
    credit=0.75,
)
def list_of_pairs(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, sizes).T


@learning_curve.mistake(
    "Both results hold all the errors, mixed. `a = b = []` makes one list with two names.",
    credit=0.5,
)
def one_list_twice(x_train, y_train, x_val, y_val, degree, sizes):
    return [list_of_pairs(x_train, y_train, x_val, y_val, degree, sizes).ravel()] * 2


@learning_curve.mistake(
    "The errors have lost their decimals. An array made like `sizes` holds only integers, and "
    "`int` and `//` cut decimals off too.",
    credit=0.5,
)
def decimals_cut_off(x_train, y_train, x_val, y_val, degree, sizes):
    return np.trunc(curve(x_train, y_train, x_val, y_val, degree, sizes).round(9))


@learning_curve.mistake(
    "These are sums of squared errors, which cannot be compared between sets of different sizes.",
    credit=0.5,
)
def sum_for_mean(x_train, y_train, x_val, y_val, degree, sizes):
    train, val = curve(x_train, y_train, x_val, y_val, degree, sizes)
    return train * sizes, val * len(x_val)


@learning_curve.mistake(
    "These are half the MSEs. Some courses halve their cost; the MSE itself has no ½.", credit=0.75
)
def half_the_mean(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, sizes) / 2


@learning_curve.mistake(
    "The fit and the evaluation disagree on which coefficient comes first.", credit=0.5
)
def coefficients_reversed(x_train, y_train, x_val, y_val, degree, sizes):
    def errors(x, y):
        model = Polynomial(np.polyfit(x, y, degree))
        return mse(model, x, y), mse(model, x_val, y_val)

    return np.transpose([errors(x_train[:n], y_train[:n]) for n in sizes])


@learning_curve.mistake(
    "The validation error is divided by n. It is a mean over all the validation rows.", credit=0.75
)
def validation_divided_by_n(x_train, y_train, x_val, y_val, degree, sizes):
    return sum_for_mean(x_train, y_train, x_val, y_val, degree, sizes) / np.array(sizes)


@learning_curve.mistake(
    "These are variances of the misses, which forgive a curve that is too high everywhere.",
    credit=0.5,
)
def variance_for_mse(x_train, y_train, x_val, y_val, degree, sizes):
    return curve(x_train, y_train, x_val, y_val, degree, sizes, both_variances)


@learning_curve.correct
def by_polyfit(x_train, y_train, x_val, y_val, degree, sizes):
    errors = np.zeros((2, len(sizes)))
    for i, n in enumerate(sizes):
        model = np.poly1d(np.polyfit(x_train[:n], y_train[:n], degree))
        errors[:, i] = mse(model, x_train[:n], y_train[:n]), mse(model, x_val, y_val)
    return errors[0], errors[1]


@learning_curve.correct
def by_normal_equation(x_train, y_train, x_val, y_val, degree, sizes):
    Phi, Phi_val = (np.vander(x, degree + 1).astype(float) for x in (x_train, x_val))
    train_errors, val_errors = [], []
    for n in sizes:
        theta = np.linalg.solve(Phi[:n].T @ Phi[:n], Phi[:n].T @ y_train[:n])
        train_errors.append(np.sum((Phi[:n] @ theta - y_train[:n]) ** 2) / n)
        val_errors.append(np.sum((Phi_val @ theta - y_val) ** 2) / len(y_val))
    return train_errors, val_errors


@learning_curve.correct
def by_masks(x_train, y_train, x_val, y_val, degree, sizes):
    masks = [np.arange(len(x_train)) < n for n in sizes]
    pairs = [both_errors(x_train[m], y_train[m], x_val, y_val, degree) for m in masks]
    return list(zip(*pairs, strict=True))


catalogue_rounding(learning_curve, curve, what="The errors are")
