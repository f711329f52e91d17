"""An answer that is right on everyday input, but breaks its statement, always loses marks."""

import numpy as np
import pytest
from earning import shares
from numpy.polynomial import Polynomial

import solutions
from marking import marks, verdicts


def integer_powers(coeffs, points):
    if not points:
        raise ValueError
    x, y = np.array(points).T
    Phi = x[:, None] ** np.arange(len(coeffs))
    return round(float(np.mean((Phi.astype(float) @ coeffs - y) ** 2)), 4)


def integer_polyval(coeffs, points):
    if not points:
        raise ValueError
    x, y = np.array(points).T
    return round(np.mean((np.polyval(coeffs[::-1], x) - y) ** 2), 4)


def with_epsilon(epsilon):
    return lambda values: (values - np.mean(values)) / (np.std(values) + epsilon)


def held_out_with_epsilon(train, held_out):
    return (held_out - train.mean(axis=0)) / (train.std(axis=0) + 1e-8)


def stops_at_first_rise(x_train, y_train, x_val, y_val, x_test):
    best, last = None, np.inf
    for degree in range(1, 11):
        model = Polynomial.fit(x_train, y_train, degree)
        error = np.mean((model(x_val) - y_val) ** 2)
        if error > last:
            break
        best, last = model, error
    return best(x_test)


def stops_when_flat(Phi, y, rate, steps):
    theta = np.zeros(Phi.shape[1])
    for _ in range(steps):
        gradient = 2 / len(y) * Phi.T @ (Phi @ theta - y)
        if np.linalg.norm(gradient) < 1e-8:
            break
        theta -= rate * gradient
    return theta


def random_subsets(x_train, y_train, x_val, y_val, degree, sizes):
    rows = np.random.default_rng(0).permutation(len(x_train))
    return solutions.learning_curve(x_train[rows], y_train[rows], x_val, y_val, degree, sizes)


NAMED = {
    "integer powers": (2, "poly_mse", integer_powers, 0.9, "powers_overflow"),
    "integer polyval": (2, "poly_mse", integer_polyval, 0.9, "whole_numbers_overflow"),
    "sigma + 1e-8": (2, "standardize", with_epsilon(1e-8), 0.75, "guards_sigma"),
    "sigma + 1e-15": (2, "standardize", with_epsilon(1e-15), 0.75, "guards_sigma"),
    "held-out sigma + 1e-8": (5, "scale_held_out", held_out_with_epsilon, 0.75, "guards_sigma"),
    "flat gradient": (4, "gradient_descent", stops_when_flat, 0.75, "stops_before_a_small_step"),
    "first rise": (5, "predict_unseen", stops_at_first_rise, 0.6, "stops_at_first_dip"),
}


@pytest.mark.parametrize("name", NAMED)
def test_slip_costs_the_same_under_every_secret(name):
    *answer, share, mistake = NAMED[name]
    assert marks(*answer, secrets=6) == {(share, mistake)}


@pytest.mark.parametrize("places", [2, 3, 4, 6])
@pytest.mark.parametrize(
    ("level", "name"),
    [
        (2, "poly_value"),
        (2, "standardize"),
        (3, "interpolate"),
        (4, "fit_ridge"),
        (5, "k_fold_error"),
        (5, "validation_curve"),
    ],
)
def test_unrequested_rounding_costs_a_quarter(level, name, places):
    def answer(*arguments):
        return np.round(getattr(solutions, name)(*arguments), places)

    assert {share for share, _ in marks(level, name, answer, secrets=2)} == {0.75}


def test_random_subsets_keep_the_check_that_takes_every_row():
    assert shares(5, "learning_curve", random_subsets, secrets=4) == {0.2}


@pytest.mark.parametrize(("i", "j"), [(0, 1), (1, -1), (1, 2), (-2, -1), (0, 2)])
def test_two_equal_entries_do_not_make_a_row_constant(i, j):
    def answer(values):
        row, rounds = list(values), 0
        while len(set(row)) > 1 if len(row) < 4 else row[i] != row[j]:
            row, rounds = list(np.diff(row)), rounds + 1
        return rounds

    assert max(shares(1, "degree_from_table", answer, secrets=4)) < 1


def test_a_short_search_is_not_blamed_on_the_solver_alone():
    def answer(x_train, y_train, x_val, y_val, x_test):
        fits = [Polynomial.fit(x_train, y_train, degree) for degree in range(1, 7)]
        return min(fits, key=lambda fit: np.sum((fit(x_val) - y_val) ** 2))(x_test)

    (verdict,) = verdicts(5, "predict_unseen", answer)
    assert verdict.share < 1 and "your search" in verdict.message.lower()
