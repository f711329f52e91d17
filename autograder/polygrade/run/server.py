"""The warm server. It forks a lane for each worker, and a lane forks one child at a time.

Neither ever holds a secret or a line of student code, so no child inherits any. Each ends, and
takes its children with it, when its socket closes, however the grader died.
"""

import contextlib
import functools
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from polygrade.run.child import run_child
from polygrade.run.confine import Confinement
from polygrade.run.settings import ServerSettings
from polygrade.run.shell import Shell
from polygrade.run.warm import warm_shell


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = msgspec.json.decode(sys.argv[2], type=ServerSettings)
    del sys.argv[1:]
    scratch = Path.cwd()
    try:
        shell = warm_shell(settings.preload)
        confinement = Confinement(settings, scratch)
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            with socket.socket(fileno=descriptors[0]) as line:
                _fork(control, functools.partial(_run_lane, line, shell, confinement))
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
    except Exception as error:
        os.write(2, f"{error!r}\n".encode())
    else:
        subprocess.run(["rm", "-rf", "--", scratch], check=False)
    os._exit(0)


def _fork(parents_socket: socket.socket, work: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        parents_socket.close()
        os.setpgid(0, 0)
        work()
    except Exception as error:
        os.write(2, f"{error!r}\n".encode())
    finally:
        os._exit(0)


def _run_lane(line: socket.socket, shell: Shell, confinement: Confinement) -> None:
    confinement.enter_lane()
    while True:
        folder, descriptors, _, _ = socket.recv_fds(line, 4096, 1)
        if not descriptors:
            return
        with socket.socket(fileno=descriptors[0]) as channel:
            channel.set_inheritable(False)
            place = Path(os.fsdecode(folder))
            pid = _fork(line, functools.partial(run_child, channel, place, shell, confinement))
        try:
            line.sendall(os.getpid().to_bytes(4) + pid.to_bytes(4))
            line.recv(1)
        finally:
            status = _end_group(pid)
        line.sendall(status.to_bytes(4, signed=True))


def _end_group(pid: int) -> int:
    """Kill a child and all that it started. Returns its exit code, or minus its signal."""
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return status
