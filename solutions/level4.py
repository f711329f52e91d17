"""Level 4: the normal equation, several inputs, ridge and gradient descent."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "fit_normal_equation",
    "fit_ridge",
    "fit_ridge_free_intercept",
    "four_input_parameters",
    "four_point_gram",
    "four_point_theta",
    "gradient_descent",
    "predict_mpg",
    "quadratic_features",
    "singular_gram_cures",
    "singular_gram_size_and_rank",
]

four_point_gram = [[4, 2, 6], [2, 6, 8], [6, 8, 18]]
four_point_theta = [2, -1, 3]
four_input_parameters = 15
singular_gram_size_and_rank = [12, 7]
singular_gram_cures = ["B", "D", "F"]


def fit_normal_equation(Phi: ArrayLike, y: ArrayLike) -> NDArray[np.floating]:
    """The θ that solves ΦᵀΦθ = Φᵀy."""
    Phi = np.asarray(Phi, dtype=float)
    return np.linalg.solve(Phi.T @ Phi, Phi.T @ np.asarray(y))


def quadratic_features(x1: ArrayLike, x2: ArrayLike) -> NDArray[np.floating]:
    """A row per example: 1, x₁, x₂, x₁², x₂², x₁x₂."""
    x1, x2 = np.asarray(x1, dtype=float), np.asarray(x2, dtype=float)
    return np.column_stack([np.ones_like(x1), x1, x2, x1**2, x2**2, x1 * x2])


def fit_ridge(Phi: ArrayLike, y: ArrayLike, lam: float) -> NDArray[np.floating]:
    """The θ that solves (ΦᵀΦ + λI)θ = Φᵀy."""
    Phi = np.asarray(Phi, dtype=float)
    penalty = lam * np.eye(Phi.shape[1])
    return np.linalg.solve(Phi.T @ Phi + penalty, Phi.T @ np.asarray(y))


def fit_ridge_free_intercept(Phi: ArrayLike, y: ArrayLike, lam: float) -> NDArray[np.floating]:
    """Ridge that penalises every parameter but θ₀."""
    Phi = np.asarray(Phi, dtype=float)
    penalty = lam * np.eye(Phi.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(Phi.T @ Phi + penalty, Phi.T @ np.asarray(y))


def gradient_descent(Phi: ArrayLike, y: ArrayLike, rate: float, steps: int) -> NDArray[np.floating]:
    """θ after `steps` steps down the mean squared error, starting from zeros."""
    Phi, y = np.asarray(Phi, dtype=float), np.asarray(y, dtype=float)
    m, n = Phi.shape
    theta = np.zeros(n)
    for _ in range(steps):
        gradient = 2 / m * Phi.T @ (Phi @ theta - y)
        theta -= rate * gradient
    return theta


def predict_mpg(cars: NDArray[np.floating], new_cars: NDArray[np.floating]) -> NDArray[np.floating]:
    """Fit the full quadratic to rows of (horsepower, weight, mpg), and predict for new cars."""
    inputs, mpg = cars[:, :2], cars[:, 2]
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)

    def features(rows: NDArray[np.floating]) -> NDArray[np.floating]:
        scaled = (rows - centre) / spread
        return quadratic_features(scaled[:, 0], scaled[:, 1])

    theta = fit_normal_equation(features(inputs), mpg)
    return np.asarray(features(new_cars) @ theta)
