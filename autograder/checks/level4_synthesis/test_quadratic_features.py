import numpy as np

from checks.rounding import catalogue_rounding
from polygrade.checks import Function

quadratic_features = Function(
    "quadratic_features",
    examples=[
        (np.array([2.0, -1.0]), np.array([3.0, 5.0])),
        (np.array([-4]), np.array([0.5])),
        (np.array([1.2347, 3.0]), np.array([0.7, -2.0])),
    ],
    atol=0.0,
)


@quadratic_features.check()
def test_any_length(student, rng):
    """Two, six and nine examples"""
    student.agrees(tuple(rng.uniform(0.2, 5, (2, m))) for m in (2, 6, 9))


@quadratic_features.check()
def test_signs(student, rng):
    """Negative, zero, tiny and repeated values, and a single example"""
    a, b, c = rng.uniform(1.2, 5, 3)
    student.agrees(
        [
            (np.array([-a, 0, b, -a, -c]), np.array([c, -b, 0, c, -a])),
            (np.array([b]), np.array([-c])),
            (1e-8 * np.array([a, -b]), 1e8 * np.array([b, c])),
        ]
    )


@quadratic_features.check()
def test_whole_numbers(student, rng):
    """Whole numbers, alone and beside fractions"""
    whole, other = rng.integers(3, 5000, (2, 4)) * [1, -1, 1, 1]
    fractions = rng.integers(-3, 3, 4) + rng.uniform(0.1, 0.9, 4)
    student.agrees([(whole, other), (whole, fractions), (fractions, whole)])


@quadratic_features.mistake(
    "The column of ones is missing, so the model has no intercept.", credit=0.5
)
def no_ones(x1, x2):
    return np.column_stack([x1, x2, x1**2, x2**2, x1 * x2])


@quadratic_features.mistake("The interaction is missing: one feature uses both inputs.", credit=0.5)
def no_interaction(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1**2, x2**2])


@quadratic_features.mistake(
    "The interaction sits between the squares. Here it comes last.", credit=0.75
)
def interaction_between_squares(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1**2, x1 * x2, x2**2])


@quadratic_features.mistake(
    "The columns are grouped by input. Both plain inputs come first.", credit=0.75
)
def grouped_by_input(x1, x2):
    return np.column_stack([x1**0, x1, x1**2, x2, x2**2, x1 * x2])


@quadratic_features.mistake(
    "The features are stacked as rows. Φ has a row per example.", credit=0.75
)
def transposed(x1, x2):
    return np.array([x1**0, x1, x2, x1**2, x2**2, x1 * x2])


@quadratic_features.mistake(
    "The interaction is doubled. Any constant factor belongs in θ.", credit=0.5
)
def interaction_doubled(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1**2, x2**2, 2 * x1 * x2])


@quadratic_features.mistake(
    "The interaction comes before the squares. Here it comes last.", credit=0.75
)
def interaction_before_squares(x1, x2):
    return by_exponents(x1, x2)[:, [0, 1, 2, 5, 3, 4]]


@quadratic_features.mistake("The column of ones comes last. Here it comes first.", credit=0.75)
def ones_last(x1, x2):
    return np.roll(by_exponents(x1, x2), -1, axis=1)


@quadratic_features.mistake(
    "The six features are laid end to end in one row. Each should be a column.", credit=0.5
)
def end_to_end(x1, x2):
    return transposed(x1, x2).ravel()


@quadratic_features.mistake(
    "The interaction is one number for all examples: a dot product. Each row needs its own.",
    credit=0.5,
)
def dot_product(x1, x2):
    return np.column_stack([no_interaction(x1, x2), np.full(len(x1), x1 @ x2)])


@quadratic_features.mistake(
    "The last column is x₁ + x₂, which the model could already make. An interaction is a product.",
    credit=0.25,
)
def sum_for_product(x1, x2):
    return np.column_stack([no_interaction(x1, x2), x1 + x2])


@quadratic_features.mistake("The inputs are doubled, not squared. One * multiplies.", credit=0.5)
def doubles_for_squares(x1, x2):
    return np.column_stack([x1**0, x1, x2, x1 * 2, x2 * 2, x1 * x2])


@quadratic_features.mistake(
    "When x1 holds whole numbers, the decimals of x2 are cut off. What type is the array that "
    "you fill?",
    credit=0.75,
)
def type_of_first_input(x1, x2):
    return by_exponents(x1, x2).astype(x1.dtype)


@quadratic_features.mistake(
    "One example works, but a single 1 is not a column. Every example needs its own.", credit=0.5
)
def a_single_one(x1, x2):
    return np.column_stack([1, x1, x2, x1**2, x2**2, x1 * x2])


@quadratic_features.mistake(
    "The right numbers are in the wrong places. Reshaping refills a table in reading order: it "
    "does not set columns side by side.",
    credit=0.5,
)
def reshaped_not_stacked(x1, x2):
    return end_to_end(x1, x2).reshape(-1, 6)


@quadratic_features.mistake(
    "Every x₁ is paired with every x₂. An example has one of each, at the same position.",
    credit=0.5,
)
def every_combination(x1, x2):
    return by_exponents(np.repeat(x1, len(x2)), np.tile(x2, len(x1)))


@quadratic_features.correct
def by_rows(x1, x2):
    return [[1, a, b, a * a, b * b, a * b] for a, b in zip(x1, x2, strict=True)]


@quadratic_features.correct
def by_exponents(x1, x2):
    return x1[:, None] ** [0, 1, 0, 2, 0, 1] * x2[:, None] ** [0, 0, 1, 0, 2, 1]


@quadratic_features.correct
def by_picking_columns(x1, x2):
    return np.polynomial.polynomial.polyvander2d(x1, x2, [2, 2])[:, [0, 3, 1, 6, 2, 4]]


catalogue_rounding(quadratic_features, by_exponents, (2, 3, 4), "The features are")
