"""Confine a process: Landlock, seccomp, namespaces if there are any, no capabilities, rlimits."""

import contextlib
import math
import os
import resource
import signal
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from polygrade.model import limits
from polygrade.sandbox import linux, namespaces
from polygrade.sandbox.broker import Broker
from polygrade.sandbox.readable import Readable
from polygrade.sandbox.settings import Sandbox, ServerSettings
from polygrade.sandbox.syscalls import Abilities, compile_filter, load_filter
from polygrade.sandbox.workspace import Workspace

if sys.platform == "linux" or TYPE_CHECKING:
    from polygrade.sandbox import landlock
    from polygrade.sandbox.abilities import find_abilities

_SPARE_USER = 61_234
_LINUX = sys.platform == "linux"
_AS_A_SPARE_USER = Abilities(guards_signals=True, guards_truncation=True, guards_modes=True)


class Confinement:
    """Prepared once in the server, then applied in each lane and each child."""

    def __init__(self, settings: ServerSettings, scratch: Path) -> None:
        self._settings = settings
        self._sandbox = settings.sandbox
        self.readable = Readable([*map(Path, settings.hidden), scratch], map(Path, settings.shared))
        self.abilities = _AS_A_SPARE_USER if self._sandbox is Sandbox.USER else Abilities()
        self._reads = [*self.readable.roots, Path("/proc/self")]
        self._loopback = namespaces.Loopback()
        self._outer_proc: int | None = None
        self._lane_rules: int | None = None
        self.temporary_bytes = settings.limits.folder_bytes
        if _LINUX:
            linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
        if self._sandbox is Sandbox.LANDLOCK:
            self._landlock = landlock.Landlock(settings.ceiling.landlock)
            self.abilities = find_abilities(
                self._landlock, settings.ceiling, self.readable, scratch
            )
        self._filter = b"" if self._sandbox is Sandbox.NONE else compile_filter(self.abilities)

    @property
    def has_sockets(self) -> bool:
        return self._sandbox is Sandbox.NONE or self.abilities.namespaces

    @property
    def fakes_calls(self) -> bool:
        """Whether chmod and its like report success and do nothing."""
        return self._sandbox is Sandbox.LANDLOCK and not self.abilities.broker

    @property
    def has_terminals(self) -> bool:
        return self.has_sockets  # ipykernel's pexpect needs a session of its own too

    @property
    def is_landlock_alone(self) -> bool:
        """Whether the child sees the machine's files, /dev/shm too, and may not use them."""
        return self._sandbox is Sandbox.LANDLOCK and not self.abilities.namespaces

    def outer_pid(self) -> int:
        """This process's number as the grader knows it."""
        if self._outer_proc is None:
            return os.getpid()
        return int(os.readlink("self", dir_fd=self._outer_proc))

    def enter_lane(self, folder: Path) -> Path:
        """Returns where the lane's folder is from now on."""
        self._address_space = psutil.Process().memory_info().vms
        sys.path[:] = [entry for entry in sys.path if self.readable.allows(Path(entry).resolve())]
        if self.abilities.namespaces:
            self._outer_proc = os.open("/proc", os.O_PATH)
            namespaces.become_first_process()
            folder = namespaces.enter_root(self.readable, folder)
            self._reads = [path for path in Path("/").iterdir() if path != folder and path.exists()]
            return folder
        if _LINUX:
            linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
        if self._sandbox is Sandbox.LANDLOCK:
            # Carving out what is hidden takes hundreds of rules, so the children share them.
            rules = [(path, landlock.READ) for path in (*self.readable.parts(), Path("/proc"))]
            rules += [(root, landlock.LIST) for root in self.readable.roots]
            rules += [(Path(os.devnull), landlock.DEVICE), (folder, landlock.WRITE)]
            self._lane_rules = self._landlock.ruleset(rules)
        return folder

    @contextlib.contextmanager
    def not_counting_memory(self) -> Iterator[None]:
        before = psutil.Process().memory_info().vms
        yield
        self._address_space += psutil.Process().memory_info().vms - before

    def before_child(self) -> None:
        if self.abilities.namespaces:
            self._loopback.renew()

    def enter_child(self, workspace: Workspace, to_broker: socket.socket) -> Path:
        """Returns the child's temporary folder."""
        run = self._settings.limits
        # The grader meters each cell. This CPU limit only ends a process that has lost its grader.
        limit_self(run, run.seconds * 100, self._address_space)
        if self._outer_proc is not None:
            os.close(self._outer_proc)
            namespaces.enter_temporary_folders(self.temporary_bytes)
            temporary, *more = namespaces.TEMPORARY
        else:
            temporary, more = workspace.temporary, []
            temporary.mkdir()
        writable = [workspace.folder, workspace.home, temporary, *more]
        if self._sandbox is Sandbox.USER:
            _become_spare_user(writable)
        if _LINUX:
            linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)
        if self._sandbox is Sandbox.LANDLOCK:
            if self.abilities.needs_pid:
                self._filter = compile_filter(self.abilities, os.getpid())
            self._enforce_landlock(writable)
            linux.drop_capabilities()
        if self._filter:
            listener = load_filter(self._filter, self.abilities.broker)
            if self.abilities.broker:
                device = temporary.stat().st_dev if self.abilities.namespaces else -1
                socket.send_fds(to_broker, [b"%d" % device], [listener])
                os.close(listener)
        return temporary

    def broker(self, from_child: socket.socket, pid: int, workspace: Workspace) -> Broker | None:
        """The lane's end of `enter_child`."""
        device, listeners, _, _ = socket.recv_fds(from_child, 32, 1)
        return Broker(listeners[0], pid, workspace.root, int(device)) if listeners else None

    def _enforce_landlock(self, writable: list[Path]) -> None:
        devices = [Path(os.devnull)]
        if self.abilities.namespaces:
            devices.append(Path("/dev/pts"))
        rules = [(path, landlock.READ) for path in self._reads]
        rules += [(path, landlock.WRITE) for path in writable]
        rules += [(path, landlock.DEVICE) for path in devices]
        own_rules = self._landlock.ruleset(rules, with_tcp=self.abilities.namespaces)
        for ruleset in filter(None, (self._lane_rules, own_rules)):
            landlock.enforce(ruleset)


def limit_self(run: limits.RunLimits, cpu_seconds: float, address_space_in_use: int) -> None:
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: math.ceil(cpu_seconds),
        resource.RLIMIT_FSIZE: run.file_mb * limits.MB,
        resource.RLIMIT_NOFILE: limits.OPEN_FILES,
    }
    if _LINUX:
        wanted[resource.RLIMIT_AS] = address_space_in_use + run.memory_mb * limits.MB
    for kind, value in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def _become_spare_user(writable: list[Path]) -> None:
    libraries = list(filter(os.path.isdir, sys.path))
    for place in writable:
        for path in (place, *place.rglob("*")):
            os.lchown(path, _SPARE_USER, _SPARE_USER)
    os.setgroups([])
    os.setgid(_SPARE_USER)
    os.setuid(_SPARE_USER)
    # A student's import would fail, and cost them marks.
    if closed := [path for path in libraries if not os.access(path, os.R_OK | os.X_OK)]:
        raise PermissionError(f"only root can read {closed[0]}")
