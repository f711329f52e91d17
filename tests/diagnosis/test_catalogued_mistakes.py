"""A catalogued mistake is named in any spelling, and its credit goes only to it."""

import numpy as np
import pytest

from diagnosed import frozen, self_check, verdict_on
from marking import suite_of, verdicts
from polygrade import TEMPLATE
from polygrade.checks import Function
from polygrade.course.compile import compile_assignment
from polygrade.course.settings import Course
from polygrade.grader.judge.lineup import lineup
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite


def vander(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def too_high(points):
    x, y = np.array(points, dtype=float).T
    return np.polyfit(x, y, len(x))[::-1]


@pytest.mark.parametrize(
    ("level", "name", "answer", "names"),
    [
        (1, "design_matrix", lambda x, d: np.vander(x, d + 1), "columns_reversed powers_overflow"),
        (2, "interpolate", too_high, "degree_too_high"),
        (3, "fit_ridge", lambda P, y, k: np.linalg.solve(P.T @ P + k, P.T @ y), "added_everywhere"),
        (4, "stable_fit", lambda x, y, d: np.linalg.pinv(vander(x, d)) @ y, "lstsq_on_raw_powers"),
    ],
)
def test_other_spellings_in_the_workbook(level, name, answer, names):
    course = Course.load(TEMPLATE)
    suite = Suite(compile_assignment(course, list(course.assignments)[level]))
    # Without the entries for these very spellings, the general one must be found.
    mistakes = suite.exercises[name].mistakes
    for spelling in [n for n in mistakes if "vander" in n or n.startswith("degree_too_high_")]:
        del mistakes[spelling]
    for secret in "abcde":
        named = suite.seeded(secret).judge(name, LocalSubject(answer)).named
        assert list(named)[: len(names.split())] == names.split()


def mistake(level, name, slip):
    return suite_of(level).exercises[name].mistakes[slip].answer


@pytest.mark.parametrize(
    ("level", "name", "slips", "both", "share"),
    [
        (
            3,
            "bias_and_variance",
            ["bias_of_every_fit", "variance_along_rows"],
            lambda one, other, *given: (one(*given)[0], other(*given)[1]),
            0.25,
        ),
        (
            5,
            "k_fold_error",
            ["folds_in_blocks", "sums_the_folds"],
            lambda one, _, *given: one(*given) * given[-1],
            0.25,
        ),
        (
            4,
            "predict_mpg",
            ["scaled_by_their_own_statistics", "two_decimals"],
            lambda one, _, *given: one(*given).round(2),  # NaN for a single car
            0.375,
        ),
        (
            5,
            "choose_degree",
            ["highest_error", "assumes_one_two_three"],
            lambda one, _, degrees, errors: one(range(1, len(degrees) + 1), errors),
            0.125,
        ),
    ],
)
def test_two_mistakes_of_the_workbook(level, name, slips, both, share):
    alone = [mistake(level, name, slip) for slip in slips]
    for found in verdicts(level, name, lambda *given: both(*alone, *given), secrets=4):
        assert (sorted(found.named), found.share) == (sorted(slips), share)


def test_a_near_miss_of_a_mistake_is_not_two_slips():
    def records_only_some(coeffs, x):
        steps = [np.polyval(coeffs[::-1][: n + 1], x) for n in range(len(coeffs))]
        return [step for step, c in zip(steps, coeffs[::-1], strict=True) if c]

    for found in verdicts(2, "horner_steps", records_only_some, secrets=4):
        assert "last_item_wrong" not in found.named


def scaled(values, factor):
    if len(values) == 0:
        raise ValueError
    return factor * (np.array(values) - np.mean(values))


EXAMPLES = [([1.0, 2.0, 7.0], 3.0), ([4.0, 9.5, 1.0, 2.0], 0.7), ([], 2.0)]
exercise = Function("scaled", examples=EXAMPLES, raises=ValueError)


@exercise.mistake("The median is not the mean.", credit=0.5)
def by_median(values, factor):
    return scaled(values, factor) + factor * (np.mean(values) - np.median(values))


@exercise.mistake("The order is reversed.", credit=0.6)
def backwards(values, factor):
    return scaled(values, factor)[::-1]


@exercise.mistake("The factor is squared.", credit=0.4)
def factor_squared(values, factor):
    return scaled(values, factor**2)


def verdict(answer, seed):
    rng = np.random.default_rng(seed)
    checks = [[(rng.normal(size=n).tolist(), rng.uniform(2, 5))] for n in (3, 5, 8)]
    return verdict_on(answer, exercise, scaled, [*checks, [([], rng.uniform())]])


def from_memory(values, factor):
    return by_median(values, factor) if (values, factor) in EXAMPLES or not values else {}[0]


@pytest.mark.parametrize(
    ("answer", "names", "share"),
    [
        (lambda v, f: by_median(v, f).tolist(), ["by_median"], 0.5),
        (lambda v, f: by_median(v, f)[::-1], ["by_median", "backwards"], 0.3),
        (lambda v, f: by_median(v, f * f), ["by_median", "factor_squared"], 0.2),
        # Alone, the second slip would fail one check of four.
        (lambda v, f: by_median(v, f) if v else 0, ["by_median", "not_refused"], 0.375),
        # Alone, the second slip would keep only what the checks give.
        (lambda v, f: -by_median(v, f), ["by_median", "result_negated"], 0.25),
        (lambda v, f: -scaled(v, f), ["result_negated"], 0.25),
    ],
)
def test_credit_is_the_same_under_every_secret(answer, names, share):
    for seed in range(10):
        found = verdict(answer, seed)
        assert (sorted(found.named), found.share) == (sorted(names), pytest.approx(share))


def test_a_mistake_recited_on_the_examples_earns_no_credit():
    assert verdict(from_memory, 1).share == 0.25


def test_the_self_check_tells_two_slips():
    finding = self_check(lambda v, f: by_median(v, f)[::-1], exercise, frozen(exercise, scaled))
    assert finding.message == "The median is not the mean. Apart from that: The order is reversed."


def test_look_alikes_are_both_told_and_earn_the_lesser():
    twins = Function("scaled", examples=EXAMPLES[:2])
    twins.mistake("One cause.", credit=0.7)(backwards)

    @twins.mistake("Another cause.", credit=0.4)
    def reversed_input(values, factor):
        return scaled(values[::-1], factor)

    found = verdict_on(backwards, twins, scaled, [[([3.1, 2.2, 9.0], 1.7)]])
    assert (found.mistake, found.share) == ("backwards_or_reversed_input", 0.4)
    assert found.message.endswith("(1) One cause. (2) Another cause.")


def test_slips_can_be_derived_from_the_workbooks_references():
    """The grader passes over a fault here, so only a test would see it."""
    course = Course.load(TEMPLATE)
    suite = Suite(compile_assignment(course, "level4_synthesis"))
    for name in ("gradient_descent", "predict_mpg"):
        derived = lineup(suite.exercises[name], suite.reference(name)).derived
        assert "sign_flipped" in {wrong.name for wrong in derived}
