"""Answers as people type them, and what a student is told."""

import numpy as np
import pytest

from polycheck import public, views
from polycheck.answers import BadForm, Form
from polycheck.packing import pack
from polycheck.unpacking import unpack
from samples.answers import RIGHT, SLIPS

CHOICE, MANY, ORDER = (
    Form("choice", "ABCD", **options) for options in ({}, {"many": True}, {"ordered": True})
)
NUMBER, VECTOR, MATRIX = (
    Form("number", decimals=3),
    Form("array", decimals=1),
    Form("array", dimensions=2),
)


def read(form, typed):
    return form.read(unpack(pack(typed)))


@pytest.mark.parametrize(
    ("form", "answer", "right", "wrong"),
    [
        (CHOICE, "B", ["b", " b", "(B)", "B.", ["B"], "option b", "Ｂ"], ["A"]),
        (MANY, "AC", ["ca", "A, C", "a and c", {"C", "A"}, ("a", "c")], ["A", "ABC", "ABCD"]),
        (ORDER, "CAB", ["c a b", ["C", "A", "B"], np.array(list("CAB"))], ["ABC", "CA"]),
        (
            NUMBER,
            -1 / 3,
            [-0.333, -0.33333, "-1/3", "−0.333", np.float32(-0.333), [-0.333]],
            [-0.33, -0.334, 0.333],
        ),
        (Form("number"), 10**6, [1e6, "10^6", np.int64(10**6), " 1000000 "], [10**6 + 1]),
        (
            VECTOR,
            [1, 2.26],
            [(1, 2.3), np.array([[1], [2.26]]), "1, 2.3", "[1 2.3]", ["1", "2.3"]],
            [[1, 2.2], [1], [2.3, 1]],
        ),
        (
            MATRIX,
            [[1, 2], [3, 4]],
            [np.matrix("1 2; 3 4"), "1 2; 3 4", "[[1, 2], [3, 4]]", [np.array([1, 2]), (3, 4.0)]],
            [[[1, 3], [2, 4]], [[1, 2, 3, 4]]],
        ),
    ],
)
def test_spellings(form, answer, right, wrong):
    expected = read(form, answer)
    assert [form.same(expected, read(form, typed)) for typed in right + wrong] == [True] * len(
        right
    ) + [False] * len(wrong)


@pytest.mark.parametrize(
    ("form", "typed"),
    [
        (CHOICE, "AB"),
        (CHOICE, "E"),
        (CHOICE, 2),
        (ORDER, {"A", "B"}),
        (NUMBER, "1,5"),
        (NUMBER, True),
        (NUMBER, float("nan")),
        (NUMBER, "__import__('os')"),
        (NUMBER, "9**9**9"),
        (NUMBER, (1, 5)),
        (VECTOR, 3),
        (VECTOR, [[1, 2], [3, 4]]),
        (MATRIX, [[1, 2], [3]]),
    ],
)
def test_unreadable_answers(form, typed):
    with pytest.raises(BadForm):
        read(form, typed)


def self_check(name, code):
    namespace = {"np": np, "__name__": "__main__"}
    exec(f"{RIGHT['poly_value'][0]}\n{code}", namespace)
    finding = public.judge(name, public.levels()["level2_application"][name], namespace)
    return finding, views.finding_text(name, finding)


@pytest.mark.parametrize(
    "spelling",
    [
        SLIPS["root"]["poly_mse"],
        "def poly_mse(c, p):\n    x, y = np.array(p, float).T\n"
        "    return np.linalg.norm(np.polyval(c[::-1], x) - y) / np.sqrt(len(p))",
    ],
)
def test_any_spelling_of_a_mistake_is_named(spelling):
    finding, text = self_check("poly_mse", spelling)
    assert finding.mistake == "root_of_mse"
    assert "root of the mean squared error" in text
    assert "[])" not in text


@pytest.mark.parametrize(
    ("name", "body", "told"),
    [
        ("poly_mse", "return 17.25", "Input: poly_mse([3], [(5, 1)])\nExpected: 4.0\nYours: 17.25"),
        ("poly_mse", "1 + 1", "Is a `return` missing?"),
        ("poly_mse", "raise NotImplementedError()", "Not attempted"),
        ("poly_mse", "return {}['key']", "raised KeyError"),
        ("design_matrix", "return np.ones((9, 9, 9))", "but got shape (9, 9, 9)"),
    ],
)
def test_without_a_match_nothing_is_guessed(name, body, told):
    finding, text = self_check(name, f"def {name}(a, b):\n    {body}")
    assert finding.mistake is None
    assert told in text


def test_a_changed_argument_is_explained():
    code = RIGHT["standardize"][0].replace(
        "return (v - v.mean()) / v.std()", "values[0] += 1; return (v - v.mean()) / v.std()"
    )
    finding, text = self_check("standardize", code)
    assert finding.outcome == "wrong"
    assert "chang" in text


def test_a_graded_question_is_confirmed_in_form_only():
    told = {self_check("mse_by_hand", f"mse_by_hand = {value}")[1] for value in (3.5, 99)}
    assert len(told) == 1
    assert "form is right" in told.pop()


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("quadratic_by_elimination", [9, -7], "Give 3 numbers. You gave 2 numbers."),
        ("eight_point_behaviours", "C", "Give 4 letters. You gave 1 letter."),
        ("four_point_gram", [[1, 2], [3, 4]], "Give 3 rows of 3 numbers. You gave 2 rows of 2"),
        ("poly_mse_bug_hunt", [([1], [(1, 1)]), ([], [(1, 1)])], "Input 2 will be ignored"),
        ("poly_mse_bug_hunt", [([1], [(1, 1)] * 21)], "Input 1 will be ignored"),
        ("quadratic_by_elimination", [1, 1, 1], "The form is right"),
        ("singular_gram_cures", "A", "The form is right"),
    ],
)
def test_the_form_is_right_only_if_it_is(name, value, told):
    assert told in public.judge(name, public.level_of(name, {})[name], {name: value}).message
