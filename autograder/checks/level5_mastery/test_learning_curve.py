import numpy as np
from numpy.polynomial import Polynomial

from checks.level5_mastery.inputs import (
    SMALL_SPLIT,
    both_errors,
    fit_pooled,
    mse,
    split,
    whole_numbers,
)
from polygrade.checks import Function

learning_curve = Function(
    "learning_curve",
    examples=[(*SMALL_SPLIT, 1, [3, 5]), (*SMALL_SPLIT[2:], *SMALL_SPLIT[:2], 0, [3, 2])],
    rtol=1e-6,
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
    """Whole numbers, repeated x and a single validation row"""
    whole = (*whole_numbers(rng, 12), *whole_numbers(rng, 5), 1, [3, 11])
    student.agrees([whole, (*split(rng, 9, 1), 2, [6])])


@learning_curve.mistake(
    "The training error covers all the training rows, even those this fit never saw. Which rows "
    "was it trained on?"
)
def training_error_on_all_rows(x_train, y_train, x_val, y_val, degree, sizes):
    models = [Polynomial.fit(x_train[:n], y_train[:n], degree) for n in sizes]
    return [mse(h, x_train, y_train) for h in models], [mse(h, x_val, y_val) for h in models]


@learning_curve.mistake(
    "The validation set is cut to n rows as well. If the exam changes with n, the marks cannot "
    "be compared."
)
def validation_set_cut_too(x_train, y_train, x_val, y_val, degree, sizes):
    return np.transpose(
        [both_errors(x_train[:n], y_train[:n], x_val[:n], y_val[:n], degree) for n in sizes]
    )


@learning_curve.mistake(
    "One model, fitted to all the training rows, serves every size. Each size needs its own fit."
)
def fits_once(x_train, y_train, x_val, y_val, degree, sizes):
    h = Polynomial.fit(x_train, y_train, degree)
    return [mse(h, x_train[:n], y_train[:n]) for n in sizes], [mse(h, x_val, y_val)] * len(sizes)


@learning_curve.mistake(
    "The validation rows take part in each fit. That is a leak, and it hides the very gap that "
    "a learning curve should show."
)
def fits_validation_rows_too(x_train, y_train, x_val, y_val, degree, sizes):
    def errors(x, y):
        model = fit_pooled(x, y, x_val, y_val, degree)
        return mse(model, x, y), mse(model, x_val, y_val)

    return np.transpose([errors(x_train[:n], y_train[:n]) for n in sizes])


@learning_curve.mistake("Each fit gets one row too many. How many rows does your slice hold?")
def one_row_too_many(x_train, y_train, x_val, y_val, degree, sizes):
    return np.transpose(
        [both_errors(x_train[: n + 1], y_train[: n + 1], x_val, y_val, degree) for n in sizes]
    )


@learning_curve.mistake("The two lists have changed places. Which one comes first?")
def lists_swapped(x_train, y_train, x_val, y_val, degree, sizes):
    return np.transpose(
        [both_errors(x_train[:n], y_train[:n], x_val, y_val, degree)[::-1] for n in sizes]
    )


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
