"""An answer that nothing explains is told the line in which one change makes it right."""

import json

import pytest

from courses import LEVEL, grade, solved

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


@pytest.mark.parametrize("student", ["risky", "forged"])
def test_a_search_that_finds_nothing_changes_nothing(rows, student):
    short = {name for name, row in rows[student].items() if row["score"] != row["max_score"]}
    assert short == {"poly_value"}
    assert (rows[student]["poly_value"]["score"], rows[student]["poly_value"]["mistake"]) == (
        0,
        None,
    )
