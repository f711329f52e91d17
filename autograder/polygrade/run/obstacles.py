"""Recognise, inside the child, what would have worked in the student's own Jupyter.

Evidence comes from errors, from what programs print, and from attempts whose failure the notebook
may swallow. A child can invent any of it, but gains only a mark that waits for a person.
"""

import contextlib
import errno
import os
import re
import socket
import subprocess
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError

from polygrade.results import Cause, Obstacle
from polygrade.run.confine import Confinement
from polygrade.run.outputs import encodable
from polygrade.run.paths import Paths, is_optional, is_personal, paths_in
from polygrade.run.workspace import Workspace

_REFUSALS = (errno.EPERM, errno.EACCES, errno.EROFS, errno.EXDEV, errno.ENOSYS, errno.ENOSPC)
_OFFLINE = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ECONNREFUSED, errno.EADDRNOTAVAIL)
_REFUSAL_TEXT = "|".join(map(os.strerror, _REFUSALS))
_OFFLINE_TEXT = "|".join(map(os.strerror, _OFFLINE))
_PRINTED = {
    Cause.MODULE: r"No module named '?([\w.]+)",
    Cause.PROGRAM: r"([^\s:]+): (?:command )?not found",
    Cause.NETWORK: rf"(){_OFFLINE_TEXT}|resolve host|name resolution|Name or service not known",
    Cause.REFUSAL: rf"(?m)^(.{{0,300}}(?:{_REFUSAL_TEXT}))",
}
_OUT_OF_ADDRESSES = re.compile("can't start new thread|failed to map segment")
_NOT_FOUND = re.compile(r"(.+) not found\.|.*(?:exist|directory): '(.+)'|File (.+) does not exist")
_HOST_IN_TEXT = re.compile(r"\b(?:https?|ftp)://([\w.-]+)")
_LOOPBACK = ("", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
_PATH_EVENTS = {"open", "os.listdir", "os.scandir", "os.chdir", "sqlite3.connect"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn"}
_START_EVENTS = {*_PROGRAM_EVENTS, "os.fork", "os.forkpty", "_thread.start_new_thread"}
_FAKED_EVENTS = {*_PROGRAM_EVENTS, "os.chmod", "os.utime"}
_EVENTS = {
    *_PATH_EVENTS,
    *_START_EVENTS,
    *_FAKED_EVENTS,
    "socket.__new__",
    "socket.getaddrinfo",
    "socket.connect",
}
_MOST = 20
_FAKED = Obstacle(Cause.REFUSAL, "on this system chmod and its like do nothing")


class Lookout:
    """Collects the obstacles that code meets, until they are taken."""

    def __init__(
        self, workspace: Workspace, confinement: Confinement, namespace: dict[str, Any]
    ) -> None:
        self.started_something = False
        self._paths = Paths(workspace, confinement.readable)
        self._temporary = os.environ["TMPDIR"]
        self._confinement = confinement
        self._namespace = namespace
        self._met: set[Obstacle] = set()
        self._earlier: set[Obstacle] = set()
        self._unfinished: set[Obstacle] = set()  # of lines that were perhaps to fill a file

    def start(self) -> None:
        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS:
                with contextlib.suppress(Exception):  # or the notebook's own call would fail
                    self._attempt(event, arguments)

        sys.addaudithook(hear)
        sys.meta_path.append(self)

    def take(self) -> set[Obstacle]:
        met, self._met = self._met, self._met & {_FAKED}  # nobody can tell what that affects
        if not self._confinement.is_landlock_alone:  # then a file that is there can be used
            met = {o for o in met if o.cause is not Cause.FILE or not _is_usable(o)}
        self._earlier |= met
        self._unfinished |= {o for o in met if self.started_something or o.cause is Cause.NETWORK}
        self.started_something = False
        return met

    def meet(self, cause: Cause, subject: object, certain: bool = True) -> None:
        if certain or len(self._met) < _MOST:
            self._met.add(Obstacle(cause, encodable(str(subject)[:300]), certain))

    def find_spec(self, name: str, *_: object) -> None:
        """As the last finder, hear of a module that the student's own code asks for in vain."""
        frame: FrameType | None = sys._getframe(1)
        while frame and str(frame.f_globals.get("__name__")).startswith("importlib"):
            frame = frame.f_back
        if frame and (
            frame.f_globals is self._namespace or self._paths.is_own(frame.f_code.co_filename)
        ):
            self.meet(Cause.MODULE, name)

    def error(self, error: BaseException | None) -> bool:
        """Look at an error and those behind it. Returns whether it depends on the machine."""
        depends, seen = False, set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            with contextlib.suppress(Exception):  # an error is the notebook's object
                depends |= self._one_error(error)
            error = error.__cause__ or error.__context__
        return depends

    def printed(self, text: str) -> None:
        """Look at the output of a program, a fork or a thread."""
        for cause, pattern in _PRINTED.items():
            if found := re.search(pattern, text):
                self.meet(cause, (found[1] or "").strip())

    def mentioned(self, texts: Iterable[str]) -> None:
        """Code can look for a file without a trace, as os.path.exists does."""
        with contextlib.suppress(OSError, ValueError):  # no folder to start from, or not a path
            for path in (path for text in texts for path in paths_in(text)):
                self._suspect(path)

    def _one_error(self, error: BaseException) -> bool:
        where = [
            frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, ModuleNotFoundError):
            self.meet(Cause.MODULE, error.name or error)
            self.mentioned(sys.path)
        elif isinstance(error, subprocess.CalledProcessError):
            self.printed(f"{error.stdout}\n{error.stderr}")
        elif isinstance(error, ImportError | RuntimeError) and _OUT_OF_ADDRESSES.search(str(error)):
            self.meet(Cause.REFUSAL, error)
        elif isinstance(error, FileNotFoundError) and where[-1:] == ["subprocess"]:
            self.meet(Cause.PROGRAM, error.filename)
        elif isinstance(error, OSError):
            self._system_error(error)
        elif _is_ours(error, where):
            self.meet(Cause.GRADER, repr(error))
        elif isinstance(error, AttributeError):
            # A module of another version or system.
            return isinstance(error.obj, ModuleType) or str(error).startswith("module '")
        elif isinstance(error, NameError):
            return str(error.name).startswith("__")  # an editor gives such names as __file__
        elif isinstance(error, KeyError):
            return where[-1:] == ["os"]  # a variable of their environment
        else:
            return isinstance(error, ImportError | UsageError | StdinNotImplementedError)
        return True

    def _system_error(self, error: OSError) -> None:
        named = _NOT_FOUND.fullmatch(str(error))
        paths = [error.filename, error.filename2, *(named.groups() if named else ())]
        outside = list(filter(None, map(self._paths.outside, paths)))
        if isinstance(error, socket.gaierror) or error.errno in _OFFLINE:
            self._offline()
        elif error.errno in _REFUSALS:
            if outside:
                self.meet(Cause.FILE, outside[0])
            elif not any(o.cause is Cause.NETWORK for o in self._met):
                self.meet(Cause.REFUSAL, error)
        elif outside:
            # Its own temporary file may be missing through its own fault.
            self.meet(Cause.FILE, outside[0], not outside[0].startswith(self._temporary))
        elif isinstance(error, FileNotFoundError):
            self._met |= self._earlier  # the file may be one that an earlier line was to fetch

    def _offline(self) -> None:
        if not any(obstacle.cause is Cause.NETWORK for obstacle in self._met):
            self.meet(Cause.NETWORK, "")

    def _attempt(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PATH_EVENTS:
            if self._paths.outside(arguments[0]) and not _is_importing():
                self._suspect(arguments[0])
            elif self._unfinished and _finds_nothing(event, arguments) and not _is_importing():
                self._met |= self._unfinished
        elif _is_importing():
            return
        elif event in _FAKED_EVENTS and self._confinement.fakes_calls:
            self._met.add(_FAKED)
        elif event in _START_EVENTS:
            self.started_something = True
            if event in _PROGRAM_EVENTS and (url := _HOST_IN_TEXT.search(str(arguments[:2]))):
                self._reach(url[1])
        elif event == "socket.__new__":
            if (
                arguments[1] in (socket.AF_INET, socket.AF_INET6)
                and not self._confinement.has_sockets
            ):
                self._offline()
        elif event == "socket.getaddrinfo":
            self._reach(arguments[0])
        elif event == "socket.connect" and isinstance(arguments[1], tuple):
            self._reach(arguments[1][0])

    def _reach(self, host: object) -> None:
        if host and host not in (*_LOOPBACK, socket.gethostname()):
            self.meet(Cause.NETWORK, host)

    def _suspect(self, path: object) -> None:
        if (outside := self._paths.outside(path)) and not is_optional(outside):
            self.meet(Cause.FILE, outside, certain=is_personal(outside))


def _is_usable(file: Obstacle) -> bool:
    was_only_suspected = not file.certain or is_personal(file.subject)
    return was_only_suspected and "\0" not in file.subject and os.access(file.subject, os.R_OK)


def _is_ours(error: BaseException, modules: list[Any]) -> bool:
    """Raised inside our code, and not on purpose or by a limit."""
    innermost = str(modules[-1]) if modules else ""
    on_purpose = innermost == "polygrade.run.child" or str(error).startswith("write() argument")
    limit = isinstance(error, MemoryError | RecursionError | StdinNotImplementedError)
    return (
        innermost.startswith("polygrade.")
        and isinstance(error, Exception)
        and not (on_purpose or limit)
    )


def _finds_nothing(event: str, arguments: tuple[Any, ...]) -> bool:
    """Whether this lists a folder, or reads an empty file such as a failed `wget -O` leaves."""
    if event != "open":
        return event in ("os.listdir", "os.scandir")
    path, _, flags = arguments
    is_read = isinstance(path, str | Path) and not flags & os.O_CREAT
    return is_read and Path(path).is_file() and not Path(path).stat().st_size


def _is_importing() -> bool:
    """What a library tries while it loads is no part of the student's work."""
    return any(frame.f_code.co_name == "_find_and_load" for frame, _ in traceback.walk_stack(None))
