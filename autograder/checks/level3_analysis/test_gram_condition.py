import numpy as np

from checks.level3_analysis.inputs import powers, spread_out
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

gram_condition = Function(
    "gram_condition",
    examples=[
        (np.array([[1.0, -3.0], [1.0, 3.0]]),),
        (np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]),),
        (powers(np.array([-1.0, 0.0, 0.5, 2.0]), 2),),
        (np.array([[1.0, -1.15], [1.0, 1.15]]),),
    ],
    rtol=1e-4,
)


def agrees(student, rng, matrices):
    """With two lines whose eigenvalues come in opposite orders, and whose ratio has four decimals.

    Otherwise chance would decide what an answer loses by trusting that order, or by rounding.
    """
    x = np.sqrt(rng.integers(1100, 1900) / 1000 + 0.0005) * np.array([-1, 1])
    student.agrees((Phi,) for Phi in [*matrices, powers(x, 1), powers(1 / x, 1)])


@gram_condition.check()
def test_low_degrees(student, rng):
    """Design matrices of degree 0 to 2"""
    agrees(student, rng, [powers(spread_out(rng, 6, -1, 3), degree) for degree in (0, 1, 2)])


@gram_condition.check()
def test_high_degrees(student, rng):
    """Higher degrees, where the number is large"""
    lower = [powers(spread_out(rng, 12, 0, 2), degree) for degree in (3, 4)]
    agrees(student, rng, [*lower, powers(spread_out(rng, 16), 8)])


@gram_condition.check()
def test_square_and_repeated(student, rng):
    """Square matrices, whole numbers and repeated rows"""
    whole = rng.choice(np.arange(-4, 6), 4, replace=False)
    repeated = powers(whole[[0, 1, 0, 2]], 1)
    agrees(student, rng, [powers(spread_out(rng, 4), 3), powers(whole, 2), repeated])


@gram_condition.check()
def test_other_features(student, rng):
    """Columns that are not powers, large and small"""
    agrees(student, rng, [scale * rng.normal(size=(9, 3)) for scale in (1e-12, 1, 1e6)])


@gram_condition.mistake(
    "This is the condition number of Φ itself. The question is about ΦᵀΦ.", credit=0.25
)
def condition_of_phi(Phi):
    return np.linalg.cond(Phi)


@gram_condition.mistake(
    "The ratio is upside down. A condition number is never below 1.", credit=0.5
)
def ratio_upside_down(Phi):
    return 1 / np.linalg.cond(Phi.T @ Phi)


@gram_condition.mistake(
    "This squares once too often. Forming ΦᵀΦ already squares the stretches.", credit=0.5
)
def squared_twice(Phi):
    return np.linalg.cond(Phi.T @ Phi) ** 2


@gram_condition.mistake(
    "This uses the Frobenius norm, np.linalg.norm's default, not the 2-norm.", credit=0.5
)
def frobenius_norm(Phi):
    return np.linalg.cond(Phi.T @ Phi, "fro")


@gram_condition.mistake(
    "This uses the 1-norm or the ∞-norm. The problem asks for the 2-norm.", credit=0.5
)
def one_norm(Phi):
    return np.linalg.cond(Phi.T @ Phi, 1)


@gram_condition.mistake(
    "This is only the largest stretch. Compare it with the smallest.", credit=0.25
)
def largest_stretch_only(Phi):
    return np.linalg.norm(Phi.T @ Phi, 2)


@gram_condition.mistake(
    "The diagonal shows the columns' sizes, but not how alike the columns are.", credit=0.25
)
def diagonal_ratio(Phi):
    diagonal = np.diag(Phi.T @ Phi)
    return diagonal.max() / diagonal.min()


UNSORTED = (
    "You take the first and last eigenvalues for the extremes, but they come in no set order."
)


@gram_condition.mistake(UNSORTED, credit=0.5)
def first_over_last(Phi):
    eigenvalues = np.linalg.eigvals(Phi.T @ Phi)
    return eigenvalues[0] / eigenvalues[-1]


@gram_condition.mistake(UNSORTED, credit=0.5)
def last_over_first(Phi):
    return 1 / first_over_last(Phi)


@gram_condition.mistake(
    "This is ΦΦᵀ, which has a row for each example and is singular when m > n. Check the shape "
    "of your product.",
    credit=0.25,
)
def product_reversed(Phi):
    return np.linalg.cond(Phi @ Phi.T)


@gram_condition.mistake(
    "This compares the largest and smallest entries of ΦᵀΦ. Its singular values are other numbers."
)
def entries_for_stretches(Phi):
    gram = Phi.T @ Phi
    return gram.max() / gram.min()


@gram_condition.mistake(
    "You divide by the second largest stretch. That is the smallest only when Φ has two columns.",
    credit=0.5,
)
def second_for_smallest(Phi):
    stretches = np.linalg.svd(Phi.T @ Phi, compute_uv=False)[:2]
    return stretches[0] / stretches[-1]


@gram_condition.correct
def by_cond(Phi):
    return np.linalg.cond(Phi.T @ Phi)


@gram_condition.correct
def by_eigenvalues(Phi):
    columns = list(zip(*Phi.tolist(), strict=True))
    eigenvalues = np.linalg.eigvals([[np.dot(a, b) for a in columns] for b in columns])
    return max(eigenvalues) / min(eigenvalues)


@gram_condition.correct
def by_norms(Phi):
    gram = np.einsum("ij,ik->jk", Phi, Phi)
    return float(np.linalg.norm(gram, 2) * np.linalg.norm(np.linalg.inv(gram), 2))


catalogue_rounding(gram_condition, by_cond, (2, 3))
