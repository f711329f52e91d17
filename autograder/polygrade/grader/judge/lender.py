"""Let the reference stand in for a student's failed helper, so that one mistake costs once.

Only results cross over, and only those of earlier exercises, whose marks are already final. The
student chooses the arguments, so the reference runs in a fork that has limits of its own.
"""

import os
import signal
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection, Pipe
from typing import Any, Self

import psutil

from polycheck.calls import observe
from polycheck.cases import classes_near
from polycheck.packing import pack
from polycheck.rules import Rules
from polycheck.unpacking import rebuild
from polygrade.model import limits
from polygrade.sandbox.confine import limit_self
from polygrade.sandbox.meter import out_of_time


class Lender:
    def __init__(self, references: Mapping[str, Callable[..., Any]], run: limits.RunLimits) -> None:
        self.names = list(references)
        self.borrowed: set[str] = set()
        self._references = references
        self._run = run
        self._fork: tuple[int, Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._fork:
            self._fork[1].close()
            os.kill(self._fork[0], signal.SIGKILL)
            os.waitpid(self._fork[0], 0)

    def lend(self, name: str, arguments: Any) -> Any:
        """The packed result of a reference. Raises ValueError if it is not on loan."""
        if name not in self._references:
            raise ValueError(f"{name} is not on loan")
        self.borrowed.add(name)
        self._fork = self._fork or self._start()
        try:
            self._fork[1].send((name, arguments))
            return self._fork[1].recv()
        except RecursionError:
            raise ValueError("malformed arguments") from None
        except (EOFError, ConnectionError):
            raise out_of_time(self._run) from None

    def _start(self) -> tuple[int, Connection]:
        ours, theirs = Pipe()
        if pid := os.fork():
            theirs.close()
            return pid, ours
        try:
            ours.close()
            limit_self(self._run, self._run.seconds, psutil.Process().memory_info().vms)
            while True:
                name, arguments = theirs.recv()
                theirs.send(observe(_calling(self._references[name], arguments), pack(()), Rules()))
        finally:
            os._exit(0)


def _calling(reference: Callable[..., Any], arguments: Any) -> Callable[[], Any]:
    """The arguments are the student's, so they are never read as a case, which can hold code."""

    def call() -> Any:
        positional, keywords = rebuild(arguments, classes_near(reference))
        return reference(*positional, **keywords)

    return call
