"""Seek a change or two that make a student's code right, in a fork of their kernel."""

import ast
import contextlib
import functools
import inspect
import itertools
import linecache
import os
import re
import select
import signal
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar

from msgspec import DecodeError, msgpack

from polycheck.calls import Observed, Raised, observe, unpack_result
from polycheck.compare import difference
from polycheck.relations import flat
from polycheck.suspects import alike
from polygrade.model.code import nested_code, statements
from polygrade.sandbox.fixes import FIXES, NARROW
from polygrade.sandbox.wire import Target

T = TypeVar("T")

SECONDS = 0.4  # of processor time
_PATIENCE = 3.0  # by the clock, for code that sleeps
_TOUCHES_THE_WORLD = ("os.", "shutil.", "socket.", "subprocess.")


class _Overdue(BaseException):
    pass


def find_fix(answer: Any, targets: list[Target]) -> list[Any] | None:
    """The changes, each as its kind, its line and that line's text, and the mistake left or "".

    The first target must be one that fails.
    """
    ours, theirs = os.pipe()
    with warnings.catch_warnings(action="ignore"):  # of forking beside the kernel's threads
        pid = os.fork()
    if not pid:
        try:
            _keep_to_itself()
            os.write(theirs, msgpack.encode(_Search(answer, targets).run()))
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


class _Search:
    """A target's `expected` has the right result under "", and each mistake's under its name."""

    def __init__(self, answer: Any, targets: list[Target]) -> None:
        self._answer, self._targets = answer, targets
        self._mistakes: dict[str, list[str]] = {}  # by the outline of their first result
        for name, result in targets[0].expected.items():
            self._mistakes.setdefault(_outline(unpack_result(result)), []).append(name)
        self._right = [unpack_result(target.expected[""]) for target in targets]
        self._each_call = SECONDS / 2
        self._functions = list(_functions(answer))
        self._began = time.process_time()

    def run(self) -> list[Any] | None:
        if self._is_right():
            return None  # it was wrong a moment ago, so no change would prove anything
        self._each_call = min(0.02 + 5 * (time.process_time() - self._began), self._each_call)
        tried, leads, known = [], [], None
        for change in self._in_time(self._changes()):
            tried.append(change)
            with change.made():
                got = self._result(0)
                is_better = not difference(self._right[0], got, self._targets[0].rules)
                if is_better and self._is_right(1):
                    return [[change.told()], ""]
                names = [] if known else self._mistakes_matched(got)
            if len(names) == 1 and (change.kind in NARROW or self._mends_most(change)):
                known = [[change.told()], names[0]]
            elif names or is_better:
                leads.append((not names, change))
        two = None if known else self._at_like_places(tried) or self._after_a_lead(leads)
        return [[change.told() for change in two], ""] if two else known

    def _mends_most(self, change: "_Change") -> bool:
        with change.made():
            left = self._count_wrong()
        return 3 * left <= len(self._targets) and 2 * left <= self._count_wrong()

    def _at_like_places(self, changes: list["_Change"]) -> Sequence["_Change"]:
        groups: dict[tuple[str, int, str], list[_Change]] = {}
        for change in self._in_time(changes):
            groups.setdefault((change.kind, change.number, _form(change.node)), []).append(change)
        for group in sorted(groups.values(), key=len):
            for one, other in self._in_time(itertools.combinations(group, 2)):
                with one.made(), other.made():
                    if self._is_right():
                        return one, other
        return ()

    def _after_a_lead(self, leads: list[tuple[bool, "_Change"]]) -> Sequence["_Change"]:
        """There is no time for every pair, so the first change must be a step forward."""
        before, ranked = self._count_wrong(), []
        for is_unknown, lead in self._in_time(leads):
            with lead.made():
                if (count := self._count_wrong()) < before or not is_unknown:
                    ranked.append((is_unknown, count, lead))
        own = {node for function in self._functions for _, node in function.places()}
        for *_, lead in sorted(ranked, key=lambda entry: entry[:2]):
            with lead.made():
                for change in self._in_time(self._changes()):
                    if change.culprit in own:
                        with change.made():
                            if self._is_right():
                                return lead, change
        return ()

    def _changes(self) -> Iterator["_Change"]:
        places = [(f, *place) for f in self._functions for place in f.places()]
        for (kind, fix), (function, parent, node) in itertools.product(FIXES.items(), places):
            for number, (new, culprit) in enumerate(fix.find(node, function.variables)):
                yield _Change(kind, number, function, parent, node, new, culprit)

    def _in_time(self, items: Iterable[T]) -> Iterator[T]:
        return itertools.takewhile(lambda _: time.process_time() - self._began < SECONDS, items)

    def _result(self, at: int) -> Observed:
        target = self._targets[at]
        try:
            signal.setitimer(signal.ITIMER_PROF, self._each_call)
            return unpack_result(observe(self._answer, target.case, target.rules))
        except BaseException:
            return Observed(error=Raised(["_Overdue"], ""))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _passes(self, at: int) -> bool:
        return not difference(self._right[at], self._result(at), self._targets[at].rules)

    def _is_right(self, start: int = 0) -> bool:
        return all(map(self._passes, range(start, len(self._targets))))

    def _count_wrong(self) -> int:
        places = range(len(self._targets))
        return len(places) - sum(map(self._passes, self._in_time(places)))

    def _mistakes_matched(self, first: Observed) -> list[str]:
        names = [name for name in self._mistakes.get(_outline(first), ()) if name]
        for at, target in enumerate(self._targets):
            if not names:
                break
            got, known = self._result(at) if at else first, target.expected
            names = [
                name
                for name in names
                if name not in known or alike(unpack_result(known[name]), got, target.rules)
            ]
        return names


def _outline(result: Observed) -> str:
    """Equal results nearly always share it, and it costs less than comparing with each."""
    numbers = flat(result.value)
    return "" if numbers is None else f"{abs(numbers).sum():.4g}"


@functools.cache
def _form(node: ast.AST) -> str:
    """Like places differ only in their names."""
    text = ast.dump(node)
    return text if isinstance(node, ast.Name) else re.sub(r"(id|attr)='\w+'", "", text)


class _Editable:
    """One function of the answer's cell, whose code can be swapped while others hold it."""

    def __init__(self, function: FunctionType, definition: ast.FunctionDef) -> None:
        self.function = function
        code = function.__code__
        self.file = code.co_filename
        self.variables = [n for n in dict.fromkeys(code.co_varnames + code.co_cellvars) if n != "_"]
        # In a class, so that a method may call `super()`.
        self._module = ast.parse("class _: pass" if code.co_freevars else "pass")
        holder: Any = self._module.body[0] if code.co_freevars else self._module
        holder.body = [definition]
        self._holder = holder

    def places(self) -> list[tuple[ast.AST, ast.AST]]:
        """Each node as the code now stands, after its parent."""
        (definition,) = self._holder.body
        parents = {c: p for p in ast.walk(self._holder) for c in ast.iter_child_nodes(p)}
        inner = [definition, *(node for step in definition.body for node in ast.walk(step))]
        return [(parents[node], node) for node in inner if hasattr(node, "lineno")]

    def compiled(self) -> CodeType:
        module = compile(self._module, "<fix>", "exec", dont_inherit=True)
        return next(c for c in nested_code(module) if c.co_name == self.function.__code__.co_name)


class _Change(NamedTuple):
    kind: str
    number: int  # among those of its kind at its node
    editable: _Editable
    parent: ast.AST
    node: ast.AST
    replacement: ast.AST
    culprit: Any

    def told(self) -> tuple[str, int, str]:
        line = self.culprit.lineno
        return self.kind, line, linecache.getline(self.editable.file, line).strip()[:200]

    @contextlib.contextmanager
    def made(self) -> Iterator[None]:
        """One that does not compile leaves the function as it was."""
        parent, node, new = self.parent, self.node, ast.fix_missing_locations(self.replacement)
        function, before = self.editable.function, dict(vars(parent))
        original = function.__code__
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                setattr(parent, field, [new if part is node else part for part in value])
            elif value is node:
                setattr(parent, field, new)
        with contextlib.suppress(SyntaxError, ValueError, TypeError, StopIteration):
            function.__code__ = self.editable.compiled()
        yield
        function.__code__ = original
        vars(parent).update(before)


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
