"""Seek the one change to a student's code that makes it right, in a fork of their kernel."""

import ast
import contextlib
import inspect
import linecache
import os
import select
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from msgspec import DecodeError, msgpack

from polycheck.calls import observe, unpack_result
from polycheck.compare import difference
from polygrade.model.code import nested_code, statements
from polygrade.sandbox.fixes import FIXES
from polygrade.sandbox.wire import Target

SECONDS = 0.4  # of processor time
_PATIENCE = 3.0  # by the clock, for code that sleeps
_TOUCHES_THE_WORLD = ("os.", "shutil.", "socket.", "subprocess.")


class _Overdue(BaseException):
    pass


def find_fix(answer: Any, targets: list[Target]) -> list[Any] | None:
    """The fix's name, its line and that line's text. The first target must be one that fails."""
    ours, theirs = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # of forking beside the kernel's threads
        pid = os.fork()
    if not pid:
        try:
            _keep_to_itself()
            os.write(theirs, msgpack.encode(_search(answer, targets)))
        finally:
            os._exit(0)
    try:
        os.close(theirs)
        said = os.read(ours, 4096) if select.select([ours], [], [], _PATIENCE)[0] else b""
    finally:
        os.close(ours)
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    with contextlib.suppress(DecodeError):
        return msgpack.decode(said, type=list[Any] | None)
    return None


def _keep_to_itself() -> None:
    """Changed code must leave nothing behind that a later exercise could find."""

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or (event.startswith(_TOUCHES_THE_WORLD) and event != "os.listdir"):
            raise PermissionError(event)

    def ring(*_: object) -> None:
        raise _Overdue

    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    for standard in (1, 2):
        os.dup2(sys.stdout.fileno(), standard)
    sys.addaudithook(refuse)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, ring)
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)  # ends what never returns to Python
    signal.setitimer(signal.ITIMER_VIRTUAL, 2 * SECONDS)


def _search(answer: Any, targets: list[Target]) -> list[Any] | None:
    wanted = [(target, unpack_result(target.expected)) for target in targets]
    each_call = SECONDS / 2

    def is_right() -> bool:
        try:
            for target, expected in wanted:
                signal.setitimer(signal.ITIMER_PROF, each_call)
                got = unpack_result(observe(answer, target.case, target.rules))
                if difference(expected, got, target.rules):
                    return False
            return True
        except BaseException:
            return False
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    began = time.process_time()
    if is_right():
        return None  # it was wrong a moment ago, so no change would prove anything
    each_call = min(0.02 + 5 * (time.process_time() - began), each_call)
    functions = list(_functions(answer))
    for name, fix in FIXES.items():
        for function in functions:
            for node in function.nodes:
                for replacement, culprit in fix.find(node, function.variables):
                    if time.process_time() - began > SECONDS:
                        return None
                    with function.changed(node, replacement) as is_changed:
                        if is_changed and is_right():
                            return [name, *function.line_of(culprit)]
    return None


class _Editable:
    """One function of the answer's cell, whose code can be swapped while others hold it."""

    def __init__(self, function: FunctionType, definition: ast.FunctionDef) -> None:
        self._function = function
        code = function.__code__
        self._file = code.co_filename
        self.variables = [n for n in dict.fromkeys(code.co_varnames + code.co_cellvars) if n != "_"]
        inner = [definition, *(node for step in definition.body for node in ast.walk(step))]
        self.nodes = [node for node in inner if hasattr(node, "lineno")]
        # In a class, so that a method may call `super()`.
        holder: Any = ast.parse("class _: pass" if code.co_freevars else "pass")
        (holder.body[0] if code.co_freevars else holder).body = [definition]
        self._module = holder
        self._parents = {c: p for p in ast.walk(holder) for c in ast.iter_child_nodes(p)}

    def line_of(self, node: Any) -> tuple[int, str]:
        text = linecache.getline(self._file, node.lineno)
        return node.lineno, text.strip()[:200]

    @contextlib.contextmanager
    def changed(self, node: ast.AST, replacement: ast.AST) -> Iterator[bool]:
        original = self._function.__code__
        try:
            self._function.__code__ = self._compiled(node, replacement)
        except (SyntaxError, ValueError, TypeError, StopIteration):
            yield False
            return
        yield True
        self._function.__code__ = original

    def _compiled(self, node: ast.AST, replacement: ast.AST) -> CodeType:
        parent = self._parents[node]
        before = dict(vars(parent))
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                setattr(parent, field, [replacement if part is node else part for part in value])
            elif value is node:
                setattr(parent, field, replacement)
        try:
            ast.fix_missing_locations(replacement)
            module = compile(self._module, "<fix>", "exec", dont_inherit=True)
        finally:
            vars(parent).update(before)
        return next(c for c in nested_code(module) if c.co_name == self._function.__code__.co_name)


def _functions(answer: Any) -> Iterator[_Editable]:
    """The answer or its methods, and the helpers that its cell defines for them."""
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    found = [f for member in members if inspect.isfunction(f := inspect.unwrap(member))]
    for function in found:
        code = function.__code__
        for name in (name for part in (code, *nested_code(code)) for name in part.co_names):
            helper = function.__globals__.get(name)
            is_own = inspect.isfunction(helper) and helper.__code__.co_filename == code.co_filename
            found += [helper] * (is_own and helper not in found)  # type: ignore[list-item]
        cell = statements("".join(linecache.getlines(code.co_filename)))
        for node in (node for statement in cell for node in ast.walk(statement)):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = min([node.lineno, *(part.lineno for part in node.decorator_list)])
                if first == code.co_firstlineno:
                    yield _Editable(function, node)
