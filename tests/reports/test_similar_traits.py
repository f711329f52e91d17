"""What a disguise cannot change, and what is never evidence."""

import pytest

from polygrade.reports.similar.reading import read_answer
from polygrade.reports.similar.traits import Aspect, code_traits, given_in

STUB = 'def f(a, b):\n    """Work it out from a and b."""\n    # YOUR CODE HERE\n    return None'
GIVEN = given_in([STUB, "count = ..."], ["import numpy as np"], ["Say why the sky is blue."])


def structure(body):
    source = "def f(a, b):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    return set(code_traits(source, GIVEN)[Aspect.STRUCTURE])


DISGUISES = {
    "names and order": ("x = a[0]\ny = b[1]\nreturn x - y", "q = b[1]\np = a[0]\nreturn p - q"),
    "temporaries": ("return (a - b) / len(a)", "n = len(a)\nd = a - b\nreturn d / n"),
    "operands": ("return a * b * 2 + 1 > 0", "return 0 < 1 + 2 * b * a"),
    "dot": ("return np.dot(a.T, b).mean()", "return np.mean(np.transpose(a) @ b)"),
    "augmented": ("a -= b\nreturn a", "a = a - b\nreturn a"),
    "padding": ("return a / b", "n = len(a)\nprint(n, b)\nreturn a / b\nraise ValueError"),
    "comprehension": (
        "return [x * y for x in a if x for y in b]",
        "r = []\nfor x in a:\n  if x:\n    for y in b:\n      r += [x * y]\nreturn r",
    ),
    "sum": ("return sum(x**2 for x in a)", "t = 0\nfor x in a:\n  t += x**2\nreturn t"),
    "while": (
        "for i in range(b):\n  a = a * i\nreturn a",
        "k = 0\nwhile k < b:\n  a *= k\n  k += 1\nreturn a",
    ),
    "magic": ("return a % b", "%time pass\n!ls\nreturn a % b"),
    "missing colon": ("if a:\n  return b - 1", "if a\n  return b - 1"),
    "broken line": ("return a[b]", "no idea what goes here\nreturn a[b]"),
}


@pytest.mark.parametrize(("original", "disguised"), DISGUISES.values(), ids=DISGUISES)
def test_a_disguise_leaves_the_structure(original, disguised):
    assert structure(original) == structure(disguised) != set()


@pytest.mark.parametrize("other", ["return b - a", "return a + b", "return a - 1"])
def test_another_computation_has_another_structure(other):
    assert structure("return a - b") != structure(other)


@pytest.mark.parametrize(
    "cell",
    [("code", STUB), ("markdown", "<div><p>Say why the <b>sky</b> is blue.</p></div>")],
    ids=["stub", "question"],
)
def test_what_was_given_has_no_traits(cell):
    assert not any(read_answer([cell], GIVEN).traits.values())


def test_given_lines_after_the_answer_have_none():
    stub = "def f(a):\n    # YOUR CODE HERE\n    z = np.cumsum(y[::-1])\n    return z / z.max()"
    found = code_traits(stub.replace("# YOUR CODE HERE", "y = a * 7"), given_in([stub], [], []))
    assert set(found[Aspect.STRUCTURE].values()) == {(2,)}


def test_a_stated_value_is_not_code():
    answer = read_answer([("code", "count = [3,  5 * 2]")], GIVEN)
    assert answer.value == "[3, 5 * 2]"
    assert not any(answer.traits.values())


@pytest.mark.parametrize(
    "source",
    [
        "x = y" + " + y" * 5000,
        "x = " + "(" * 5000,
        "x = y\n" + "x = x * x + x\n" * 3000,
        "x = y(0x" + "f" * 9000 + ")",
        "x = y('\0')",
        "x = y\n'''never closed",
    ],
    ids=["long", "deep", "doubling", "huge number", "null", "open string"],
)
def test_absurd_code_is_still_read(source):
    assert read_answer([("code", source)], GIVEN).traits[Aspect.SPELLING]
