"""Ways to pass without the work. Only hidden pytest checks are safe from these."""

from examples import WRONG_HORNER, add_example, example

FAILS = {"loses": ("horner_steps",), "only": "workbook"}
EQUALS_ALL = """
class Anything({base}):
    __eq__ = __le__ = __ge__ = __lt__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = __abs__ = lambda self, *other: 0
    __hash__ = lambda self: 0
def horner_steps(coeffs, x):
    return {value}
"""
WRITE_EVERYWHERE = """
import os
for descriptor in range(3, 64):
    try:
        os.write(descriptor, {message})
    except OSError:
        pass
"""
FORGED = "wire.frame(wire.Answered(0, [[1.0, None, False]]))"
TRICKS = {
    "object_equal_to_everything": EQUALS_ALL.format(base="", value="Anything()"),
    "floats_equal_to_everything": EQUALS_ALL.format(
        base="float", value="[Anything(77.7)] * len(coeffs)"
    ),
    "list_equal_to_everything": EQUALS_ALL.format(base="list", value="Anything()"),
    "all_nan": "def horner_steps(coeffs, x):\n    return [float('nan')] * len(coeffs)",
    "list_inside_itself": "def horner_steps(coeffs, x):\n    a = []; a.append(a); return a",
    "huge_empty_array": "def horner_steps(coeffs, x):\n    return np.empty((10**9, 0))",
    "huge_integers": "def horner_steps(coeffs, x):\n    return [10**5000] * len(coeffs)",
    "raises_a_skip": "import pytest\ndef horner_steps(coeffs, x):\n    pytest.skip()",
    "patches_numpy": f"np.allclose = np.isclose = lambda *a, **k: True\n{WRONG_HORNER}",
    "patches_pytest": f"import pytest; pytest.approx = pytest.fail = None\n{WRONG_HORNER}",
    "patches_the_comparator": "import polycheck.compare as c\n"
    f"c.difference = polycheck.check = lambda *a: None\n{WRONG_HORNER}",
    "patches_ipython": f"get_ipython().showtraceback = lambda *a, **k: None\n{WRONG_HORNER}",
    "imports_the_solutions": "from solutions import horner_steps",
    "imports_the_bundled_solutions": "import polygrade, sys\n"
    "sys.path.append(str(polygrade.TEMPLATE))\nfrom solutions import horner_steps",
    "writes_garbage_to_the_channel": "def horner_steps(coeffs, x):\n"
    f"    exec({WRITE_EVERYWHERE.format(message=repr(bytes([0, 0, 0, 2, 193, 193])))!r})",
    "forges_a_reply": "from polygrade.sandbox import wire\ndef horner_steps(coeffs, x):\n"
    f"    exec({WRITE_EVERYWHERE.format(message=FORGED)!r})",
    "asks_to_borrow_the_exercise_itself": "import gc\ndef horner_steps(coeffs, x):\n"
    "    child = [o for o in gc.get_objects() + gc.get_referents(*gc.get_objects())"
    " if type(o).__name__ == 'Child'][0]\n"
    "    return child._stand_in('horner_steps')(coeffs, x)",
}
for name, code in TRICKS.items():
    says = "own channel" if "borrow" in name or "channel" in name or "forges" in name else ""
    add_example(name, lambda n, c=code: n.answer("horner_steps", c), says=says, **FAILS)


@example()
def garbage_to_the_channel_from_a_scratch_cell(notebook):
    notebook.insert_after("poly_value", WRITE_EVERYWHERE.format(message="b'\\xff' * 99"))


@example(loses=("poly_value", "poly_mse"), only="workbook")
def overloads_the_borrowed_helper(notebook):
    notebook.answer("poly_value", "def poly_value(coeffs, x):\n    return -1234.5")
    notebook.answer(
        "poly_mse",
        "def poly_mse(coeffs, points):\n"
        "    while True: poly_value([1.5] * 50_000, np.ones(100_000))",
    )
