import numpy as np

from checks.level5_mastery.inputs import (
    SMALL_SPLIT,
    sample,
    split,
    tiny_targets,
    whole_numbers,
    z_scores,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

choose_lambda = Function(
    "choose_lambda",
    examples=[(*SMALL_SPLIT, 2, [0.0, 0.5, 10.0]), (*SMALL_SPLIT, 4, [20.0, 0.01, 2.0, 0.3])],
    rtol=1e-6,
    atol=1e-15,
)


@choose_lambda.check(weight=2)
def test_range_of_penalties(student, rng):
    """Penalties from slight to heavy, with no help from the validation rows"""
    lams = (rng.uniform(1, 3) * 10.0 ** np.arange(-3, 3)).tolist()
    student.agrees([(*split(rng, 12, 8), 8, lams), (*split(rng, 20, 6), 3, lams[::-1])])


@choose_lambda.check()
def test_extreme_penalties(student, rng):
    """No penalty at all, and a huge one: either can win, even after a false dip"""
    x, y = sample(rng, 10)
    # These validation targets are the training targets upside down, so the flattest curve wins.
    upside_down = (x, y, x.copy(), 2 * y.mean() - y, 3, [1.0, 0.0, 1000.0, 3.0])
    # Here they are the training targets themselves, so the closest fit wins.
    same_rows = (x, y, x.copy(), y.copy(), 2, [6.0, 0.0, 2.0])
    student.agrees([upside_down, same_rows, (*split(rng, 15, 5), 4, [50.0, 0.0, 4.0])])


@choose_lambda.check()
def test_awkward_rows(student, rng):
    """Whole numbers, a single validation row, more parameters than rows, and tiny values"""
    x_train, y_train, x_val, y_val = tiny_targets(*split(rng, 9, 5))
    student.agrees(
        [
            (*whole_numbers(rng, 10), *whole_numbers(rng, 4), 2, [30.0, 0.5]),
            (*split(rng, 8, 1), 1, [2.0]),
            (*split(rng, 5, 6), 7, [9.0, 0.1, 1.5]),
            (x_train / 1e3, y_train, x_val / 1e3, y_val, 3, [40.0, 0.2]),
        ]
    )


def powers(x, degree):
    return np.vander(x, degree + 1, increasing=True)[:, 1:].astype(float)


def features(x_train, x_val, degree, ddof=0):
    train, val = powers(x_train, degree), powers(x_val, degree)
    mu, sigma = train.mean(axis=0), train.std(axis=0, ddof=ddof)
    return (train - mu) / sigma, (val - mu) / sigma


def ridge_errors(train, val, y_train, y_val, lams, intercept_penalty=0, charged=0):
    Phi, Phi_val = (np.insert(columns, 0, 1, axis=1) for columns in (train, val))
    penalty = np.diag([intercept_penalty] + [1] * train.shape[1])
    thetas = [np.linalg.solve(Phi.T @ Phi + lam * penalty, Phi.T @ y_train) for lam in lams]
    return [
        np.mean((Phi_val @ theta - y_val) ** 2) + charged * lam * theta[1:] @ theta[1:]
        for lam, theta in zip(lams, thetas, strict=True)
    ]


def right_errors(x_train, y_train, x_val, y_val, degree, lams):
    return ridge_errors(*features(x_train, x_val, degree), y_train, y_val, lams)


def with_best(lams, errors):
    return lams[np.argmin(errors)], errors


@choose_lambda.mistake(
    "μ and σ come from the training and validation rows together. That is a leak, and with a "
    "penalty it changes the fit.",
    credit=0.5,
)
def pooled_statistics(x_train, y_train, x_val, y_val, degree, lams):
    train, val = np.split(z_scores(powers(np.r_[x_train, x_val], degree)), [len(x_train)])
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams))


@choose_lambda.mistake(
    "The validation features are scaled by their own μ and σ, but θ was learned on another scale.",
    credit=0.5,
)
def validation_scaled_alone(x_train, y_train, x_val, y_val, degree, lams):
    train, val = powers(x_train, degree), powers(x_val, degree)
    val = (val - val.mean(axis=0)) / val.std(axis=0)
    return with_best(lams, ridge_errors(z_scores(train), val, y_train, y_val, lams))


@choose_lambda.mistake(
    "The intercept is penalised too, so a large λ drags every prediction towards 0 and not "
    "towards the mean of y.",
    credit=0.5,
)
def penalises_intercept(x_train, y_train, x_val, y_val, degree, lams):
    train, val = features(x_train, x_val, degree)
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams, intercept_penalty=1))


@choose_lambda.mistake(
    "The powers are not standardised, so the same λ presses hard on some and hardly on others.",
    credit=0.5,
)
def unscaled_powers(x_train, y_train, x_val, y_val, degree, lams):
    train, val = powers(x_train, degree), powers(x_val, degree)
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams))


@choose_lambda.mistake("Your σ divides by m − 1. This workbook uses the population σ.", credit=0.75)
def sample_deviation(x_train, y_train, x_val, y_val, degree, lams):
    train, val = features(x_train, x_val, degree, ddof=1)
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams))


@choose_lambda.mistake(
    "These are training errors, and they always favour the smallest λ. Which rows should judge?",
    credit=0.25,
)
def judges_on_training_rows(x_train, y_train, x_val, y_val, degree, lams):
    train = z_scores(powers(x_train, degree))
    return with_best(lams, ridge_errors(train, train, y_train, y_train, lams))


@choose_lambda.mistake(
    "The errors are right, but you return the best λ's position in the list.", credit=0.75
)
def returns_position(x_train, y_train, x_val, y_val, degree, lams):
    errors = right_errors(x_train, y_train, x_val, y_val, degree, lams)
    return np.argmin(errors), errors


@choose_lambda.mistake(
    "The errors are right, but you return the lowest of them. Which λ earned it?", credit=0.75
)
def returns_lowest_error(x_train, y_train, x_val, y_val, degree, lams):
    errors = right_errors(x_train, y_train, x_val, y_val, degree, lams)
    return min(errors), errors


@choose_lambda.mistake("The errors are right, but you pick the λ with the highest.", credit=0.5)
def highest_error(x_train, y_train, x_val, y_val, degree, lams):
    errors = right_errors(x_train, y_train, x_val, y_val, degree, lams)
    return lams[np.argmax(errors)], errors


@choose_lambda.mistake("The two results have changed places. The best λ comes first.", credit=0.75)
def pair_swapped(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(lams, right_errors(x_train, y_train, x_val, y_val, degree, lams))[::-1]


@choose_lambda.mistake(
    "The best λ is right, but the list of validation errors is missing.", credit=0.5
)
def only_lambda(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(lams, right_errors(x_train, y_train, x_val, y_val, degree, lams))[0]


@choose_lambda.mistake("You return only the winner's error. Return one for each λ.", credit=0.75)
def only_the_best_error(x_train, y_train, x_val, y_val, degree, lams):
    best, errors = with_best(lams, right_errors(x_train, y_train, x_val, y_val, degree, lams))
    return best, min(errors)


@choose_lambda.mistake(
    "The errors are in order of rising λ. Keep the order of `lams`.", credit=0.75
)
def penalties_sorted(x_train, y_train, x_val, y_val, degree, lams):
    return by_singular_values(x_train, y_train, x_val, y_val, degree, sorted(lams))


@choose_lambda.mistake("These are roots of mean squared errors. No root is asked for.", credit=0.5)
def root_of_mse(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(lams, np.sqrt(right_errors(x_train, y_train, x_val, y_val, degree, lams)))


@choose_lambda.mistake("These are sums of squared errors, not means.", credit=0.5)
def sum_for_mean(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(
        lams, len(y_val) * np.array(right_errors(x_train, y_train, x_val, y_val, degree, lams))
    )


@choose_lambda.mistake(
    "λ is multiplied by the number of rows. This penalty is λ itself.", credit=0.75
)
def lambda_times_m(x_train, y_train, x_val, y_val, degree, lams):
    heavier = [lam * len(y_train) for lam in lams]
    return with_best(lams, right_errors(x_train, y_train, x_val, y_val, degree, heavier))


@choose_lambda.mistake("The highest power is missing. A range stops before its end.", credit=0.5)
def highest_power_missing(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(lams, right_errors(x_train, y_train, x_val, y_val, degree - 1, lams))


@choose_lambda.mistake(
    "The validation errors include the penalty. It steers the fit, but is no part of the score.",
    credit=0.5,
)
def penalty_in_the_error(x_train, y_train, x_val, y_val, degree, lams):
    train, val = features(x_train, x_val, degree)
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams, charged=1))


@choose_lambda.mistake(
    "You standardise x and then take powers, so the higher columns are not on one scale. Here "
    "each column of powers is standardised.",
    credit=0.5,
)
def standardises_x_first(x_train, y_train, x_val, y_val, degree, lams):
    train, val = (powers((x - x_train.mean()) / x_train.std(), degree) for x in (x_train, x_val))
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams))


@choose_lambda.mistake(
    "The validation powers go in unscaled. If you overwrite the training powers first, their μ "
    "is 0 and their σ is 1.",
    credit=0.5,
)
def validation_unscaled(x_train, y_train, x_val, y_val, degree, lams):
    train, val = z_scores(powers(x_train, degree)), powers(x_val, degree)
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams))


@choose_lambda.mistake(
    "The column of ones is missing, so the predictions are centred on 0 and not on the mean of y.",
    credit=0.5,
)
def no_intercept(x_train, y_train, x_val, y_val, degree, lams):
    centred = y_train - y_train.mean()
    return with_best(lams, right_errors(x_train, centred, x_val, y_val, degree, lams))


@choose_lambda.mistake(
    "Each fit still carries the penalties before it. Does `+=` change a matrix that the next λ "
    "uses too?",
    credit=0.5,
)
def penalties_pile_up(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(lams, right_errors(x_train, y_train, x_val, y_val, degree, np.cumsum(lams)))


@choose_lambda.mistake(
    "Two things. μ and σ come from the training and validation rows together, which is a leak. "
    "And the validation errors include the penalty, which is no part of the score.",
    credit=0.25,
)
def pooled_and_penalty_in_the_error(x_train, y_train, x_val, y_val, degree, lams):
    train, val = np.split(z_scores(powers(np.r_[x_train, x_val], degree)), [len(x_train)])
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams, charged=1))


@choose_lambda.mistake(
    "The validation errors include a penalty on all of θ. A penalty steers the fit, but is no part "
    "of the score.",
    credit=0.5,
)
def whole_penalty_in_the_error(x_train, y_train, x_val, y_val, degree, lams):
    _, errors = penalty_in_the_error(x_train, y_train, x_val, y_val, degree, lams)
    return with_best(lams, errors + np.multiply(lams, y_train.mean() ** 2))


@choose_lambda.mistake(
    "These are half the MSEs. Some courses halve their cost; the MSE itself has no ½.", credit=0.75
)
def half_the_mean(x_train, y_train, x_val, y_val, degree, lams):
    return with_best(lams, np.divide(right_errors(x_train, y_train, x_val, y_val, degree, lams), 2))


@choose_lambda.mistake(
    "The errors are right, but you return the smallest λ. If you compare pairs, which entry is "
    "compared first?",
    credit=0.5,
)
def smallest_lambda(x_train, y_train, x_val, y_val, degree, lams):
    return min(lams), right_errors(x_train, y_train, x_val, y_val, degree, lams)


@choose_lambda.mistake(
    "The errors are right, but you return the last λ. Is that the loop's variable, and not the "
    "best?",
    credit=0.5,
)
def last_lambda(x_train, y_train, x_val, y_val, degree, lams):
    return lams[-1], right_errors(x_train, y_train, x_val, y_val, degree, lams)


@choose_lambda.mistake(
    "Two things. The validation features are scaled by their own μ and σ, but θ was learned on "
    "another scale. And the intercept is penalised too.",
    credit=0.25,
)
def scaled_alone_and_intercept_penalised(x_train, y_train, x_val, y_val, degree, lams):
    train, val = z_scores(powers(x_train, degree)), powers(x_val, degree)
    val = (val - val.mean(axis=0)) / val.std(axis=0)
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams, intercept_penalty=1))


@choose_lambda.mistake(
    "Two things. μ and σ come from the training and validation rows together, which is a leak. "
    "And the intercept is penalised too.",
    credit=0.25,
)
def pooled_and_intercept_penalised(x_train, y_train, x_val, y_val, degree, lams):
    train, val = np.split(z_scores(powers(np.r_[x_train, x_val], degree)), [len(x_train)])
    return with_best(lams, ridge_errors(train, val, y_train, y_val, lams, intercept_penalty=1))


@choose_lambda.correct
def by_centring_y(x_train, y_train, x_val, y_val, degree, lams):
    train, val = features(x_train, x_val, degree)
    errors = []
    for lam in lams:
        slopes = np.linalg.inv(train.T @ train + lam * np.eye(degree)) @ train.T @ y_train
        errors.append(np.mean((y_train.mean() + val @ slopes - y_val) ** 2))
    return min(zip(errors, lams, strict=True))[1], errors


@choose_lambda.correct
def by_extra_rows(x_train, y_train, x_val, y_val, degree, lams):
    train, val = features(x_train, x_val, degree)
    errors = np.zeros(len(lams))
    for i, lam in enumerate(lams):
        A = np.r_[np.c_[np.ones(len(train)), train], lam**0.5 * np.eye(degree + 1)[1:]]
        theta = np.linalg.lstsq(A, np.r_[y_train, np.zeros(degree)])[0]
        errors[i] = np.mean((theta[0] + val @ theta[1:] - y_val) ** 2)
    return [np.array(lams)[errors.argmin()], errors]


@choose_lambda.correct
def by_singular_values(x_train, y_train, x_val, y_val, degree, lams):
    train, val = features(x_train, x_val, degree)
    U, s, Vt = np.linalg.svd(train, full_matrices=False)
    slopes = [Vt.T @ (s / (s**2 + lam) * (U.T @ y_train)) for lam in lams]
    return with_best(lams, [np.mean((y_train.mean() + val @ w - y_val) ** 2) for w in slopes])


catalogue_rounding(
    choose_lambda,
    by_singular_values,
    what="The errors are",
    rounded=lambda pair, places: (pair[0], np.round(pair[1], places)),
)
