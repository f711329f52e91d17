"""Recognise an obstacle in an error, in what a program printed, or in the code itself."""

import errno
import linecache
import math
import os
import re
import socket
import subprocess
import sys
import traceback
from collections.abc import Iterable, Iterator
from types import CodeType

from IPython.core.error import StdinNotImplementedError

from polycheck.elsewhere import module_that_raised
from polygrade.model.code import nested_code
from polygrade.model.obstacles import Cause, Obstacle
from polygrade.sandbox.numpy_versions import is_about_the_version
from polygrade.sandbox.outputs import encodable
from polygrade.sandbox.paths import Paths, is_optional, is_personal, paths_in

_REFUSALS = (errno.EPERM, errno.EACCES, errno.EROFS, errno.EXDEV, errno.ENOSYS, errno.ENOSPC)
_OFFLINE = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ECONNREFUSED, errno.EADDRNOTAVAIL)
_REFUSAL_TEXT = "|".join(map(os.strerror, _REFUSALS))
_OFFLINE_TEXT = "|".join(map(os.strerror, _OFFLINE))
_PRINTED = {
    Cause.MODULE: r"No module named '?([\w.]+)",
    Cause.PROGRAM: r"(?<![^\s:])([^\s:]+): (?:command )?not found",
    Cause.NETWORK: rf"(){_OFFLINE_TEXT}|resolve host|name resolution|Name or service not known",
    Cause.REFUSAL: rf"(?m)^(.{{0,300}}(?:{_REFUSAL_TEXT}))",
}
_UNNUMBERED_REFUSAL = re.compile(
    r"can't start new thread|failed to map segment|out of pty devices|get(pw|gr)\w+\(\): "
)
_NO_SCRIPT = re.compile(r"File `'(.+)'` not found")
_NO_FILE = re.compile(r"(.+) not found\.|.*(?:exist|directory): '(.+)'|File (.+) does not exist")
_MOST_RESERVED_ITEMS = 4 * 10**9  # no laptop would grant more
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]+")


def obstacle(cause: Cause, subject: object = "", certain: bool = True) -> Obstacle:
    return Obstacle(cause, encodable(str(subject)[:300]), certain)


def in_output(text: str) -> Iterator[Obstacle]:
    for cause, pattern in _PRINTED.items():
        if found := re.search(pattern, text):
            yield obstacle(cause, (found[1] or "").strip())


def in_error(error: BaseException, paths: Paths) -> Iterator[Obstacle]:
    message, raised_in = str(error)[:2000], module_that_raised(error)
    if isinstance(error, ModuleNotFoundError):
        yield obstacle(Cause.MODULE, error.name or message)
        yield from in_paths(sys.path, paths)
    elif isinstance(error, subprocess.CalledProcessError):
        yield from in_output(f"{error.stdout}\n{error.stderr}"[-10_000:])
    elif is_about_the_version(message):
        yield obstacle(Cause.VERSION, re.split(r"\.\s| \(/", message)[0])
    elif _UNNUMBERED_REFUSAL.search(message):
        yield obstacle(Cause.REFUSAL, message)
    elif script := _NO_SCRIPT.match(message):
        yield obstacle(Cause.MODULE, script[1])
    elif isinstance(error, KeyError) and raised_in == "os":
        yield obstacle(Cause.VARIABLE, error.args[0])
    elif isinstance(error, FileNotFoundError) and raised_in == "subprocess":
        yield obstacle(Cause.PROGRAM, error.filename)
    elif isinstance(error, OSError):
        yield from _in_system_error(error, message, paths)
    elif isinstance(error, MemoryError):
        if raised_in == "__main__" and _only_reserves(error):
            yield obstacle(Cause.RESERVATION)
    elif raised_in.startswith("polygrade.") and not _is_meant(error, message, raised_in):
        yield obstacle(Cause.GRADER, repr(error))


def _in_system_error(error: OSError, message: str, paths: Paths) -> Iterator[Obstacle]:
    spelt = _NO_FILE.fullmatch(message)
    named = [error.filename, error.filename2, *(spelt.groups() if spelt else ())]
    outside = next(filter(None, map(paths.outside, named)), "")
    if isinstance(error, socket.gaierror) or error.errno in _OFFLINE:
        yield obstacle(Cause.NETWORK)
    elif error.errno in _REFUSALS:
        yield obstacle(Cause.FILE, outside) if outside else obstacle(Cause.REFUSAL, message)
    elif outside:  # its own temporary file may be missing through its own fault
        yield obstacle(Cause.FILE, outside, certain=not paths.is_temporary(outside))
    elif isinstance(error, FileNotFoundError):
        yield from (obstacle(Cause.SPELLING, path) for path in filter(paths.is_misspelt, named))


def _only_reserves(error: MemoryError) -> bool:
    """np.zeros takes memory only as it is filled, but our limit counts all of it at once."""
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    is_lazy = re.search(r"\b(zeros|empty)\(", linecache.getline(frame.f_code.co_filename, line))
    shape = getattr(error, "shape", None)  # numpy's own error has it
    return bool(is_lazy and shape and math.prod(shape) <= _MOST_RESERVED_ITEMS)


def _is_meant(error: BaseException, message: str, raised_in: str) -> bool:
    """Whether our own code raised this on purpose, or at a limit."""
    kinds = (KeyboardInterrupt, RecursionError, StdinNotImplementedError)
    is_lent = raised_in == "polygrade.sandbox.child"
    return isinstance(error, kinds) or is_lent or message.startswith("write() argument")


def in_code(code: CodeType, paths: Paths) -> Iterator[Obstacle]:
    """Code can look for a file or a variable without a trace, as os.path.exists does."""
    names = {name for part in (code, *nested_code(code)) for name in part.co_names}
    texts = set(texts_in(code))
    if names & {"environ", "getenv"}:
        for name in filter(_VARIABLE.fullmatch, texts - os.environ.keys()):
            yield obstacle(Cause.VARIABLE, name, certain=False)
    asks_for_colab = "google.colab" in texts or any("colab" in name.lower() for name in names)
    if not asks_for_colab:
        yield from in_paths((path for text in texts for path in paths_in(text)), paths)


def texts_in(code: CodeType) -> Iterator[str]:
    for part in (code, *nested_code(code)):
        yield from (constant for constant in part.co_consts if isinstance(constant, str))


def in_paths(tried: Iterable[object], paths: Paths) -> Iterator[Obstacle]:
    for outside in filter(None, map(paths.outside, tried)):
        if not is_optional(outside):
            yield obstacle(Cause.FILE, outside, certain=is_personal(outside))
