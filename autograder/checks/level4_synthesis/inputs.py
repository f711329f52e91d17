"""Every problem has a falling trend, so θ has entries of both signs whatever is drawn."""

import numpy as np

from checks.level3_analysis.inputs import powers, spread_out

LINE = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 6.0])
SMALL_LINE = LINE[0] * [1, 0.1], LINE[1] / 700
PARABOLA = powers(np.array([1, 2, 3, 4]), 2), np.array([3, 7, 13, 21])


def noisy_problem(rng, count, degree):
    """Φ and y for unsorted x on both sides of zero, off centre so that the columns interact."""
    x = spread_out(rng, count, -0.9, 1.2)
    return powers(x, degree), 3 - 2 * x - 2 * np.sin(3 * x) + rng.normal(0, 0.5, count)


def whole_problem(rng, degree):
    """Φ and y as integer arrays, with repeated rows."""
    x = rng.permutation([-2, -1, 0, 1, 1, 3, 3])
    return powers(x, degree), rng.integers(8, 16, len(x)) - 7 * x


def general_problem(rng, count, columns):
    """Φ and y where no column is constant or a power of another."""
    Phi = rng.normal(0.3, 1, (count, columns))
    return Phi, Phi @ np.resize([-4, 3], columns) + rng.normal(0.5, 1, count)


def small_targets(rng):
    """θ is above the tolerance, and too small to survive rounding to six decimals."""
    Phi, y = noisy_problem(rng, 12, 1)
    return Phi, 1e-7 * y


def tiny_problem(rng):
    """Well conditioned, but ΦᵀΦ is far smaller than any constant that might be added for safety."""
    Phi, y = general_problem(rng, 7, 2)
    return 1e-10 * Phi, y
