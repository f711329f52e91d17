"""The other process of a replay. It carries out the steps, and logs each before it begins."""

import ast
import contextlib
import importlib
import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .carried import altered
from .elsewhere import depends_on_the_machine
from .patience import TooLong, within
from .selfcheck import REHEARSING, examine


class _Shell(InteractiveShell):
    is_in_a_test = False
    left_undefined: frozenset[str] = frozenset()  # by lines that were passed over

    def enable_gui(self, gui: object = None) -> None:
        """Lets `%matplotlib inline` work without a front end."""

    def ask_exit(self) -> None:
        raise RuntimeError("exit() ends only its own cell")

    async def run_ast_nodes(self, nodelist: list[ast.stmt], *given: Any, **options: Any) -> bool:
        """As in the grader, a cell carries on after a line that may work on another machine."""
        for node in nodelist:
            if await super().run_ast_nodes([node], *given, **options):
                error = options["result"].error_in_exec
                follows = isinstance(error, NameError) and error.name in self.left_undefined
                is_excused = follows or isinstance(error, EOFError) or depends_on_the_machine(error)
                if self.is_in_a_test or not is_excused:
                    return True
                bound = compile(ast.Module([node], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                self.left_undefined |= set(bound.co_names) - self.user_ns.keys()
        return False

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """The grader does not repeat a timed statement for seconds."""
        if magic_name == "timeit" and "-n" not in line:
            line = f"-n1 {line}"
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody reads it."""


def main() -> None:
    plan_file = sys.argv[1]
    del sys.argv[1:]
    plan = json.loads(Path(plan_file).read_bytes())
    level = plan["level"]
    os.environ[REHEARSING] = "1"
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    os.environ["IPYTHONDIR"] = str(Path(plan_file).parent)
    with contextlib.suppress(ImportError):  # before the shell, which an older one cannot hook into
        importlib.import_module("matplotlib.pyplot").switch_backend("agg")
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    # As in a kernel, a student's random.py comes after Python's own and before installed packages.
    installed = (at for at, place in enumerate(sys.path) if place.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), "")
    with Path(plan["log"]).open("a", encoding="ascii") as log:

        def tell(step: int | None, **facts: object) -> None:
            print(json.dumps({"step": step, **facts}), file=log, flush=True)

        for at, step in plan["steps"]:
            tell(at)
            if name := step["judged"]:
                finding = examine(name, level["exercises"], shell.user_ns)
                tell(at, outcome=finding.outcome, message=finding.message)
                continue
            try:
                shell.is_in_a_test = step["is_test"]
                with within(level["seconds"]):
                    ran = shell.run_cell(step["source"], store_history=True)
                if error := ran.error_before_exec or ran.error_in_exec:
                    said = f"{type(error).__name__}: {error}".removesuffix(": ").splitlines()[0]
                    tell(at, error=f"raised `{said[:200].replace('`', chr(39))}`")
                if altered:
                    tell(at, altered=[altered.pop() for _ in list(altered)])
            except TooLong:
                tell(at, stopped=f"ran for more than {level['seconds']:g} seconds")
        tell(None)
    os._exit(0)  # a thread of the notebook's must not keep us waiting
