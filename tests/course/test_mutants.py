"""`verify` fails a check that lets a wrong answer through, and never one that is honest."""

import ast
import re
import textwrap
from typing import NamedTuple

import pytest

from courses import BIN, Notebook, cell, graded_cell, polygrade, run
from polygrade.grader.judge.rewriting import mutants


class Task(NamedTuple):
    reference: str
    options: str  # of its Function
    check: str
    more: str = ""


SCALED = "def NAME(a, x):\n    return a * x + 3"
PRODUCT = "def NAME(A, v):\n    return np.array(A).T @ v"
SYMMETRIC = "B = rng.uniform(1, 2, (3, 3))\nstudent.agrees([(B + B.T, rng.uniform(1, 2, 3))])"
FEE = "def NAME(kg):\n    if kg > 100:\n        return 2 * kg + 7\n    return 3 * kg"
LIGHT = "student.agrees((kg,) for kg in rng.uniform(5, 9, 3))"
TWO_NUMBERS = "student.agrees(rng.uniform(2, 9, (4, 2)).tolist())"
ORDER = "def NAME(values):\n    return np.argsort(values)"

# Each with what `verify` must say of it.
WEAK = {
    "only_one": (
        Task(SCALED, "[(2, 1)]", "student.agrees((a, 1) for a in rng.uniform(2, 9, 3))"),
        r"`a / x` for `a \* x` .* only_one\(2, 3\) gives 3.66+7, where the reference gives 9\.",
    ),
    "symmetric": (
        Task(PRODUCT, "[([[1, 2], [3, 4]], [1, 0])]", SYMMETRIC),
        r"`np.array\(A\)` for `np.array\(A\).T` .* gives np.array\(\[1, 3\]\), where .*\[1, 2\]",
    ),
    "square": (
        Task(
            "def NAME(A):\n    return A.sum(axis=0) / A.shape[0]",
            "[(np.array([[1.0, 2.0]]),)]",
            "student.agrees([(rng.uniform(1, 2, (3, 3)),)])",
        ),
        r"`1` for `0` in `A.shape\[0\]` .* public example",
    ),
    "shape_only": (
        Task(SCALED, "[(2, 5)]", "assert isinstance(student(2.0, 3.0), float)"),
        r"`a \* x - 3` for `a \* x \+ 3` .* shape_only\(2, 5\) gives 7, where .* gives 13",
    ),
    "always_true": (Task(SCALED, "[(2, 5)]", "assert True"), r"always_true\(2, 5\) gives 7,"),
    "tolerant": (Task(SCALED, "[(2, 5)], atol=1000", TWO_NUMBERS), "Tighten rtol or atol"),
    "half_seen": (
        Task(
            "def NAME(a, b):\n    return a + b, a * b",
            "[(2, 2)]",
            "for a, b in rng.uniform(3, 9, (3, 2)):\n    assert student(a, b)[0] == a + b",
        ),
        r"`a \+ b` for `a \* b` .* look at the whole result",
    ),
    "unreached": (Task(FEE, "[(200,)]", LIGHT), r"`False` for `kg > 100` .*\(200\) gives 600"),
    "unasked": (
        Task(
            "def NAME(kg):\n    if kg < 0:\n        raise ValueError('no')\n    return 3 * kg",
            "[(2,)], raises=ValueError",
            LIGHT,
        ),
        "No hidden check asks for the ValueError",
    ),
    "by_luck": (
        Task(
            "def NAME(x):\n    return abs(x)",
            "[(2,)]",
            "student.agrees([(rng.uniform(-9, 9),)])",
            "@NAME.mistake('Signs.')\ndef unsigned(x):\n    return -x",
        ),
        r'`x` for `abs\(x\)` gets full marks under .* fails "test_it": by_luck\(-',
    ),
    "any_order": (
        Task(ORDER, "[([3, 1, 2],)], form_only=True", "student(rng.uniform(1, 9, 5))"),
        "the checks accept any numbers of that shape",
    ),
    "Scaler": (
        Task(
            "class NAME:\n    def __init__(self, gain):\n        self.gain = gain\n\n"
            "    def apply(self, x):\n        return self.gain * x",
            "[lambda NAME: NAME(2).apply(5)]",
            "for gain in rng.uniform(2, 9, 3):\n    assert student(gain).apply(1) == gain",
        ),
        r"`self.gain / x` for `self.gain \* x` .*apply\(5\) gives 0.4, where .* gives 10",
    ),
    "labelled": (
        Task(
            "import pandas as pd\n\ndef NAME(v):\n"
            "    return pd.DataFrame({'low': [min(v)], 'high': [max(v)]})",
            "[([1, 5],)]",
            "student.agrees(([x, x],) for x in rng.uniform(2, 9, 2))",
        ),
        r"`max` for `min` .*labelled\(\[1, 5\]\)",
    ),
    "helped": (
        Task(
            "POWER = 2\n\ndef _raised(x):\n    return x**POWER\n\n"
            "def NAME(a, x):\n    return a + _raised(x)",
            "[(1, 3)]",
            "student.agrees((a, x) for a in rng.uniform(2, 9, 2) for x in (0, 1))",
        ),
        r"`3` for `2` gets full marks, though helped\(1, 3\) gives 28, where .* gives 10",
    ),
}
DOUBTFUL = {
    "maybe_symmetric": (
        Task(
            PRODUCT,
            "[([[1, 2], [2, 4]], [1, 0])]",
            SYMMETRIC.replace("B + B.T", "(B + B.T).tolist()"),
        ),
        r"`np.array\(A\)` for `np.array\(A\).T`",
    ),
    "maybe_heavy": (Task(FEE, "[(2,)]", LIGHT), r"maybe_heavy\(101\)"),
}
HONEST = {
    "tie": Task(
        "def NAME(values):\n    best = 0\n    for i in range(len(values)):\n"
        "        if values[i] > values[best]:\n            best = i\n    return best",
        "[([1, 5, 2],)]",
        "student.agrees((np.roll(np.sort(rng.normal(size=5)), k).tolist(),) for k in range(5))\n"
        "assert student([7, 1, 2, 7]) in (0, 3)",
    ),
    "perpendicular": Task(
        "def NAME(v):\n    return 2 * np.array([-v[1], v[0]])",
        "[([1.0, 2.0],)], form_only=True",
        "for v in rng.uniform(1, 9, (4, 2)):\n    w = student(v)\n"
        "    assert abs(w @ v) < 1e-9 < w @ w",
    ),
    "root": Task(
        "def NAME(a):\n    x = a\n    while abs(x * x - a) > 1e-12 * a:\n"
        "        x = (x + a / x) / 2\n    return x",
        "[(4.0,)]",
        "student.agrees((a,) for a in [*rng.uniform(2, 99, 4), rng.uniform(0.1, 0.9)])",
    ),
    "fibonacci": Task(
        "KNOWN = {}\n\ndef NAME(n):\n    if n not in KNOWN:\n"
        "        KNOWN[n] = n if n < 2 else NAME(n - 1) + NAME(n - 2)\n    return KNOWN[n]",
        "[(6,)]",
        "student.agrees([(0,), (1,), (2,), (int(rng.integers(9, 30)),)])",
    ),
    "mean_of": Task(
        "def NAME(values, n):\n    return sum(values[:n]) / len(values)",
        "[([1, 2, 6], 3)]",
        "student.agrees((rng.uniform(1, 9, 3).tolist(), 3) for _ in range(3))",
    ),
    # Without the round, what is left of the zero is anyone's guess.
    "noisy": Task(
        "def NAME(x):\n    return x + round(x * 0.1 * 10 - x, 9) * 1e18",
        "[(2.0,)]",
        "student.agrees([(rng.uniform(2, 9),)])",
    ),
    # Its mutants loop, fill the memory, leave the process and write over a file.
    "wild": Task(
        "import os, time\n\ndef NAME(n):\n"
        "    if ():\n        open(__file__, 'w').close()\n"
        "    if ():\n        os._exit(3)\n"
        "    if ():\n        bytearray(50_000_000_000)\n"
        "    if ():\n        any(iter(int, 1))\n"
        "    if ():\n        for _ in iter(int, 1):\n            pass\n"
        "    return n",
        "[(2,)]",
        "student.agrees([(0,), (1,), (int(rng.integers(3, 99)),)])",
    ),
}
UNSTABLE = """
@NAME.check()
def test_by_luck(student, rng):
    "A number of either sign"
    student.agrees([(rng.uniform(-9, 9),)])

@NAME.mistake("Signs.")
def unsigned(x):
    return x
"""


def course_of(folder, tasks):
    run(BIN / "polygrade", "init", folder, "--empty")
    cells, solutions = [cell("import polycheck")], "import numpy as np\n"
    checks = "import numpy as np\nfrom polygrade.checks import Function\n"
    for name, task in tasks.items():
        answer = f"def {name}(*given):\n    return solutions.{name}(*given)"
        cells.append(cell(answer, grade_id=f"{name}_answer", solution=True))
        cells.append(graded_cell(name, f'polycheck.check("{name}")'))
        solutions += f"\n{task.reference}\n".replace("NAME", name)
        test = f"def test_it(student, rng):\n{textwrap.indent(task.check, '    ')}"
        file = folder / "autograder" / "checks" / "hw" / f"test_{name}.py"
        file.parent.mkdir(exist_ok=True)
        text = (
            f'{checks}NAME = Function("NAME", {task.options})\n@NAME.check()\n{test}\n{task.more}'
        )
        file.write_text(text.replace("NAME", name))
    (folder / "solutions" / "hw.py").write_text(solutions)
    Notebook.of(cells, "hw.ipynb").save(folder / "source" / "hw")
    # Which secrets are lucky must not change from run to run.
    (folder / ".polygrade").mkdir()
    (folder / ".polygrade" / "secret").write_text("fixed")
    return folder


@pytest.fixture(scope="module")
def said_of_weak(tmp_path_factory):
    tasks = {name: task for name, (task, _) in (WEAK | DOUBTFUL).items()}
    tasks["unstable"] = Task(
        "def NAME(x):\n    return abs(x)", "[(-2,)]", "student.agrees([(-1,)])", UNSTABLE
    )
    course = course_of(tmp_path_factory.mktemp("weak") / "course", tasks)
    said = polygrade(course, "verify", ok=False).stdout
    assert not (course / "handouts").exists()
    return said


@pytest.mark.parametrize("name", WEAK)
def test_a_weak_check_fails_with_the_change_and_the_input(said_of_weak, name):
    assert re.search(rf"^    {name}: \S*solutions/hw.py:\d+ .*{WEAK[name][1]}", said_of_weak, re.M)


@pytest.mark.parametrize("name", DOUBTFUL)
def test_an_input_that_may_not_be_allowed_is_only_advice(said_of_weak, name):
    assert re.search(rf"Advice: {name}: .*{DOUBTFUL[name][1]}.*If the statement", said_of_weak)
    assert f"\n    {name}:" not in said_of_weak


def test_a_mistake_must_earn_the_same_under_every_secret(said_of_weak):
    found = re.search(
        r"\n    unstable: the mistake unsigned earns 0% under (\d+) and 50% under (\d+) of 20 "
        r'secrets: it passes "A number of either sign" under some only',
        said_of_weak,
    )
    assert int(found[1]) + int(found[2]) == 20


def test_honest_checks_verify_and_no_mutant_does_harm(tmp_path):
    course = course_of(tmp_path / "course", HONEST)
    before = (course / "solutions" / "hw.py").read_text()
    said = polygrade(course, "verify").stdout
    assert int(re.search(r"(\d+) mutants", said)[1]) > 100
    assert "not tried" not in said and "there was time for" not in said
    assert (course / "solutions" / "hw.py").read_text() == before


def countdown(n):
    while n > 0:
        n -= 1
    return n


def test_a_mutants_loop_ends_and_each_call_counts_anew():
    def by_zero_or_two(node):
        if isinstance(node, ast.Constant) and node.value == 1:
            yield from (("step", ast.Constant(step)) for step in (0, 2))

    never, twice = mutants(countdown, by_zero_or_two)
    with pytest.raises(TimeoutError):
        never.answer(3)
    assert [twice.answer(300_001) for _ in range(3)] == [-1] * 3
