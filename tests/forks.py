"""Run a command as a fork of a process that has done its imports, which are most of a short run.

The fork runs the installed script with the arguments, folder, environment and output of a process
of its own. Tests of start-up, of signals or of what is imported must start a real one instead.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

BIN = Path(sys.executable).parent
POLYGRADE, NBGRADER = str(BIN / "polygrade"), str(BIN / "nbgrader")
BUTTON = str(Path(__file__).with_name("formgrader_button.py"))
PARENTS = {POLYGRADE: POLYGRADE, NBGRADER: NBGRADER, BUTTON: NBGRADER}
# A name that ends in a dot stands for all the modules of that package.
ENGINE = [f"polygrade.{name}." for name in ("course", "grader", "reports", "workflow")]
PRELOADED = {
    POLYGRADE: ["polygrade.cli.", *ENGINE, "matplotlib.backends.backend_agg", "matplotlib.pyplot"],
    NBGRADER: ["nbgrader.apps.nbgraderapp", *ENGINE],
}
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "HOME", "OPENBLAS_CORETYPE")
LONGEST_REQUEST = 2**20


def _start_up_part(environment):
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_START)}


_FIRST_ENVIRONMENT = dict(os.environ)


def can_fork(program, environment):
    return program in PARENTS and _start_up_part(environment) == _start_up_part(_FIRST_ENVIRONMENT)


def run_forked(command, cwd, environment, timeout):
    """What `subprocess.run` gives with captured text."""
    request = json.dumps([command, str(Path(cwd or ".").absolute()), environment]).encode()
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    text_file = functools.partial(tempfile.TemporaryFile, "w+", encoding="utf-8")
    with ours, text_file() as stdout, text_file() as stderr:
        with theirs:
            descriptors = [file.fileno() for file in (theirs, stdout, stderr)]
            socket.send_fds(_parent(PARENTS[command[0]]), [request], descriptors)
        ours.settimeout(timeout)
        pid = int(ours.recv(32))
        try:
            status = int(ours.recv(32))
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())


@functools.cache
def _parent(program):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-P", __file__, program]
        parent = subprocess.Popen(
            command, env=_FIRST_ENVIRONMENT, stdin=theirs, stdout=subprocess.DEVNULL
        )
    atexit.register(parent.wait)
    atexit.register(ours.close)
    return ours


def _run_script(command):
    sys.argv[:] = command
    try:
        runpy.run_path(command[0], run_name="__main__")
    except SystemExit as ending:
        return ending.code


def _preload(program):
    if program == POLYGRADE:
        _run_script([program, "--help"])  # it prepares its process before it imports much
    for name in PRELOADED[program]:
        module = importlib.import_module(name.rstrip("."))
        for inner in pkgutil.walk_packages(module.__path__, name) if name.endswith(".") else ():
            importlib.import_module(inner.name)
    if program == POLYGRADE:
        _rehearse(program)
    sys.stdout.flush()
    gc.collect()
    gc.freeze()


def _rehearse(program):
    """Grade once, so that templates, patterns and the gradebook's mappers are compiled."""
    with tempfile.TemporaryDirectory() as course, contextlib.chdir(course):
        if not (pid := os.fork()):  # a build loads the course's own code, which must not stay
            _run_script([program, "init", ".", "--empty"])
            os._exit(_run_script([program, "new", "rehearsal"]))
        os.waitpid(pid, 0)
        assert not _run_script([program, "grade", "handouts/rehearsal.ipynb", "--student", "a"])


def _next_fork():
    """Returns only in a fork, with its request. Its parent tells the test how it ended."""
    requests = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
        if not os.fork():
            break
        for descriptor in descriptors:
            os.close(descriptor)
    requests.close()
    reply, stdout, stderr = descriptors
    if pid := os.fork():
        with contextlib.suppress(OSError, KeyboardInterrupt):
            os.write(reply, b"%d" % pid)
            os.write(reply, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    for descriptor in descriptors:
        os.close(descriptor)
    return json.loads(request)


def _serve(program):
    _preload(program)
    command, cwd, environment = _next_fork()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    if chance := sys.modules.get("numpy.random"):
        chance.seed()  # or every fork would draw the same numbers
    _exit(_run_script(command))


def _exit(status):
    """As Python does, but without taking every module apart, which is slow in a fork."""
    if isinstance(status, str):
        sys.exit(status)
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status or 0)


if __name__ == "__main__":
    _serve(sys.argv[1])
