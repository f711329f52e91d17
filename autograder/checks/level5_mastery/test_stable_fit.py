import json
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial

from checks.level3_analysis.inputs import powers
from checks.level5_mastery.inputs import sample
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

NIST = Path(__file__).parents[3] / "exercises" / "data" / "nist"
X, Y = np.loadtxt(NIST / "filip.csv", delimiter=",", skiprows=1, unpack=True)
CERTIFIED = np.array(
    json.loads((NIST / "certified.json").read_text())["filip"]["coefficients"], dtype=float
)

stable_fit = Function(
    "stable_fit",
    examples=[
        (np.array([1.0, 2.0, 3.0]), np.array([2.0, 3.0, 6.0]), 2),
        (np.array([4.0, 0.0, 1.0, 7.0]), np.array([9.0, 2.0, 3.0, 12.0]), 1),
        (X, Y, 10),
    ],
    rtol=1e-6,
    atol=0.0,
    resembles=1e-2,
)


def demand_digits(wanted, got, expected, data):
    worst = np.max(np.abs(np.asarray(got, dtype=float) / expected - 1))
    digits = max(0.0, -np.log10(worst + 1e-16)) if np.isfinite(worst) else 0.0
    assert digits >= wanted, (
        f"On {data}, your worst coefficient has {np.floor(10 * digits) / 10} correct digits, and "
        f"needs {wanted}."
    )


def demand_disguised_filip(student, rng):
    """Filip in other units and tilted: as hard as ever, with an answer nobody has memorised.

    Two digits of slack keep this from failing any method that gives six on Filip itself.
    The secret changes only y. What a method loses is settled by x, down to its order and its last
    bits, and with x a few percent smaller pinv would no longer drop a direction.
    """
    stretch, gain = -0.99, rng.uniform(2, 5)
    lift, tilt = gain * rng.uniform(0.09, 0.11, 2)
    x, y = stretch * X[::-1], (gain * Y + lift + tilt * X / 10)[::-1]
    expected = (gain * CERTIFIED + np.r_[lift, tilt / 10, [0] * 9]) / stretch ** np.arange(11)
    demand_digits(4, student(x, y, 10), expected, "Filip's data in other units")


@stable_fit.check()
def test_gentle_data(student, rng):
    """Gentle data, degrees 0 to 4, in ordinary and in tiny units"""

    def case(m, degree):
        x, noise = sample(rng, m, -1.0, 2.0)
        coeffs = rng.choice([-1, 1], degree + 1) * rng.uniform(2, 5, degree + 1)
        return x, Polynomial(coeffs)(x) + noise / 20, degree

    x, y, _ = case(6, 1)
    repeated = np.r_[x, x[:2]], np.r_[y, y[:2] + 0.1], 1
    student.agrees([case(4, 0), repeated, case(3, 2), case(12, 4), (x, 1e-15 * y, 1)])


@stable_fit.check(weight=2)
def test_disguised_filip(student, rng):
    """Filip's data in other units, to 4 digits"""
    demand_disguised_filip(student, rng)


@stable_fit.check(weight=2)
def test_filip(student, rng):
    """Filip's data to 6 digits, by a method that works on other data too"""
    demand_digits(6, student(X, Y, 10), CERTIFIED, "Filip's data")
    demand_disguised_filip(student, rng)


@stable_fit.mistake(
    "This is `lstsq` or `pinv` on raw powers. The columns differ so much in size that it takes "
    "one direction for rounding noise and silently drops it."
)
def lstsq_on_raw_powers(x, y, degree):
    return np.linalg.lstsq(powers(x, degree), y)[0]


@stable_fit.mistake("The digits are there, but the highest power comes first.", credit=0.75)
def highest_power_first(x, y, degree):
    return Polynomial.fit(x, y, degree).convert().coef[::-1]


@stable_fit.mistake(
    "These coefficients belong to x mapped onto [−1, 1]. They must be turned back into powers "
    "of x itself.",
    credit=0.25,
)
def left_in_the_window(x, y, degree):
    return Polynomial.fit(x, y, degree).coef


@stable_fit.mistake(
    "These coefficients belong to the standardised x. They must be turned back into powers of "
    "x itself.",
    credit=0.25,
)
def left_standardised(x, y, degree):
    return np.polyfit((x - x.mean()) / x.std(), y, degree)[::-1]


@stable_fit.mistake(
    "You divided each column by its length, which multiplied its coefficient by the same number. "
    "That is still to be undone.",
    credit=0.5,
)
def column_scaling_not_undone(x, y, degree):
    Phi = np.vander(x, degree + 1, increasing=True)
    return Polynomial.fit(x, y, degree).convert().coef * np.linalg.norm(Phi, axis=0)


@stable_fit.mistake("These are Filip's certified values, whatever the data. They must be computed.")
def recites_filip(x, y, degree):
    return CERTIFIED


@stable_fit.mistake(
    "Scaling a column down makes its coefficient larger, and you then enlarge it again. Undo it "
    "the other way.",
    credit=0.5,
)
def column_scaling_done_twice(x, y, degree):
    return column_scaling_not_undone(x, y, degree) * np.linalg.norm(powers(x, degree), axis=0)


@stable_fit.mistake(
    "These coefficients belong to powers of x − μ. Undoing a shift mixes them: expand each power.",
    credit=0.25,
)
def shift_not_undone(x, y, degree):
    return left_standardised(x, y, degree) / x.std() ** np.arange(degree + 1)


@stable_fit.mistake(
    "You undo the shift in the wrong direction. Check the sign of μ where you expand.", credit=0.5
)
def shift_has_wrong_sign(x, y, degree):
    return Polynomial(shift_not_undone(x, y, degree))(Polynomial([x.mean(), 1])).coef


SQUARES_THE_CONDITION = (
    "Gentle data work, but Filip's leave no correct digit, as when ΦᵀΦ is formed from powers of x "
    "itself. That squares a condition number that is already huge, with scaled columns or without."
)


@stable_fit.mistake(SQUARES_THE_CONDITION)
def normal_equation(x, y, degree):
    Phi = powers(x, degree)
    return np.linalg.solve(Phi.T @ Phi, Phi.T @ y)


@stable_fit.correct
def by_qr_on_scaled_columns(x, y, degree):
    Phi = np.vander(x, degree + 1, increasing=True)
    lengths = np.linalg.norm(Phi, axis=0)
    Q, R = np.linalg.qr(Phi / lengths)
    return np.linalg.solve(R, Q.T @ y) / lengths


@stable_fit.correct
def by_converting_from_the_window(x, y, degree):
    return Polynomial.fit(x, y, degree).convert().coef


@stable_fit.correct
def by_polyfit(x, y, degree):
    return np.polyfit(x, y, degree)[::-1].tolist()


@stable_fit.correct
def by_normal_equation_on_centred_x(x, y, degree):
    Z = np.vander((x - x.mean()) / x.std(), degree + 1, increasing=True)
    in_z = Polynomial(np.linalg.solve(Z.T @ Z, Z.T @ y))
    return in_z(Polynomial([-x.mean(), 1]) / x.std()).coef


catalogue_rounding(stable_fit, by_converting_from_the_window, (4, 6, 8, 10), "The coefficients are")
