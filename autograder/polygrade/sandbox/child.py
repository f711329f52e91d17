"""The confined process: it runs one notebook's cells and answers the judge's calls."""

import builtins
import contextlib
import errno
import mmap
import os
import signal
import socket
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, NamedTuple

from msgspec.structs import replace

from polycheck.allowance import Allowance
from polycheck.calls import describe, observe
from polycheck.cases import Kept
from polycheck.packing import pack
from polycheck.rules import Rules
from polycheck.unpacking import rebuild
from polygrade.model import limits
from polygrade.model.obstacles import Cause
from polygrade.sandbox import wire
from polygrade.sandbox.fixing import find_fix
from polygrade.sandbox.lookout import reportable
from polygrade.sandbox.shell import Shell

_SPARE_MEMORY = 64 * limits.MB


class RanAlready(NamedTuple):
    source: str
    ran: wire.CellRan


class Child:
    def __init__(self, channel: socket.socket, shell: Shell, head_start: list[RanAlready]) -> None:
        assert shell.lookout
        self._head_start = head_start
        self._channel = channel
        self._incoming = channel.makefile("rb")
        self._shell = shell
        self._lookout = shell.lookout
        self._pid = os.getpid()
        self._interruptible = False
        self._ticket = 0
        self._kept: Kept = {}

    def serve(self) -> None:
        try:
            while request := self._receive():
                self._ticket = request.ticket
                signal.signal(signal.SIGINT, self._interrupt)
                reply = self._answer(request)
                if os.getpid() != self._pid:
                    return  # the cell forked, and this is the copy
                reply.starved = _is_starved()
                self._channel.sendall(wire.frame(reply))
        except BaseException as error:
            status = wire.EXIT_OUT_OF_MEMORY  # unless there is enough left to find out more
            try:
                if not isinstance(error, MemoryError) and not _is_starved():
                    closed = isinstance(error, OSError) and error.errno == errno.EBADF
                    status = (
                        wire.EXIT_OUR_FAULT if isinstance(error, Exception) and not closed else 1
                    )
            finally:
                os._exit(status)

    def _receive(self) -> Any:
        size = int.from_bytes(self._incoming.read(wire.HEADER_BYTES))
        return wire.requests.decode(self._incoming.read(size)) if size else None

    def _interrupt(self, *_: object) -> None:
        if self._interruptible:
            raise KeyboardInterrupt

    def _answer(self, request: wire.Request) -> wire.CellRan | wire.Answered:
        self._interruptible = True
        try:
            if isinstance(request, wire.RunCell):
                self._kept.clear()
                if self._head_start and self._head_start[0].source == request.source:
                    return replace(self._head_start.pop(0).ran, ticket=request.ticket)
                return self._shell.run(request)
            if isinstance(request, wire.FindFix):
                return wire.Answered(request.ticket, self._fix(request))
            values = self._shell.context.run(self._values, request)
        finally:
            self._interruptible = False
        if self._lookout.started_something:
            self._lookout.printed(self._shell.outputs.text_since(limits.CELL_TEXT))
        streams = [out for out in self._shell.outputs.take() if isinstance(out, wire.Stream)]
        stderr = "".join(stream.text for stream in streams if stream.name == "stderr")
        lent = request.lent if isinstance(request, wire.CallFunction) else ()
        obstacles = self._lookout.take() | self._shell.lineage.of([request.name], without=lent)
        return wire.Answered(request.ticket, values, reportable(obstacles), stderr=stderr)

    def _fix(self, request: wire.FindFix) -> list[Any] | None:
        try:
            answer = self._shell.user_ns[request.name]
            return self._shell.context.run(find_fix, answer, request.targets)
        except BaseException:
            return None
        finally:
            self._lookout.take()  # the fork was ours

    def _values(self, request: wire.CallFunction | wire.FetchValue) -> list[Any] | None:
        namespace = self._shell.user_ns
        if request.name not in namespace:
            return None
        found = namespace[request.name]
        try:
            if isinstance(request, wire.FetchValue):
                return [pack(found, Allowance.beside(0))]
            allowance = Allowance.beside(request.cells)
            with contextlib.ExitStack() as loans:
                for name in request.lent:
                    if namespace.get(name) is not found:
                        loans.enter_context(_replaced(namespace, name, self._stand_in(name)))
                return [self._observe(found, c, request.rules, allowance) for c in request.cases]
        except BaseException as error:
            if isinstance(request, wire.FetchValue):
                return [["opaque", type(error).__name__]]
            return [[None, describe(error), False]] * len(request.cases)

    def _observe(self, answer: Any, case: Any, rules: Rules, allowance: Allowance) -> list[Any]:
        has_raised = False

        @contextlib.contextmanager
        def watched() -> Iterator[None]:
            nonlocal has_raised
            try:
                yield
            except BaseException as error:
                has_raised = True
                if isinstance(error, Exception):
                    self._lookout.error(error)
                raise

        result = observe(answer, case, rules, self._kept, allowance, watched)
        if result[1] and not has_raised and "MemoryError" not in result[1][0]:
            (kind, *_), message = result[1][:2]
            self._lookout.meet(Cause.GRADER, f"passing a value raised {kind}: {message[:100]}")
        return result

    def _stand_in(self, name: str) -> Callable[..., Any]:
        def borrowed(*positional: Any, **keywords: Any) -> Any:
            listed = [list(a) if isinstance(a, Iterator) else a for a in positional]
            arguments = pack((listed, keywords), Allowance.beside(0))
            message = wire.frame(wire.Borrow(self._ticket, name, arguments))
            self._interruptible = False  # half an exchange would garble the channel
            self._channel.sendall(message)
            packed, error, _ = self._receive().result
            self._interruptible = True
            if error:
                kinds = (getattr(builtins, kind, None) for kind in error[0])
                raise next(filter(None, kinds))(error[1])
            return rebuild(packed, self._shell.user_ns)

        return borrowed


@contextlib.contextmanager
def _replaced(namespace: dict[str, Any], name: str, stand_in: Callable[..., Any]) -> Iterator[None]:
    """Put `stand_in` in a function's place, also for code that holds it under another name."""
    original, alias = namespace.get(name), f"_polygrade_{name}"
    with contextlib.ExitStack() as undo:
        undo.callback(namespace.pop, alias, None)
        if name in namespace:
            undo.callback(namespace.__setitem__, name, original)
        else:
            undo.callback(namespace.pop, name, None)
        namespace[name] = namespace[alias] = stand_in
        if (
            isinstance(original, FunctionType)
            and original.__globals__ is namespace
            and not original.__closure__
        ):
            undo.callback(setattr, original, "__code__", original.__code__)
            original.__code__ = eval(f"lambda *a, **k: {alias}(*a, **k)").__code__
        yield


def _is_starved() -> bool:
    try:
        mmap.mmap(-1, _SPARE_MEMORY, flags=mmap.MAP_PRIVATE).close()
    except (OSError, MemoryError):
        return True
    return False
