"""Level 1: recognise a polynomial model, its degree and its features."""

import numpy as np

__all__ = [
    "cubic_by_linear_tool",
    "degree_from_table",
    "linear_in_theta",
    "lowest_possible_degrees",
    "parameter_count",
    "parameters_of_degree_seven",
    "polynomial_degree",
    "power_features",
    "spot_the_polynomial",
]

spot_the_polynomial = "D"
cubic_by_linear_tool = "B"
parameters_of_degree_seven = 8
linear_in_theta = "ACD"
lowest_possible_degrees = [3, 2, 5]


def parameter_count(degree: int) -> int:
    """One parameter for each power of x, and one for the intercept."""
    return degree + 1


def polynomial_degree(coeffs: list[float]) -> int:
    """The highest power whose coefficient is not zero."""
    return max(power for power, coefficient in enumerate(coeffs) if coefficient != 0)


def power_features(x: float, degree: int) -> list[float]:
    """The powers of x, from 0 up to and including the degree."""
    return [x**power for power in range(degree + 1)]


def degree_from_table(values: list[int]) -> int:
    """The degree of the polynomial that takes these values at equally spaced inputs."""
    row = np.array(values)
    rounds = 0
    while row.min() != row.max():
        row = row[1:] - row[:-1]
        rounds += 1
    return rounds
