"""Level 2: evaluate a polynomial, score it, and prepare its features."""

import numpy as np

__all__ = [
    "cubic_design_rows",
    "cubic_predictions",
    "design_matrix",
    "horner_steps",
    "mse_by_hand",
    "poly_mse",
    "poly_value",
    "power_ranges",
    "scaling_claims",
    "standardize",
    "z_scores_by_hand",
]

cubic_design_rows = [[1, -2, 4, -8], [1, 3, 9, 27], [1, 5, 25, 125]]
cubic_predictions = [-3, 5, 47]
power_ranges = [[-20, 10], [0, 400], [-8000, 1000]]
scaling_claims = "BE"
z_scores_by_hand = [-1.016, -0.762, 0.254, 1.524]
mse_by_hand = 3.5


def poly_value(coeffs: list[float], x: float | np.ndarray) -> float | np.ndarray:
    """The polynomial's value at x, or at each entry of an array x."""
    x = np.asarray(x, dtype=float)  # powers of numpy's integers can overflow
    return sum(coefficient * x**power for power, coefficient in enumerate(coeffs))


def horner_steps(coeffs: list[float], x: float) -> list[float]:
    """Horner's running values, highest power first. The last is the polynomial's value."""
    steps = []
    running = 0.0
    for coefficient in reversed(coeffs):
        running = running * x + coefficient
        steps.append(running)
    return steps


def poly_mse(coeffs: list[float], points: list[tuple[float, float]]) -> float:
    """The mean squared error over the (x, y) pairs, rounded to 4 decimals."""
    if len(points) == 0:
        raise ValueError("The mean squared error needs at least one point.")
    total = sum((poly_value(coeffs, x) - y) ** 2 for x, y in points)
    return round(float(total) / len(points), 4)


def design_matrix(x: list[float] | np.ndarray, degree: int) -> np.ndarray:
    """A float array with a row per example, whose column j holds x to the power j."""
    inputs = np.asarray(x, dtype=float)  # floats first: whole-number powers can overflow
    return np.column_stack([inputs**power for power in range(degree + 1)])


def standardize(values: list[float] | np.ndarray) -> np.ndarray:
    """A new array of z-scores, with the population standard deviation."""
    column = np.asarray(values, dtype=float)
    z_scores: np.ndarray = (column - column.mean()) / column.std()
    return z_scores
