"""Confine a process: Landlock for files, seccomp for the rest, no capabilities, and rlimits."""

import ctypes
import math
import os
import resource
import signal
import struct
import sys
from pathlib import Path

import psutil

from polygrade import limits
from polygrade.run import readable
from polygrade.run.settings import Sandbox, ServerSettings
from polygrade.run.syscalls import PR_SET_PDEATHSIG, compile_filter

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2
_PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 36, 38
_CAPABILITY_VERSION_3 = 0x20080522
_SCOPES_SIGNALS = 6  # the Landlock version, from Linux 6.12
_SPARE_USER = 61_234
_LINUX = sys.platform == "linux"
_libc = ctypes.CDLL(None, use_errno=True)


def landlock_abi() -> int:
    from py_landlock import Landlock

    return int(Landlock(strict=False).abi_version)


class Confinement:
    """Prepared once in the server, then applied in each lane and each child."""

    def __init__(self, settings: ServerSettings, scratch: Path) -> None:
        self._settings = settings
        self._scratch = scratch
        self._hidden = [Path(path) for path in settings.hidden]
        self._roots = readable.readable_roots(self._hidden)
        self._hidden += readable.installed_courses(self._roots)
        self._filter = b""
        if settings.sandbox is Sandbox.LANDLOCK:
            self._abi = landlock_abi()
            self._filter = compile_filter(self._abi)
        elif settings.sandbox is Sandbox.USER:
            # Or a process could outlive its run, and swap a file that root reads for a link.
            self._filter = compile_filter(_SCOPES_SIGNALS)
        self._address_space = psutil.Process().memory_info().vms
        sys.path[:] = [entry for entry in sys.path if not self._is_hidden(Path(entry).resolve())]

    def _is_hidden(self, path: Path) -> bool:
        return not any(map(path.is_relative_to, self._roots))

    def enter_lane(self) -> None:
        """Carving out what is hidden takes hundreds of rules, so children inherit that layer."""
        if _LINUX:
            _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        if self._settings.sandbox is Sandbox.LANDLOCK:
            parts = [part for root in self._roots for part in readable.around(root, self._hidden)]
            _landlock([*parts, Path("/proc")], self._scratch, listable=self._roots)

    def enter_child(self, folder: Path) -> None:
        sandbox, run = self._settings.sandbox, self._settings.limits
        # The grader meters each cell. This CPU limit only ends a process that has lost its grader.
        limit_self(run, run.seconds * 100, self._address_space)
        if sandbox is Sandbox.USER:
            _become_spare_user(folder)
        if _LINUX:
            _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if sandbox is Sandbox.LANDLOCK:
            if self._abi < _SCOPES_SIGNALS:
                self._filter = compile_filter(self._abi, os.getpid())
            _landlock([*self._roots, Path("/proc/self")], folder, listable=[])
            header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
            _succeed(_libc.capset(header, ctypes.create_string_buffer(24)))
        if self._filter:
            _load_filter(self._filter)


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


def _landlock(reads: list[Path], writes: Path, listable: list[Path]) -> None:
    from py_landlock import AccessFs, Landlock

    read_file = AccessFs.READ_FILE | AccessFs.EXECUTE
    devices = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
    rules = Landlock(strict=False)
    for path in reads:
        rules.add_path_rule(path, access=read_file | (AccessFs.READ_DIR if path.is_dir() else 0))
    rules.add_path_rule(*filter(Path.is_dir, listable), access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.add_path_rule(writes, access=~devices)
    rules.apply()


def _become_spare_user(folder: Path) -> None:
    libraries = list(filter(os.path.isdir, sys.path))
    for path in (folder, *folder.rglob("*")):
        os.lchown(path, _SPARE_USER, _SPARE_USER)
    os.setgroups([])
    os.setgid(_SPARE_USER)
    os.setuid(_SPARE_USER)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    # A student's import would fail, and cost them marks.
    if closed := [path for path in libraries if not os.access(path, os.R_OK | os.X_OK)]:
        raise PermissionError(f"only root can read {closed[0]}")


def _load_filter(program: bytes) -> None:
    code = ctypes.create_string_buffer(program)
    header = ctypes.create_string_buffer(
        struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    )
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))


def _prctl(option: int, first: int, second: int = 0) -> None:
    _succeed(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))


def _succeed(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
