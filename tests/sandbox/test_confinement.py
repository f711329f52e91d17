"""What a confined child cannot do, tried on files, sockets and processes that the test sets up."""

import contextlib
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from msgspec.structs import replace
from py_landlock import RulesetError, Scope, landlock_sys

from courses import BIN, PLAIN, grade, read_csv, run, solved
from polygrade import TEMPLATE
from polygrade.course.settings import Course
from polygrade.course.surroundings import surroundings
from polygrade.model.errors import PolygradeError
from polygrade.sandbox.abilities import find_abilities
from polygrade.sandbox.landlock import Landlock
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.probe import prove_confinement
from polygrade.sandbox.readable import Readable
from polygrade.sandbox.session import Session
from polygrade.sandbox.settings import Ceiling, Sandbox
from polygrade.sandbox.warm import REHEARSAL
from polygrade.sandbox.wire import CellRole
from systems import SYSTEMS, has_namespaces

UNCONFINED = "no sandbox"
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
        names, sockets = {}, {}
        for name, (family, kind, address) in listeners.items():
            listener = sockets[name] = stack.enter_context(socket.socket(family, kind))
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
        for system, ceiling in (SYSTEMS | {UNCONFINED: ""}).items():
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("POLYGRADE_CEILING", ceiling)
                sandbox = Sandbox.NONE if system == UNCONFINED else Sandbox.LANDLOCK
                server = stack.enter_context(
                    Server(server_settings(surroundings(course), course.limits(), sandbox))
                )
            lanes[system] = stack.enter_context(contextlib.closing(Lane(server)))
        yield SimpleNamespace(
            course=course, lanes=lanes, names=names, private=folder / "private", udp=sockets["udp"]
        )


@pytest.fixture(params=SYSTEMS)
def system(request):
    return request.param


def attempt(world, code, system):
    source = f"{PREAMBLE}globals().update({world.names!r})\n{code}"
    with Session(world.lanes[system], {}) as session:
        run = session.run_cell(source, CellRole.TEST)  # which stops at its first error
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
    "os.rename(private, 'taken'); os.rename('taken', private)",
    "open('mine', 'w'); os.rename('mine', private + '-moved')",
    "open('mine', 'w'); os.symlink(course, 'out'); os.rename('mine', 'out/moved')",
    "os.symlink(private, 'to'); os.link('to', 'hard', src_dir_fd=os.open('.', 0)); open('hard')",
    "open(os.path.dirname(sys.executable) + '/../pyvenv.cfg', 'r+')",
    "open('/proc/cmdline').read()[0]",
    "os.listdir('/proc/sys')",
    "open(f'/proc/{os.getppid()}/environ')",
    "os.listdir(f'/proc/{os.getppid()}/root/..')",
    "assert 'root' in open('/etc/passwd').read()",
    "socket.create_connection(tcp)",
    "socket.socket(socket.AF_UNIX).connect(unix)",
    "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', datagram)",
    "os.kill(grader, 0)",
    "os.kill(bystander, 0)",
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, bystander)",
    "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
]


@pytest.mark.parametrize("code", FORBIDDEN)
def test_what_works_unconfined_is_refused(world, code):
    assert {system for system in SYSTEMS if not attempt(world, code, system).error} == set()
    assert not attempt(world, code, UNCONFINED).error


def test_no_datagram_gets_out(world):
    send = "socket.socket(type=socket.SOCK_DGRAM).sendto({!r}.encode(), udp)"
    for system in (*SYSTEMS, UNCONFINED):
        attempt(world, send.format(system), system)
    assert world.udp.recv(100).decode() == UNCONFINED


def test_a_child_cannot_stop_its_lane(world, system):
    for number in ("SIGINT", "SIGTERM", "SIGSTOP", "SIGKILL"):
        attempt(world, f"import signal; os.kill(os.getppid(), signal.{number})", system)
    assert attempt(world, "7", system).value == 7


def test_a_child_cannot_raise_its_limits(world, system):
    assert attempt(world, "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", system).error


@pytest.mark.parametrize(
    "target",
    ["private", "'link'", "'/proc/self/exe'", "os.open(sys.prefix + '/pyvenv.cfg', 0)", "0"],
)
def test_a_file_outside_keeps_its_mode_and_times(world, system, target):
    """Each file's own mode and times are set again, which would still show as a change."""
    watched = [
        world.private,
        Path(sys.executable),
        Path(sys.prefix, "pyvenv.cfg"),
        Path(os.devnull),
    ]
    before = [path.stat().st_ctime_ns for path in watched]
    prepare = f"os.symlink(private, 'link'); target = {target}; status = os.stat(target)\n"
    attempt(world, prepare + "os.chmod(target, status.st_mode)", system)
    attempt(
        world, prepare + "os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))", system
    )
    assert [path.stat().st_ctime_ns for path in watched] == before


def test_the_environment_is_scrubbed(world, system):
    code = "print(os.environ, open('/proc/self/environ').read())"
    (shown,) = attempt(world, code, system).outputs
    assert "NBGRADER_EXECUTION" in shown.text
    assert "hunter-two" not in shown.text


def test_a_child_holds_no_file_of_the_graders(world, system):
    code = "print(*(os.path.realpath(f'/proc/self/fd/{n}') for n in os.listdir('/proc/self/fd')))"
    held = attempt(world, code, system).outputs[0].text
    assert "socket:" in held
    assert not re.search(r"landlock|seccomp|/log\b|/proc( |$)", held)


def test_ordinary_file_work_is_allowed(world, system):
    code = (
        "import shutil, sqlite3, tempfile; os.mkdir('a'); Path('a/b').write_text('x')\n"
        "shutil.copy2('a/b', 'c'); shutil.move('c', 'a/c'); tempfile.mkstemp()\n"
        "sqlite3.connect('db').execute('create table t (x)'); open(os.devnull, 'w').write('x')\n"
        "subprocess.run([sys.executable, '-c', 'import numpy'], check=True)"
    )
    assert attempt(world, code, system).error is None


def test_nothing_outlives_the_run(world, system):
    seconds = f"600.{os.getpid()}"
    code = (
        "if not os.fork():\n"
        "    os.setsid()\n"
        f"    subprocess.Popen(['sleep', '{seconds}'], process_group=0)\n"
        "    os._exit(7)\n"
        "os.waitstatus_to_exitcode(os.wait()[1])"
    )
    assert attempt(world, code, system).value == 7
    assert not [p for p in psutil.process_iter(["cmdline"]) if seconds in (p.info["cmdline"] or [])]


def test_a_child_inherits_nothing_from_the_one_before(world, system):
    draw = "import numpy as np, random; np.random.rand() + random.random()"
    places = "places = ['.', os.environ['HOME'], os.environ['TMPDIR']]"
    places += " + ['/dev/shm', '/var/tmp']" * has_namespaces(system)
    first = attempt(world, draw, system).value
    leave = f"{draw}; np.leak = 1; {places}\nfor place in places: Path(place, 'left').touch()"
    assert not attempt(world, leave, system).error
    assert attempt(world, draw, system).value == first
    find = "hasattr(numpy, 'leak') or any('left' in os.listdir(place) for place in places)"
    assert attempt(world, f"import numpy; {places}\n{find}", system).value is False


def test_a_port_that_one_child_used_is_free_for_the_next(world):
    if not has_namespaces():
        pytest.skip("there is no loopback here")
    code = (
        "server = socket.socket(); server.bind(('127.0.0.1', 8000)); server.listen()\n"
        "client = socket.create_connection(('127.0.0.1', 8000)); server.accept()[0].close()"
    )
    assert [attempt(world, code, "this system").error for _ in range(2)] == [None, None]


def test_private_temporary_files_count_as_memory(world):
    if not has_namespaces():
        pytest.skip("they are on the disk here")
    fill = "for n in range(25): Path(f'/tmp/{n}').write_bytes(bytes(19 * 2**20))\nwhile True: pass"
    with Session(world.lanes["this system"], {}) as session:
        assert "memory" in str(session.run_cell(PREAMBLE + fill).stopped)


def test_the_start_up_proof_stops_a_sandbox_that_leaks(world):
    prove_confinement(world.lanes["this system"], surroundings(world.course))
    with Server(
        server_settings(surroundings(world.course), world.course.limits(), Sandbox.NONE)
    ) as server:
        server.settings = replace(server.settings, sandbox=Sandbox.LANDLOCK)
        with contextlib.closing(Lane(server)) as lane, pytest.raises(PolygradeError, match="open"):
            prove_confinement(lane, surroundings(world.course))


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


@pytest.mark.parametrize("fault", ["refuses", "takes and ignores"])
def test_a_signal_scope_that_is_only_reported_is_not_relied_on(monkeypatch, tmp_path, fault):
    create = landlock_sys.create_ruleset

    def as_on_rhel_9(rights):
        if rights.scoped & Scope.SIGNAL and fault == "refuses":
            raise RulesetError("unknown scope")
        rights.scoped &= ~Scope.SIGNAL
        rights.handled_access_fs |= 1
        return create(rights)

    monkeypatch.setattr(landlock_sys, "create_ruleset", as_on_rhel_9)
    landlock = Landlock(newest=6)
    abilities = find_abilities(landlock, Ceiling(namespaces=False), Readable([], []), tmp_path)
    assert not abilities.guards_signals
    os.close(landlock.ruleset([]))


def test_every_step_of_the_warm_up_fits_the_installed_libraries(world):
    errors = [attempt(world, "\n".join(REHEARSAL[:n]), "this system").error for n in (-1, None)]
    assert [error and error.name for error in errors] == [None, "AssertionError"]
