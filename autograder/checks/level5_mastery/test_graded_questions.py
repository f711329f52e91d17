import numpy as np

from checks.matching import Options
from checks.typesetting import table
from checks.values import between
from polygrade.checks import Choice, Claim, Number, Variant

flawed_steps = Choice("flawed_steps", "ABCDEF", many=True)


def steps(part, tried):
    """Each step of a procedure, done soundly and done with a leak."""
    rows, train = 5 * part, 3 * part
    scaling = r"Build the powers up to degree 9. Standardise each column by its $\mu$ and $\sigma$"
    fitting = rf"For each of {tried} values of $\lambda$, fit to the {train} training rows"
    # fmt: off
    return [
        (Claim("blames_the_split",
               f"Shuffle the {rows} rows. Mark {train} for training, {part} for validation and "
               f"{part} for testing.", False,
               "The three sets share no row, so the split is sound."),
         Claim("misses_overlap",
               f"Mark {train} of the {rows} rows for training. Draw {part} for validation and "
               f"{part} for testing, each time from all {rows}.", True,
               "Many held-out rows will be training rows too, which the model has seen.")),
        (Claim("blames_scaling", f"{scaling} over the {train} training rows.", False,
               "Only training rows set μ and σ, as they should."),
         Claim("misses_scaling_leak", f"{scaling} over the {rows} rows.", True,
               "Held-out rows help to set μ and σ, which are part of the model.")),
        (Claim("blames_the_fit", f"{fitting}.", False,
               "Fitting every candidate is what the training set is for."),
         Claim("misses_fit_to_validation", f"{fitting} and the validation rows together.", True,
               "Rows that helped to fit a candidate cannot judge it.")),
        (Claim("blames_validation", "Keep the three values with the lowest validation error.",
               False, "Comparing candidates is exactly what the validation set is for."),
         Claim("misses_shortlist_on_test", "Keep the three values with the lowest test error.",
               True, "The test set takes part in the choice, so its verdict is not independent.")),
        (Claim("blames_simplicity", "Of those three, keep the largest, for the smoothest curve.",
               False, "This rule looks at no held-out row."),
         Claim("misses_choice_on_test", "Of those three, keep the one with the lowest test error.",
               True, "The test set chooses, so its error is no longer an independent verdict.")),
        (Claim("blames_the_plot", "Plot the final curve over the training rows.", False,
               "A look at the training rows shows nothing that the fit had not seen."),
         Claim("misses_last_adjustment",
               "Shift the final curve up or down to suit the test rows, and report its test error.",
               True, "The shift is one more parameter, and it is fitted to the test set.")),
    ]
    # fmt: on


def draw_procedure(rng):
    leaks = rng.integers(0, 2, 6)
    assert 1 <= leaks.sum() <= 4
    return {"part": 20 * between(rng, 2, 10), "tried": between(rng, 8, 20), "leaks": leaks}


@flawed_steps.varies(draw_procedure, part=100, tried=12, leaks=[0, 1, 0, 0, 1, 0])
def pose_procedure(part, tried, leaks):
    return Variant.of_claims(
        r"These notes describe how $\lambda$ was chosen for a ridge model. Which steps leak, by "
        "letting validation or test rows do a job that is not theirs? Judge each step on its own, "
        'and give all their letters, such as `"XY"`.',
        [ways[leak] for ways, leak in zip(steps(part, tried), leaks, strict=True)],
    )


best_degree = Number("table_best_degree")


def draw_errors(rng):
    """In hundredths. The validation error falls, has one bump, falls to its least, and rises."""
    best = between(rng, 3, 5)
    dip, validation = between(rng, 1, best - 2), [between(rng, 25, 45)]
    for place in range(best - 1, -1, -1):
        step = -between(rng, 2, 5) if place == dip else between(rng, 12, 30)
        validation.insert(0, validation[0] + step)
    for place in range(6 - best):
        validation.append(validation[-1] + between(rng, 6, 25) * (1 + place))
    training = [validation[0] - between(rng, 2, 4)]
    for error in validation[1:]:
        training.append(min(error - between(rng, 6, 10), training[-1] - between(rng, 3, 7)))
    assert training[-1] > 0
    return {"first": between(rng, 1, 8), "training": training, "validation": validation}


@best_degree.varies(
    draw_errors,
    first=1,
    training=[90, 48, 41, 20, 16, 9, 2],
    validation=[93, 55, 58, 27, 33, 61, 140],
)
def pose_best_degree(first, training, validation):
    best, dip = first + np.argmin(validation), first + np.argmax(np.diff(validation) > 0)
    errors = {"Training error": training, "Validation error": validation}
    rows = [[label, *(f"{error / 100:.2f}" for error in each)] for label, each in errors.items()]
    variant = Variant(
        "Which degree do you choose? Give a whole number.\n\n"
        + table(["Degree", *range(first, first + 7)], rows),
        best,
        f"**Degree {best}**, with validation error {min(validation) / 100:.2f}. The small rise "
        f"from {dip} to {dip + 1} is a bump, not the far side of the U. Below {best} both errors "
        "are high (bias); above it the gap opens (variance).",
    )
    hint = "That degree has the lowest training error, as the highest must."
    variant.mistake("lowest_training_error", first + 6, hint)
    hint = "The validation error rises after this degree, but read on to the end."
    variant.mistake("first_dip", dip, hint)
    hint = "The two errors are closest here, but both are high: that is underfitting."
    variant.mistake("smallest_gap", first + np.argmin(np.subtract(validation, training)), hint)
    return variant


def a_model(name, terms, is_right, why):
    return Claim(name, rf"$\theta_0 + \theta_1 {terms}$", is_right, why)


# fmt: off
Choice("still_linear_models", "ABCDE", many=True).pool(
    "Which of these models can the normal equation fit, all parameters at once, with a suitable "
    r"$\Phi$? All inputs are positive. Give all their letters.",
    a_model("powers_missing", r"x + \theta_2 x^7", True,
            "Its columns are 1, x and x⁷. The powers between them need not be there."),
    a_model("parameter_inside_sine", r"\sin(\theta_2 x)", False,
            "θ₂ is inside the sine, so you cannot fill in that column before the fit."),
    a_model("only_polynomials", r"\log x + \theta_2 \sqrt{x}", True,
            "A feature need not be a power. Any fixed function of x will do."),
    a_model("only_one_input", r"x_1 + \theta_2 x_1 x_2^2", True,
            "A product of two inputs is one more column, known before the fit."),
    a_model("parameter_in_exponent", r"x^{\theta_2}", False,
            "θ₂ is an exponent, so you cannot fill in that column before the fit."),
    a_model("waves_as_features", r"\sin(2x) + \theta_2 \cos(2x)", True,
            "The frequency is fixed, so both waves are columns known before the fit."),
    a_model("ratio_as_feature", r"x_1 / x_2", True,
            "A ratio of two inputs is one more column, known before the fit."),
    a_model("bell_as_feature", r"e^{-x^2} + \theta_2 x", True,
            "The exponential holds no parameter, so it is a column like any other."),
    a_model("parameter_in_rate", r"e^{-\theta_2 x}", False,
            "θ₂ is inside the exponential, so you cannot fill in that column before the fit."),
    a_model("parameter_in_denominator", r"x / (\theta_2 + x)", False,
            "θ₂ is in the denominator, so you cannot fill in that column before the fit."),
    a_model("parameter_at_kink", r"\lvert x - \theta_2 \rvert", False,
            "θ₂ moves the kink, so you cannot fill in that column before the fit."),
    a_model("parameter_inside_logarithm", r"\log(x_1 + \theta_2 x_2)", False,
            "θ₂ is inside the logarithm, so you cannot fill in that column before the fit."),
)
# fmt: on

advice = Choice("learning_curve_advice", "ABCD", ordered=True)
CURES = {"rows": "Collect more training rows.", "degree": "Raise the degree."}
NO_CURES = {
    "test": "Collect more test rows.",
    "scale": "Standardise the columns.",
    "validation": "Collect more validation rows.",
    "order": "Sort the training rows by $x$.",
    "digits": "Solve with twice as many digits.",
}


def draw_projects(rng):
    """In tenths, `level` is where the stiff model's curves meet. The other's start `gap` apart."""
    return {
        "needs": rng.permutation([*CURES]),
        "level": between(rng, 25, 70),
        "gap": between(rng, 70, 110),
        "order": rng.permutation([*CURES, *rng.permutation([*NO_CURES])[:2]]),
    }


@advice.varies(
    draw_projects,
    needs=["degree", "rows"],
    level=40,
    gap=94,
    order=["rows", "test", "degree", "scale"],
)
def pose_advice(needs, level, gap, order):
    closing = np.array([1, 3, 5, 6])
    curves = {
        "degree": (level - np.array([7, 3, 1, 0]), level + np.array([9, 4, 2, 1])),
        "rows": (closing, closing + gap * np.array([1, 0.48, 0.2, 0.085])),
    }
    project = dict(zip(needs, "PQ", strict=True))
    rows = [
        [f"Project {project[need]}, {kind} error", *(f"{error / 10:.1f}" for error in errors)]
        for need in needs
        for kind, errors in zip(("training", "validation"), curves[need], strict=True)
    ]
    options = Options(CURES | NO_CURES, order)
    for_p, for_q = options.letters(needs)
    variant = Variant(
        "Two projects each fit an unpenalised polynomial, and each needs an error below 1.0. Here "
        f"are their learning curves.\n\n{table(['Training rows', 20, 40, 80, 160], rows)}\n\n"
        'Give the most promising step for P, then for Q, as two letters such as `"XY"`.\n\n'
        f"{options.text}",
        for_p + for_q,
        f"**{for_p} for P, {for_q} for Q.** {project['degree']}'s curves have met near "
        f"{level / 10:g}, so more rows cannot help; if anything can, it is a more flexible model. "
        f"{project['rows']}'s training error is low and its gap is still closing, so more rows "
        "should do it. The other two steps do not change an unpenalised fit.",
    )
    variant.mistake(
        "bias_and_variance_swapped",
        for_q + for_p,
        "More rows close a gap between the curves. They cannot lower two curves that have "
        "already met.",
    )
    return variant
