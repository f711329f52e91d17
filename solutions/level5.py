"""Level 5: choosing a model on held-out data, and fitting it accurately."""

from collections.abc import Sequence
from fractions import Fraction
from math import comb

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "choose_degree",
    "choose_lambda",
    "flawed_steps",
    "k_fold_error",
    "learning_curve",
    "learning_curve_advice",
    "predict_unseen",
    "scale_held_out",
    "stable_fit",
    "still_linear_models",
    "table_best_degree",
    "validation_curve",
]

Floats = NDArray[np.float64]

flawed_steps = "BE"
table_best_degree = 4
still_linear_models = "ACD"
learning_curve_advice = "CA"


def scale_held_out(train: ArrayLike, held_out: ArrayLike) -> Floats:
    """The held-out rows as z-scores, by the training rows' column means and deviations."""
    train, held_out = np.asarray(train, dtype=float), np.asarray(held_out, dtype=float)
    scaled: Floats = (held_out - train.mean(axis=0)) / train.std(axis=0)
    return scaled


def validation_curve(
    x_train: Floats, y_train: Floats, x_val: Floats, y_val: Floats, degrees: Sequence[int]
) -> tuple[list[float], list[float]]:
    """The training and the validation MSE of each degree."""
    train_errors, val_errors = [], []
    for degree in degrees:
        model = Polynomial.fit(x_train, y_train, degree)
        train_errors.append(float(np.mean((model(x_train) - y_train) ** 2)))
        val_errors.append(float(np.mean((model(x_val) - y_val) ** 2)))
    return train_errors, val_errors


def choose_degree(degrees: Sequence[int], val_errors: Sequence[float]) -> int:
    """The degree with the lowest validation error; ties go to the lower degree."""
    # Pairs are compared by error first, and by degree only when the errors are equal.
    _, degree = min(zip(val_errors, degrees, strict=True))
    return degree


def k_fold_error(x: Floats, y: Floats, degree: int, k: int) -> float:
    """The mean of the k folds' validation MSEs, with row i in fold i % k."""
    x, y = np.asarray(x), np.asarray(y)
    errors = []
    for fold in range(k):
        held = np.arange(len(x)) % k == fold
        model = Polynomial.fit(x[~held], y[~held], degree)
        errors.append(np.mean((model(x[held]) - y[held]) ** 2))
    return float(np.mean(errors))


def learning_curve(
    x_train: Floats,
    y_train: Floats,
    x_val: Floats,
    y_val: Floats,
    degree: int,
    sizes: Sequence[int],
) -> tuple[list[float], list[float]]:
    """The training and the validation MSE after fitting the first n rows, for each size n."""
    train_errors, val_errors = [], []
    for n in sizes:
        on_train, on_val = validation_curve(x_train[:n], y_train[:n], x_val, y_val, [degree])
        train_errors += on_train
        val_errors += on_val
    return train_errors, val_errors


def choose_lambda(
    x_train: Floats,
    y_train: Floats,
    x_val: Floats,
    y_val: Floats,
    degree: int,
    lams: Sequence[float],
) -> tuple[float, list[float]]:
    """The ridge penalty with the lowest validation MSE, and the MSE of each penalty."""
    powers = np.arange(1.0, degree + 1)
    train, val = np.power.outer(x_train, powers), np.power.outer(x_val, powers)
    Phi = np.column_stack([np.ones(len(train)), scale_held_out(train, train)])
    Phi_val = np.column_stack([np.ones(len(val)), scale_held_out(train, val)])
    penalised = np.diag([0] + [1] * degree)  # the intercept goes free
    val_errors = []
    for lam in lams:
        theta = np.linalg.solve(Phi.T @ Phi + lam * penalised, Phi.T @ y_train)
        val_errors.append(float(np.mean((Phi_val @ theta - y_val) ** 2)))
    return lams[int(np.argmin(val_errors))], val_errors


def stable_fit(x: Floats, y: Floats, degree: int) -> Floats:
    """Least-squares coefficients in powers of x, constant first, to nearly full precision."""
    exact = np.vectorize(Fraction, otypes=[object])
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)

    # In z = (x - centre) / width the powers are far from parallel. Z holds them exactly.
    centre, width = Fraction(x.mean()), Fraction(np.ptp(x) or 1)
    Z = np.vander((exact(x) - centre) / width, degree + 1, increasing=True)
    _, R = np.linalg.qr(Z.astype(float))

    # The best w makes Z.T @ residual zero. Measure that exactly; correct it in floats.
    w = exact(np.zeros(degree + 1))
    for _ in range(3):
        imbalance = (Z.T @ (exact(y) - Z @ w)).astype(float)
        w += exact(np.linalg.solve(R, np.linalg.solve(R.T, imbalance)))

    # Expand each power of z by the binomial theorem, and round only at the very end.
    theta = [
        sum(w[j] * comb(j, k) * (-centre) ** (j - k) / width**j for j in range(k, degree + 1))
        for k in range(degree + 1)
    ]
    return np.array(theta, dtype=float)


def predict_unseen(
    x_train: Floats, y_train: Floats, x_val: Floats, y_val: Floats, x_test: Floats
) -> Floats:
    """Predictions at x_test from the degree, 1 to 10, that does best on the validation rows."""
    degrees = range(1, 11)
    _, val_errors = validation_curve(x_train, y_train, x_val, y_val, degrees)
    degree = choose_degree(degrees, val_errors)
    # The choice is made, so the validation rows may now help to fit.
    x, y = np.concatenate([x_train, x_val]), np.concatenate([y_train, y_val])
    predictions: Floats = Polynomial.fit(x, y, degree)(x_test)
    return predictions
