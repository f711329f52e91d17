import math

import numpy as np
from numpy.polynomial.polynomial import polyfit

from checks.typesetting import equation, listed, row
from checks.values import between, signed
from polygrade.checks import Array, Choice, Claim, Number, Variant, pick_claims

gram, solved = Array("four_point_gram"), Array("four_point_theta")


def draw_four_points(rng):
    """A whole-number parabola, plus a residual that is orthogonal to every column of Φ."""
    x = sorted(rng.integers(-3, 4, 4).tolist())
    assert len(set(x)) >= 3, "θ is not unique"
    Phi = np.vander(x, 3)
    minors = [(-1) ** i * round(np.linalg.det(np.delete(Phi, i, axis=0))) for i in range(4)]
    residual = np.array(minors) // math.gcd(*minors)
    assert abs(residual).max() <= 10
    theta = [signed(rng, 1, 5), signed(rng, 1, 4), signed(rng, 1, 3)]
    y = Phi @ theta[::-1] + signed(rng, 1, 1) * residual
    assert abs(y).max() <= 25
    return {"x": x, "y": y}


FOUR_POINTS = {"x": [-1, 0, 1, 2], "y": [5, 5, 1, 13]}


def gram_of(x):
    Phi = np.vander(x, 3, increasing=True)
    return Phi.T @ Phi


@gram.varies(draw_four_points, **FOUR_POINTS)
def pose_gram(x, y):
    G = gram_of(x)
    variant = Variant(
        rf"You fit degree 2 to $x = {row(x)}$ and $y = {row(y)}$. Find $\Phi^\top\Phi$.",
        G,
        f"The sums of $x^0$ to $x^4$ are {listed([*G[0], *G[2, 1:]])}. Entry $(j, k)$ is the sum "
        f"of $x^{{j+k}}$, so the rows are {listed(f'({row(entries)})' for entries in G)}.",
    )
    hint = "Odd powers of a negative x are negative."
    variant.mistake("sign_lost", gram_of(np.abs(x)), hint, credit=0.5)
    if 0 in x:
        hint = "An example with x = 0 still has a 1 in the first column of Φ."
        variant.mistake("zero_row_dropped", gram_of([v for v in x if v]), hint, credit=0.75)
    return variant


@solved.varies(draw_four_points, **FOUR_POINTS)
def pose_theta(x, y):
    Phi = np.vander(x, 3, increasing=True)
    right_side = Phi.T @ y
    theta = np.linalg.solve(gram_of(x), right_side).round().astype(int)
    system = np.column_stack([gram_of(x), right_side])
    reduced = (4 * line - line[0] * system[0] for line in system[1:])
    equations = (equation(line[:3], line[3]) for line in (r // math.gcd(*r) for r in reduced))
    variant = Variant(
        rf"For the data of G1, $x = {row(x)}$ and $y = {row(y)}$, find $\Phi^\top y$ and solve "
        r"for $\theta$. Give $\theta$. This time no parabola hits all four points.",
        theta,
        rf"$\Phi^\top y = ({row(right_side)})$. Eliminating $\theta_0$ leaves {listed(equations)}, "
        rf"so $\theta = ({row(theta)})$. The residual is $({row(y - Phi @ theta)})$, and its dot "
        r"product with each column of $\Phi$ is zero, as it must be.",
    )
    hint = "Coefficients run from the constant upward."
    variant.mistake("highest_power_first", theta[::-1], hint, credit=0.75)
    hint = "This is Φᵀy, the right side. Now solve the system."
    variant.mistake("right_side_only", right_side, hint, credit=0.25)
    if len(set(x[:3])) == 3:
        variant.mistake(
            "three_points_only",
            polyfit(x[:3], y[:3], 2).round(9),
            "This parabola hits three points and ignores the fourth. Least squares uses all four.",
            credit=0.25,
        )
    return variant


parameters = Number("four_input_parameters")


def draw_inputs(rng):
    return {"added": between(rng, 1, 11), "dropped": between(rng, 2, 15)}


@parameters.varies(draw_inputs, added=0, dropped=0)
def pose_parameters(added, dropped):
    n = 4 + added
    products = math.comb(n, 2)
    assert dropped < products
    total = 1 + 2 * n + products - dropped
    variant = Variant(
        f"You have four inputs, and measure {added} more. You build the full degree-2 model in all "
        f"of them, then drop {dropped} of its products of two different inputs. How many "
        "parameters are left?"
        if added
        else "How many parameters does the full degree-2 model in **four** inputs have?",
        total,
        f"**{total}:** one constant, {n} plain inputs, {n} squares, and {products} products of two "
        f"different inputs{f', less the {dropped} that you drop' * bool(dropped)}. The products "
        "soon dominate: 100 inputs have 4,950 of them.",
    )
    variant.mistake("no_interactions", 1 + 2 * n, "Products of two different inputs count too.")
    variant.mistake("forgot_intercept", total - 1, "Count the constant term too.", credit=0.5)
    variant.mistake("products_twice", total + products, "x₁x₂ and x₂x₁ are the same feature.")
    return variant


size_and_rank = Array("singular_gram_size_and_rank")
cures = Choice("singular_gram_cures", "ABCDEF", many=True)


def changes(degree, m):
    def lower(name, to):
        why = f"Degree {to} needs {to + 1} distinct x values, and there are {m}."
        return Claim(name, f"Lower the degree to {to}.", to < m, why)

    def measure(name, new):
        text = f"Measure $y$ at {new} new, different $x$ values as well."
        why = f"That makes {m + new} distinct x values, for {degree + 1} parameters."
        return Claim(name, text, m + new > degree, why)

    def ridge(name, lam):
        why = "Any λ above 0 makes the matrix invertible."
        return Claim(name, rf"Use ridge with $\lambda = {lam}$.", True, why)

    return [
        lower("degree_equals_points", m),
        lower("degree_well_below_points", m - 2),
        Claim(
            "scaling_cures_rank",
            "Standardise every column except the ones.",
            False,
            "Scaling changes sizes, but adds no rank.",
        ),
        ridge("small_penalty", 0.01),
        Claim(
            "repeats_cure_rank",
            f"Measure $y$ a second time at each of the {m} $x$ values.",
            False,
            "A repeated x repeats a row of Φ, and adds no rank.",
        ),
        measure("just_enough_points", degree + 1 - m),
        lower("degree_just_below_points", m - 1),
        lower("degree_above_points", m + 1),
        measure("one_point_short", degree - m),
        measure("points_to_spare", degree + 4 - m),
        ridge("large_penalty", 50),
        Claim(
            "digits_cure_rank",
            "Compute with twice as many digits.",
            False,
            "The matrix is singular in exact arithmetic too.",
        ),
    ]


def draw_too_few(rng):
    degree = between(rng, 7, 24)
    m = between(rng, 4, degree - 2)
    return {"degree": degree, "m": m, "offered": pick_claims(rng, changes(degree, m), 6, many=True)}


TOO_FEW = {"degree": 11, "m": 7, "offered": [claim.name for claim in changes(11, 7)[:6]]}


@size_and_rank.varies(draw_too_few, **TOO_FEW)
def pose_size_and_rank(degree, m, offered):
    n = degree + 1
    variant = Variant(
        f"You fit degree {degree} to $m = {m}$ examples with distinct $x$. How many rows does "
        r"$\Phi^\top\Phi$ have, and what is its rank?",
        [n, m],
        f"**{n} rows, rank {m}.** There is a row for each of the {n} parameters, but {m} examples "
        f"supply only {m} independent equations.",
    )
    variant.mistake("forgot_intercept", [degree, m], "Count the column of ones too.", credit=0.5)
    hint = "ΦᵀΦ has a row and a column for each feature, not for each example."
    variant.mistake("size_from_rows", [m, m], hint, credit=0.5)
    hint = "ΦᵀΦ has the rank of Φ. How many independent rows can Φ have?"
    variant.mistake("full_rank", [n, n], hint, credit=0.5)
    return variant


@cures.varies(draw_too_few, **TOO_FEW)
def pose_cures(degree, m, offered):
    by_name = {claim.name: claim for claim in changes(degree, m)}
    return Variant.of_claims(
        f"As in G4, you fit degree {degree} to {m} examples with distinct $x$. Which of these "
        r"changes, each on its own, give a unique $\theta$? Choose **all** that do.",
        [by_name[name] for name in offered],
    )
