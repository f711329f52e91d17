"""Run checks and derived wrong answers, which may never end, or make a noise."""

import contextlib
import ctypes
import functools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from polygrade.model.errors import BrokenCheck

T = TypeVar("T")

SEARCH_SECONDS = 2.0  # of processor time, for all the searches on one answer
_CALL_SECONDS = 0.25


class _Overrun(BaseException):
    """Not an Exception, so that the code being stopped cannot catch it."""


def for_a_while(items: Iterable[T], seconds: float = SEARCH_SECONDS) -> Iterator[T]:
    end = time.thread_time() + seconds
    for item in items:
        if time.thread_time() > end:
            return
        yield item


def limited(function: Callable[..., Any]) -> Callable[..., Any]:
    """One that overran is not called again."""
    has_overrun = False

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        nonlocal has_overrun
        # LAPACK may hang on an infinity, so none is allowed to arise.
        strictly = np.errstate(divide="raise", invalid="raise", over="raise")
        if not has_overrun:
            with strictly, contextlib.suppress(_Overrun), _alarm():
                return function(*arguments, **options)
        has_overrun = True
        raise TimeoutError("a derived answer ran too long")

    return call


@contextlib.contextmanager
def _alarm() -> Iterator[None]:
    """`cpu_limit` uses the other timer of processor time."""

    def stop(*_: object) -> None:
        raise _Overrun

    if not _is_in_charge():
        yield
        return
    earlier = signal.signal(signal.SIGPROF, stop)
    # It repeats, since Python drops an exception that is raised in a finalizer.
    signal.setitimer(signal.ITIMER_PROF, _CALL_SECONDS, _CALL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


@contextlib.contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Ends a check that loops. Waiting for student code takes none of this process's time."""

    def give_up(*_: object) -> None:
        raise BrokenCheck(f"a check computed for more than {seconds:g} seconds")

    if not _is_in_charge():
        yield
        return
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """LAPACK complains of a NaN on C's standard output, where `grade --json` also writes."""
    if not _is_in_charge():
        yield
        return
    terminal, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    _libc().fflush(None)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        _libc().fflush(None)
        os.dup2(terminal, 1)
        os.close(terminal)
        os.close(nowhere)


def _is_in_charge() -> bool:
    return sys.platform != "win32" and threading.current_thread() is threading.main_thread()


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
