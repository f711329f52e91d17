"""Stand-ins for /dev/shm and terminals, which without namespaces would be everyone's."""

import ctypes
import mmap
import os
import subprocess
import sys
from typing import Any

from polygrade.sandbox.linux import libc


def do_without_shared_memory() -> None:
    """Forks then share what they need. Whatever is still refused makes its mark wait."""
    import _multiprocessing
    from multiprocessing.heap import Arena

    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # its own switch for working in one process
    Arena._dir_candidates = []  # type: ignore[attr-defined]
    named = _multiprocessing.SemLock
    pages = []

    class SemLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            if not unlink:  # another program is to open it by its name
                return named(kind, value, maxvalue, name, unlink)
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            libc.sem_init(ctypes.c_void_p(address), 1, value)
            return named._rebuild(address, kind, maxvalue, None)

    vars(_multiprocessing).update(SemLock=SemLock)


def do_without_terminals() -> None:
    """Run `!` lines through a pipe, where ipykernel would open a pseudo-terminal."""
    from ipykernel import zmqshell

    def system(command: str) -> int:
        with subprocess.Popen(
            [os.environ.get("SHELL", "sh"), "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            assert process.stdout
            while text := process.stdout.read(8192):
                sys.stdout.write(text)
        return process.returncode

    vars(zmqshell).update(system=system)
