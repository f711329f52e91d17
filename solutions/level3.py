"""Level 3: interpolation, conditioning, bias and variance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "bias_and_variance",
    "eight_point_behaviours",
    "gram_condition",
    "highest_unique_degree",
    "interpolate",
    "panel_verdicts",
    "plot_fits",
    "poly_mse_bug_hunt",
    "quadratic_by_elimination",
]

quadratic_by_elimination = [9, -7, 2]
eight_point_behaviours = ["C", "A", "D", "B"]
panel_verdicts = ["B", "C", "A"]
highest_unique_degree = 4
poly_mse_bug_hunt = [
    ([1, 0, 1], [(2, 5)]),
    ([3, 1], [(0, 3)]),
    ([1], [(2, 5), (2, 1)]),
    ([1], [(1, 1), (2, 3)]),
    ([0.00004], [(1, 100)]),
]


def interpolate(points: Sequence[tuple[float, float]]) -> NDArray[np.floating]:
    """The coefficients, constant first, of the polynomial through all the points."""
    x, y = np.array(points, dtype=float).T
    Phi = np.vander(x, increasing=True)  # square: an equation per point, an unknown per power
    return np.linalg.solve(Phi, y)


def gram_condition(Phi: ArrayLike) -> float:
    """The 2-norm condition number of ΦᵀΦ."""
    stretches = np.linalg.svd(np.asarray(Phi, dtype=float), compute_uv=False)
    return float((stretches.max() / stretches.min()) ** 2)


def bias_and_variance(predictions: ArrayLike, truth: ArrayLike) -> tuple[float, float]:
    """Squared bias and variance, from a row of predictions per training set."""
    fits = np.asarray(predictions, dtype=float)
    average_fit = fits.mean(axis=0)
    squared_bias = np.mean((average_fit - np.asarray(truth)) ** 2)
    variance = np.mean((fits - average_fit) ** 2)
    return float(squared_bias), float(variance)


def plot_fits(x: NDArray[np.floating], y: NDArray[np.floating], degrees: Sequence[int]) -> None:
    """Draw the data and the least-squares polynomial of each degree."""
    import matplotlib.pyplot as plt

    grid = np.linspace(min(x), max(x), 200)
    _, ax = plt.subplots()
    ax.scatter(x, y, label="data")
    for degree in degrees:
        fit = np.polynomial.Polynomial.fit(x, y, degree)
        ax.plot(grid, fit(grid), label=f"degree {degree}")
    ax.set(xlabel="x", ylabel="y")
    ax.legend()
