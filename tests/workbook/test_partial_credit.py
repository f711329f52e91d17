"""A mark is fair to the slip, and the same under every secret."""

import numpy as np
import pytest
import scipy.linalg
from earning import shares
from numpy.polynomial import Polynomial

import solutions
from marking import marks, suite_of, verdicts
from polygrade.checks import Choice, Function
from polygrade.grader.judge.credit import share_of

LEVELS = range(1, 6)


def powers(x, degree):
    return np.asarray(x, dtype=float)[:, None] ** np.arange(degree + 1)


def on_raw_powers(solve):
    return lambda x, y, degree: solve(powers(x, degree), y)


def on_scaled_columns(solve):
    def answer(x, y, degree):
        lengths = np.linalg.norm(powers(x, degree), axis=0)
        return solve(powers(x, degree) / lengths, y) / lengths

    return answer


def by_pinv(Phi, y):
    return np.linalg.pinv(Phi) @ y


def by_lstsq(Phi, y):
    return np.linalg.lstsq(Phi, y, rcond=None)[0]


def by_qr(Phi, y):
    Q, R = np.linalg.qr(Phi)
    return np.linalg.solve(R, Q.T @ y)


def by_normal_equation(Phi, y):
    return np.linalg.solve(Phi.T @ Phi, Phi.T @ y)


def clamped(low, high):
    return lambda cars, new_cars: solutions.predict_mpg(cars, new_cars).clip(low, high)


def too_high(points):
    return np.polynomial.polynomial.polyfit(*zip(*points, strict=True), len(points))


def half_mse(coeffs, points):
    if not points:
        raise ValueError
    x, y = np.array(points, dtype=float).T
    return np.round(np.mean((Polynomial(coeffs)(x) - y) ** 2 / 2), 4)


def unsorted_eigenvalues(Phi):
    first, *_, last = np.repeat(np.linalg.eigvals(Phi.T @ Phi), 2)
    return first / last


def capstone(solve, degrees=range(1, 11), test_rows=np.asarray):
    def answer(x_train, y_train, x_val, y_val, x_test):
        models = [Polynomial(solve(x_train, y_train, degree)) for degree in degrees]
        return min(models, key=lambda h: np.mean((h(x_val) - y_val) ** 2))(test_rows(x_test))

    return answer


ANSWERS = {
    "ddof=1": (2, "standardize", lambda v: (v - np.mean(v)) / np.std(v, ddof=1), 0.75),
    "plain vander": (2, "design_matrix", lambda x, degree: np.vander(x, degree + 1), 0.5),
    "half the MSE": (2, "poly_mse", half_mse, 0.75),
    "degree too high": (3, "interpolate", too_high, 0.5),
    "unsorted eigenvalues": (3, "gram_condition", unsorted_eigenvalues, 0.5),
    "four decimals": (3, "gram_condition", lambda Phi: round(np.linalg.cond(Phi) ** 2, 4), 1),
    "no negative mpg": (4, "predict_mpg", clamped(0, None), 0.75),
    "mpg from 5 to 50": (4, "predict_mpg", clamped(5, 50), 0.667),
    "raw pinv": (5, "stable_fit", on_raw_powers(by_pinv), 0.2),
    "raw lstsq": (5, "stable_fit", on_raw_powers(by_lstsq), 0.2),
    "raw normal equation": (5, "stable_fit", on_raw_powers(by_normal_equation), 0.2),
    "scaled normal equation": (5, "stable_fit", on_scaled_columns(by_normal_equation), 0.2),
    "raw QR": (5, "stable_fit", on_raw_powers(by_qr), 1),
    "scaled pinv": (5, "stable_fit", on_scaled_columns(by_pinv), 1),
    "scaled lstsq": (5, "stable_fit", on_scaled_columns(by_lstsq), 1),
    "pivoted QR": (
        5,
        "stable_fit",
        on_raw_powers(lambda *a: scipy.linalg.lstsq(*a, lapack_driver="gelsy")[0]),
        1,
    ),
    "capstone by QR": (5, "predict_unseen", capstone(on_scaled_columns(by_qr)), 1),
    "capstone on raw powers": (5, "predict_unseen", capstone(on_raw_powers(by_lstsq)), 0.2),
    "capstone, low degrees and sorted": (
        5,
        "predict_unseen",
        capstone(on_scaled_columns(by_qr), range(1, 6), np.sort),
        0.2,
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_share_is_the_same_under_every_secret(name):
    *answer, share = ANSWERS[name]
    assert shares(*answer, secrets=12) == {share}


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("plain vander", "plain_vander"),
        ("degree too high", "degree_too_high_in_polyfit"),
        ("no negative mpg", "clamped_at_zero"),
        ("raw pinv", "lstsq_on_raw_powers"),
    ],
)
def test_slip_is_named(name, mistake):
    assert {found for _, found in marks(*ANSWERS[name][:3], secrets=3)} == {mistake}


def test_worked_number_with_one_slip_keeps_most():
    assert marks(2, "mse_by_hand", 1.75) == {(0.75, "half_the_mean")}


@pytest.mark.parametrize("level", LEVELS)
def test_credit_is_never_below_what_the_checks_give(level):
    """Or the same slip with another, which has no name, would earn more."""
    for name, exercise in suite_of(level).exercises.items():
        for mistake in exercise.mistakes.values():
            if isinstance(exercise, Choice):
                assert mistake.credit is None
            elif isinstance(exercise, Function) and mistake.credit is not None:
                (verdict,) = verdicts(level, name, mistake.answer)
                assert verdict.share == mistake.credit >= share_of(verdict.checks), mistake.hint
