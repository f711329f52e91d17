import numpy as np

from checks.level4_synthesis.inputs import (
    LINE,
    PARABOLA,
    SMALL_LINE,
    general_problem,
    noisy_problem,
    small_targets,
    tiny_problem,
    whole_problem,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

fit_normal_equation = Function(
    "fit_normal_equation",
    examples=[LINE, PARABOLA, SMALL_LINE],
    rtol=1e-6,
    atol=1e-7,
)


@fit_normal_equation.check()
def test_low_degrees(student, rng):
    """Noisy data, degree 0 to 2"""
    student.agrees(noisy_problem(rng, 8, degree) for degree in (0, 1, 2))


@fit_normal_equation.check()
def test_high_degrees(student, rng):
    """Higher degrees, as many parameters as examples, and tiny features"""
    student.agrees(noisy_problem(rng, *size) for size in [(14, 6), (5, 4), (1, 0)])
    student.agrees([tiny_problem(rng), small_targets(rng)])


@fit_normal_equation.check()
def test_whole_numbers(student, rng):
    """Whole numbers and repeated rows"""
    student.agrees(whole_problem(rng, degree) for degree in (1, 3))


@fit_normal_equation.check()
def test_other_features(student, rng):
    """Features that are not powers, with no column of ones"""
    student.agrees(general_problem(rng, 9, columns) for columns in (1, 4))


@fit_normal_equation.mistake(
    "This is Φᵀy, the right side of the equation. Now solve for θ.", credit=0.25
)
def right_side_only(Phi, y):
    return Phi.T @ y


@fit_normal_equation.mistake(
    "This multiplies by ΦᵀΦ. To isolate θ you have to undo that matrix.", credit=0.25
)
def multiplied_not_solved(Phi, y):
    return Phi.T @ Phi @ Phi.T @ y


@fit_normal_equation.mistake(
    "1 / A and A ** -1 work entry by entry. They do not undo a matrix product.", credit=0.25
)
def entrywise_inverse(Phi, y):
    with np.errstate(all="ignore"):
        return 1 / (Phi.T @ Phi) @ Phi.T @ y


@fit_normal_equation.mistake("These are the predictions Φθ. Return the parameters.", credit=0.5)
def returns_predictions(Phi, y):
    return Phi @ np.linalg.lstsq(Phi, y)[0]


@fit_normal_equation.mistake(
    "θ is in reverse order. Entry j belongs to column j of Φ.", credit=0.75
)
def reversed_order(Phi, y):
    return np.linalg.lstsq(Phi, y)[0][::-1]


@fit_normal_equation.mistake(
    "This uses only the first few examples. Least squares uses them all.", credit=0.25
)
def first_rows_only(Phi, y):
    n = Phi.shape[1]
    return np.linalg.lstsq(Phi[:n], y[:n])[0]


@fit_normal_equation.mistake(
    "Φθ = y has no exact solution when there are more examples than parameters. Which square "
    "system does the statement give?",
    credit=0.25,
)
def solves_phi_itself(Phi, y):
    return np.linalg.solve(Phi, y)


@fit_normal_equation.mistake(
    "θ has one entry too many. Φ already has every column that the model needs.", credit=0.5
)
def adds_a_column_of_ones(Phi, y):
    return np.linalg.lstsq(np.insert(Phi, 0, 1, axis=1), y)[0]


@fit_normal_equation.mistake(
    "This matrix turns targets into θ, but it has not been applied to y.", credit=0.25
)
def y_left_out(Phi, y):
    return np.linalg.pinv(Phi)


@fit_normal_equation.mistake(
    "θ is right, but it stands in a column. The result must be 1-D.", credit=0.75
)
def as_a_column(Phi, y):
    return by_lstsq(Phi, y)[:, None]


WHOLE_TUPLE = "lstsq returns four things, and θ is only one of them."


@fit_normal_equation.mistake(WHOLE_TUPLE, credit=0.75)
def whole_tuple(Phi, y):
    return np.linalg.lstsq(Phi, y)


@fit_normal_equation.mistake(WHOLE_TUPLE, credit=0.75)
def whole_tuple_of_gram(Phi, y):
    return np.linalg.lstsq(Phi.T @ Phi, Phi.T @ y)


RIDGE = (
    "A small constant is added to the diagonal of ΦᵀΦ. That is ridge, which pulls θ towards 0. "
    "Independent columns need no such help."
)


def ridge(Phi, y, lam):
    return np.linalg.solve(Phi.T @ Phi + lam * np.eye(Phi.shape[1]), Phi.T @ y)


@fit_normal_equation.mistake(RIDGE, credit=0.75)
def small_ridge(Phi, y):
    return ridge(Phi, y, 1e-4)


@fit_normal_equation.mistake(RIDGE, credit=0.75)
def smaller_ridge(Phi, y):
    return ridge(Phi, y, 1e-6)


@fit_normal_equation.mistake(
    "Each parameter is fitted as if its column were the only one. The entries of ΦᵀΦ off the "
    "diagonal tie them together.",
    credit=0.25,
)
def one_column_at_a_time(Phi, y):
    return Phi.T @ y / np.diag(Phi.T @ Phi)


@fit_normal_equation.correct
def by_lstsq(Phi, y):
    return np.linalg.lstsq(Phi, y, rcond=None)[0]


@fit_normal_equation.correct
def by_inverse(Phi, y):
    return np.linalg.inv(Phi.T.dot(Phi)).dot(Phi.T).dot(y)


@fit_normal_equation.correct
def by_qr_and_back_substitution(Phi, y):
    Q, R = np.linalg.qr(Phi)
    theta = []
    for i in reversed(range(len(R))):
        theta.insert(0, (Q[:, i] @ y - np.dot(R[i, i + 1 :], theta)) / R[i, i])
    return theta


catalogue_rounding(fit_normal_equation, by_lstsq, what="θ is")
