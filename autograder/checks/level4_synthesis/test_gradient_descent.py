import numpy as np

from checks.level4_synthesis.inputs import (
    LINE,
    PARABOLA,
    general_problem,
    noisy_problem,
    whole_problem,
)
from checks.rounding import catalogue_rounding
from polygrade.checks import Function

gradient_descent = Function(
    "gradient_descent",
    examples=[
        (*LINE, 0.15, 1),
        (*LINE, 0.15, 2),
        (*PARABOLA, 0.005, 20),
        (*LINE, 0.15, 0),
        (LINE[0][:2], 1e-20 * LINE[1][:2], 0.15, 3),
    ],
    rtol=1e-6,
    atol=1e-26,
)


@gradient_descent.check()
def test_first_steps(student, rng):
    """Zero, one and two steps"""
    student.agrees((*noisy_problem(rng, 6, 2), rng.uniform(0.05, 0.3), n) for n in (0, 1, 2))


@gradient_descent.check()
def test_many_steps(student, rng):
    """Many steps at a high degree, and a rate or targets so small that θ barely moves"""
    Phi, y = noisy_problem(rng, 2, 1)
    student.agrees(
        [
            (*noisy_problem(rng, 7, 5), rng.uniform(0.02, 0.06), 40),
            (*noisy_problem(rng, 4, 1), rng.uniform(2e-6, 9e-6), 10),
            (Phi, 1e-20 * y, rng.uniform(0.05, 0.1), 8),  # under any test for convergence
        ]
    )


@gradient_descent.check()
def test_small_problems(student, rng):
    """Whole numbers, a constant model and a single example"""
    problems = [whole_problem(rng, 2), noisy_problem(rng, 4, 0), noisy_problem(rng, 1, 2)]
    student.agrees((*problem, rng.uniform(0.005, 0.02), 5) for problem in problems)


@gradient_descent.check()
def test_other_features(student, rng):
    """Features that are not powers, and rates that overshoot, a little or wildly"""
    student.agrees(
        [
            (*general_problem(rng, 5, 5), rng.uniform(0.02, 0.1), 6),
            (*noisy_problem(rng, 5, 1), rng.uniform(1.2, 1.5), 4),
            (*noisy_problem(rng, 5, 1), rng.uniform(20, 30), 15),  # over any cap or clipping
        ]
    )


def descend(Phi, y, factor, steps, start=0.0):
    theta = np.full(Phi.shape[1], start)
    for _ in range(steps):
        theta = theta - factor * Phi.T @ (Phi @ theta - y)
    return theta


@gradient_descent.mistake(
    "The steps are half as long as they should be. This cost has no ½.", credit=0.75
)
def half_gradient(Phi, y, rate, steps):
    return descend(Phi, y, rate / len(y), steps)


@gradient_descent.mistake(
    "This descends the sum of squared errors. The cost is their mean.", credit=0.5
)
def sum_not_mean(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate, steps)


@gradient_descent.mistake(
    "This walks uphill. Check the sign of the error and of the update.", credit=0.5
)
def uphill(Phi, y, rate, steps):
    return descend(Phi, y, -2 * rate / len(y), steps)


@gradient_descent.mistake("This takes one step too few. Where does your loop start?", credit=0.5)
def one_step_short(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), steps - 1)


@gradient_descent.mistake("This stops after one step. Is your return inside the loop?", credit=0.5)
def returns_inside_loop(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), 1) if steps else None


@gradient_descent.mistake("θ starts at ones. The problem starts it at zeros.", credit=0.75)
def starts_at_ones(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), steps, start=1.0)


@gradient_descent.mistake("The gradient is computed once. It changes whenever θ does.", credit=0.25)
def stale_gradient(Phi, y, rate, steps):
    return steps * descend(Phi, y, 2 * rate / len(y), 1)


@gradient_descent.mistake(
    "Each parameter sees the new values of those before it. Update them all from the same θ.",
    credit=0.5,
)
def one_parameter_at_a_time(Phi, y, rate, steps):
    theta = np.zeros(Phi.shape[1])
    for _ in range(steps):
        for j in range(len(theta)):
            theta[j] -= rate * 2 * np.mean((Phi @ theta - y) * Phi[:, j])
    return theta


@gradient_descent.mistake(
    "This takes one step too many. Zero steps should leave θ at the start.", credit=0.5
)
def one_step_too_many(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / len(y), steps + 1)


@gradient_descent.mistake(
    "The gradient has the right direction, but not its constant factor. Differentiate J again, "
    "with its mean and its square.",
    credit=0.5,
)
def no_constant_factor(Phi, y, rate, steps):
    return descend(Phi, y, rate, steps)


@gradient_descent.mistake(
    "You divide by the number of parameters. The cost is a mean over the examples.", credit=0.5
)
def mean_over_parameters(Phi, y, rate, steps):
    return descend(Phi, y, 2 * rate / Phi.shape[1], steps)


@gradient_descent.mistake(
    "The learning rate has no effect: every step is the whole gradient.", credit=0.25
)
def ignores_rate(Phi, y, rate, steps):
    return descend(Phi, y, 2 / len(y), steps)


@gradient_descent.mistake("Each step replaces θ. It should move θ from where it is.", credit=0.25)
def theta_overwritten(Phi, y, rate, steps):
    theta = np.zeros(Phi.shape[1])
    for _ in range(steps):
        theta = -2 * rate / len(y) * Phi.T @ (Phi @ theta - y)
    return theta


@gradient_descent.mistake(
    "Every parameter moves by the same amount. Each has its own column of Φ in its slope.",
    credit=0.25,
)
def same_slope_for_all(Phi, y, rate, steps):
    theta = np.zeros(Phi.shape[1])
    for _ in range(steps):
        theta -= 2 * rate * np.mean(Phi @ theta - y)
    return theta


@gradient_descent.mistake(
    "θ starts as an array of integers, which cannot take a fractional step in place.", credit=0.25
)
def integer_start(Phi, y, rate, steps):
    theta = np.zeros(Phi.shape[1], dtype=int)
    for _ in range(steps):
        theta -= rate * Phi.T @ y
    return theta


@gradient_descent.mistake(
    "θ is right, but it stands in a column. The result must be 1-D.", credit=0.75
)
def as_a_column(Phi, y, rate, steps):
    return by_gram_matrix(Phi, y, rate, steps)[:, None]


@gradient_descent.mistake(
    "Each step still holds the gradients of the steps before it. Where do you set the total back "
    "to zero?",
    credit=0.5,
)
def gradient_carried_over(Phi, y, rate, steps):
    theta, total = np.zeros((2, Phi.shape[1]))
    for _ in range(steps):
        total += 2 / len(y) * Phi.T @ (Phi @ theta - y)
        theta -= rate * total
    return theta


STOPS_EARLY = (
    "You stop early when θ or the cost hardly changes. What counts as small depends on the units, "
    "so take every step that is asked for."
)


@gradient_descent.mistake(STOPS_EARLY)
def stops_before_a_small_step(Phi, y, rate, steps):
    return by_gram_matrix(Phi, y, rate, steps if np.abs(y).max() > 1e-9 else 0)


@gradient_descent.mistake(STOPS_EARLY)
def stops_after_a_small_step(Phi, y, rate, steps):
    return by_gram_matrix(Phi, y, rate, steps if np.abs(y).max() > 1e-9 else min(steps, 1))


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


catalogue_rounding(gradient_descent, by_gram_matrix, what="θ is")
