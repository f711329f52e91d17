import numpy as np

from checks.level4_synthesis.inputs import (
    LINE,
    PARABOLA,
    SMALL_LINE,
    general_problem,
    noisy_problem,
    small_targets,
    whole_problem,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

free_intercept = Function(
    "fit_ridge_free_intercept",
    examples=[(*LINE, 3.0), (*PARABOLA, 0.5), (*LINE, 0.0), (*SMALL_LINE, 0.3)],
    rtol=1e-6,
    atol=1e-7,
)


@free_intercept.check()
def test_any_strength(student, rng):
    """λ from zero to large, and a tiny λ that matters because the features are small"""
    strengths = (0.0, rng.uniform(0.01, 0.1), rng.uniform(200, 900))
    student.agrees((*noisy_problem(rng, 9, 3), lam) for lam in strengths)
    student.agrees([(*small_targets(rng), 0.1)])
    Phi, y = noisy_problem(rng, 7, 1)
    student.agrees((Phi * [1, 1e-4], y, lam) for lam in (0.0, 5e-9))


@free_intercept.check()
def test_extreme_sizes(student, rng):
    """A constant model, a single example, and more parameters than examples"""
    sizes = [(5, 0), (1, 2), (6, 8)]
    student.agrees((*noisy_problem(rng, *size), rng.uniform(0.1, 0.6)) for size in sizes)


@free_intercept.check()
def test_other_features(student, rng):
    """Whole numbers, and features that are not powers"""
    Phi, y = general_problem(rng, 8, 4)
    Phi[:, 0] = 1
    student.agrees([(*whole_problem(rng, 2), rng.uniform(0.2, 0.8)), (Phi, y + 100, 4)])


def ridge(Phi, y, penalties):
    return np.linalg.lstsq(Phi.T @ Phi + np.diag(penalties), Phi.T @ y)[0]


@free_intercept.mistake(
    "The intercept is still penalised: this is the ridge of the last problem.", credit=0.25
)
def intercept_penalised(Phi, y, lam):
    return ridge(Phi, y, [lam] * Phi.shape[1])


@free_intercept.mistake("The last parameter is exempt. The intercept is the first.", credit=0.5)
def last_exempt(Phi, y, lam):
    return ridge(Phi, y, [lam] * (Phi.shape[1] - 1) + [0])


@free_intercept.mistake(
    "θ₀ is the mean of y only when the other columns have mean zero. Let the fit find it.",
    credit=0.5,
)
def intercept_is_the_mean(Phi, y, lam):
    return np.r_[y.mean(), ridge(Phi, y, [0] + [lam] * (Phi.shape[1] - 1))[1:]]


@free_intercept.mistake(
    "Centring y is not enough: the other columns have means of their own.", credit=0.5
)
def only_y_centred(Phi, y, lam):
    return np.r_[y.mean(), ridge(Phi[:, 1:], y - y.mean(), [lam] * (Phi.shape[1] - 1))]


@free_intercept.mistake(
    "θ₀ comes from one fit and the rest from another. They have to be found together.", credit=0.25
)
def intercept_from_plain_fit(Phi, y, lam):
    return np.r_[np.linalg.lstsq(Phi, y)[0][0], ridge(Phi, y, [lam] * Phi.shape[1])[1:]]


@free_intercept.mistake(
    "The other parameters come from a fit that penalised θ₀, and θ₀ is then replaced by the mean "
    "of y. They have to be found together.",
    credit=0.25,
)
def ridge_then_the_mean(Phi, y, lam):
    return np.r_[y.mean(), intercept_penalised(Phi, y, lam)[1:]]


@free_intercept.mistake("θ₁ is exempt, and θ₀ still pays. Positions start at 0.", credit=0.5)
def second_exempt(Phi, y, lam):
    penalties = np.full(Phi.shape[1], float(lam))
    penalties[1] = 0
    return ridge(Phi, y, penalties)


@free_intercept.mistake(
    "Only the intercept is penalised. It is the one parameter that should go free.", credit=0.25
)
def only_intercept_penalised(Phi, y, lam):
    return ridge(Phi, y, [lam] + [0] * (Phi.shape[1] - 1))


@free_intercept.mistake(
    "You clear the corner of the whole matrix, which wipes out an entry of ΦᵀΦ as well as the "
    "penalty.",
    credit=0.5,
)
def corner_of_the_sum(Phi, y, lam):
    matrix = Phi.T @ Phi + lam * np.eye(Phi.shape[1])
    matrix[0, 0] = 0
    return np.linalg.solve(matrix, Phi.T @ y)


@free_intercept.mistake(
    "The penalties are added to every row of ΦᵀΦ, as a 1-D array would be. They belong on the "
    "diagonal.",
    credit=0.5,
)
def added_to_every_row(Phi, y, lam):
    return np.linalg.lstsq(Phi.T @ Phi + lam * (np.arange(Phi.shape[1]) > 0), Phi.T @ y)[0]


@free_intercept.mistake(
    "The penalty acts as 2λ. The 2 from differentiating is on both terms, and cancels.", credit=0.75
)
def lambda_doubled(Phi, y, lam):
    return by_extra_rows(Phi, y, 2 * lam)


@free_intercept.mistake(
    "λ is multiplied by the number of examples. This cost is a sum of squares, not a mean.",
    credit=0.75,
)
def lambda_times_m(Phi, y, lam):
    return by_extra_rows(Phi, y, len(y) * lam)


@free_intercept.mistake(
    "The penalty acts as λ². Extra rows of Φ get squared in ΦᵀΦ, if you use them.", credit=0.5
)
def lambda_squared(Phi, y, lam):
    return by_extra_rows(Phi, y, lam**2)


@free_intercept.mistake(
    "For a Φ of whole numbers, λ loses its decimals. Is the array that you put it in made of "
    "integers?",
    credit=0.75,
)
def lambda_cut_off(Phi, y, lam):
    return by_extra_rows(Phi, y, int(lam) if Phi.dtype.kind == "i" else lam)


@free_intercept.mistake("θ₁ onward are right, but θ₀ is missing from the result.", credit=0.5)
def intercept_left_out(Phi, y, lam):
    return by_extra_rows(Phi, y, lam)[1:]


@free_intercept.mistake(
    "The fit is made without the column of ones, and θ₀ is 0. Free means unpenalised, not absent.",
    credit=0.25,
)
def intercept_dropped(Phi, y, lam):
    return np.r_[0, ridge(Phi[:, 1:], y, [lam] * (Phi.shape[1] - 1))]


@free_intercept.mistake("λ has no effect: this is plain least squares.")
def ignores_lambda(Phi, y, lam):
    return np.linalg.lstsq(Phi, y)[0]


@free_intercept.mistake(
    "λ is added to a whole block of ΦᵀΦ. Which entries of that block does the penalty touch?",
    credit=0.5,
)
def added_to_the_block(Phi, y, lam):
    pays = np.arange(Phi.shape[1]) > 0
    return np.linalg.lstsq(Phi.T @ Phi + lam * np.outer(pays, pays), Phi.T @ y)[0]


@free_intercept.mistake(
    "λ is divided by the number of examples. This penalty is λ itself.", credit=0.75
)
def lambda_over_m(Phi, y, lam):
    return by_extra_rows(Phi, y, lam / len(y))


@free_intercept.mistake(
    "θ is right, but it stands in a column. The result must be 1-D.", credit=0.75
)
def as_a_column(Phi, y, lam):
    return by_centring(Phi, y, lam)[:, None]


@free_intercept.mistake(
    "θ₁ escapes the penalty along with θ₀. Only the intercept goes free.", credit=0.5
)
def first_two_exempt(Phi, y, lam):
    return ridge(Phi, y, lam * (np.arange(Phi.shape[1]) > 1))


@free_intercept.correct
def by_centring(Phi, y, lam):
    means = Phi[:, 1:].mean(axis=0)
    X = Phi[:, 1:] - means
    rest = np.linalg.solve(X.T @ X + lam * np.eye(len(means)), X.T @ (y - y.mean()))
    return [y.mean() - means @ rest, *rest]


@free_intercept.correct
def by_extra_rows(Phi, y, lam):
    rows = lam**0.5 * np.eye(Phi.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([Phi, rows]), np.r_[y, np.zeros(len(rows))])[0]


@free_intercept.correct
def by_inverse(Phi, y, lam):
    gram = (Phi.T @ Phi).astype(float)
    for j in range(1, len(gram)):
        gram[j, j] += lam
    return np.linalg.inv(gram) @ Phi.T @ y


catalogue_rounding(free_intercept, by_centring, what="θ is")
