"""The other process of a replay. It carries out the steps, and logs each before it begins."""

import ast
import contextlib
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .patience import TooLong, within
from .public import frozen_level
from .selfcheck import REHEARSING, examine

# The grader passes over a line that fails in one of these ways, and runs the rest of its cell.
_OF_THE_MACHINE = (ImportError, OSError, EOFError)


class _Shell(InteractiveShell):
    def enable_gui(self, gui: object = None) -> None:
        """Lets `%matplotlib inline` work without a front end."""

    def ask_exit(self) -> None:
        raise RuntimeError("exit() ends only its own cell")

    async def run_ast_nodes(self, nodelist: list[ast.stmt], *given: Any, **options: Any) -> bool:
        for node in nodelist:
            failed = await super().run_ast_nodes([node], *given, **options)
            if failed and not isinstance(options["result"].error_in_exec, _OF_THE_MACHINE):
                return True
        return False

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody reads it."""


def main() -> None:
    plan_file = sys.argv[1]
    del sys.argv[1:]
    plan = json.loads(Path(plan_file).read_bytes())
    level = frozen_level(plan["level"])
    os.environ[REHEARSING] = "1"
    os.environ["IPYTHONDIR"] = str(Path(plan_file).parent)
    with contextlib.suppress(ImportError):  # before the shell, which an older one cannot hook into
        importlib.import_module("matplotlib.pyplot").switch_backend("agg")
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    with Path(plan["log"]).open("a", encoding="ascii") as log:

        def tell(step: int | None, **facts: str) -> None:
            print(json.dumps({"step": step, **facts}), file=log, flush=True)

        for at, step in plan["steps"]:
            tell(at)
            if name := step["judged"]:
                finding = examine(name, level["exercises"], shell.user_ns)
                tell(at, outcome=finding.outcome, message=finding.message)
                continue
            try:
                with within(level["seconds"]):
                    error = shell.run_cell(step["source"], store_history=True).error_in_exec
                if isinstance(error, NameError):
                    tell(at, message="NameError")
            except TooLong:
                tell(at, stopped=f"ran for more than {level['seconds']:g} seconds")
        tell(None)
    os._exit(0)  # a thread of the notebook's must not keep us waiting
