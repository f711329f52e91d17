"""The warm server. It forks a lane for each worker, and a lane forks one child at a time.

Neither ever holds a secret or a line of student code, so no child inherits any. Each ends, and
takes its children with it, when its socket closes, however the grader died.
"""

import contextlib
import functools
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from polygrade.sandbox import wire
from polygrade.sandbox.broker import Broker
from polygrade.sandbox.confine import Confinement
from polygrade.sandbox.settings import HeadStart, ServerSettings
from polygrade.sandbox.warm import freeze_memory, warm_shell
from polygrade.sandbox.workspace import RUNNING, Workspace

_LONGEST_PATH = 4096
RunChild = Callable[[socket.socket, socket.socket, Workspace], None]


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = msgspec.json.decode(sys.argv[2], type=ServerSettings)
    del sys.argv[1:]
    scratch = Path.cwd()
    try:
        confinement = Confinement(settings, scratch)  # while this process is still quick to fork
        shell = warm_shell(settings.preload, confinement)
        from polygrade.sandbox.nursery import Nursery

        freeze_memory()

        def run_lane(line: socket.socket, folder: Path) -> None:
            head_start = _head_start(folder)
            nursery = Nursery(shell, confinement, folder)
            workspace = Workspace(nursery.folder / RUNNING, settings.shared)
            if not head_start or nursery.take(head_start, workspace, settings.limits.seconds):
                line.sendall(wire.READY)
                while _run_child(line, nursery.run, confinement, workspace):
                    pass

        while True:
            folder, descriptors, _, _ = socket.recv_fds(control, _LONGEST_PATH, 1)
            if not descriptors:
                break
            with socket.socket(fileno=descriptors[0]) as line:
                _fork([control], functools.partial(run_lane, line, Path(os.fsdecode(folder))))
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
    except Exception as error:
        os.write(2, f"{error!r}\n".encode())
    else:
        subprocess.run(["rm", "-rf", "--", scratch], check=False)
    os._exit(0)


def _head_start(folder: Path) -> HeadStart | None:
    path = folder / wire.HEAD_START_FILE
    return msgspec.msgpack.decode(path.read_bytes(), type=HeadStart) if path.exists() else None


def _fork(parents_sockets: list[socket.socket], work: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        for parents in parents_sockets:
            parents.close()
        os.setpgid(0, 0)
        work()
    except Exception as error:
        os.write(2, f"{error!r}\n".encode())
    finally:
        os._exit(0)


def _run_child(
    line: socket.socket, run: RunChild, confinement: Confinement, workspace: Workspace
) -> bool:
    """Start a child when the worker asks, and end it when the worker asks again or has gone."""
    _, descriptors, _, _ = socket.recv_fds(line, 1, 1)
    if not descriptors:
        return False
    confinement.before_child()
    ours, theirs = socket.socketpair()
    with socket.socket(fileno=descriptors[0]) as channel, theirs:
        channel.set_inheritable(False)
        pid = _fork([line, ours], functools.partial(run, channel, theirs, workspace))
    try:
        with ours:
            broker = confinement.broker(ours, pid, workspace)
        if broker:
            _serve(broker, line)
        line.recv(1)
    finally:
        status = _end_family(pid, confinement.abilities.namespaces)
    line.sendall(status.to_bytes(4, signed=True))
    return True


def _serve(broker: Broker, line: socket.socket) -> None:
    """Until the worker speaks, or the child and all that it started have gone."""
    poll = select.poll()
    for descriptor in (line, broker.listener):
        poll.register(descriptor, select.POLLIN)
    while poll.poll() == [(broker.listener, select.POLLIN)]:
        broker.answer()
    os.close(broker.listener)


def _end_family(pid: int, in_namespace: bool) -> int:
    """Kill a child and all that it started. Returns its exit code, or minus its signal."""
    family = -1 if in_namespace and os.getpid() == 1 else -pid
    for target in (family, pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(family, 0)
    return status
