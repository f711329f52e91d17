"""The confined process: it runs one notebook's cells and answers the judge's calls."""

import builtins
import contextlib
import mmap
import os
import random
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from polycheck.calls import describe, observe, unpack_result
from polycheck.values import pack
from polygrade import limits
from polygrade.run import wire
from polygrade.run.confine import Confinement
from polygrade.run.shell import Shell

_SEED = 20_270_101  # so that identical work gets identical marks
_SPARE_MEMORY = 64 * limits.MB


def run_child(channel: socket.socket, folder: Path, shell: Shell, confinement: Confinement) -> None:
    try:
        os.chdir(folder)
        for name in ("HOME", "TMPDIR", "PWD"):
            os.environ[name] = str(folder)
        tempfile.tempdir = str(folder)
        shell.outputs.capture_descriptors()
        confinement.enter_child(folder)
    except Exception as error:
        channel.sendall(repr(error).encode())
        return
    sys.path.append("")
    random.seed(_SEED)
    np.random.seed(_SEED)
    channel.sendall(wire.READY)
    _Child(channel, shell).serve()


class _Child:
    def __init__(self, channel: socket.socket, shell: Shell) -> None:
        self._channel = channel
        self._incoming = channel.makefile("rb")
        self._shell = shell
        self._pid = os.getpid()
        self._interruptible = False
        self._ticket = 0

    def serve(self) -> None:
        while request := self._receive():
            self._ticket = request.ticket
            signal.signal(signal.SIGINT, self._interrupt)
            reply = self._answer(request)
            if os.getpid() != self._pid:
                return  # the cell forked, and this is the copy
            reply.starved = _is_starved()
            self._channel.sendall(wire.frame(reply))

    def _receive(self) -> Any:
        size = int.from_bytes(self._incoming.read(wire.HEADER_BYTES))
        return wire.requests.decode(self._incoming.read(size)) if size else None

    def _interrupt(self, *_: object) -> None:
        if self._interruptible:
            raise KeyboardInterrupt

    def _answer(self, request: wire.Request) -> wire.CellRan | wire.Answered:
        namespace = self._shell.user_ns
        self._interruptible = True
        try:
            if isinstance(request, wire.RunCell):
                return self._shell.run(request)
            if request.name not in namespace:
                return wire.Answered(request.ticket, None)
            found = namespace[request.name]
            if isinstance(request, wire.FetchValue):
                return wire.Answered(request.ticket, [pack(found)])
            with contextlib.ExitStack() as loans:
                for name in request.lent:
                    if namespace.get(name) is not found:
                        loans.enter_context(_replaced(namespace, name, self._stand_in(name)))
                results = [observe(found, case, request.draws) for case in request.cases]
            return wire.Answered(request.ticket, results)
        except BaseException as error:
            if isinstance(request, wire.CallFunction):
                failure = [None, describe(error), False]
                return wire.Answered(request.ticket, [failure] * len(request.cases))
            if isinstance(request, wire.FetchValue):
                return wire.Answered(request.ticket, [["opaque", type(error).__name__]])
            raise
        finally:
            self._interruptible = False
            self._shell.outputs.take()

    def _stand_in(self, name: str) -> Callable[..., Any]:
        def borrowed(*positional: Any, **keywords: Any) -> Any:
            listed = [list(a) if isinstance(a, Iterator) else a for a in positional]
            message = wire.frame(wire.Borrow(self._ticket, name, pack((listed, keywords))))
            self._interruptible = False  # half an exchange would garble the channel
            self._channel.sendall(message)
            result = unpack_result(self._receive().result)
            self._interruptible = True
            if result.error:
                kinds = (getattr(builtins, kind, None) for kind in result.error.types)
                raise next(filter(None, kinds))(result.error.message)
            return result.value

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
