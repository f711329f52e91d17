import numpy as np

from checks.level4_synthesis.inputs import (
    LINE,
    PARABOLA,
    general_problem,
    noisy_problem,
    whole_problem,
)
from polygrade.checks import Function

gradient_descent = Function(
    "gradient_descent",
    examples=[(*LINE, 0.15, 1), (*LINE, 0.15, 2), (*PARABOLA, 0.005, 20), (*LINE, 0.15, 0)],
    rtol=1e-6,
    atol=1e-8,
)


@gradient_descent.check()
def test_first_steps(student, rng):
    """Zero, one and two steps"""
    student.agrees((*noisy_problem(rng, 6, 2), rng.uniform(0.05, 0.3), n) for n in (0, 1, 2))


@gradient_descent.check()
def test_many_steps(student, rng):
    """Many steps at a high degree, and a rate so small that θ barely moves"""
    student.agrees(
        [
            (*noisy_problem(rng, 7, 5), rng.uniform(0.02, 0.06), 40),
            (*noisy_problem(rng, 4, 1), rng.uniform(2e-6, 9e-6), 10),
        ]
    )


@gradient_descent.check()
def test_small_problems(student, rng):
    """Whole numbers, a constant model and a single example"""
    problems = [whole_problem(rng, 2), noisy_problem(rng, 4, 0), noisy_problem(rng, 1, 2)]
    student.agrees((*problem, rng.uniform(0.005, 0.02), 5) for problem in problems)


@gradient_descent.check()
def test_other_features(student, rng):
    """Features that are not powers, and a rate that overshoots"""
    student.agrees(
        [
            (*general_problem(rng, 5, 5), rng.uniform(0.02, 0.1), 6),
            (*noisy_problem(rng, 5, 1), rng.uniform(1.2, 1.5), 4),
        ]
    )


def descend(Phi, y, factor, steps, start=0.0):
    theta = np.full(Phi.shape[1], start)
    for _ in range(steps):
        theta = theta - factor * Phi.T @ (Phi @ theta - y)
    return theta


@gradient_descent.mistake("The steps are half as long as they should be. This cost has no ½.")
def half_gradient(Phi, y, rate, steps):
    return descend(Phi, y, rate / len(y), steps)


@gradient_descent.mistake("This descends the sum of squared errors. The cost is their mean.")
def sum_not_mean(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate, steps)


@gradient_descent.mistake("This walks uphill. Check the sign of the error and of the update.")
def uphill(Phi, y, rate, steps):
    return descend(Phi, y, -2 * rate / len(y), steps)


@gradient_descent.mistake("This takes one step too few. Where does your loop start?")
def one_step_short(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), steps - 1)


@gradient_descent.mistake("This stops after one step. Is your return inside the loop?")
def returns_inside_loop(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), 1) if steps else None


@gradient_descent.mistake("θ starts at ones. The problem starts it at zeros.")
def starts_at_ones(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), steps, start=1.0)


@gradient_descent.mistake("The gradient is computed once. It changes whenever θ does.")
def stale_gradient(Phi, y, rate, steps):
    return steps * descend(Phi, y, 2 * rate / len(y), 1)


@gradient_descent.mistake(
    "Each parameter sees the new values of those before it. Update them all from the same θ."
)
def one_parameter_at_a_time(Phi, y, rate, steps):
    theta = np.zeros(Phi.shape[1])
    for _ in range(steps):
        for j in range(len(theta)):
            theta[j] -= rate * 2 * np.mean((Phi @ theta - y) * Phi[:, j])
    return theta


@gradient_descent.correct
def by_loops(Phi, y, rate, steps):
    rows, theta = Phi.tolist(), [0] * Phi.shape[1]
    for _ in range(steps):
        slopes = [0] * len(theta)
        for row, target in zip(rows, y, strict=True):
            error = sum(t * f for t, f in zip(theta, row, strict=True)) - target
            slopes = [s + 2 * error * f for s, f in zip(slopes, row, strict=True)]
        theta = [t - rate * s / len(rows) for t, s in zip(theta, slopes, strict=True)]
    return theta


@gradient_descent.correct
def by_gram_matrix(Phi, y, rate, steps):
    gram, target = Phi.T @ Phi / len(y), Phi.T @ y / len(y)
    theta = 0 * target
    while steps:
        theta, steps = theta + 2 * rate * (target - gram @ theta), steps - 1
    return theta


@gradient_descent.correct
def by_matrix_power(Phi, y, rate, steps):
    step = np.eye(Phi.shape[1] + 1)
    step[:-1] -= 2 * rate / len(y) * Phi.T @ np.column_stack([Phi, -y])
    return np.linalg.matrix_power(step, steps)[:-1, -1]
