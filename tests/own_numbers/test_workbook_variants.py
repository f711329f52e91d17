"""The workbook's variants, solved again from nothing but their texts."""

import re
from functools import cache

import numpy as np
import pytest

import solutions
from marking import ROOT, suite_of
from polycheck.dealing import without_pictures
from polygrade.checks import Question
from polygrade.course.compile import compile_assignment
from polygrade.course.drawing import current_set
from polygrade.course.settings import Course
from polygrade.grader.judge.local import LocalSubject


class Seeded(Course):
    secret = "a fixed secret"


@cache
def decks(level):
    course = Seeded.load(ROOT)
    assignment = compile_assignment(course, course.assignments[level - 1])
    return current_set(course, assignment, suite_of(level), anew=True).decks


def numbers(text):
    return [float(n.replace(" ", "")) for n in re.findall(r"(?<![\^_\d.G])(?:- ?)?\d+\.?\d*", text)]


def model_and_rest(text):
    formula, rest = re.search(r"h_\\theta\(x\) = (.*?)\$(.*)", text).groups()
    code = re.sub(r"(\d)x", r"\1*x", formula).replace("^", "**")
    return eval(f"lambda x: {code}"), np.array(numbers(rest))


def powers(x, degree):
    return np.array(x)[:, None] ** np.arange(degree + 1)


def mse(text):
    model, found = model_and_rest(text)
    return np.mean((model(found[:8:2]) - found[1:8:2]) ** 2)


def ranges(text):
    low, high = numbers(text)
    table = powers(np.arange(low, high + 1), 3)[:, 1:]
    return np.column_stack([table.min(axis=0), table.max(axis=0)])


def four_inputs(text):
    added, _, dropped = numbers(text.replace("degree-2", "degree 2"))
    inputs = range(5 + int(added))  # the first stands for 1
    return len({frozenset((a, b)) for a in inputs for b in inputs}) - dropped


def best_degree(text):
    degrees, _, _, validation = (numbers(row) for row in text.split("\n")[2:])
    return degrees[np.argmin(validation)]


SOLVERS = {
    (1, "parameters_of_degree_seven"): lambda t: numbers(t)[0] + numbers(t)[2] + 1,
    (1, "lowest_possible_degrees"): lambda t: [
        curve.count("then") + 1 for curve in re.findall(r"[PQR] (?:rises|falls).*?\.", t)
    ],
    (2, "cubic_design_rows"): lambda t: powers(numbers(t)[:3], 3),
    (2, "cubic_predictions"): lambda t: model_and_rest(t)[0](model_and_rest(t)[1]),
    (2, "power_ranges"): ranges,
    (2, "z_scores_by_hand"): lambda t: solutions.standardize(numbers(t)[:4]),
    (2, "mse_by_hand"): mse,
    (3, "quadratic_by_elimination"): lambda t: solutions.interpolate(
        np.reshape(numbers(t), (3, 2))
    ),
    (3, "highest_unique_degree"): lambda t: len(set(numbers(t)[1:])) - 1,
    (4, "four_point_gram"): lambda t: (Phi := powers(numbers(t)[1:5], 2)).T @ Phi,
    (4, "four_point_theta"): lambda t: np.polyfit(numbers(t)[:4], numbers(t)[4:], 2)[::-1],
    (4, "four_input_parameters"): four_inputs,
    (4, "singular_gram_size_and_rank"): lambda t: [numbers(t)[0] + 1, numbers(t)[1]],
    (5, "table_best_degree"): best_degree,
}


@pytest.mark.parametrize(("level", "name"), SOLVERS)
def test_the_answer_follows_from_the_text(level, name):
    for variant in decks(level)[name].variants:
        found = SOLVERS[level, name](without_pictures(variant.text))
        np.testing.assert_allclose(variant.answer, found, atol=1e-9, err_msg=variant.text)


@pytest.mark.parametrize("level", range(1, 6))
def test_every_graded_question_has_a_hundred_variants(level):
    questions = (e for e in suite_of(level).exercises.values() if isinstance(e, Question))
    assert decks(level).keys() == {q.name for q in questions if q.practice is None}
    assert all(len({v.text for v in deck.variants}) >= 100 for deck in decks(level).values())


@pytest.mark.parametrize("level", range(1, 6))
def test_the_public_answers_earn_no_more_than_chance(level):
    suite = suite_of(level)
    for name, deck in decks(level).items():
        earned = []
        for variant in deck.variants:
            asking = suite.asking({name: variant})
            earned.append(asking.judge(name, LocalSubject(getattr(solutions, name))).share)
        chance = 1 / len({str(variant.answer) for variant in deck.variants})
        noise = 3 * np.sqrt(chance / len(earned))
        is_choice = suite.exercises[name].form.kind == "choice"
        assert np.mean(earned) <= (chance + noise if is_choice else 0), name
