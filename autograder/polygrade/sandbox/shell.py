"""ipykernel's own kernel and shell, without their sockets, and with each cell's result as data."""

import ast
import asyncio
import builtins
import contextlib
import contextvars
import linecache
import logging
import re
import sys
import time
import traceback
import unittest
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

import numpy as np
from ipykernel import zmqshell
from ipykernel.ipkernel import IPythonKernel
from IPython.core.compilerop import CachingCompiler
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import ExecutionResult
from tornado.ioloop import IOLoop
from traitlets.config import Config

from polygrade.model.obstacles import Cause, Obstacle
from polygrade.sandbox.lineage import Lineage
from polygrade.sandbox.lookout import ELSEWHERE, Lookout, reportable
from polygrade.sandbox.outputs import Messages, Outputs, OutStream, encodable
from polygrade.sandbox.wire import CellRan, CellRole, Error, RunCell

_REPORTERS = ("traceback", "unittest", "logging", "IPython")
_TIMED = re.compile(r"\s*%%time *(?=\n\w)")
_MAGIC_CALL = re.compile(r"get_ipython\(\)\.run_line_magic\('(\w+)', ['\"](.*)['\"]\)")
_PAUSE = 0.05  # after a cell, for the tasks that it left running


class _Kernel(IPythonKernel):
    def raw_input(self, *_: object, **__: object) -> str:
        raise StdinNotImplementedError("input() was called, but nobody can type during grading.")

    getpass = raw_input

    def _cancel_on_sigint(self, future: object) -> Any:
        return contextlib.nullcontext()  # it would wait for an event, and here none may come


class ZMQInteractiveShell(zmqshell.ZMQInteractiveShell):
    """Libraries look for this name to tell whether they are in a notebook."""

    outputs: Outputs
    lineage: Lineage
    lookout: Lookout | None = None
    known_figures: list[str] | None = None

    @classmethod
    def start(cls) -> "Shell":
        outputs = Outputs()
        sys.stdout = OutStream("stdout", outputs)
        sys.stderr = errors = OutStream("stderr", outputs)
        kernel = _Kernel.instance(
            config=Config(HistoryManager={"enabled": False}),
            log=logging.Logger("quiet", logging.CRITICAL),
            session=Messages(outputs),
            shell_class=cls,
            user_ns=None,  # as ipykernel's launcher has it, so that __main__ is a real module
        )
        kernel.shell_channel_thread = SimpleNamespace(parent_thread=None)  # there are no subshells
        shell = kernel.shell
        assert isinstance(shell, cls)
        shell.compile = CachingCompiler()  # ipykernel's hashes each cell in Python, for debuggers
        shell.run_line_magic("load_ext", "storemagic")  # as ipykernel's launcher does
        shell.outputs, errors.overhear = outputs, shell._overhear
        shell.push({"exit": sys.exit, "quit": sys.exit}, interactive=False)
        vars(builtins).update(input=kernel.raw_input, exit=sys.exit, quit=sys.exit)
        shell.begin_notebook()
        shell.open_loop()
        return shell

    def begin_notebook(self) -> None:
        self.lineage = Lineage(self.user_ns)
        self.context = contextvars.copy_context()  # numpy and decimal keep their settings in it
        self._instructors_files: set[str] = set()
        self._begin_cell(CellRole.STUDENT)

    def open_loop(self) -> None:
        """Each process needs its own."""
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)

    def _begin_cell(self, role: CellRole) -> None:
        self._role = role
        self._cell_file = self._complaint = ""
        self._error: Error | None = None
        self._latest_error = Error("", "")
        self._obstacles: set[Obstacle] = set()
        self._transformed = ("", "")

    def run(self, request: RunCell) -> CellRan:
        self._begin_cell(request.role)
        self.known_figures = request.figures
        self.last_execution_result = ExecutionResult(None)
        self._run_in_loop(request.source)
        result = self.last_execution_result
        value, failure = result.result, result.error_before_exec or result.error_in_exec
        if failure is not None and self._error is None:
            self._report(failure)
        self._role = CellRole.STUDENT
        return CellRan(
            request.ticket,
            self.outputs.take(),
            self._error,
            _as_score(value),
            isinstance(value, np.generic | np.ndarray),
            self._complaint,
            reportable(self._obstacles),
        )

    def _run_in_loop(self, source: str) -> None:
        if self.loop.is_closed():  # by a function that a hidden check called
            self.loop = asyncio.new_event_loop()
        task = self.loop.create_task(self._execute(source), context=self.context)
        task.add_done_callback(lambda _: self.loop.stop())
        while True:  # the notebook may stop the loop, and the cell must still end here
            try:
                self.loop.run_forever()
            except (KeyboardInterrupt, SystemExit) as interrupt:  # outside the cell's own code
                task.cancel()
                self._report(interrupt)
                continue
            if task.done():
                break
        if not task.cancelled() and not self._error:
            task.result()

    async def _execute(self, source: str) -> None:
        self.kernel.io_loop = IOLoop.current()
        # %%time would run the cell as one statement, of which no line could be passed over.
        timed = _TIMED.match(source) if self._role is not CellRole.TEST else None
        start = time.perf_counter(), time.process_time()
        await self.kernel.do_execute(f"#{source[timed.end() :]}" if timed else source, silent=False)
        if timed and not self._error:
            wall, cpu = time.perf_counter() - start[0], time.process_time() - start[1]
            self.outputs.write(
                "stdout", f"CPU times: total: {cpu:.3g} s\nWall time: {wall:.3g} s\n"
            )
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=_PAUSE)

    def transform_cell(self, raw_cell: str) -> str:
        """The kernel and the shell each ask, and it takes longer than most cells do."""
        if raw_cell != self._transformed[0] or self._cell_file:
            self._transformed = raw_cell, super().transform_cell(raw_cell)
        return self._transformed[1]

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and bool(super().should_run_async(raw_cell, **options))

    async def run_ast_nodes(self, nodelist: Any, cell_name: str, *args: Any, **kwargs: Any) -> Any:
        self._cell_file = self._cell_file or cell_name
        if self._role is not CellRole.STUDENT:
            self._instructors_files.add(cell_name)
        nodes = [part for node in nodelist for part in _one_import_each(node)]
        return await super().run_ast_nodes(nodes, cell_name, *args, **kwargs)

    async def run_code(self, code_obj: CodeType, result: Any = None, **options: Any) -> bool:
        """Run one statement. The cell carries on if it failed only for being run here."""
        earlier, printed = result and result.error_in_exec, self.outputs.text_room
        failed = bool(await super().run_code(code_obj, result, **options))
        if not (lookout := self.lookout):
            return failed
        error = result.error_in_exec if result and result.error_in_exec is not earlier else None
        if lookout.started_something:
            lookout.printed(self.outputs.text_since(printed))
        lookout.statement(code_obj)
        if is_timing := isinstance(error, KeyboardInterrupt) and "timeit" in code_obj.co_consts:
            lookout.meet(Cause.TIMING)
        is_excused = lookout.error(error) or is_timing
        met = lookout.take() | ({ELSEWHERE} if is_excused else set())
        missed = error.name if isinstance(error, NameError) and error.name else ""
        obstacles = self.lineage.follow(code_obj, met, missed)
        self._obstacles |= obstacles
        if isinstance(error, KeyboardInterrupt) and not is_timing:
            self.lineage.cut_short(obstacles)
        elif failed and obstacles and self._role is not CellRole.TEST:
            lookout.passed_over(code_obj, obstacles)
            self._latest_error.passed_over = True
            return False
        return failed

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
        if isinstance(error, SyntaxError) and self._role is CellRole.STUDENT and not report.source:
            report.message = encodable(str(error.msg))
            report.line, report.source = int(error.lineno or 0), str(error.text or "")
        report.source = encodable(_MAGIC_CALL.sub(r"%\1 \2", report.source.strip()[:300])[:200])
        self._error, self._latest_error = self._error or report, report
        self.outputs.add(report)

    def _is_students(self, frame: FrameType) -> bool:
        in_notebook = frame.f_globals is self.user_global_ns
        return in_notebook and frame.f_code.co_filename not in self._instructors_files

    def _overhear(self, text: str, frame: FrameType | None) -> None:
        """Note what a test itself writes to stderr, as opposed to the code that it calls."""
        if self._role is CellRole.STUDENT:
            return
        while frame and str(frame.f_globals.get("__name__")).startswith(_REPORTERS):
            frame = frame.f_back
        if frame and frame.f_code.co_filename in self._instructors_files:
            self._complaint = encodable(self._complaint + text)[-2000:]

    def var_expand(self, cmd: str, depth: int = 0, *args: Any, **kwargs: Any) -> str:
        expanded: str = super().var_expand(cmd, depth + 1, *args, **kwargs)
        if self.lookout and sys._getframe(1).f_code.co_name in ("system_piped", "getoutput"):
            self.lookout.command(expanded)
        return expanded

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        output = super().getoutput(cmd, split, depth + 1)
        if self.lookout:
            self.lookout.printed(output.n[-10_000:])
        return output

    def enable_gui(self, gui: object = None) -> None:
        """Figures are inline, so there is no event loop to start."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Whatever window the student drew in, the marker is to see the figure."""
        return super().enable_matplotlib(gui if gui in ("agg", "pdf", "ps", "svg") else "inline")


Shell = ZMQInteractiveShell


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """So that `import plotly, numpy` still gives numpy."""
    if not isinstance(node, ast.Import):
        return [node]
    return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]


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
