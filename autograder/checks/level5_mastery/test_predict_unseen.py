"""The capstone, judged on measurements that are in no student's files.

studies.csv holds three of NIST's Statistical Reference Datasets (doi:10.18434/T43G6C): Norris
(ozone monitors), Pontius (load cells) and Kirby2 (line widths), the last dealt into two halves.

Each row's role is fixed, because on so few rows a random split would sometimes fail a sound
procedure. So are x and the rows' order, which decide what a fragile solver or a k-fold split
does. The secret changes the unit of y and adds a straight line to it. That moves every value, but
no fit's residuals. Degrees above 6 miss Norris and Pontius, and degrees below 7 miss Kirby2, by
more than twice the allowance, so no fixed degree passes. In the second half of Kirby2 the
validation error rises from degree 4 to 5, so stopping at the first rise fails too.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial

from checks.level3_analysis.inputs import powers
from checks.level5_mastery.inputs import GOLDEN_STEP, both_errors, fit_pooled, mse, z_scores
from polygrade.checks import Function

ROWS = np.genfromtxt(
    Path(__file__).with_name("studies.csv"), delimiter=",", names=True, dtype=None, encoding="utf-8"
)
DEGREES = range(1, 11)
ALLOWANCE = 5


def example():
    x = np.linspace(-1, 1, 21)
    y = np.round(2 + x - 3 * x**3 + 0.2 * np.sin(50 * x**2), 2)
    held = np.arange(21) % 3 == 1
    return x[~held].round(1), y[~held], x[held].round(1), y[held], np.array([-0.95, 0.25, 0.95])


predict_unseen = Function("predict_unseen", examples=[example()], rtol=1e-5, form_only=True)


@cache
def rows_of(study, role):
    return ROWS[(ROWS["study"] == study) & (ROWS["role"] == role)]


@cache
def best_possible_error(study):
    """The RMS test error of the degree that hindsight would pick."""
    train, test = rows_of(study, "train"), rows_of(study, "test")
    errors = [both_errors(train["x"], train["y"], test["x"], test["y"], d)[1] for d in DEGREES]
    return np.sqrt(min(errors))


def shuffled(rows):
    return rows[np.argsort(GOLDEN_STEP * np.arange(len(rows)) % 1)]


def error_on(student, rng, study, test):
    """The student's RMS error on `test`, in the study's own units."""
    gain = rng.uniform(1.2, 1.22)
    train, val, test = map(shuffled, (rows_of(study, "train"), rows_of(study, "val"), test))
    # Uncentred, the normal equation of degree 10 can be singular in floats, even on scaled columns.
    middle = (train["x"].min() + train["x"].max()) / 2
    x_train, x_val, x_test = (rows["x"] - middle for rows in (train, val, test))
    line = Polynomial(rng.uniform(0.02, 0.05, 2) * train["y"].std() / [1, x_train.std()])
    y_train, y_val = gain * train["y"] + line(x_train), gain * val["y"] + line(x_val)
    predictions = student(x_train, y_train, x_val, y_val, x_test)
    return np.sqrt(np.mean(((predictions - line(x_test)) / gain - test["y"]) ** 2))


def demand_good_degree(student, rng, study, data):
    ratio = error_on(student, rng, study, rows_of(study, "test")) / best_possible_error(study)
    assert ratio <= ALLOWANCE, (
        f"On {data}, your RMS test error is {ratio:.3g} times that of the best degree. "
        f"Up to {ALLOWANCE} times passes."
    )


@predict_unseen.check()
def test_one_end_of_the_range(student, rng):
    """Predictions follow the data, even for three test points at one end of the range"""
    test = np.sort(rows_of("kirby2_a", "test"), order="x")
    error = error_on(student, rng, "kirby2_a", test[-3:])
    assert error <= test["y"].std() / 20, (
        "Your predictions are far from the measurements. Does the model bend with the data, and "
        "does x_test go through exactly the scaling that the training rows set?"
    )


@predict_unseen.check(weight=2)
def test_ozone_and_line_widths(student, rng):
    """A fitting degree for ozone monitors, and another for an electron microscope"""
    demand_good_degree(student, rng, "norris", "the ozone monitors")
    demand_good_degree(student, rng, "kirby2_a", "the electron microscope")


@predict_unseen.check(weight=2)
def test_load_cell_and_line_widths(student, rng):
    """A fitting degree for a load cell, and another for more microscope readings"""
    demand_good_degree(student, rng, "pontius", "the load cell")
    demand_good_degree(student, rng, "kirby2_b", "the electron microscope")


def best_degree(x_train, y_train, x_val, y_val, degrees=DEGREES):
    return min(degrees, key=lambda d: both_errors(x_train, y_train, x_val, y_val, d)[1])


@predict_unseen.mistake(
    "You predict with the highest degree every time. Does the training error choose, or do you "
    "keep the loop's last model and not its best?",
    credit=0.25,
)
def chooses_by_training_error(x_train, y_train, x_val, y_val, x_test):
    return Polynomial.fit(x_train, y_train, 10)(x_test)


@predict_unseen.mistake(
    "You end with degree 10 fitted to all the known rows. That happens when the rows that judge "
    "a degree also helped to fit it. Choose first, and pool the rows only afterwards.",
    credit=0.25,
)
def pools_before_choosing(x_train, y_train, x_val, y_val, x_test):
    return fit_pooled(x_train, y_train, x_val, y_val, 10)(x_test)


@predict_unseen.mistake(
    "x_test is standardised by its own μ and σ, so each prediction depends on which other "
    "points are asked about. The scaling is part of the fitted model.",
    credit=0.5,
)
def scales_test_rows_alone(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return Polynomial.fit(z_scores(x_train), y_train, degree)(z_scores(x_test))


@predict_unseen.mistake(
    "The model learned from standardised x, but x_test reaches it in the original units.",
    credit=0.5,
)
def leaves_test_rows_unscaled(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return Polynomial.fit(z_scores(x_train), y_train, degree)(x_test)


ONE_DEGREE_LESS = "You fit one degree less than the one that won. A position is not a degree."


@predict_unseen.mistake(ONE_DEGREE_LESS, credit=0.5)
def position_for_degree(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return Polynomial.fit(x_train, y_train, degree - 1)(x_test)


@predict_unseen.mistake(ONE_DEGREE_LESS, credit=0.5)
def position_for_degree_pooled(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return fit_pooled(x_train, y_train, x_val, y_val, degree - 1)(x_test)


SORTED = "The predictions are good, but they are in order of rising x. Keep the order of x_test."


@predict_unseen.mistake(SORTED, credit=0.75)
def sorts_test_rows(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return Polynomial.fit(x_train, y_train, degree)(np.sort(x_test))


@predict_unseen.mistake(SORTED, credit=0.75)
def sorts_test_rows_pooled(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return fit_pooled(x_train, y_train, x_val, y_val, degree)(np.sort(x_test))


@predict_unseen.mistake(
    "The .coef of Polynomial.fit belongs to a rescaled x. Call the fit itself.", credit=0.5
)
def rescaled_coefficients(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val)
    return Polynomial(Polynomial.fit(x_train, y_train, degree).coef)(x_test)


@predict_unseen.mistake(
    "The high degrees never win. Either your search stops short of degree 10, or it gives `lstsq` "
    "raw powers of large x, whose sizes differ so much that it drops the small ones.",
)
def high_degrees_never_win(x_train, y_train, x_val, y_val, x_test):
    models = [Polynomial(np.linalg.lstsq(powers(x_train, d), y_train)[0]) for d in DEGREES]
    return min(models, key=lambda model: mse(model, x_val, y_val))(x_test)


@predict_unseen.mistake(
    "The validation rows help to fit the very models that they then judge, so a high degree "
    "always wins. Choose first, and pool the rows only afterwards.",
    credit=0.25,
)
def judges_rows_that_it_fitted(x_train, y_train, x_val, y_val, x_test):
    models = [fit_pooled(x_train, y_train, x_val, y_val, degree) for degree in DEGREES]
    return min(models, key=lambda model: mse(model, x_val, y_val))(x_test)


FIRST_DIP = (
    "You stop as soon as the validation error rises. A real validation curve is bumpy, and may dip "
    "again."
)


def first_dip(*rows):
    errors = [both_errors(*rows, degree)[1] for degree in DEGREES]
    return next((d for d in DEGREES[:-1] if errors[d] > errors[d - 1]), DEGREES[-1])


@predict_unseen.mistake(FIRST_DIP)
def stops_at_first_dip(x_train, y_train, x_val, y_val, x_test):
    return Polynomial.fit(x_train, y_train, first_dip(x_train, y_train, x_val, y_val))(x_test)


@predict_unseen.mistake(FIRST_DIP)
def stops_at_first_dip_pooled(x_train, y_train, x_val, y_val, x_test):
    rows = x_train, y_train, x_val, y_val
    return fit_pooled(*rows, first_dip(*rows))(x_test)


TOO_FEW_DEGREES = "Your search ends at a low degree. Which degrees does the statement allow?"


@predict_unseen.mistake(TOO_FEW_DEGREES, credit=0.5)
def too_few_degrees(x_train, y_train, x_val, y_val, x_test):
    degree = best_degree(x_train, y_train, x_val, y_val, range(1, 6))
    return Polynomial.fit(x_train, y_train, degree)(x_test)


@predict_unseen.mistake(TOO_FEW_DEGREES, credit=0.5)
def too_few_degrees_pooled(x_train, y_train, x_val, y_val, x_test):
    rows = x_train, y_train, x_val, y_val
    return fit_pooled(*rows, best_degree(*rows, range(1, 6)))(x_test)


@predict_unseen.correct
def by_scaled_normal_equation_without_refit(x_train, y_train, x_val, y_val, x_test):
    def predict(x, degree):
        Phi, Phi_new = (
            np.vander((v - x_train.mean()) / x_train.std(), degree + 1) for v in (x_train, x)
        )
        return Phi_new @ np.linalg.solve(Phi.T @ Phi, Phi.T @ y_train)

    return predict(x_test, min(DEGREES, key=lambda d: np.mean((predict(x_val, d) - y_val) ** 2)))


@predict_unseen.correct
def by_standardising_each_power(x_train, y_train, x_val, y_val, x_test):
    def predict(x, degree):
        train, new = (v[:, None] ** np.arange(1, degree + 1) for v in (x_train, x))
        mu, sigma = train.mean(axis=0), train.std(axis=0)
        Phi, Phi_new = (np.insert((v - mu) / sigma, 0, 1, axis=1) for v in (train, new))
        return Phi_new @ np.linalg.inv(Phi.T @ Phi) @ Phi.T @ y_train

    return predict(x_test, min(DEGREES, key=lambda d: np.mean((predict(x_val, d) - y_val) ** 2)))


@predict_unseen.correct
def by_five_folds_and_one_standard_error(x_train, y_train, x_val, y_val, x_test):
    x, y = np.r_[x_train, x_val], np.r_[y_train, y_val]
    folds = [np.arange(len(x)) % 5 == fold for fold in range(5)]
    errors = np.array(
        [[both_errors(x[~f], y[~f], x[f], y[f], d)[1] for f in folds] for d in DEGREES]
    )
    means = errors.mean(axis=1)
    good_enough = means <= means.min() + errors[means.argmin()].std() / 5**0.5
    return Polynomial.fit(x, y, DEGREES[good_enough.argmax()])(x_test)


@predict_unseen.correct
def by_polyfit_within_a_tenth_of_the_best(x_train, y_train, x_val, y_val, x_test):
    models = [np.poly1d(np.polyfit(x_train, y_train, degree)) for degree in DEGREES]
    lowest = min(mse(model, x_val, y_val) for model in models)
    simplest = next(model for model in models if mse(model, x_val, y_val) <= 1.1 * lowest)
    return [simplest(x) for x in x_test]
