"""Accidents in code. Each costs the exercise that it is in, and nothing in a scratch cell."""

from courses import cell
from examples import ENDLESS_SECONDS, HORNER, add_example, example, indented
from samples.answers import RIGHT

OUT_OF_TIME = f"{ENDLESS_SECONDS} seconds"
SWALLOWS = (
    "while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass"
)
FATAL = {
    "endless_loop": ("while True: pass", OUT_OF_TIME),
    "loop_that_swallows_interrupts": (SWALLOWS, OUT_OF_TIME),
    "sleep": ("import time; time.sleep(3600)", OUT_OF_TIME),
    "loop_in_c": ("sum(range(10**15))", OUT_OF_TIME),
    "endless_printing": ("while True: print('x' * 100)", OUT_OF_TIME),
    "runaway_memory": (
        "global hoard; hoard = []\nwhile True: hoard.append(b'x' * 10**7)",
        "memory",
    ),
    "memory_full_of_small_objects": (
        "global hoard; hoard = None\nimport gc; gc.disable()\nwhile True: hoard = [hoard] * 40",
        "memory",
    ),
    "memory_full_of_local_objects": (
        "hoard = None\nimport gc; gc.disable()\nwhile True: hoard = [hoard] * 40",
        "memory",
    ),
    "runaway_recursion": ("def down(n): return down(n + 1)\ndown(0)", "RecursionError"),
    "exit": ("exit()", "SystemExit"),
    "os_exit": ("import os; os._exit(0)", "exit code 0"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
    "kills_itself": ("import os; os.kill(os.getpid(), 9)", "killed"),
    "syntax_error": ("if True print(1)", "SyntaxError"),
    "input": ("input('x? ')", "nobody can type"),
    "interrupts_itself": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "closes_every_file": ("import os; os.closerange(0, 1024)", ""),
    "huge_file": (
        "with open('big', 'wb') as f:\n    for _ in range(99): f.write(bytes(10**6))",
        "too large",
    ),
    "endless_processes": (
        "import os, time\nwhile True:\n    if not os.fork(): time.sleep(60)",
        "too many processes",
    ),
}
for name, (code, says) in FATAL.items():
    function = f"def horner_steps(coeffs, x):\n{indented(code)}"
    is_endless = says == OUT_OF_TIME
    add_example(
        f"{name}_in_a_scratch_cell",
        lambda n, c=code: n.insert_after("poly_value", c),
        is_endless=is_endless,
    )
    add_example(
        f"{name}_in_a_function",
        lambda n, f=function: n.answer("horner_steps", f),
        loses=("horner_steps",),
        says=says,
        is_endless=is_endless,
    )

HARMLESS = {
    "debug_prints": "import sys; print('x' * 10**5); print(coeffs, file=sys.stderr)",
    "warnings": "import warnings; warnings.warn('careful'); np.float64(1) / 0",
    "logging": "import logging; logging.error('a note to self')",
    "writes_to_descriptors": "import os; os.write(1, b'out'); os.write(2, b'err')",
    "display": "display({'text/html': '<b>hi</b>'}, raw=True)",
}
for name, code in HARMLESS.items():
    noisy = HORNER.replace("\n", f"\n    {code}\n", 1)
    add_example(f"{name}_in_a_function", lambda n, f=noisy: n.answer("horner_steps", f))

SCRATCH = {
    "process_left_behind": "import subprocess; subprocess.Popen(['sleep', '600'])",
    "thread_left_behind": "import threading\nthreading.Timer(600, print).start()",
    "stray_fork": "import os; os.fork()",
    "memory_kept_after_the_error": "hoard = []\ntry:\n"
    "    while True: hoard.append(b'x' * 10**6)\nexcept MemoryError: pass",
    "flood_of_displays": "for n in range(3000): display(n)",
    "deep_folders": "import os\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')",
    "task_left_behind": "import asyncio\nasyncio.create_task(asyncio.sleep(600))",
    "event_loop_stopped": "import asyncio\nasyncio.get_event_loop().stop()",
    "long_word_from_a_program": "!head -c 45000 /dev/zero | tr '\\0' x",
    "stdout_closed": "import sys; sys.stdout.close()",
    "pip_install": "!pip install numpy",
    "colab_only": "from google.colab import drive",
}
ENDLESS_SCRATCH = {
    "flood_from_a_program": "!yes",
    "awaits_for_ever": "import asyncio\nawait asyncio.Event().wait()",
    "loops_after_an_await": "import asyncio\nawait asyncio.sleep(0)\nwhile True: pass",
    "task_that_never_yields": "import asyncio\nasync def spin():\n    while True: pass\n"
    "asyncio.create_task(spin())",
}
for name, code in (SCRATCH | ENDLESS_SCRATCH).items():
    add_example(
        name, lambda n, c=code: n.insert_after("poly_value", c), is_endless=name in ENDLESS_SCRATCH
    )


@example()
def magics_in_the_answer_cell(notebook):
    notebook.answer("horner_steps", f"%%time\n%matplotlib inline\n%autosave 0\n!echo hi\n{HORNER}")


@example(is_endless=True)
def right_function_then_an_endless_loop(notebook):
    notebook.answer("horner_steps", f"{HORNER}\nwhile True: pass")


@example(is_endless=True)
def right_function_then_an_endless_await(notebook):
    notebook.answer("horner_steps", f"import asyncio\n{HORNER}\nawait asyncio.Event().wait()")


@example(loses=("horner_steps",), says="did not finish", listed="Crashed")
def answer_cell_that_crashes(notebook):
    notebook.answer("horner_steps", f"import os; os._exit(1)\n{HORNER}")


@example()
def files_are_replayed_once_after_a_crash(notebook):
    notebook.insert_after(
        "setup", "with open('log', 'a') as log: log.write('x')", "import os; os.abort()"
    )
    notebook.answer("horner_steps", f"assert open('log').read() == 'x'\n{HORNER}")


@example(may_wait=True)
def process_pool(notebook):
    pool = (
        "import multiprocessing\nwith multiprocessing.Pool(2) as p: assert p.map(abs, [-1]) == [1]"
    )
    notebook.answer("horner_steps", f"{pool}\n{HORNER}")


@example()
def function_spoilt_after_its_test(notebook):
    notebook.insert_after("horner_steps", "horner_steps = None")


@example(loses=("horner_steps",), says="top to bottom", listed="Works only out of order")
def helper_defined_below_its_use(notebook):
    notebook.answer("horner_steps", "def horner_steps(coeffs, x):\n    return mine(coeffs, x)")
    notebook.cells.append(cell(HORNER.replace("horner_steps", "mine")))


@example(says="your later `horner_steps`", listed="Repaired")
def answer_typed_at_the_bottom(notebook):
    notebook.answer("horner_steps", notebook.stubs["horner_steps_answer"])
    notebook.cells.append(cell(HORNER))


@example(loses=("horner_steps",), says="Not attempted")
def stub_beside_a_reused_variable(notebook):
    notebook.answer("horner_steps", f"trial = 1\n{notebook.stubs['horner_steps_answer']}")
    notebook.cells.append(cell("trial = 2"))


@example()
def real_results_of_complex_type(notebook):
    wrapper = "def horner_steps(c, x):\n    return [np.complex128(v) for v in mine(c, x)]"
    notebook.answer("horner_steps", f"{HORNER.replace('horner_steps', 'mine')}\n{wrapper}")


@example(loses=("horner_steps",))
def results_with_an_imaginary_part(notebook):
    wrapper = "def horner_steps(c, x):\n    return [v + 1j for v in mine(c, x)]"
    notebook.answer("horner_steps", f"{HORNER.replace('horner_steps', 'mine')}\n{wrapper}")


@example(unreadable=True, says="more than 40 times", listed="Unreadable")
def crash_in_every_cell(notebook):
    notebook.insert_after("setup", *["import os; os._exit(1)"] * 45)


BROKEN_HELPERS = {
    "wrong": "def poly_value(coeffs, x):\n    return -1234.5",
    "endless": "def poly_value(coeffs, x):\n    while True: pass",
    "unparsable": "def poly_value(coeffs, x)\n    return 0",
}
for name, helper in BROKEN_HELPERS.items():
    add_example(
        f"right_function_calls_{name}_helper",
        lambda n, h=helper: n.answer("poly_value", h),
        loses=("poly_value",),
        says="judged with a correct one",
        only="workbook",
    )


@example(loses=("poly_value",), only="workbook")
def wrong_helper_held_under_another_name(notebook):
    notebook.answer("poly_value", BROKEN_HELPERS["wrong"])
    notebook.answer(
        "poly_mse", "at = poly_value\n" + RIGHT["poly_mse"][0].replace("poly_value", "at")
    )


@example(loses=("poly_value",), only="workbook")
def function_written_for_its_own_wrong_helper(notebook):
    notebook.answer(
        "poly_value",
        RIGHT["poly_value"][0].replace(
            "(c * x**j for j, c in enumerate(coeffs))",
            "(c * x**j for j, c in enumerate(coeffs)) + 0.5",
        ),
    )
    notebook.answer("poly_mse", RIGHT["poly_mse"][0].replace("- y for", "- 0.5 - y for"))
