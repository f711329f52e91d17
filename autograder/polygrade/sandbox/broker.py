"""Carry out, for a child, the calls that the kernel cannot keep to the child's own things.

The filter hands such a call to the lane. A path is read once and opened, and what was opened is
checked and then used, so a child gains nothing by changing its memory or its links meanwhile.
"""

import contextlib
import errno
import fcntl
import os
import struct
from pathlib import Path

from polygrade.sandbox.linux import call
from polygrade.sandbox.syscalls import MODES_AND_TIMES, MOVES, SIGNALS, number_of

_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_REQUEST, _REPLY = struct.Struct("QIIiIQ6q"), struct.Struct("QqiI")
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_LONGEST_PATH, _TWO_TIMES, _NO_SET_ID = 4096, 32, 0o1777


class Broker:
    """For the child `pid`, whose own files are those below `folder` or on `device`."""

    def __init__(self, listener: int, pid: int, folder: Path, device: int | None) -> None:
        self.listener = listener
        self._pid = pid
        self._folder = f"{folder}/"
        self._device = device
        self._names = {number_of(n): n for n in f"{MODES_AND_TIMES} {MOVES} {SIGNALS}".split()}

    def answer(self) -> None:
        with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller has gone
            request = fcntl.ioctl(self.listener, _RECEIVE, bytes(_REQUEST.size))
            ticket, self._caller, _, number, _, _, *arguments = _REQUEST.unpack(request)
            error, flags = 0, 0
            try:
                with contextlib.ExitStack() as self._opened:
                    flags = self._carry_out(self._names[number], arguments)
            except (OSError, OverflowError) as failure:
                error = getattr(failure, "errno", None) or errno.EFAULT
            fcntl.ioctl(self.listener, _SEND, _REPLY.pack(ticket, 0, -error, flags))

    def _carry_out(self, name: str, arguments: list[int]) -> int:
        match name, arguments:
            case "chmod", [path, mode, *_]:
                os.chmod(self._file(_AT_FDCWD, path), mode & _NO_SET_ID)  # noqa: PTH101
            case "fchmod", [descriptor, mode, *_]:
                os.chmod(self._file(descriptor, 0), mode & _NO_SET_ID)  # noqa: PTH101
            case "fchmodat", [start, path, mode, *_]:
                os.chmod(self._file(start, path), mode & _NO_SET_ID)  # noqa: PTH101
            case "utimensat", [start, path, times, flags, *_]:
                file = self._file(start, path, os.O_NOFOLLOW if flags & _AT_SYMLINK_NOFOLLOW else 0)
                when = self._memory(times, _TWO_TIMES).ljust(_TWO_TIMES, b"\0") if times else None
                call("utimensat", _AT_FDCWD, file, when, 0)
            case "rename" | "link", [old, new, *_]:
                return self._carry_out(f"{name}at", [_AT_FDCWD, old, _AT_FDCWD, new, 0])
            case "renameat" | "renameat2" | "linkat", [old_start, old, new_start, new, flags, *_]:
                places = *self._entry(old_start, old), *self._entry(new_start, new)
                if name == "linkat":
                    call("linkat", *places, 0)  # a link is never followed: it may lead outside
                else:
                    call("renameat2", *places, flags & 3 if name == "renameat2" else 0)
            case _, [target, *_]:
                if (pid := _as_int(target)) <= 0 or os.getpgid(pid) != self._pid:
                    raise PermissionError(errno.EPERM, name)
                return _CONTINUE
        return 0

    def _file(self, start: int, address: int, flags: int = 0) -> str:
        return f"/proc/self/fd/{self._own(start, self._text(address) if address else b'', flags)}"

    def _entry(self, start: int, address: int) -> tuple[int, bytes]:
        folder, name = os.path.split(self._text(address).rstrip(b"/"))
        return self._own(start, folder, os.O_DIRECTORY), name

    def _own(self, start: int, path: bytes, flags: int) -> int:
        """Open a path as the caller would. Raises OSError unless it is the child's."""
        start, caller = _as_int(start), b"/proc/%d/" % self._caller
        if path.startswith(b"/proc/self/"):
            path = path.replace(b"/proc/self/", caller, 1)
        elif path.startswith(b"/"):
            path = caller + b"root" + path
        else:
            flags = flags if path else 0
            path = (
                caller
                + (b"cwd" if start == _AT_FDCWD else b"fd/%d" % start)
                + (path and b"/" + path)
            )
        found = os.open(path, os.O_PATH | flags)
        self._opened.callback(os.close, found)
        is_below = str(Path(f"/proc/self/fd/{found}").readlink()).startswith(self._folder)
        if not is_below and os.fstat(found).st_dev != self._device:
            raise PermissionError(errno.EPERM, "not the child's")
        return found

    def _text(self, address: int) -> bytes:
        return self._memory(address, _LONGEST_PATH).partition(b"\0")[0]

    def _memory(self, address: int, size: int) -> bytes:
        with Path(f"/proc/{self._caller}/mem").open("rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)


def _as_int(argument: int) -> int:
    """The kernel reads only the low half of an `int`."""
    return (argument + 2**31) % 2**32 - 2**31
