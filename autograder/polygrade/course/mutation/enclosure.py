"""Keep a mutant from running for ever, filling the memory or touching the course's files."""

import contextlib
import math
import os
import resource
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from polygrade.model.limits import RunLimits
from polygrade.sandbox.confine import limit_self

_LONGEST_LIFE = 24 * 3600  # each mutant has its own limit


class Overdue(BaseException):
    """Not an Exception, so that it is not taken for the mutant's result."""


def enclose(scratch: Path, limits: RunLimits) -> None:
    """For good, so only in a fork. Mutants are the course's own code: this is for accidents."""
    os.chdir(scratch)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    limit_self(limits, _LONGEST_LIFE, psutil.Process().memory_info().vms)
    if sys.platform == "linux":
        from py_landlock import LandlockError

        from polygrade.sandbox import landlock
        from polygrade.sandbox.settings import Ceiling

        rules = [(Path("/"), landlock.READ), (scratch, landlock.WRITE)]
        rules.append((Path(os.devnull), landlock.DEVICE))
        with contextlib.suppress(LandlockError):  # an older kernel has only the scratch folder
            landlock.enforce(landlock.Landlock(Ceiling().landlock).ruleset(rules))


@contextlib.contextmanager
def limited(seconds: float) -> Iterator[None]:
    """Once enclosed. Raises Overdue after that much computing, even if it was caught meanwhile.

    Code that sleeps, or never returns to Python, ends the process some time later.
    """
    rang = False

    def ring(*_: object) -> None:
        nonlocal rang
        rang = True
        raise Overdue

    signal.signal(signal.SIGPROF, ring)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(math.ceil(3 + 5 * seconds))
    ceiling = resource.getrlimit(resource.RLIMIT_CPU)[1]
    last = min(math.ceil(time.process_time() + 2 * seconds), ceiling)
    resource.setrlimit(resource.RLIMIT_CPU, (last, ceiling))
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
        resource.setrlimit(resource.RLIMIT_CPU, (ceiling, ceiling))
    if rang:
        raise Overdue
