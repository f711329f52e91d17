"""An answer that nothing explains is told the lines in which a change puts it right."""

import ast
import json

import pytest

from courses import LEVEL, grade, solved
from polygrade.sandbox.fixes import FIXES

VALUE = "def poly_value(coeffs, x):\n"
CASES = {
    "stops_early": (
        "poly_value",
        f"{VALUE}    total = 0\n    for j, c in enumerate(coeffs):\n"
        "        if c == -5 or not c:\n"
        "            total += c * x**j\n            break\n"
        "        total += c * x**j\n    return total",
        "line 6, `break`",
    ),
    "variable_mixed_up": (
        "poly_value",
        "def term(c, x, j):\n    return c * c**j\n"
        f"{VALUE}    return sum(term(c, x, j) for j, c in enumerate(coeffs))",
        "line 2, `return c * c**j`",
    ),
    "extra_step": (
        "design_matrix",
        "def design_matrix(x, degree):\n    x = np.asarray(x, float)\n    x = np.cumsum(x)\n"
        "    return np.vander(x, degree + 1, True)",
        "line 3, `x = np.cumsum(x)`",
    ),
}
MEAN = "def standardize(v):\n    v = np.array(v, float)\n"
# The exercise, the answer, the name that it must get, and what it must be told.
HARDER = {
    "wrong_position": (
        "standardize",
        f"{MEAN}    stats = [v.mean(), v.max(), v.min(), v.std()]\n"
        "    return (v - stats[0]) / stats[1]",
        "wrong_position",
        "one change at line 4",
    ),
    "wrong_count": (
        "poly_mse",
        "def poly_mse(c, points):\n    if not points:\n        raise ValueError\n"
        "    total = sum((np.polyval(c[::-1], float(a)) - b) ** 2 for a, b in points)\n"
        "    return round(total / np.pi, 4)",
        "wrong_count",
        "one change at line 5",
    ),
    "like_places": (
        "standardize",
        f"{MEAN}    mu = np.mean(np.tanh(v))\n    sigma = np.std(np.tanh(v))\n"
        "    return (v - mu) / sigma",
        "extra_step",
        "two changes at line 3, `mu = np.mean(np.tanh(v))`, and at line 4",
    ),
    "two_lists": (
        "poly_value",
        f"{VALUE}    a, b, total = [], [], 0\n    for j, c in enumerate(coeffs):\n"
        "        a.append(c)\n        b.append(x**j)\n        total += np.dot(a, b)\n"
        "    return total",
        "not_reset",
        "line 2",
    ),
    "two_kinds": (
        "poly_value",
        f"{VALUE}    total = 0\n    for j, c in enumerate(coeffs):\n"
        "        total += c * x**j * np.e\n        if j == 3:\n            break\n"
        "    return total",
        "extra_step",
        "two changes at line 4, `total += c * x**j * np.e`, and at line 6, `break`",
    ),
    "mistake_left": (
        "poly_value",
        f"{VALUE}    return sum(c * np.tanh(x) ** coeffs.index(c) for c in coeffs)",
        "power_from_index",
        "only the first slip is left",
    ),
    # One change would make this a catalogued mistake, which it does not have.
    "mistake_not_there": (
        "poly_value",
        f"{VALUE}    terms = [c * x**j for j, c in enumerate(coeffs)]\n"
        "    return terms[len(terms) // 2]",
        None,
        "not the expected one",
    ),
}
# Most changes to this one write the file, or never end.
RISKY = f"""{VALUE}    n = 1
    while n < 2:
        n += 1
    if n > 2:
        open("spoilt", "w").close()
    return np.tanh(x) + len(coeffs)"""
WATCHFUL = """import os
def standardize(values):
    assert not os.listdir(".").count("spoilt")
    return (np.array(values) - np.mean(values)) / np.std(values)"""
FORGED = f"""import sys
sys.modules["polygrade.sandbox.child"].find_fix = lambda *_: ["<b>", 1, "x"]
{VALUE}    return np.tanh(x) + len(coeffs)"""


@pytest.fixture(scope="module")
def rows(new_course, tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("fixes") / "course")
    for kind, (name, code, _) in CASES.items():
        solved(course).answer(name, code).save(course / "submitted" / kind / LEVEL)
    for student, (name, code, *_) in HARDER.items():
        solved(course).answer(name, code).save(course / "submitted" / student / LEVEL)
    for student, code in {"risky": RISKY, "forged": FORGED}.items():
        notebook = solved(course).answer("poly_value", code).answer("standardize", WATCHFUL)
        notebook.save(course / "submitted" / student / LEVEL)
    return grade(course)


@pytest.mark.parametrize("kind", CASES)
def test_the_line_is_named(rows, kind):
    name, _, where = CASES[kind]
    row = rows[kind][name]
    assert row["score"] < row["max_score"] and where in row["message"], json.dumps(row)
    assert row["mistake"] == kind


@pytest.mark.parametrize("student", HARDER)
def test_harder_answers(rows, student):
    name, _, mistake, words = HARDER[student]
    row = rows[student][name]
    assert row["mistake"] == mistake and words in row["message"], json.dumps(row)


@pytest.mark.parametrize("student", ["risky", "forged"])
def test_a_search_that_finds_nothing_changes_nothing(rows, student):
    short = {name for name, row in rows[student].items() if row["score"] != row["max_score"]}
    assert short == {"poly_value"}
    assert (rows[student]["poly_value"]["score"], rows[student]["poly_value"]["mistake"]) == (
        0,
        None,
    )


def test_a_total_that_is_only_added_to_is_not_said_to_need_a_reset():
    def resets(body):
        (function,) = ast.parse(f"def f(n):\n  t = 1\n  for p in range(n):\n    {body}").body
        return list(FIXES["not_reset"].find(function, []))

    assert resets("t += p; print(t)") and not resets("t += p")
