"""A small system of the child's own: its files, processes, temporary folders and loopback.

A lane builds the root once, out of what children may read. Nothing else is in it, so no socket of
the machine's can be reached by its path. Each child then gets what it could leave traces in.
"""

import fcntl
import os
import socket
import struct
from pathlib import Path

from polygrade.model import limits
from polygrade.sandbox.linux import call
from polygrade.sandbox.readable import Readable, links_on_the_way
from polygrade.sandbox.syscalls import number_of
from polygrade.sandbox.workspace import ALL_TEMPORARY

TEMPORARY = (Path("/tmp"), Path("/var/tmp"), Path("/dev/shm"))
_NEW_MOUNTS, _NEW_USER, _NEW_PIDS, _NEW_NETWORK = 0x20000, 0x10000000, 0x20000000, 0x40000000
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC = 1, 2, 4, 8
_BIND, _RECURSIVE, _PRIVATE, _DETACH = 0x1000, 0x4000, 0x40000, 2
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE = 442, -100, 0x8000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_PUBLIC_IN_PROC = {"cpuinfo", "filesystems", "loadavg", "meminfo", "stat", "uptime", "version"}
_DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "ptmx": "pts/ptmx",
}


def become_first_process() -> None:
    """Carry on as process 1 of new namespaces. The calling process ends, as its parent sees it."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", _NEW_USER | _NEW_MOUNTS | _NEW_PIDS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    if os.fork():
        os._exit(0)


def enter_root(readable: Readable, folder: Path) -> Path:
    """Leave the machine's files behind. Returns where the lane's `folder` is now."""
    root, inside = folder.with_name("root"), Path("/", folder.parent.name)
    root.mkdir(exist_ok=True)

    def at(path: Path | str) -> Path:
        return root / Path(path).relative_to("/")

    call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    call("mount", "tmpfs", root, "tmpfs", _NO_SUID, "mode=755")
    for path in (*TEMPORARY, ALL_TEMPORARY, inside, "/etc", "/dev/pts", "/proc"):
        at(path).mkdir(parents=True)
    at(ALL_TEMPORARY).chmod(0)  # it also covers what is hidden
    for name, content in _accounts().items():
        at(name).write_text(content)
    for name, target in _DEVICE_LINKS.items():
        at(f"/dev/{name}").symlink_to(target)
    for link in links_on_the_way(readable.names):
        if not readable.holds(link) and not at(link).is_symlink():
            at(link).parent.mkdir(parents=True, exist_ok=True)
            at(link).symlink_to(link.readlink())
    for path in (*readable.roots, Path(os.devnull)):
        if not path.is_relative_to("/proc"):
            _bind(path, at(path))
    for path in sorted(readable.hidden):  # to be refused, as on any system, and not just missing
        if path != folder.parent and not readable.holds(path) and path.is_dir():
            at(path).mkdir(mode=0, parents=True, exist_ok=True)
    call("mount", "proc", at("/proc"), "proc", _NO_SUID | _NO_DEVICES | _NO_EXEC, None)
    covered = list(map(at, readable.hidden_inside))
    covered += [p for p in at("/proc").iterdir() if p.name not in {"1", *_PUBLIC_IN_PROC}]
    for path in covered:
        if path.exists() and not path.is_symlink():
            _bind(at(ALL_TEMPORARY) if path.is_dir() else Path(os.devnull), path)
    attributes = struct.pack("4Q", _READ_ONLY | _NO_SUID, 0, 0, 0)
    call("syscall", _MOUNT_SETATTR, _AT_FDCWD, root, _AT_RECURSIVE, attributes, len(attributes))
    _bind(folder, at(inside))
    terminals = f"newinstance,ptmxmode=666,max={limits.PROCESSES}"
    call("mount", "devpts", at("/dev/pts"), "devpts", _NO_SUID | _NO_EXEC, terminals)
    os.chdir(root)
    call("syscall", number_of("pivot_root"), ".", ".")
    call("umount2", ".", _DETACH)
    os.chdir("/")
    return inside


class Loopback:
    """The lane's network. Making one is slow, so it is kept until a child leaves a trace."""

    def __init__(self) -> None:
        self._unused = b""

    def renew(self) -> None:
        if self._unused and self._traces() == self._unused:
            return
        call("unshare", _NEW_NETWORK)
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", _IFF_UP))
        self._unused = self._traces()

    @staticmethod
    def _traces() -> bytes:
        """The packets that were ever sent, and the number of sockets that are still there."""
        packets, sockets = (
            Path("/proc/self/net", name).read_bytes() for name in ("dev", "sockstat")
        )
        return packets + sockets.partition(b"\n")[0]


def enter_temporary_folders(size: int) -> None:
    """Get empty ones, which hold `size` bytes in all."""
    call("unshare", _NEW_MOUNTS)
    options = f"size={size},nr_inodes={limits.FOLDER_ENTRIES}"
    call("mount", "tmpfs", ALL_TEMPORARY, "tmpfs", _NO_SUID | _NO_DEVICES, options)
    for number, place in enumerate(TEMPORARY):
        fresh = ALL_TEMPORARY / str(number)
        fresh.mkdir()
        for path in place.iterdir():  # a Python or a shared folder that lies there
            if path.is_symlink():
                (fresh / path.name).symlink_to(path.readlink())
            else:
                _bind(path, fresh / path.name)
        _bind(fresh, place)


def _bind(source: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        (target.mkdir if source.is_dir() else target.touch)()
    call("mount", source, target, None, _BIND | _RECURSIVE, None)


def _accounts() -> dict[str, str]:
    """The machine's own would list its users and hosts."""
    return {
        "/etc/passwd": f"student:x:{os.geteuid()}:{os.getegid()}::/tmp:/bin/sh\n",
        "/etc/group": f"student:x:{os.getegid()}:\n",
        "/etc/hosts": f"127.0.0.1 localhost {socket.gethostname()}\n::1 localhost\n",
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    }
