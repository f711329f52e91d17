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

fit_ridge = Function(
    "fit_ridge",
    examples=[
        (*LINE, 2.0),
        (*PARABOLA, 0.5),
        (*LINE, 0.0),
        (*SMALL_LINE, 0.3),
        (PARABOLA[0][:2] * 1.0, LINE[1][:2], 0.1),
    ],
    rtol=1e-6,
    atol=1e-7,
)


@fit_ridge.check()
def test_any_strength(student, rng):
    """λ from zero to large, and a tiny λ that matters because the features are tiny too"""
    strengths = (0.0, rng.uniform(0.01, 0.1), rng.uniform(2, 5), rng.uniform(200, 900))
    student.agrees((*noisy_problem(rng, 9, 3), lam) for lam in strengths)
    student.agrees([(*small_targets(rng), 0.1)])
    student.agrees((*tiny_problem(rng), lam) for lam in (0.0, 3e-20))


@fit_ridge.check()
def test_singular(student, rng):
    """More parameters than examples"""
    sizes = [(8, 9), (1, 2)]
    student.agrees((*noisy_problem(rng, *size), rng.uniform(0.02, 0.5)) for size in sizes)


@fit_ridge.check()
def test_whole_numbers(student, rng):
    """Whole numbers and repeated rows"""
    student.agrees([(*whole_problem(rng, 2), 3), (*whole_problem(rng, 1), rng.uniform(0.2, 0.8))])


@fit_ridge.check()
def test_other_features(student, rng):
    """A constant model, and features that are not powers"""
    problems = [noisy_problem(rng, 5, 0), general_problem(rng, 7, 4)]
    student.agrees((*problem, rng.uniform(2, 5)) for problem in problems)


def solve_with(Phi, y, penalty):
    return np.linalg.lstsq(Phi.T @ Phi + penalty, Phi.T @ y)[0]


@fit_ridge.mistake("λ has no effect: this is plain least squares.", credit=0.25)
def ignores_lambda(Phi, y, lam):
    return np.linalg.lstsq(Phi, y)[0]


@fit_ridge.mistake(
    "λ is added to every entry of ΦᵀΦ. Which entries of λI are not zero?", credit=0.5
)
def added_everywhere(Phi, y, lam):
    return solve_with(Phi, y, lam)


@fit_ridge.mistake(
    "The intercept escapes the penalty. In this version every parameter pays.", credit=0.75
)
def intercept_exempt(Phi, y, lam):
    return solve_with(Phi, y, np.diag([0] + [lam] * (Phi.shape[1] - 1)))


@fit_ridge.mistake(
    "λ is multiplied by the number of examples. This penalty is λ itself.", credit=0.75
)
def lambda_times_m(Phi, y, lam):
    return solve_with(Phi, y, len(y) * lam * np.eye(Phi.shape[1]))


@fit_ridge.mistake(
    "The penalty acts as λ². Extra rows of Φ get squared in ΦᵀΦ, if you use them.", credit=0.5
)
def lambda_squared(Phi, y, lam):
    return solve_with(Phi, y, lam**2 * np.eye(Phi.shape[1]))


@fit_ridge.mistake("The penalty is subtracted, which rewards large parameters.", credit=0.5)
def penalty_subtracted(Phi, y, lam):
    return solve_with(Phi, y, -lam * np.eye(Phi.shape[1]))


@fit_ridge.mistake("λ is divided by the number of examples. This penalty is λ itself.", credit=0.75)
def lambda_over_m(Phi, y, lam):
    return by_extra_rows(Phi, y, lam / len(y))


@fit_ridge.mistake(
    "The penalty acts as 2λ. The 2 from differentiating is on both terms, and cancels.", credit=0.75
)
def lambda_doubled(Phi, y, lam):
    return by_extra_rows(Phi, y, 2 * lam)


@fit_ridge.mistake("The penalty is always 1, whatever λ is.", credit=0.5)
def lambda_always_one(Phi, y, lam):
    return by_extra_rows(Phi, y, 1)


@fit_ridge.mistake(
    "λI is added to the inverse of ΦᵀΦ. It must be inside what you invert: check your brackets.",
    credit=0.25,
)
def added_after_inverting(Phi, y, lam):
    return np.linalg.lstsq(Phi, y)[0] + lam * Phi.T @ y


@fit_ridge.mistake(
    "For a Φ of whole numbers, ΦᵀΦ is an integer array, and adding λ in place cuts off its "
    "decimals."
)
def lambda_cut_off(Phi, y, lam):
    return by_extra_rows(Phi, y, int(lam) if Phi.dtype.kind == "i" else lam)


@fit_ridge.mistake("Your I has a row for each example. What size is ΦᵀΦ?", credit=0.5)
def identity_by_rows(Phi, y, lam):
    return solve_with(Phi, y, lam * np.eye(len(Phi)))


@fit_ridge.mistake("θ is right, but it stands in a column. The result must be 1-D.", credit=0.75)
def as_a_column(Phi, y, lam):
    return by_svd(Phi, y, lam)[:, None]


@fit_ridge.mistake(
    "The diagonal of ΦᵀΦ is multiplied by 1 + λ. The penalty adds the same λ to each entry.",
    credit=0.5,
)
def diagonal_scaled(Phi, y, lam):
    return solve_with(Phi, y, lam * np.diag(np.diag(Phi.T @ Phi)))


@fit_ridge.correct
def by_extra_rows(Phi, y, lam):
    n = Phi.shape[1]
    return np.linalg.lstsq(np.vstack([Phi, lam**0.5 * np.eye(n)]), np.r_[y, np.zeros(n)])[0]


@fit_ridge.correct
def by_svd(Phi, y, lam):
    U, s, Vt = np.linalg.svd(Phi, full_matrices=False)
    return Vt.T @ (s / (s**2 + lam) * (U.T @ y))


@fit_ridge.correct
def by_inverse(Phi, y, lam):
    gram = (Phi.T @ Phi).tolist()
    for j, row in enumerate(gram):
        row[j] += lam
    return list(np.linalg.inv(gram) @ Phi.T @ y)


catalogue_rounding(fit_ridge, by_svd, what="θ is")
