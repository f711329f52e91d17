"""The Linux calls that Python's standard library lacks."""

import ctypes
import os
import struct

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION_3 = 0x20080522
libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | os.PathLike[str] | str | None) -> int:
    """Call a function of the C library. Raises OSError if it fails."""
    status: int = getattr(libc, function)(*map(_as_c, arguments))
    if status < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return status


def _as_c(argument: int | bytes | os.PathLike[str] | str | None) -> object:
    if isinstance(argument, int):
        return ctypes.c_long(argument)
    return argument and os.fsencode(argument)


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def drop_capabilities() -> None:
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
