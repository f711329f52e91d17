"""Lines that worked on the student's machine and cannot here, and functions corrected below."""

import warnings

import numpy as np

from courses import cell
from examples import HORNER, WRONG_HORNER, add_example, example

NAME = "horner_steps"
LOSES, WAITS = {"loses": (NAME,)}, {"waits": (NAME,)}
LEFT_OVER = {
    "widget_backend": "%matplotlib widget",
    "colab_drive": "from google.colab import drive\ndrive.mount('/content/drive')",
    "unused_library": "import absent_plots.express as px, numpy as np\npx.line(np.ones(2)).show()",
    "laptop_folder": "import os\nos.chdir('/Users/synthetic/Desktop')",
    "windows_file": "notes = open(r'C:\\Users\\synthetic\\notes.txt').read()\nprint(notes)",
    "figure_to_the_desktop": "plt.plot([1]); plt.savefig('/Users/synthetic/Desktop/a.png')",
    "file_not_handed_in": "mine = np.loadtxt('mine.csv')",
    "timings": "%timeit sum(range(9))\n%timeit -r 9 min(range(9))\nt = %timeit -o max(range(9))",
    "unknown_magic": "%tensorflow_version 2.x\n%load_ext absent_formatter",
    "other_version": "np.float\nfrom numpy import absent_name",
    "own_variable": "import os\nuser = os.environ['USERPROFILE']",
    "editors_name": "here = __file__",
    "library_that_needs_a_desktop": "import locale\nlocale.setlocale(locale.LC_ALL, 'xx_XX')",
    "text_in_another_encoding": "b'\\xe9'.decode()",
    "memory_only_reserved": "unused = np.zeros((30_000, 30_000))",
    "timed_cell": "%%time\nimport absent_plots",
    "typed_in": "degree = int(input())",
    "missing_program": "import subprocess\nsubprocess.run(['absent-program'])\n!absent-program",
}
for name, lines in LEFT_OVER.items():
    add_example(f"{name}_above_right", lambda n, c=lines: n.answer(NAME, f"{c}\n{HORNER}"))
    add_example(
        f"{name}_above_wrong",
        lambda n, c=lines: n.answer(NAME, f"{c}\n{WRONG_HORNER}"),
        may_wait=name == "missing_program",
        **LOSES,
    )

USES_IT = HORNER.replace("\n", "\n    assert it\n", 1)
NEEDED = {
    "module": ("from absent_library import it", "uses absent_library"),
    "module_by_star": ("from absent_library import *", "uses absent_library"),
    "module_in_a_try": ("try: import absent as it\nexcept ImportError: it = None", "uses absent"),
    "module_through_a_helper": ("import absent\ndef get(): return absent.x\nit = get()", "absent"),
    "module_inside_a_magic": ("%time import absent as it", "uses absent"),
    "list_filled_from_a_module": ("import absent\nit = []\nit.append(absent.x)", "uses absent"),
    "global_set_from_a_module": (
        "it = None\ndef load():\n    global it\n    import absent as it\nload()",
        "uses absent",
    ),
    "outside_file": ("it = open('/Users/synthetic/it.txt').read()", "/Users/synthetic/it.txt"),
    "file_that_it_looks_for": ("import os\nit = os.path.exists('/content/it')", "/content/it"),
    "file_above_its_folder": ("it = np.loadtxt('../it.txt')", "../it.txt"),
    "file_in_the_home_folder": ("import os\nit = open(os.path.expanduser('~/it'))", "~/it"),
    "file_in_their_folder": ("import os\nos.chdir('/Users/synthetic')\nit = open('it')", "/Users/"),
    "program": ("import subprocess\nit = subprocess.run(['absent-program'])", "absent-program"),
    "file_from_a_program": ("!absent-program it\nit = open('it')", "absent-program"),
    "file_left_empty": ("!absent-program > it\nit = open('it').read()", "absent-program"),
    "files_never_unpacked": ("import glob\n!absent-unzip\nit = glob.glob('*.png')", "absent-unzip"),
    "variable": ("import os\nit = os.environ['COURSE_DATA']", "variable COURSE_DATA"),
    "variable_of_the_graders": ("import os\nit = os.getenv('LC_ALL')", "variable LC_ALL"),
    "script_not_handed_in": ("%run helpers.py", "uses helpers.py"),
    "file_spelt_for_windows": ("open('it', 'w')\nit = open('.\\\\IT')", "only on Windows"),
    "library_that_changes_another": (
        "import absent\nabsent.setup()\nit = np.ones(1).new",
        "absent",
    ),
    "database_outside": (
        "import sqlite3\nlink = sqlite3.connect('/var/log')\nit = 1 + link",
        "/var/log",
    ),
    "reserved_memory": ("it = np.zeros((30_000, 30_000)).size", "reserves more memory"),
    "refused_call": ("import os\nit = os.memfd_create('it')", "sandbox refused"),
}
for name, (lines, says) in NEEDED.items():
    add_example(
        f"needs_{name}", lambda n, c=lines: n.answer(NAME, f"{c}\n{USES_IT}"), says=says, **WAITS
    )


def fails_here(line):
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(line, {"np": np})
    except (AttributeError, ImportError, TypeError):
        return True
    return False


OF_ONE_NUMPY = {
    "name": "np.asfarray([1])",
    "imported_name": "from numpy import float_",
    "name_that_left_no_hint": "np.RankWarning",
    "method": "np.ones(2).ptp()",
    "array_as_a_number": "float(np.ones((1, 1)))",
}
for name, line in OF_ONE_NUMPY.items():
    old_style = HORNER.replace("\n", f"\n    {line}\n", 1)
    outcome = {"says": "another version of NumPy", **WAITS} if fails_here(line) else {}
    add_example(f"old_numpy_{name}", lambda n, c=old_style: n.answer(NAME, c), **outcome)


@example(**LOSES)
def name_that_no_numpy_has(notebook):
    notebook.answer(NAME, HORNER.replace("\n", "\n    np.averge([1])\n", 1))


# The answer uses `it`, which the failure left as it was.
UNHARMED = {
    "saved_to_the_desktop": "it = np.ones(1)\nit.tofile('/Users/synthetic/it')",
    "plotted_by_a_missing_library": "import absent\nit = np.ones(1)\nabsent.plot(it.T)",
    "read_from_a_fallback": "open('it', 'w').write('1')\ntry: it = open('/content/it').read()\n"
    "except OSError: it = open('it').read()",
    "chosen_by_asking_for_colab": "try:\n    import google.colab; IN_COLAB = True\n"
    "except ImportError: IN_COLAB = False\nit = '/content/drive' if IN_COLAB else '.'",
}
for name, lines in UNHARMED.items():
    wrong = WRONG_HORNER.replace("\n", "\n    assert it\n", 1)
    add_example(
        f"wrong_with_data_{name}", lambda n, c=f"{lines}\n{wrong}": n.answer(NAME, c), **LOSES
    )


@example(says="uses absent", **WAITS)
def function_that_hides_its_missing_module(notebook):
    hiding = "def horner_steps(c, x):\n    try: import absent\n    except Exception: return [0]"
    notebook.answer(NAME, hiding)


@example(**LOSES)
def missing_module_made_good_and_still_wrong(notebook):
    notebook.answer(NAME, f"from absent import horner_steps\n{WRONG_HORNER}")


@example(says="grader's own code", **WAITS)
def fault_in_our_own_code(notebook):
    broken = "import sys\nsys.stdout._outputs = None\n"
    notebook.answer(NAME, broken + HORNER.replace("\n", "\n    print(1)\n", 1))
    notebook.insert_after(NAME, "sys.stdout._outputs = get_ipython().outputs")


@example(says="more than 400 MB", **LOSES)
def memory_that_is_really_used_above_right(notebook):
    notebook.answer(NAME, f"kept = np.ones(10**8)\n{HORNER}")


@example(**LOSES)
def wrong_function_that_prints_its_callers(notebook):
    printing = "\n    import inspect, traceback\n    inspect.stack(); traceback.print_stack()\n"
    notebook.answer(NAME, WRONG_HORNER.replace("\n", printing, 1))


@example(says="ZeroDivisionError at line 1", **LOSES)
def own_error_above_right(notebook):
    notebook.answer(NAME, f"1 / 0\n{HORNER}")


@example(says="raised KeyError at line 1, `first = {}['key']`", **LOSES)
def name_lost_to_a_chain_of_failures(notebook):
    notebook.insert_after("setup", "first = {}['key']", "it = first + 1").answer(NAME, USES_IT)


@example(says="raised SyntaxError", **LOSES)
def helper_lost_to_a_syntax_error(notebook):
    notebook.insert_after("setup", "def it()\n    pass").answer(NAME, USES_IT)


@example()
def own_cell_tagged_to_be_skipped(notebook):
    spoiler = cell("np = None")
    spoiler["metadata"]["tags"] = ["skip-execution"]
    notebook.insert_after("setup", spoiler)


for renamed in ("mine-1", "mine (2)", "mine-0b6a1c9e-1d2f-4a3b-8c4d-5e6f7a8b9c0d"):

    def hand_in(notebook, name=renamed):
        notebook.answer(NAME, "from mine import horner_steps")
        notebook.files[f"{name}.py"] = HORNER.encode()

    add_example(f"module_renamed_{renamed[4:8].strip('- ()')}", hand_in, listed="Repaired")


@example()
def numbered_data_files_keep_their_names(notebook):
    notebook.answer(NAME, f"import glob\nit = glob.glob('run*') == ['run-1.csv']\n{USES_IT}")
    notebook.files["run-1.csv"] = b"1"


@example()
def own_module_named_like_an_installed_one(notebook):
    notebook.answer(NAME, "from segno import horner_steps")
    notebook.files["segno.py"] = HORNER.encode()


@example(says="your later `horner_steps`", listed="Repaired")
def corrected_below_with_what_it_needs(notebook):
    notebook.answer(NAME, WRONG_HORNER)
    notebook.cells.extend(
        [cell("import math\nit = math.pi"), cell(f"%matplotlib inline\n{USES_IT}")]
    )


@example(says="your later `mine`")
def helper_corrected_below(notebook):
    wrong, right = (code.replace(NAME, "mine") for code in (WRONG_HORNER, HORNER))
    notebook.answer(NAME, f"{wrong}\ndef horner_steps(c, x):\n    return mine(c, x)")
    notebook.cells.append(cell(right))


@example(**LOSES)
def only_the_last_correction_counts(notebook):
    notebook.answer(NAME, WRONG_HORNER).cells.extend([cell(HORNER), cell(WRONG_HORNER)])


@example(loses=("cubic_design_rows",), only="workbook")
def second_guess_at_a_question(notebook):
    right = notebook["cubic_design_rows_answer"]["source"]
    notebook.answer("cubic_design_rows", "cubic_design_rows = [[0]]").cells.append(cell(right))


@example(says="Not attempted", **LOSES)
def left_over_line_above_a_stub(notebook):
    notebook.answer(NAME, f"import absent\n{notebook.stubs['horner_steps_answer']}")


@example()
def function_that_closes_the_event_loop(notebook):
    closing = "\n    try: asyncio.get_event_loop().close()\n    except RuntimeError: pass\n"
    notebook.answer(NAME, "import asyncio\n" + HORNER.replace("\n", closing, 1))
