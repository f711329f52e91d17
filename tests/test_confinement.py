"""What a confined child cannot do, tried on files, sockets and processes that the test sets up."""

import contextlib
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from msgspec.structs import replace

from courses import BIN, PLAIN, grade, read_csv, run, solved
from polygrade import TEMPLATE
from polygrade.course import Course
from polygrade.errors import PolygradeError
from polygrade.run.kernel import Lane
from polygrade.run.launch import Server, server_settings
from polygrade.run.probe import prove_confinement
from polygrade.run.session import Session
from polygrade.run.settings import Sandbox

PREAMBLE = "import ctypes, fcntl, os, resource, socket, subprocess, sys\nfrom pathlib import Path\n"


@pytest.fixture(scope="module")
def world(new_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    course = Course.load(new_course(folder / "course"))
    (folder / "private").write_text("private")
    other = solved(course.root).save(course.submitted / "other" / "level2_application")
    with contextlib.ExitStack() as stack:
        bystander = subprocess.Popen(["sleep", "600"])
        stack.callback(bystander.wait)
        stack.callback(bystander.kill)
        listeners = {
            "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": (socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "s")),
            "datagram": (socket.AF_UNIX, socket.SOCK_DGRAM, str(folder / "d")),
        }
        names = {}
        for name, (family, kind, address) in listeners.items():
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            names[name] = listener.getsockname()
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("GRADER_TOKEN", "hunter-two")
        names |= {"course": str(course.root), "private": str(folder / "private")}
        names |= {"bundled": str(TEMPLATE), "other": str(other), "bystander": bystander.pid}
        names |= {"secret": str(course.state / "secret"), "grader": os.getpid()}
        assert course.secret
        lanes = {}
        for sandbox in (Sandbox.LANDLOCK, Sandbox.NONE):
            server = stack.enter_context(Server(server_settings(course, sandbox)))
            lanes[sandbox] = stack.enter_context(contextlib.closing(Lane(server)))
        yield SimpleNamespace(course=course, lanes=lanes, names=names, private=folder / "private")


def attempt(world, code, sandbox=Sandbox.LANDLOCK):
    with Session(world.lanes[sandbox], {}) as session:
        run = session.run_cell(f"{PREAMBLE}globals().update({world.names!r})\n{code}")
    assert not run.stopped
    return run.ran


FORBIDDEN = [
    "open(course + '/solutions/level2.py')",
    "open(course + '/autograder/checks/level2_application/test_poly_mse.py')",
    "open(course + '/source/level2_application/level2_application.ipynb')",
    "open(course + '/gradebook.db')",
    "open(bundled + '/solutions/level2.py')",
    "open(secret)",
    "open(other + '/level2_application.ipynb')",
    "os.listdir(course)",
    "os.listdir('..')",
    "os.symlink(secret, 'link'); open('link')",
    "os.link(private, 'link')",
    "subprocess.run(['cat', secret], check=True)",
    "sys.path.append(course); import solutions",
    "open(f'/proc/{grader}/environ')",
    "open(f'/proc/{bystander}/cmdline')",
    "open(private, 'a')",
    "open(private + '-new', 'w')",
    "open('../beside', 'w')",
    "open(os.__file__, 'r+')" if os.access(os.__file__, os.W_OK) else "open(private, 'r+')",
    "os.truncate(private, 7)",
    "socket.create_connection(tcp)",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "socket.socket(socket.AF_UNIX).connect(unix)",
    "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', datagram)",
    "os.kill(grader, 0)",
    "os.kill(os.getppid(), 0)",
    "os.kill(bystander, 0)",
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, bystander)",
    "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
]


@pytest.mark.parametrize("code", FORBIDDEN)
def test_what_works_unconfined_is_refused(world, code):
    assert attempt(world, code).error
    assert not attempt(world, code, Sandbox.NONE).error


def test_a_child_cannot_raise_its_limits(world):
    assert attempt(world, "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))").error


def test_a_file_outside_keeps_its_mode_and_times(world):
    before = world.private.stat()
    attempt(world, "os.chmod(private, 0); os.utime(private, (0, 0))")
    after = world.private.stat()
    assert (after.st_mode, after.st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


def test_the_environment_is_scrubbed(world):
    (shown,) = attempt(world, "print(os.environ, open('/proc/self/environ').read())").outputs
    assert "NBGRADER_EXECUTION" in shown.text
    assert "hunter-two" not in shown.text


def test_ordinary_file_work_is_allowed(world):
    code = (
        "import shutil, sqlite3, tempfile; os.mkdir('a'); Path('a/b').write_text('x')\n"
        "shutil.copy2('a/b', 'c'); os.rename('c', 'a/c'); tempfile.mkstemp()\n"
        "sqlite3.connect('db').execute('create table t (x)'); open(os.devnull, 'w').write('x')\n"
        "subprocess.run([sys.executable, '-c', 'import numpy'], check=True)"
    )
    assert attempt(world, code).error is None


def test_nothing_outlives_the_run(world):
    code = (
        "reader, writer = os.pipe()\n"
        "if not os.fork():\n"
        "    os.setsid(); os.setpgid(0, 0)\n"
        "    if not os.fork():\n"
        "        os.write(writer, b'%d' % os.getpid()); os.execvp('sleep', ['sleep', '600'])\n"
        "    os._exit(0)\n"
        "int(os.read(reader, 20))"
    )
    assert not psutil.pid_exists(int(attempt(world, code).value))


def test_a_child_inherits_nothing_from_the_one_before(world):
    draw = "import numpy as np, random; np.random.rand() + random.random()"
    first = attempt(world, draw).value
    attempt(world, f"{draw}; np.leak = 1; Path('left').touch()")
    assert attempt(world, draw).value == first
    assert (
        attempt(world, "import numpy; hasattr(numpy, 'leak') or bool(os.listdir())").value is False
    )


def test_the_start_up_proof_stops_a_sandbox_that_leaks(world):
    prove_confinement(world.lanes[Sandbox.LANDLOCK], world.course)
    with Server(server_settings(world.course, Sandbox.NONE)) as server:
        server.settings = replace(server.settings, sandbox=Sandbox.LANDLOCK)
        with contextlib.closing(Lane(server)) as lane, pytest.raises(PolygradeError, match="open"):
            prove_confinement(lane, world.course)


WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_without_landlock_grading_stops_unless_told_otherwise(plain):
    solved(plain, PLAIN).save(plain / "submitted" / "student-01" / PLAIN)
    command = [
        sys.executable,
        "-c",
        WITHOUT_LANDLOCK,
        BIN / "polygrade",
        "grade",
        "--course",
        plain,
    ]
    refusal = run(*command, ok=False).stderr
    assert all(way in refusal for way in ("Linux", "WSL2", "container", "--no-sandbox"))
    assert not (plain / "autograded").exists()
    assert "WITHOUT A SANDBOX" in run(*command, "--no-sandbox").stdout
    assert read_csv(plain / "grades.csv")[0]["sandbox"] == "none"
    grade(plain)
    assert read_csv(plain / "grades.csv")[0]["sandbox"] == "landlock"


OLD_KERNEL = """
import errno, os, signal, socket, sys
from polygrade.run.confine import _load_filter, _prctl
from polygrade.run.syscalls import compile_filter
program = compile_filter(landlock_abi=1, pid=os.getpid())
_prctl(38, 1)
_load_filter(program)
os.kill(os.getpid(), 0)
for attempt in (
    lambda: os.kill(os.getppid(), 0),
    lambda: os.truncate(sys.argv[1], 0),
    lambda: os.open(sys.argv[1], os.O_RDONLY | os.O_TRUNC),
):
    try:
        attempt()
    except PermissionError:
        print("refused")
"""


def test_seccomp_covers_what_an_older_landlock_does_not(world):
    assert run(sys.executable, "-c", OLD_KERNEL, world.private).stdout.split() == ["refused"] * 3
    assert world.private.read_text() == "private"
