import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

from checks.matching import Options
from checks.panels import INK, panels
from checks.typesetting import equation, listed, points, row
from checks.values import between, different, signed
from polygrade.checks import Array, Choice, Number, Variant

parabola = Array("quadratic_by_elimination")


def draw_parabola(rng):
    """No x is 0, which would give θ₀ away."""
    x = [[1, 2, 4], [1, 2, 5], [2, 3, 5], [-2, -1, 1], [-2, -1, 2]][between(rng, 0, 4)]
    return {"x": x, "theta": [signed(rng, 1, 9), signed(rng, 1, 9), signed(rng, 1, 3)]}


@parabola.varies(draw_parabola, x=[1, 2, 4], theta=[9, -7, 2])
def pose_parabola(x, theta):
    Phi = np.vander(x, 3, increasing=True)
    y, gap = Phi @ theta, x[2] - x[1]
    assert abs(y).max() <= 30
    differences = map(equation, np.diff(Phi, axis=0), np.diff(y))
    last = equation([0, 0, x[2] - x[0]], (x[2] - x[0]) * theta[2])
    variant = Variant(
        f"Find the quadratic through {points(x, y)} by elimination.",
        theta,
        f"The equations are {listed(map(equation, Phi, y))}. Subtracting neighbours gives "
        f"{listed(differences)}. Divide the second by {gap} and subtract the first: ${last}$. "
        rf"So $\theta = ({row(theta)})$.",
    )
    hint = "Coefficients run from the constant upward."
    variant.mistake("highest_power_first", theta[::-1], hint, credit=0.75)
    hint = "Look at the third point again: the x values are not evenly spaced."
    even = polyfit([*x[:2], x[1] + 1], y, 2).round(9)
    variant.mistake("evenly_spaced_x", even, hint, credit=0.5)
    return variant


behaviours = Choice("eight_point_behaviours", "ABCD", ordered=True)
BEHAVIOURS = {
    "stiff": "It is too stiff to follow the shape.",
    "good": "It follows the shape and leaves small residuals.",
    "exact": "Exactly one such polynomial hits every point.",
    "free": "Infinitely many such polynomials hit every point.",
}


def draw_behaviours(rng):
    turns = between(rng, 2, 3)
    return {
        "turns": turns,
        "stiff": between(rng, 1, turns),
        "free": between(rng, 8, 12),
        "asked": rng.permutation([*BEHAVIOURS]),
        "order": rng.permutation([*BEHAVIOURS]),
    }


@behaviours.varies(
    draw_behaviours,
    turns=2,
    stiff=2,
    free=9,
    asked=["exact", "stiff", "free", "good"],
    order=[*BEHAVIOURS],
)
def pose_behaviours(turns, stiff, free, asked, order):
    options = Options(BEHAVIOURS, order)
    degrees = {"stiff": stiff, "good": turns + 1, "exact": 7, "free": free}
    shape = (
        "rises, falls, and rises again" if turns == 2 else "rises, falls, rises, and falls again"
    )
    times = "twice" if turns == 2 else "three times"
    reasons = {
        "stiff": f"The shape turns {times}, which degree {stiff} cannot.",
        "good": f"Degree {turns + 1} can turn {times}, and has too few parameters to copy "
        "the noise.",
        "exact": "Degree 7 has eight parameters for eight points, so it interpolates.",
        "free": f"Degree {free} has {free + 1} parameters and only eight equations to fix them.",
    }
    *first, last = (str(degrees[name]) for name in asked)
    variant = Variant(
        f"Eight slightly noisy points with distinct $x$ come from a curve that {shape}. You fit "
        f"degrees **{', '.join(first)} and {last}**. Match each degree, in that order, to its "
        f"behaviour. Use each letter once.\n\n{options.text}",
        options.letters(asked),
        f"**{', '.join(options.letters(asked))}.** {' '.join(reasons[name] for name in asked)}",
    )
    variant.mistake(
        "turns_miscounted",
        options.letters(asked, "stiff", "good"),
        "How many times can each of the two low degrees turn?",
    )
    variant.mistake(
        "exact_and_undetermined_swapped",
        options.letters(asked, "exact", "free"),
        "For each of the two high degrees, compare the number of parameters with the number of "
        "points.",
    )
    variant.mistake(
        "exact_taken_for_good",
        options.letters(asked, "exact", "good"),
        "A curve that hits every noisy point has copied the noise too.",
    )
    return variant


verdicts = Choice("panel_verdicts", "ABC", ordered=True)
VERDICTS = {"under": "Underfits", "good": "Fits well", "over": "Overfits"}
DEGREES = {"under": 2, "good": 5, "over": 12}
LOOKS = {
    "under": "is one gentle arch, with runs of several points above it and then below it",
    "good": "has two humps, with points close by on both sides",
    "over": "touches every point and swings far from the data near the ends",
}
REASONS = {
    "under": "is smooth, but leaves whole runs of points on one side: a curve can bend and still "
    "underfit",
    "good": "follows both humps and leaves only scatter",
    "over": "hits the points and swings wildly between them",
}
X, GRID = np.linspace(-1, 1, 13), np.linspace(-1, 1, 121)
HUMPS = [0.0, 1.3, 1.9, 2.1, 1.2, 0.6, 1.0, 0.9, 1.5, 2.7, 2.6, 2.2, 0.6]
# From the 13 heights to a fit's heights on the grid, of which every tenth is at a point.
SMOOTHERS = {kind: polyval(GRID, polyfit(X, np.eye(13), d)).T for kind, d in DEGREES.items()}


def draw_panels(rng):
    trend = (SMOOTHERS["good"] @ HUMPS)[::10]
    y = trend[:: signed(rng, 1, 1)] + rng.normal(0, 0.25, 13)
    kinds = [*VERDICTS]
    return {"y": y.round(1), "shown": rng.permutation(kinds), "order": rng.permutation(kinds)}


@verdicts.varies(draw_panels, y=HUMPS, shown=["good", "over", "under"], order=[*VERDICTS])
def pose_panels(y, shown, order):
    fits = {kind: smoother @ y for kind, smoother in SMOOTHERS.items()}
    misses = {kind: np.std(fit[::10] - y) for kind, fit in fits.items()}
    assert 0.15 < misses["good"] < misses["under"] / 2.5, "the good fit does not stand out"
    assert abs(fits["over"] - fits["good"]).max() > 2.5, "the overfit is too tame"
    options, numbered = Options(VERDICTS, order), list(enumerate(shown, 1))
    picture = panels(
        "The same 13 points in three panels: they rise, fall, rise and fall again. "
        + " ".join(f"In panel {n} the curve {LOOKS[kind]}." for n, kind in numbered),
        {f"panel {n}": fits[kind] for n, kind in numbered},
        (-2, 4),
        dots=y,
        colour=INK,
    )
    variant = Variant(
        "The same data appear in all three panels, and this time colour is no clue. Give your "
        f"verdict on panels **1, 2 and 3**, in that order.\n\n{options.text}\n\n{picture}",
        options.letters(shown),
        f"**{', '.join(options.letters(shown))}.** "
        + " ".join(f"Panel {n} (degree {DEGREES[k]}) {REASONS[k]}." for n, k in numbered),
    )
    variant.mistake(
        "smoothest_taken_for_best",
        options.letters(shown, "under", "good"),
        "A smooth curve can still be too stiff. Look for long runs of points on one side of it.",
    )
    variant.mistake(
        "closest_taken_for_best",
        options.letters(shown, "over", "good"),
        "The curve closest to the points need not be the best. Look between the points.",
    )
    variant.mistake(
        "under_and_over_swapped",
        options.letters(shown, "under", "over"),
        "To underfit is to be too stiff for the data.",
    )
    return variant


highest_degree = Number("highest_unique_degree")


def draw_repeats(rng):
    places = different(rng, range(1, 16), between(rng, 3, 11))
    return {"x": sorted([*places, *rng.choice(places, between(rng, 4, 7))])}


@highest_degree.varies(draw_repeats, x=[1, 1, 2, 2, 2, 3, 5, 5, 5, 8, 8, 8])
def pose_highest_degree(x):
    places = sorted(set(x))
    count, product = len(places), "".join(f"(x-{place})" for place in places)
    variant = Variant(
        f"A lab takes {len(x)} measurements, at $x = {row(x)}$. What is the highest degree for "
        r"which the best-fitting $\theta$ is unique?",
        count - 1,
        f"**{count - 1}.** There are {count} distinct $x$ values, which can fix {count} "
        f"parameters. At degree {count} you could add any multiple of ${product}$ to a fit "
        "without changing one prediction on the data.",
    )
    hint = "A repeated x repeats a row of Φ. Does that pin down anything new?"
    variant.mistake("counted_every_row", len(x) - 1, hint)
    hint = "That is a number of parameters. Which degree has that many?"
    variant.mistake("counted_parameters", count, hint)
    return variant
