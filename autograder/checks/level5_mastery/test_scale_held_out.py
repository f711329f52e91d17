import statistics

import numpy as np

from checks.level3_analysis.inputs import spread_out
from checks.level5_mastery.inputs import z_scores
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

scale_held_out = Function(
    "scale_held_out",
    examples=[
        (np.array([[1.0, 10.0], [5.0, 30.0]]), np.array([[3.0, 40.0], [7.0, 15.0]])),
        (np.array([[2], [4], [6], [8]]), np.array([[9], [5], [-1]])),
        (np.array([[0.0], [1.0], [2.1]]), np.array([[1.0], [1.1]])),
        (np.array([[1.0, 1.0], [2.0, 4.0], [3.0, 9.0]]), np.array([[4.0, 16.0]])),
        (np.array([[1e-30], [2e-30], [6e-30]]), np.array([[3.1e-30]])),
    ],
    rtol=1e-6,
    atol=1e-7,
    keeps_arguments=True,
)


def table(rng, rows, columns):
    """No column's σ is small by chance, which would decide what a guard on it costs."""
    values = np.column_stack([spread_out(rng, rows, -3, 5) for _ in range(columns)])
    return (values + rng.normal(size=columns)) * 10.0 ** np.arange(columns)


@scale_held_out.check(weight=2)
def test_several_columns(student, rng):
    """Columns on different scales"""
    shapes = [(8, 5, 3), (4, 4, 4), (3, 7, 2)]
    student.agrees((table(rng, m, n), table(rng, k, n) + 3) for m, k, n in shapes)


@scale_held_out.check()
def test_one_row_or_column(student, rng):
    """One held-out row, one column, tiny values, and a row far from the training rows"""
    shapes = [(6, 1, 3), (5, 3, 1), (2, 1, 1)]
    student.agrees((table(rng, m, n), table(rng, k, n)) for m, k, n in shapes)
    tiny = 1e-30 * table(rng, 4, 1), 1e-30 * (table(rng, 1, 1) + 9)
    student.agrees([tiny, (table(rng, 5, 2), table(rng, 1, 2) + np.array([500, -5000]))])


@scale_held_out.check()
def test_whole_numbers(student, rng):
    """Whole numbers, and the training rows themselves"""
    train = rng.permutation(np.arange(-20, 20))[:12].reshape(6, 2)
    train[0, 0] += train[:, 0].sum() % 6 == 0  # a whole-number mean would hide a `//`
    student.agrees([(train, rng.integers(-60, 60, (4, 2))), (train, train.copy())])


@scale_held_out.mistake(
    "The held-out rows are scaled by their own μ and σ, so the same car would get different "
    "features in different company. Whose statistics did the model learn with?",
    credit=0.25,
)
def own_statistics(train, held_out):
    return (held_out - held_out.mean(axis=0)) / held_out.std(axis=0)


@scale_held_out.mistake(
    "μ and σ come from both sets together. That is a leak: held-out rows may be transformed, "
    "but they must not help to decide the transformation.",
    credit=0.25,
)
def pooled_statistics(train, held_out):
    return z_scores(np.vstack([train, held_out]))[len(train) :]


@scale_held_out.mistake(
    "One μ and one σ serve the whole table. Each column needs its own.", credit=0.5
)
def whole_table_statistics(train, held_out):
    return (held_out - train.mean()) / train.std()


@scale_held_out.mistake(
    "Your σ divides by m − 1. This workbook uses the population σ.", credit=0.75
)
def sample_deviation(train, held_out):
    return (held_out - train.mean(axis=0)) / train.std(axis=0, ddof=1)


@scale_held_out.mistake(
    "You divide by the variance. A z-score counts standard deviations.", credit=0.5
)
def divides_by_variance(train, held_out):
    return (held_out - train.mean(axis=0)) / train.var(axis=0)


@scale_held_out.mistake(
    "These are the training rows, scaled. Which rows were you asked for?", credit=0.25
)
def returns_training_rows(train, held_out):
    return z_scores(train)


@scale_held_out.mistake(
    "μ comes from the training rows, but σ from the held-out rows. Both are part of the ruler.",
    credit=0.5,
)
def own_deviation(train, held_out):
    return (held_out - train.mean(axis=0)) / held_out.std(axis=0)


@scale_held_out.mistake(
    "σ comes from the training rows, but μ from the held-out rows. Both are part of the ruler.",
    credit=0.5,
)
def own_mean(train, held_out):
    return (held_out - held_out.mean(axis=0)) / train.std(axis=0)


@scale_held_out.mistake(
    "Only the mean is divided by σ. Division binds more tightly than subtraction.", credit=0.5
)
def missing_brackets(train, held_out):
    return held_out - train.mean(axis=0) / train.std(axis=0)


@scale_held_out.mistake(
    "The rows are divided by σ, but not shifted. If you centre `train` first, its mean is gone.",
    credit=0.25,
)
def not_centred(train, held_out):
    return held_out / train.std(axis=0)


@scale_held_out.mistake("The rows are shifted by μ, but they keep their old spread.", credit=0.25)
def not_scaled(train, held_out):
    return held_out - train.mean(axis=0)


@scale_held_out.mistake(
    "The rows come back as they went in. If you standardise `train` first, its μ is 0 and its σ "
    "is 1."
)
def unchanged(train, held_out):
    return held_out


@scale_held_out.mistake(
    "This maps the training range onto [0, 1]. Z-scores use μ and σ.", credit=0.25
)
def min_max_scaling(train, held_out):
    return (held_out - train.min(axis=0)) / np.ptp(train, axis=0)


@scale_held_out.mistake(
    "You return the training rows too. Only the held-out rows are asked for.", credit=0.75
)
def returns_both_sets(train, held_out):
    return z_scores(train), by_column(train, held_out)


@scale_held_out.mistake(
    "Whole numbers in give whole numbers out: a copy of an integer array cannot hold decimals."
)
def keeps_integer_type(train, held_out):
    return by_column(train, held_out).astype(held_out.dtype)


@scale_held_out.mistake(
    "The scores are right, but they overwrite the caller's array. `-=` and `/=` work in place, "
    "and np.asarray does not copy an array of floats.",
    credit=0.75,
)
def changes_the_input(train, held_out):
    rows = np.asarray(held_out, dtype=float)
    rows[:] = by_column(train, rows)
    return rows


@scale_held_out.mistake("Each column has its own μ, but one σ serves the whole table.", credit=0.5)
def whole_table_deviation(train, held_out):
    return (held_out - train.mean(axis=0)) / train.std()


@scale_held_out.mistake("Each column has its own σ, but one μ serves the whole table.", credit=0.5)
def whole_table_mean(train, held_out):
    return (held_out - train.mean()) / train.std(axis=0)


@scale_held_out.mistake(
    "Your σ divides by the number of held-out rows. Which rows does it describe?", credit=0.5
)
def divides_by_held_out_count(train, held_out):
    return by_column(train, held_out) * np.sqrt(len(held_out) / len(train))


@scale_held_out.mistake(
    "Your σ comes from the sum of the squared deviations, not from their mean.", credit=0.5
)
def deviation_from_sum(train, held_out):
    return by_column(train, held_out) / np.sqrt(len(train))


@scale_held_out.mistake(
    "Very small values all score about 0, as when a constant is added to σ or a small σ is taken "
    "for zero. Z-scores do not depend on the unit, and no training column is constant."
)
def guards_sigma(train, held_out):
    return (held_out - train.mean(axis=0)) / (train.std(axis=0) + 1e-12)


@scale_held_out.correct
def by_loops(train, held_out):
    columns = list(zip(*train.tolist(), strict=True))
    scales = [(statistics.fmean(column), statistics.pstdev(column)) for column in columns]
    return [
        [(value - mu) / sigma for value, (mu, sigma) in zip(row, scales, strict=True)]
        for row in held_out
    ]


@scale_held_out.correct
def by_column(train, held_out):
    scaled = np.empty(held_out.shape)
    for j, column in enumerate(train.T):
        scaled[:, j] = (held_out[:, j] - np.mean(column)) / np.std(column)
    return scaled


@scale_held_out.correct
def by_matrix_product(train, held_out):
    mu = train.sum(axis=0) / len(train)
    return (held_out - mu) @ np.diag(np.mean((train - mu) ** 2, axis=0) ** -0.5)


catalogue_rounding(scale_held_out, by_column, what="The scores are")
