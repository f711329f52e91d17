import numpy as np

from polygrade.checks import Function

quadratic_features = Function(
    "quadratic_features",
    examples=[
        (np.array([2.0, -1.0]), np.array([3.0, 5.0])),
        (np.array([-4]), np.array([0.5])),
    ],
)


@quadratic_features.check()
def test_any_length(student, rng):
    """Two, six and nine examples"""
    student.agrees(tuple(rng.uniform(0.2, 5, (2, m))) for m in (2, 6, 9))


@quadratic_features.check()
def test_signs(student, rng):
    """Negative, zero and repeated values, and a single example"""
    a, b, c = rng.uniform(1.2, 5, 3)
    student.agrees(
        [
            (np.array([-a, 0, b, -a, -c]), np.array([c, -b, 0, c, -a])),
            (np.array([b]), np.array([-c])),
        ]
    )


@quadratic_features.check()
def test_whole_numbers(student, rng):
    """Whole numbers, alone and beside fractions"""
    whole, other = rng.integers(-40, 5000, (2, 4))
    fractions = rng.uniform(-3, 3, 4)
    student.agrees([(whole, other), (whole, fractions), (fractions, whole)])


@quadratic_features.mistake("The column of ones is missing, so the model has no intercept.")
def no_ones(x1, x2):
    return np.column_stack([x1, x2, x1**2, x2**2, x1 * x2])


@quadratic_features.mistake("The interaction is missing: one feature uses both inputs.")
def no_interaction(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1**2, x2**2])


@quadratic_features.mistake("The interaction sits between the squares. Here it comes last.")
def interaction_between_squares(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1**2, x1 * x2, x2**2])


@quadratic_features.mistake("The columns are grouped by input. Both plain inputs come first.")
def grouped_by_input(x1, x2):
    return np.column_stack([x1**0, x1, x1**2, x2, x2**2, x1 * x2])


@quadratic_features.mistake("The features are stacked as rows. Φ has a row per example.")
def transposed(x1, x2):
    return np.array([x1**0, x1, x2, x1**2, x2**2, x1 * x2])


@quadratic_features.mistake("The interaction is doubled. Any constant factor belongs in θ.")
def interaction_doubled(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1**2, x2**2, 2 * x1 * x2])


@quadratic_features.correct
def by_rows(x1, x2):
    return [[1, a, b, a * a, b * b, a * b] for a, b in zip(x1, x2, strict=True)]


@quadratic_features.correct
def by_exponents(x1, x2):
    return x1[:, None] ** [0, 1, 0, 2, 0, 1] * x2[:, None] ** [0, 0, 1, 0, 2, 1]


@quadratic_features.correct
def by_picking_columns(x1, x2):
    return np.polynomial.polynomial.polyvander2d(x1, x2, [2, 2])[:, [0, 3, 1, 6, 2, 4]]
