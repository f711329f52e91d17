import numpy as np

from checks.typesetting import listed, matrix, model, number, points, row
from checks.values import between, different, signed
from polygrade.checks import Array, Choice, Claim, Number, Variant

design_rows = Array("cubic_design_rows")


def draw_examples(rng):
    return {"x": different(rng, [*range(-6, -1), *range(2, 8)], 3), "y": rng.integers(0, 10, 3)}


@design_rows.varies(draw_examples, x=[-2, 3, 5], y=[4, 0, 7])
def pose_design_rows(x, y):
    assert min(x) < 0 < max(x)
    Phi = np.vander(x, 4, increasing=True)
    variant = Variant(
        rf"Three examples have $x = {row(x)}$ and $y = {row(y)}$. Write $\Phi$ for degree 3.",
        Phi,
        "Each row is $1, x, x^2, x^3$, and $y$ is not used. Only the odd powers of a negative "
        f"number are negative.\n\n$$\\Phi = {matrix(Phi)}$$",
    )
    variant.mistake(
        "columns_reversed", Phi[:, ::-1], "The powers run upward, from x⁰.", credit=0.75
    )
    variant.mistake(
        "no_column_of_ones", Phi * Phi[:, [1]], "The first column is x⁰, not x¹.", credit=0.5
    )
    variant.mistake(
        "negative_square",
        [[1, v, v * abs(v), v**3] for v in x],
        "A square is never negative. Python reads -2**2 as -(2**2).",
        credit=0.75,
    )
    return variant


predictions = Array("cubic_predictions")


def draw_cubic(rng):
    theta = [signed(rng, 2, 9), -between(rng, 2, 9), 0, between(rng, 2, 4)]
    return {"theta": theta, "x": [-between(rng, 2, 3), 0, between(rng, 2, 3)]}


@predictions.varies(draw_cubic, theta=[5, -4, 0, 2], x=[-2, 0, 3])
def pose_predictions(theta, x):
    (a, b, _, c), x = theta, np.array(x)
    sums = (
        rf"h_\theta({v}) = "
        + f"{a} {b * v:+} {c * v**3:+} = " * bool(v)
        + f"{a + b * v + c * v**3}"
        for v in x
    )
    variant = Variant(
        f"Evaluate {model(theta)} at {listed([f'x = {x[0]}', *x[1:]])}.",
        a + b * x + c * x**3,
        f"{listed(sums)}. As a list the model is `{theta}`: the missing $x^2$ still has a place.",
    )
    hint = "The last term has x³. This model has no x² term."
    variant.mistake("square_for_cube", a + b * x + c * x**2, hint, credit=0.25)
    hint = "An odd power of a negative number is negative."
    variant.mistake("cube_loses_sign", a + b * x + c * abs(x) ** 3, hint, credit=0.5)
    hint = "Subtracting a negative number adds to the total."
    variant.mistake("double_negative", a + b * abs(x) + c * x**3, hint, credit=0.5)
    return variant


power_ranges = Array("power_ranges")


def draw_interval(rng):
    high, depth = different(rng, range(2, 21), 2)
    return {"low": -depth, "high": high}


@power_ranges.varies(draw_interval, low=-20, high=10)
def pose_power_ranges(low, high):
    def with_squares(*squares):
        return [[low, high], squares, [low**3, high**3]]

    variant = Variant(
        f"A temperature $x$ can be anything in $[{low}, {high}]$. Give the smallest and the "
        "largest value of $x$, of $x^2$ and of $x^3$.",
        with_squares(0, low**2),
        f"Odd powers always rise, so their extremes are at the ends: $[{low}, {high}]$ and "
        f"$[{low**3}, {high**3}]$. The square is smallest inside the interval, at $x = 0$, and "
        f"largest at $x = {low}$, which gives $[0, {low**2}]$.",
    )
    hint = "You tried only the ends of the interval. Sketch x² between them."
    variant.mistake("endpoints_only", with_squares(high**2, low**2), hint, credit=0.5)
    hint = "Squaring does not keep numbers in order. Sketch x² over the interval."
    variant.mistake("endpoints_in_order", with_squares(low**2, high**2), hint, credit=0.5)
    hint = "A square is never negative."
    variant.mistake("negative_square", with_squares(-(low**2), high**2), hint, credit=0.5)
    return variant


# fmt: off
Choice("scaling_claims", "ABCDE", many=True).pool(
    r"You build $\Phi$ for a cubic in the years $x = 1990, 1991, \dots, 2020$, and then "
    "standardise its columns $x$, $x^2$ and $x^3$. Which statements are true? Choose all that are.",
    Claim("scaling_decorrelates", "The three new columns are uncorrelated.", False,
          "Shifting and stretching columns does not change a correlation."),
    Claim("same_spread", "The three new columns all have the same spread.", True,
          "Each standardised column has σ = 1."),
    Claim("scales_the_ones", r"The first column of $\Phi$ should get the same treatment.", False,
          "The ones have σ = 0, so there is nothing to divide by."),
    Claim("scaling_fits_better",
          "In exact arithmetic, the best cubic now has a lower MSE than before.", False,
          "Scaled or not, the columns describe the same set of curves."),
    Claim("centring_first",
          "Subtracting 2005 from the years before taking powers would have made the columns less "
          "correlated.", True,
          "Centred years have both signs, so their square no longer rises with them."),
    Claim("zero_mean", "Each of the three new columns adds up to zero.", True,
          "Each has had its own mean taken off."),
    Claim("parameters_change", r"The best cubic now has other values of $\theta$.", True,
          "The parameters must make up for the shift and the stretch of each column."),
    Claim("new_year_same_scaling",
          r"To predict for 2025, you scale each power by its column's $\mu$ and $\sigma$.", True,
          "The parameters were fitted to columns on that scale, and suit no other."),
    Claim("order_kept", "In each new column, the largest entry is still that of 2020.", True,
          "A shift, and a division by a positive number, keep the entries in order."),
    Claim("within_one", "Every entry of the new columns lies between $-1$ and $1$.", False,
          "The squares of a column's entries average to 1, so some of them are above 1."),
    Claim("powers_kept", "The new $x^2$ column is the square of the new $x$ column.", False,
          "It has mean zero, and so negative entries, which no square has."),
    Claim("fewer_parameters", "The model now has fewer parameters.", False,
          "Every column is still there, with its parameter."),
)
# fmt: on

z_scores = Array("z_scores_by_hand", decimals=3)


def draw_values(rng):
    return {"values": different(rng, range(1, 16), 4)}


@z_scores.varies(draw_values, values=[1, 2, 6, 11])
def pose_z_scores(values):
    assert sum(values) % 4 == 0, "the mean is not whole"
    deviations = np.array(values) - (mean := sum(values) // 4)
    total = int(deviations @ deviations)
    z = deviations / (sigma := np.sqrt(total / 4))
    variant = Variant(
        f"Standardise the values {row(values)}. Give 3 decimals.",
        z,
        f"The mean is {mean}, so the deviations are ${row(deviations)}$. Their squares average to "
        rf"${total}/4 = {total / 4:g}$, so $\sigma \approx {sigma:.3f}$. Dividing gives "
        f"${row(z.round(3))}$.",
    )
    hint = "For σ, divide by m, not by m − 1."
    variant.mistake("sample_deviation", z * np.sqrt(3 / 4), hint, credit=0.75)
    variant.mistake("divides_by_variance", z / sigma, "You divided by σ², not σ.", credit=0.5)
    hint = "A value below the mean has a negative score."
    variant.mistake("signs_flipped", -z, hint, credit=0.5)
    return variant


mse = Number("mse_by_hand", decimals=2)


def draw_misses(rng):
    return {
        "theta": [between(rng, 1, 6), 0, between(rng, 1, 2)],
        "x": different(rng, range(-3, 4), 4),
        "errors": rng.permutation([0, *(signed(rng, 1, 7) for _ in range(3))]),
    }


@mse.varies(draw_misses, theta=[1, 0, 1], x=[-1, 0, 2, 3], errors=[-2, 0, 3, 1])
def pose_mse(theta, x, errors):
    predicted, squares = np.polyval(theta[::-1], x), np.square(errors)
    total = squares.sum()
    variant = Variant(
        f"Find the MSE of {model(theta)} on the points {points(x, predicted - errors)}. "
        "Give 2 decimals.",
        total / 4,
        f"The predictions are ${row(predicted)}$ and the errors are ${row(errors)}$. "
        f"The MSE is $({' + '.join(map(str, squares))})/4 = {number(total / 4)}$.",
    )
    hint = "This is the sum of the squares, not their mean."
    variant.mistake("sum_for_mean", total, hint, credit=0.5)
    hint = "This is the root of the mean squared error."
    variant.mistake("root_of_mse", np.sqrt(total / 4), hint, credit=0.5)
    variant.mistake("half_the_mean", total / 8, "The MSE has no factor of ½.", credit=0.75)
    hint = "Every point counts, even one with no error."
    variant.mistake("divides_by_m_minus_one", total / 3, hint, credit=0.75)
    hint = "Square each error before you average."
    variant.mistake("absolute_error", np.abs(errors).mean(), hint, credit=0.25)
    return variant
