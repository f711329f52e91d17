import numpy as np
from numpy.polynomial.chebyshev import chebval

from checks.panels import panels
from checks.values import between, signed
from polygrade.checks import Array, Choice, Claim, Number, Variant


def a_model(name, formula, is_right, why):
    return Claim(name, rf"$h_\theta(x) = {formula}$", is_right, why)


def beyond_intercept(name, terms, is_right, why):
    return a_model(name, rf"\theta_0 + \theta_1 {terms}", is_right, why)


# fmt: off
Choice("spot_the_polynomial").pool(
    "Which model is a polynomial in $x$ of degree above 1?",
    *(beyond_intercept(*claim) for claim in [
        ("input_in_exponent", r"\, 2^x", False,
         "In a power of x, the input is the base and not the exponent."),
        ("square_of_a_number", r"\, 5^2 x", False,
         "The square is on a fixed number, so the highest power of x is 1."),
        ("negative_power", r"x + \theta_2 / x^2", False,
         "Dividing by x² makes the power negative."),
        ("factored", r"\, x\,(x - 3)", True,
         "Multiplied out, x(x − 3) is x² − 3x, of degree 2."),
        ("powers_missing", "x^4", True,
         "Its degree is 4. A polynomial need not have every lower power."),
        ("shifted_cube", r"\,(x + 2)^3", True,
         "Multiplied out, (x + 2)³ has whole powers of x, up to the third."),
        ("divided_by_a_number", r"x + \theta_2\, x^2 / 7", True,
         "Dividing by a fixed number leaves the power of x as it is, so the degree is 2."),
        ("two_factors", r"\,(x - 1)(x + 4)", True,
         "Multiplied out, (x − 1)(x + 4) is x² + 3x − 4, of degree 2."),
        ("fractional_power", "x^{2.5}", False,
         "A polynomial's exponents are whole numbers."),
        ("root_for_power", r"x + \theta_2 \sqrt{x}", False,
         "A square root is the power ½, which is not a whole number."),
        ("square_inside_cosine", r"\cos(x^2)", False,
         "The square is inside a cosine, and a cosine is no sum of finitely many powers."),
        ("square_of_a_parameter", r"x + \theta_2^2\, x", False,
         "The square is on a parameter, so the highest power of x is 1."),
        ("many_terms", r"x + \theta_2\,(x + 5)", False,
         "It has three parameters, but the highest power of x is 1."),
        ("learned_exponent", r"x^{\theta_2}", False,
         "A polynomial's exponents are fixed whole numbers, not parameters."),
    ]),
)

Choice("cubic_by_linear_tool").pool(
    r"Your only tool takes a table of features $z_1, z_2, \dots$ and fits "
    r"$\theta_0 + \theta_1 z_1 + \theta_2 z_2 + \dots$ to the targets. You want the best of all "
    "cubics in $x$. What do you give it?",
    Claim("multiples_for_powers", "Three features: $x$, $2x$ and $3x$.", False,
          "A weighted sum of multiples of x is still a straight line."),
    Claim("the_powers", "Three features: $x$, $x^2$ and $x^3$.", True,
          "Each power gets a weight of its own, so every cubic is within reach."),
    Claim("one_feature_for_all", "One feature: $x + x^2 + x^3$.", False,
          "That gives the three powers one shared weight."),
    Claim("linear_means_straight", "Nothing will do, because the tool is linear.", False,
          "The tool is linear in its features. They need not be linear in x."),
    Claim("powers_reordered", "Three features: $x^3$, $x$ and $x^2$.", True,
          "Each power gets a weight of its own, and their order does not matter."),
    Claim("powers_scaled", "Three features: $2x$, $x^2$ and $5x^3$.", True,
          "Each power gets a weight of its own, which makes up for any fixed factor."),
    Claim("powers_as_products", r"Three features: $x$, $x \cdot x$ and $x \cdot x^2$.", True,
          "These are x, x² and x³, and each gets a weight of its own."),
    Claim("highest_power_alone", "One feature: $x^3$.", False,
          "That reaches only the cubics that have no x and no x² term."),
    Claim("square_left_out", "Two features: $x$ and $x^3$.", False,
          "No weights on these can make an x² term."),
    Claim("input_in_exponent", "Three features: $x$, $2^x$ and $3^x$.", False,
          "In a power of x, the input is the base and not the exponent."),
    Claim("ones_for_cube", "Three features: $1$, $x$ and $x^2$.", False,
          "The tool has its own intercept, so these reach only the quadratics."),
    Claim("shifts_for_powers", "Three features: $x + 1$, $x + 2$ and $x + 3$.", False,
          "A weighted sum of straight lines is still a straight line."),
)

Choice("linear_in_theta", "ABCDE", many=True).pool(
    r"Which of these models are linear in $\theta$, so that linear regression can fit them as they "
    "stand? Choose all that are. Take $x$ to be positive.",
    beyond_intercept("linear_means_straight", "x^5", True,
                     "The curve bends, but x⁵ is a feature that you can compute before the fit."),
    a_model("parameter_inside_cosine", r"\theta_0 + \cos(\theta_1 x)", False,
            "θ₁ is inside the cosine, so there is no feature to compute before the fit."),
    beyond_intercept("only_polynomials", r"\sqrt{x} + \theta_2 \log x", True,
                     "It is no polynomial, but a feature can be anything computed from x alone."),
    beyond_intercept("line_overlooked", "x", True,
                     "A straight line is a weighted sum of the features 1 and x."),
    a_model("parameter_in_denominator", r"\theta_0 / (\theta_1 + x)", False,
            "θ₁ is in the denominator, so it does not just multiply a feature."),
    beyond_intercept("cosine_as_feature", r"\cos(3x)", True,
                     "The cosine holds no parameter, so it is a feature like any other."),
    beyond_intercept("reciprocal_as_feature", "/ x", True,
                     "θ₁ multiplies 1/x, which you can compute before the fit."),
    beyond_intercept("exponential_as_feature", r"\, 2^x + \theta_2 x^2", True,
                     "Both 2ˣ and x² are computed from x alone."),
    a_model("parameter_in_exponent", r"\theta_0 + x^{\theta_1}", False,
            "θ₁ is an exponent, so there is no feature to compute before the fit."),
    a_model("parameter_as_base", r"\theta_0 + \theta_1^{\,x}", False,
            "θ₁ is raised to a power, so it does not just multiply a feature."),
    a_model("parameter_inside_root", r"\theta_0 + \sqrt{x + \theta_1}", False,
            "θ₁ is under the root, so there is no feature to compute before the fit."),
    a_model("parameter_inside_logarithm", r"\theta_0 \log(x + \theta_1)", False,
            "θ₁ is inside the logarithm, so there is no feature to compute before the fit."),
)
# fmt: on

parameters = Number("parameters_of_degree_seven")


def draw_rise(rng):
    return {"rise": between(rng, 1, 24), "m": 10 * between(rng, 6, 50)}


@parameters.varies(draw_rise, rise=0, m=200)
def pose_parameters(rise, m):
    degree = 7 + rise
    change = f" It is too stiff, so you raise the degree by {rise}." * (rise > 0)
    variant = Variant(
        f"You fit a model of degree 7, with one input, to $m = {m}$ examples.{change} "
        f"How many parameters does it have{' now' * (rise > 0)}?",
        degree + 1,
        rf"**{degree + 1}**: $\theta_0$ to $\theta_{{{degree}}}$. The {m} examples are rows of "
        r"$\Phi$; the parameters match its columns.",
    )
    variant.mistake("intercept_forgotten", degree, "Count the constant term too.")
    variant.mistake(
        "intercept_counted_twice",
        degree + 2,
        "The intercept and the coefficient of x⁰ are the same thing.",
    )
    variant.mistake("counts_examples", m, "More examples do not add parameters.")
    return variant


lowest_degrees = Array("lowest_possible_degrees")
GRID = np.linspace(-1, 1, 91)


def draw_curves(rng):
    """Chebyshev series whose last term is so large that they use every turn."""
    degrees = rng.permutation(range(2, 8))[:3]
    return {"mixes": [[*rng.integers(-1, 2, d) / 10, signed(rng, 8, 10) / 10] for d in degrees]}


def swings(heights):
    """How far the curve moves from each end or turn to the next."""
    turns = np.flatnonzero(np.diff(np.diff(heights) > 0)) + 1
    return np.diff(heights[[0, *turns, -1]])


@lowest_degrees.varies(
    draw_curves, mixes=[[0, 0.2, 0.1, -1], [0, 0.5, -1], [0, 0.3, 0.3, 0, 0.1, 0.8]]
)
def pose_lowest_degrees(mixes):
    curves = {name: chebval(GRID, mix) for name, mix in zip("PQR", mixes, strict=True)}
    moves = {name: swings(heights) for name, heights in curves.items()}
    assert all(abs(each).min() > 0.8 for each in moves.values()), "a turn is hard to see"
    told = " ".join(
        f"{name} {', then '.join('rises' if move > 0 else 'falls' for move in each)}."
        for name, each in moves.items()
    )
    p, q, r = turns = np.array([len(each) - 1 for each in moves.values()])
    variant = Variant(
        "Each curve below is a polynomial. Count its turns. For each, what is the lowest degree "
        "that this number of turns allows?\n\n"
        + panels(f"Three curves, read from left to right. {told}", curves, (-1.9, 1.9)),
        turns + 1,
        f"The numbers of turns are {p}, {q} and {r}. Degree $d$ allows at most $d - 1$ turns, so "
        f"the degrees are at least **{p + 1}, {q + 1} and {r + 1}**. They could be higher: $x^4$ "
        "turns only once.",
    )
    hint = "These are the numbers of turns. A line has degree 1 and none."
    variant.mistake("counts_turns", turns, hint, credit=0.25)
    hint = "These count the parameters, not the highest power."
    variant.mistake("counts_parameters", turns + 2, hint, credit=0.25)
    return variant
