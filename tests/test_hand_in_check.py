"""The hand-in check speaks of the saved file, and agrees with `polygrade grade`."""

import json
import shutil

import pytest

from courses import BIN, LEVEL, Notebook, answer_cell, cell, grade, graded_cell, polygrade, run
from samples.answers import RIGHT, SLIPS
from students import COLAB, code_of, handout, kernel

MSE, LOOP = RIGHT["poly_mse"][0], "while True:\n    pass"
USES_HELPER = "def standardize(values):\n    return helper(np.array(values, float))"
HELPER = "def helper(v):\n    return (v - v.mean()) / v.std()"


def without_metadata(notebook):
    for number, each in enumerate(notebook.cells):
        each.update(id=f"c{number}", metadata={})


def moved_up(notebook):
    notebook.cells.insert(notebook.position("poly_mse_answer"), notebook.remove("poly_mse"))


EDITS = {
    "all right": lambda n: n,
    "a slip": lambda n: n.answer("poly_mse", SLIPS["root"]["poly_mse"]),
    "a stub": lambda n: n.answer("poly_mse", "def poly_mse(c, p):\n    raise NotImplementedError"),
    "a syntax error": lambda n: n.answer("poly_mse", "def poly_mse(c, p:"),
    "too few numbers": lambda n: n.answer("cubic_predictions", "cubic_predictions = [-3, 5]"),
    "a loop in an answer": lambda n: n.answer(
        "poly_mse", "def poly_mse(c, p):\n    while True: pass"
    ),
    "a loop that cannot be stopped": lambda n: n.insert_after(
        "setup",
        "while True:\n    try:\n        sum(range(9**9))\n    except BaseException:\n        pass",
    ),
    "a loop in a scratch cell": lambda n: n.insert_after("setup", LOOP),
    "a loop below an answer": lambda n: n.answer("poly_mse", f"{MSE}\n{LOOP}"),
    "a crash": lambda n: n.insert_after("setup", "import os; os._exit(3)"),
    "a crash in an answer": lambda n: n.answer(
        "poly_mse", "import os\ndef poly_mse(c, p):\n    os._exit(1)"
    ),
    "exit and input": lambda n: n.insert_after("setup", "exit()", "name = input()"),
    "an import from Colab": lambda n: n.answer(
        "poly_mse", f"from google.colab import drive\n{MSE}"
    ),
    "an error above the function": lambda n: n.answer("poly_mse", f"1 / 0\n{MSE}"),
    "a helper further down": lambda n: n.answer("standardize", USES_HELPER).insert_after(
        "standardize", HELPER
    ),
    "a helper above": lambda n: n.answer("standardize", USES_HELPER).insert_after("setup", HELPER),
    "corrected below": lambda n: n.answer("poly_mse", SLIPS["root"]["poly_mse"]).insert_after(
        "poly_mse", MSE
    ),
    "corrected below by a lambda": lambda n: n.answer(
        "poly_mse", SLIPS["root"]["poly_mse"]
    ).insert_after(
        "poly_mse", f"{MSE.replace('def poly_mse', 'def mse')}\npoly_mse = lambda c, p: mse(c, p)"
    ),
    "spoilt below": lambda n: n.insert_after("poly_mse", "poly_mse = None"),
    "a value only given below": lambda n: n.answer("mse_by_hand", "").insert_after(
        "mse_by_hand", "mse_by_hand = 3.5"
    ),
    "the setup deleted": lambda n: n.remove("setup"),
    "a check deleted": lambda n: n.remove("poly_mse"),
    "a check above its answer": moved_up,
    "an answer in Markdown": lambda n: n["poly_mse_answer"].update(
        cell_type="markdown", source=f"```python\n{MSE}\n```"
    ),
    "a line that needs a missing module": lambda n: n.answer(
        "poly_mse", f"import absent\nabsent.setup()\nnp.float\nhere = __file__\n{MSE}"
    ),
    "a variable of their own": lambda n: n.answer(
        "poly_mse", f"import os\nos.environ['ABSENT_HERE']\n{MSE}"
    ),
    "timings": lambda n: n.answer("poly_mse", f"%timeit sum(range(9))\n%timeit 1\n{MSE}"),
    "an answer tagged to be skipped": lambda n: n["poly_mse_answer"]["metadata"].update(
        tags=["skip-execution"]
    ),
    "no metadata": without_metadata,
}
CHECK = """
import json, os, sys
from pathlib import Path
library, level, *folders = sys.argv[1:]
sys.path.insert(0, library)
from polycheck.replay import replay
from polycheck.saved import read_saved
for folder in folders:
    os.chdir(folder)
    found = replay(read_saved(Path(level + ".ipynb"), level), level)
    print(json.dumps([found.outcomes, found.troubles, found.messages]))
"""


@pytest.fixture(scope="module")
def both(new_course, tmp_path_factory):
    """For each edit, what the grader gives and what the hand-in check says."""
    folder = tmp_path_factory.mktemp("hand-in")
    course = new_course(folder / "course")
    for name, edit in EDITS.items():
        edit(notebook := handout(course, LEVEL))
        notebook.save(folder / "class" / name)
    rows = grade(course, folder / "class")
    homes = [folder / "class" / name for name in EDITS]
    said = run(BIN / "python", "-c", CHECK, course / "release" / LEVEL, LEVEL, *homes, cwd=folder)
    lines = zip(EDITS, said.stdout.splitlines(), strict=True)
    return {name: (rows[name], *json.loads(line)) for name, line in lines}


@pytest.mark.parametrize("edit", EDITS)
def test_it_agrees_with_the_grader(both, edit):
    rows, outcomes, *_ = both[edit]
    ready = {name for name in rows if outcomes.get(name) in ("passed", "answered")}
    assert ready == {name for name, row in rows.items() if row["score"] == row["max_score"]}


def test_a_cell_that_hangs_or_crashes_is_named(both):
    assert both["a loop in a scratch cell"][2] == [
        "The cell that begins `while True:` ran for more than 2 seconds."
    ]
    assert both["a crash"][2] == [
        "The cell that begins `import os; os._exit(3)` ended the Python process."
    ]


def test_an_answer_that_is_never_defined_is_told_why(both):
    assert both["an error above the function"][3]["poly_mse"] == (
        "Its cell raised `ZeroDivisionError: division by zero`."
    )
    assert "SyntaxError" in both["a syntax error"][3]["poly_mse"]


def test_plain_tests_altered_data_and_a_module_named_like_pythons(level2, tmp_path):
    master = Notebook.read(level2 / "source" / LEVEL / f"{LEVEL}.ipynb")
    hidden = "### BEGIN HIDDEN TESTS\nassert twice(0) == 0\n### END HIDDEN TESTS"
    master["poly_mse"]["source"] += "\nassert poly_mse.__doc__"
    master.insert_after(
        "poly_mse",
        answer_cell("twice", "def twice(x):\n    return 2 * x") | {"id": "twice"},
        graded_cell("seen", "assert twice(2) == 4") | {"id": "seen"},
        graded_cell("unseen", hidden) | {"id": "unseen"},
    ).save(level2 / "source" / LEVEL)
    polygrade(level2, "build")
    notebook, folder = handout(level2, LEVEL), tmp_path / "home"
    first, *_, check = code_of(notebook)
    notebook.answer("poly_mse", f"{MSE}\npoly_mse.__doc__ = 'The error.'").save(folder)
    (folder / "random.py").write_text("1 / 0")
    with kernel(tmp_path) as run:
        run(f"import os; os.chdir('home')\n{first}")
        said = run(check)
        assert said.startswith("✓") and "12 of 12" in said and "tests of `unseen`" in said
        notebook.answer("poly_mse", f"{MSE}\npoly_mse.__doc__ = None")
        notebook.answer("twice", "twice = abs").save(folder)
        (folder / "data" / "workbook.mplstyle").write_text("")
        said = run(check)
        assert "10 of 12" in said and "Your `data/workbook.mplstyle` is not the one" in said
        assert said.count("Its test cell raised `AssertionError`") == 2


def test_two_levels_share_a_kernel(course, tmp_path):
    with kernel(tmp_path) as run:
        for level in (LEVEL, LEVEL3):
            notebook = handout(course, level)
            notebook.save(tmp_path)
            run(code_of(notebook)[0])
        assert "10 of 10 graded problems are ready" in run(code_of(notebook)[-1])


LEVEL3 = "level3_analysis"


def test_after_a_restart_the_last_two_cells_speak_of_the_saved_file(course, tmp_path):
    notebook = handout(course, LEVEL3)
    *_, progress, check = code_of(notebook)
    with kernel(notebook.save(tmp_path / "home")) as run:
        assert f"Graded problems in {LEVEL3}.ipynb: 10 of 10 done" in run(progress)
        assert "10 of 10 graded problems are ready" in run(check)
        notebook["diagnose_two_fits"]["source"] = "YOUR ANSWER HERE"
        notebook.save(tmp_path / "home")
        assert "diagnose_two_fits: blank when last saved" in run(progress)
        assert run(check).startswith("✗")
        notebook.insert_after("diagnose_two_fits", cell("P underfits.", "markdown")).save(
            tmp_path / "home"
        )
        assert run(check).startswith("✓")


def test_unsaved_and_unrun_answers_and_a_renamed_file(course, tmp_path):
    notebook, folder = handout(course, LEVEL), tmp_path / "home"
    first, setup, *_, progress, check = code_of(notebook)
    with kernel(notebook.save(folder), JPY_SESSION_NAME=str(folder / notebook.name)) as run:
        for source in (
            first,
            setup,
            notebook["poly_value_answer"]["source"],
            wrong := SLIPS["root"]["poly_mse"],
        ):
            run(source)
        assert "standardize: not run in this kernel" in run(progress)
        said = run(check)
        assert said.startswith("✗") and "does not hold what you last ran for `poly_mse`" in said

        notebook.answer("poly_mse", wrong).answer(
            "standardize", "standardize = abs"
        ).name = "mine.ipynb"
        notebook.save(folder)
        said = run(check)
        assert said.startswith("✗ Hand-in check of mine.ipynb")
        assert "9 of 11" in said and "standardize: " in said and f'"{LEVEL}.ipynb")' in said
        assert f"of {LEVEL}.ipynb" in run(
            f"__vsc_ipynb_file__ = r'C:\\Users\\me\\{LEVEL}.ipynb'\n{check}"
        )
        shutil.rmtree(folder / "data")
        for path in folder.glob("*.ipynb"):
            path.unlink()
        assert "was not found or cannot be read, so nothing was checked" in run(check)


def test_colab_is_asked_for_the_notebook(course, tmp_path):
    notebook = handout(course, LEVEL).answer("standardize", "standardize = abs")
    (tmp_path / "live.json").write_bytes(notebook.content())
    with kernel(tmp_path, COLAB) as run:
        assert "as it stands in Colab\n10 of 11" in run(code_of(notebook)[-1])


def test_a_check_ends_by_itself_or_in_one_line(course, tmp_path):
    with kernel(tmp_path) as run:
        run(code_of(handout(course, LEVEL))[0])
        run("def poly_mse(c, p):\n    while True: pass")
        assert "ran for more than 2 seconds" in run('polycheck.check("poly_mse")')
        run("def poly_mse(c, p):\n    raise KeyboardInterrupt")
        for call in ('check("poly_mse")', f'progress("{LEVEL}")'):
            assert run(f"polycheck.{call}").splitlines() == [
                "The check was stopped. If it took long, look for a loop that never ends."
            ]
