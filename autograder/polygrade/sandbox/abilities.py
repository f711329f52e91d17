"""Find out what this system can do to confine a child, by trying each thing in a fork."""

import contextlib
import os
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from polygrade.model import limits
from polygrade.sandbox import namespaces
from polygrade.sandbox.broker import Broker
from polygrade.sandbox.landlock import Landlock, enforce
from polygrade.sandbox.readable import Readable
from polygrade.sandbox.settings import Ceiling
from polygrade.sandbox.syscalls import Abilities, compile_filter, load_filter


def find_abilities(
    landlock: Landlock, ceiling: Ceiling, readable: Readable, scratch: Path
) -> Abilities:
    if landlock.scopes and not _works(lambda: _try_scopes(landlock)):
        landlock.scopes = 0
    return Abilities(
        namespaces=ceiling.namespaces and _works(lambda: _try_namespaces(readable, scratch)),
        broker=ceiling.broker and _works(lambda: _try_broker(scratch)),
        guards_signals=landlock.guards_signals,
        guards_truncation=landlock.guards_truncation,
        allows_moves=landlock.allows_moves,
    )


def _works(trial: Callable[[], bool]) -> bool:
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        with contextlib.suppress(BaseException):
            os.write(writer, b"y" if trial() else b"n")
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as outcome:
        worked = outcome.read(1) == b"y"
    os.waitpid(pid, 0)
    return worked


def _try_scopes(landlock: Landlock) -> bool:
    enforce(landlock.ruleset([]))
    try:
        os.kill(os.getppid(), 0)
    except PermissionError:
        return True
    return not landlock.guards_signals


def _try_namespaces(readable: Readable, scratch: Path) -> bool:
    """Ubuntu 24.04 and most containers refuse some step of this."""
    (folder := scratch / "trial").mkdir()
    namespaces.become_first_process()
    namespaces.enter_root(readable, folder)
    namespaces.Loopback().renew()
    namespaces.enter_temporary_folders(limits.MB)
    return True


def _try_broker(scratch: Path) -> bool:
    """A process has one listener at most, which WSL2 may have taken. Yama may hide memory."""
    (file := scratch / "brokered").touch(0o600)
    ours, theirs = socket.socketpair()
    if not (pid := os.fork()):
        listener = load_filter(compile_filter(Abilities(broker=True)), brokered=True)
        socket.send_fds(theirs, [b"L"], [listener])
        os.close(listener)
        file.chmod(0o700)
        os._exit(0)
    theirs.close()
    try:
        Broker(socket.recv_fds(ours, 1, 1)[1][0], pid, scratch, None).answer()
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    return os.access(file, os.X_OK)
