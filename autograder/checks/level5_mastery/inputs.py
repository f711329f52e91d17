"""Inputs that several of level 5's checks share, and plain fitting for mistakes and variants."""

import numpy as np
from numpy.polynomial import Polynomial

GOLDEN_STEP = (5**0.5 - 1) / 2

# x_train, y_train, x_val, y_val of the examples in the notebook.
SMALL_SPLIT = (
    np.array([-1.0, 1.0, 0.0, 2.0, -2.0]),
    np.array([2.0, 2.0, 0.0, 6.0, 5.0]),
    np.array([-1.5, 0.5, 1.0]),
    np.array([3.0, 1.0, 2.0]),
)


def sample(rng, m, low=-1.0, high=1.0):
    """m unsorted noisy points. Any run of them is well spread, so every fit is well conditioned."""
    x = low + (high - low) * ((rng.uniform() + GOLDEN_STEP * np.arange(m)) % 1)
    return x, 2 + np.sin(3 * x) + rng.normal(0, 0.3, m)


def split(rng, m_train, m_val):
    """Training and validation rows whose means and spreads differ, so that any leak shows."""
    return *sample(rng, m_train), *sample(rng, m_val, -0.5, 1.1)


def tiny_targets(x_train, y_train, x_val, y_val):
    """The errors are then about 1e-11, which no rounding, floor or tolerance leaves intact."""
    return x_train, y_train / 1e5, x_val, y_val / 1e5


def whole_numbers(rng, m):
    """Integer arrays. The first seven x are distinct, and later ones repeat them."""
    x = np.resize(rng.permutation(np.arange(-2, 5)), m)
    return x, x**2 - 10 + rng.permutation(2 * m)[:m]


def mse(model, x, y):
    return np.mean((model(x) - y) ** 2)


def both_errors(x_train, y_train, x_val, y_val, degree):
    model = Polynomial.fit(x_train, y_train, degree)
    return mse(model, x_train, y_train), mse(model, x_val, y_val)


def both_variances(x_train, y_train, x_val, y_val, degree):
    model = Polynomial.fit(x_train, y_train, degree)
    return np.var(model(x_train) - y_train), np.var(model(x_val) - y_val)


def errors_of(models, x_train, y_train, x_val, y_val):
    return [mse(h, x_train, y_train) for h in models], [mse(h, x_val, y_val) for h in models]


def errors_a_degree_lower(x_train, y_train, x_val, y_val, degree):
    """As from np.vander(x, degree), which for degree 0 has no columns and predicts 0."""
    if degree == 0:
        return np.mean(y_train**2), np.mean(y_val**2)
    return both_errors(x_train, y_train, x_val, y_val, degree - 1)


def fit_pooled(x_train, y_train, x_val, y_val, degree):
    return Polynomial.fit(np.r_[x_train, x_val], np.r_[y_train, y_val], degree)


def z_scores(values):
    """Standardised by their own statistics; a lone value becomes 0."""
    spread = np.std(values, axis=0)
    return (values - np.mean(values, axis=0)) / np.where(spread > 0, spread, 1)
