import numpy as np
from numpy.polynomial import Polynomial

from checks.level5_mastery.inputs import (
    SMALL_SPLIT,
    both_errors,
    both_variances,
    errors_a_degree_lower,
    errors_of,
    fit_pooled,
    split,
    tiny_targets,
    whole_numbers,
    z_scores,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

validation_curve = Function(
    "validation_curve",
    examples=[(*SMALL_SPLIT, [0, 1, 2]), (*SMALL_SPLIT, [3, 1])],
    rtol=1e-6,
    atol=1e-15,
)


@validation_curve.check(weight=2)
def test_rising_degrees(student, rng):
    """Both errors for several degrees, with no help from the validation rows"""
    x, y, *_ = rows = split(rng, 16, 7)
    # Upside-down targets make the validation error rise at once, so stopping there always shows.
    student.agrees([(*rows, [1, 2, 3, 4]), (x, y, x[:9], 4 - y[:9], [0, 1, 2, 3])])


@validation_curve.check()
def test_any_degrees(student, rng):
    """Degrees in any order, from 0 up to a curve through every point"""
    student.agrees([(*split(rng, 20, 25), [7, 0, 3]), (*split(rng, 5, 4), [4, 2])])


@validation_curve.check()
def test_awkward_rows(student, rng):
    """Whole numbers, repeated x, tiny errors and a single validation row"""
    whole = (*whole_numbers(rng, 10), *whole_numbers(rng, 4), [2, 1])
    student.agrees([whole, (*split(rng, 8, 1), [2]), (*tiny_targets(*split(rng, 9, 5)), [1])])


def curve(x_train, y_train, x_val, y_val, degrees):
    return np.transpose([both_errors(x_train, y_train, x_val, y_val, d) for d in degrees])


@validation_curve.mistake(
    "The model is fitted to the training and validation rows together. That is a leak: rows "
    "that helped to fit a curve cannot judge it.",
    credit=0.25,
)
def fits_both_sets(x_train, y_train, x_val, y_val, degrees):
    models = [fit_pooled(x_train, y_train, x_val, y_val, degree) for degree in degrees]
    return errors_of(models, x_train, y_train, x_val, y_val)


@validation_curve.mistake(
    "A second model is fitted to the validation rows, so its error is one more training error. "
    "How many fits does one degree need?",
    credit=0.25,
)
def refits_on_validation(x_train, y_train, x_val, y_val, degrees):
    def fitted_error(x, y, degree):
        Phi = np.vander(x, degree + 1)
        return np.mean((Phi @ np.linalg.lstsq(Phi, y)[0] - y) ** 2)

    sets = [(x_train, y_train), (x_val, y_val)]
    return [[fitted_error(x, y, degree) for degree in degrees] for x, y in sets]


@validation_curve.mistake(
    "The validation x are standardised by their own μ and σ, so the curve is read at the wrong "
    "places. The scaling is part of the fitted model.",
    credit=0.5,
)
def validation_scaled_alone(x_train, y_train, x_val, y_val, degrees):
    return curve(z_scores(x_train), y_train, (x_val - x_val.mean()) / x_val.std(), y_val, degrees)


@validation_curve.mistake("The two lists have changed places. Which one comes first?", credit=0.75)
def lists_swapped(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, degrees)[::-1]


@validation_curve.mistake(
    "These are roots of mean squared errors. No root is asked for.", credit=0.5
)
def root_of_mse(x_train, y_train, x_val, y_val, degrees):
    return np.sqrt(curve(x_train, y_train, x_val, y_val, degrees))


@validation_curve.mistake(
    "These are sums of squared errors, which cannot be compared between sets of different sizes.",
    credit=0.5,
)
def sum_for_mean(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, degrees) * [[len(x_train)], [len(x_val)]]


@validation_curve.mistake(
    "You fit degrees 0, 1, 2, … whatever `degrees` holds. A position in the list is not a degree.",
    credit=0.5,
)
def position_for_degree(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, range(len(degrees)))


@validation_curve.mistake(
    "You fit degrees 1, 2, 3, … whatever `degrees` holds. They can be any list.", credit=0.5
)
def counts_from_one(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, range(1, len(degrees) + 1))


@validation_curve.mistake(
    "The errors are in order of rising degree. Keep the order of `degrees`.", credit=0.75
)
def degrees_sorted(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, sorted(degrees))


@validation_curve.mistake(
    "Each fit is one degree too low. Degree d has d + 1 coefficients.", credit=0.5
)
def degree_too_low(x_train, y_train, x_val, y_val, degrees):
    return np.transpose([errors_a_degree_lower(x_train, y_train, x_val, y_val, d) for d in degrees])


@validation_curve.mistake(
    "The fit and the evaluation disagree on which coefficient comes first.", credit=0.5
)
def coefficients_reversed(x_train, y_train, x_val, y_val, degrees):
    models = [Polynomial(np.polyfit(x_train, y_train, degree)) for degree in degrees]
    return errors_of(models, x_train, y_train, x_val, y_val)


@validation_curve.mistake(
    "The .coef of Polynomial.fit belongs to a rescaled x. Call the fit itself.", credit=0.5
)
def rescaled_coefficients(x_train, y_train, x_val, y_val, degrees):
    models = [Polynomial(Polynomial.fit(x_train, y_train, degree).coef) for degree in degrees]
    return errors_of(models, x_train, y_train, x_val, y_val)


@validation_curve.mistake(
    "The model learned from standardised x, but the validation x reach it unscaled.", credit=0.5
)
def validation_unscaled(x_train, y_train, x_val, y_val, degrees):
    return curve(z_scores(x_train), y_train, x_val, y_val, degrees)


@validation_curve.mistake(
    "Both lists hold the training error. The validation rows are never used.", credit=0.25
)
def training_error_twice(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_train, y_train, degrees)


@validation_curve.mistake(
    "The validation errors are divided by the number of training rows. Each set has its own size.",
    credit=0.75,
)
def divides_by_training_count(x_train, y_train, x_val, y_val, degrees):
    return sum_for_mean(x_train, y_train, x_val, y_val, degrees) / len(x_train)


@validation_curve.mistake(
    "These are half the MSEs. Some courses halve their cost; the MSE itself has no ½.", credit=0.75
)
def half_the_mean(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, degrees) / 2


@validation_curve.mistake(
    "This is a list of pairs. The result is a pair of lists: all the training errors, then all "
    "the validation errors.",
    credit=0.75,
)
def list_of_pairs(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, degrees).T


@validation_curve.mistake(
    "Both results hold all the errors, mixed. `a = b = []` makes one list with two names.",
    credit=0.5,
)
def one_list_twice(x_train, y_train, x_val, y_val, degrees):
    return [curve(x_train, y_train, x_val, y_val, degrees).T.ravel()] * 2


@validation_curve.mistake(
    "Only the first degree is tried. Is your `return` inside the loop?", credit=0.5
)
def returns_inside_loop(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, degrees[:1])


@validation_curve.mistake(
    "The errors have lost their decimals. An array made like `degrees` holds only integers, and "
    "`int` and `//` cut decimals off too.",
    credit=0.5,
)
def decimals_cut_off(x_train, y_train, x_val, y_val, degrees):
    return np.trunc(curve(x_train, y_train, x_val, y_val, degrees).round(9))


@validation_curve.mistake(
    "Each fit above degree 0 is one degree too low. Degree d has d + 1 coefficients.", credit=0.5
)
def degree_too_low_above_zero(x_train, y_train, x_val, y_val, degrees):
    return curve(x_train, y_train, x_val, y_val, [max(degree - 1, 0) for degree in degrees])


@validation_curve.mistake(
    "These are variances of the misses, which forgive a curve that is too high everywhere.",
    credit=0.5,
)
def variance_for_mse(x_train, y_train, x_val, y_val, degrees):
    return np.transpose([both_variances(x_train, y_train, x_val, y_val, d) for d in degrees])


@validation_curve.correct
def by_polyfit(x_train, y_train, x_val, y_val, degrees):
    fits = [np.polyfit(x_train, y_train, degree) for degree in degrees]
    sets = [(x_train, y_train), (x_val, y_val)]
    return np.array([[np.mean((np.polyval(p, x) - y) ** 2) for p in fits] for x, y in sets])


@validation_curve.correct
def by_scaled_normal_equation(x_train, y_train, x_val, y_val, degrees):
    errors = [], []
    for degree in degrees:
        Phi, Phi_val = (
            np.vander((x - x_train.mean()) / x_train.std(), degree + 1) for x in (x_train, x_val)
        )
        theta = np.linalg.inv(Phi.T @ Phi) @ Phi.T @ y_train
        errors[0].append(np.mean((Phi @ theta - y_train) ** 2))
        errors[1].append(np.mean((Phi_val @ theta - y_val) ** 2))
    return errors


@validation_curve.correct
def by_loops(x_train, y_train, x_val, y_val, degrees):
    def error(model, xs, ys):
        return sum((model(x) - y) ** 2 for x, y in zip(xs, ys, strict=True)) / len(xs)

    models = [Polynomial.fit(x_train, y_train, degree).convert() for degree in degrees]
    pairs = [(error(h, x_train, y_train), error(h, x_val, y_val)) for h in models]
    return tuple(zip(*pairs, strict=True))


catalogue_rounding(validation_curve, curve, what="The errors are")
