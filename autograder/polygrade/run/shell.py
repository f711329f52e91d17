"""An IPython shell that runs cells as ipykernel does, and keeps their output as data."""

import builtins
import contextlib
import getpass
import linecache
import subprocess
import sys
import traceback
import unittest
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from ipykernel.zmqshell import KernelMagics
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from polygrade.run.outputs import Outputs, OutStream, encodable
from polygrade.run.wire import CellRan, Error, RunCell

_REPORTERS = ("traceback", "unittest", "logging", "IPython")


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self.shell.outputs.display(data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear_on_next = True
        if not wait:
            self.shell.outputs.clear()


class _ResultHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        """There is no terminal to prompt on."""

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.display(format_dict, is_result=True)

    def finish_displayhook(self) -> None:
        self._is_active = False


def _no_input(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError("input() was called, but nobody can type during grading.")


class Shell(InteractiveShell):
    outputs: Outputs

    @classmethod
    def start(cls) -> "Shell":
        config = Config(HistoryManager={"enabled": False})
        shell: Shell = cls.instance(
            config=config, display_pub_class=_Publisher, displayhook_class=_ResultHook
        )
        shell.outputs = Outputs()
        shell.forget_cells()
        shell.register_magics(KernelMagics)
        shell.set_hook("show_in_pager", lambda *_, **__: None, 1)
        shell.push({"exit": sys.exit, "quit": sys.exit}, interactive=False)
        vars(builtins).update(input=_no_input, exit=sys.exit, quit=sys.exit)
        vars(getpass).update(getpass=_no_input)
        sys.stdout = OutStream("stdout", shell.outputs)
        sys.stderr = OutStream("stderr", shell.outputs, shell._overhear)
        return shell

    def forget_cells(self) -> None:
        self._instructors_files: set[str] = set()
        self._by_instructor = False
        self._cell_file = ""
        self._error: Error | None = None
        self._complaint = ""

    def run(self, request: RunCell) -> CellRan:
        self._by_instructor, self._cell_file = request.by_instructor, ""
        self._error, self._complaint = None, ""
        value = None
        try:
            result = self.run_cell(request.source, store_history=True)
            value, failure = result.result, result.error_before_exec or result.error_in_exec
        except BaseException as error:  # an interrupt can land inside IPython itself
            failure = error
        if failure is not None and self._error is None:
            self._report(failure)
        self._by_instructor = False
        score, is_numpy = _as_score(value), isinstance(value, np.generic | np.ndarray)
        outputs = self.outputs.take()
        return CellRan(request.ticket, outputs, self._error, score, is_numpy, self._complaint)

    async def run_ast_nodes(self, nodelist: Any, cell_name: str, *args: Any, **kwargs: Any) -> Any:
        self._cell_file = self._cell_file or cell_name
        if self._by_instructor:
            self._instructors_files.add(cell_name)
        return await super().run_ast_nodes(nodelist, cell_name, *args, **kwargs)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        # IPython's own traceback takes longer than most notebooks, and would quote hidden tests.
        if error := (exc_tuple or sys.exc_info())[1]:
            self._report(error)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _tee(self, channel: str) -> Any:
        return contextlib.nullcontext()  # IPython would keep a copy of all output, without limit

    def _format_exception_for_storage(
        self, exception: BaseException, *_: Any, **__: Any
    ) -> dict[str, Any]:
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def _report(self, error: BaseException) -> None:
        report = Error(type(error).__name__, "")
        with contextlib.suppress(Exception):
            report.message = encodable(str(error)[:2000])
        for frame, line in traceback.walk_tb(error.__traceback__):
            file = frame.f_code.co_filename
            if file == self._cell_file and not report.cell_line:
                report.cell_line = line or 0
            if self._is_students(frame):
                report.line, report.source = line or 0, linecache.getline(file, line or 0)
        if isinstance(error, SyntaxError) and not self._by_instructor and not report.source:
            report.message = encodable(str(error.msg))
            report.line, report.source = int(error.lineno or 0), str(error.text or "")
        report.source = encodable(report.source.strip()[:200])
        self._error = self._error or report
        self.outputs.add(report)

    def _is_students(self, frame: FrameType) -> bool:
        in_notebook = frame.f_globals is self.user_global_ns
        return in_notebook and frame.f_code.co_filename not in self._instructors_files

    def _overhear(self, text: str, frame: FrameType | None) -> None:
        """Note what a test itself writes to stderr, as opposed to the code that it calls."""
        if not self._by_instructor:
            return
        while frame and str(frame.f_globals.get("__name__")).startswith(_REPORTERS):
            frame = frame.f_back
        if frame and frame.f_code.co_filename in self._instructors_files:
            self._complaint = encodable(self._complaint + text)[-2000:]

    def system(self, cmd: str) -> None:
        """Run a `!` line through a pipe: a child has no pseudo-terminals."""
        command = self.var_expand(cmd, depth=1)
        if command.rstrip().endswith("&"):
            raise OSError("Background processes not supported.")
        process = subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        )
        assert process.stdout
        with process.stdout:
            while text := process.stdout.read(8192):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = process.wait()

    def enable_gui(self, gui: object = None) -> None:
        """Figures are inline, so there is no event loop to start."""


def _as_score(value: Any) -> bool | float | None:
    if isinstance(value, unittest.TestProgram):
        value = value.result
    if isinstance(value, unittest.TestResult):
        return value.wasSuccessful()
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        return value
    with contextlib.suppress(OverflowError):
        return float(value) if isinstance(value, int | float) else None
    return None
