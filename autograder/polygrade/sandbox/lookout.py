"""Watch, inside the child, for what would have worked in the student's own Jupyter.

It also hears of attempts whose failure the notebook swallows, and remembers what an obstacle may
have left undone. A child can invent any of this, but gains only a mark that waits for a person.
"""

import contextlib
import os
import re
import socket
import sys
import traceback
from pathlib import Path
from types import CodeType
from typing import Any

from polycheck.elsewhere import depends_on_the_machine, module_that_raised
from polygrade.model import limits
from polygrade.model.obstacles import Cause, Obstacle
from polygrade.sandbox import symptoms
from polygrade.sandbox.confine import Confinement
from polygrade.sandbox.paths import Paths, is_personal
from polygrade.sandbox.workspace import Workspace

_PATH_EVENTS = {"open", "os.listdir", "os.scandir", "os.chdir", "sqlite3.connect"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn"}
_START_EVENTS = {*_PROGRAM_EVENTS, "os.fork", "os.forkpty", "_thread.start_new_thread"}
_FAKED_EVENTS = {*_PROGRAM_EVENTS, "os.chmod", "os.utime"}
_SOCKET_EVENTS = {"socket.__new__", "socket.bind", "socket.getaddrinfo", "socket.connect"}
_EVENTS = _PATH_EVENTS | _START_EVENTS | _FAKED_EVENTS | _SOCKET_EVENTS
_HOST_IN_TEXT = re.compile(r"\b(?:https?|ftp)://([\w.-]+)")
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
_ASKS_FOR_COLAB = ("google", "google.colab")  # in a `try`, only to find out where it is
_FAKED = Obstacle(Cause.REFUSAL, "on this system chmod and its like do nothing")
# Stands for a line that fails only away from home, but through nothing that the grader did.
ELSEWHERE = Obstacle(Cause.FILE, "", certain=False)
_MOST = 100  # of those that are only attempts


class Lookout:
    """Collects the obstacles that code meets, until they are taken."""

    def __init__(
        self, workspace: Workspace, confinement: Confinement, namespace: dict[str, Any]
    ) -> None:
        self.started_something = False
        self._paths = Paths(workspace, confinement.readable)
        self._confinement = confinement
        self._namespace = namespace
        self._may_serve = False  # on its own loopback
        self._met: set[Obstacle] = set()
        # Earlier obstacles, by what they may explain.
        self._of_anything: set[Obstacle] = set()
        self._of_library_errors: set[Obstacle] = set()
        self._of_missing_files: set[Obstacle] = set()
        self._of_empty_files: set[Obstacle] = set()

    def start(self) -> None:
        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS and len(self._met) < _MOST:
                with contextlib.suppress(Exception):  # or the notebook's own call would fail
                    self._attempt(event, arguments)

        sys.addaudithook(hear)
        sys.meta_path.append(self)

    def take(self) -> set[Obstacle]:
        met, self._met = self._met, set()
        if not self._confinement.is_landlock_alone:  # then a file that is there can be used
            met = {o for o in met if o.cause is not Cause.FILE or not _is_usable(o)}
        if any(o.cause is Cause.NETWORK for o in met):  # which is what was refused
            met = {o for o in met if o.cause is not Cause.REFUSAL}
        if any(o.cause is Cause.VERSION for o in met):  # `from numpy import x` also seeks a module
            met = {o for o in met if not o.subject.startswith("numpy.")}
        # Nobody can tell what a refusal leaves undone. But a program that complains on a system
        # that refuses little is `pip` or `apt`, and then a missing module will show.
        is_weak = self._confinement.is_landlock_alone or self._confinement.fakes_calls
        if is_weak or not self.started_something:
            self._of_anything |= {o for o in met if o.cause is Cause.REFUSAL}
        self._of_missing_files |= met
        self._of_empty_files |= {
            o for o in met if self.started_something or o.cause is Cause.NETWORK
        }
        self.started_something = False
        return met | self._of_anything

    def meet(self, cause: Cause, subject: object = "") -> None:
        self._met.add(symptoms.obstacle(cause, subject))

    def error(self, error: BaseException | None) -> bool:
        """Look at an error and those behind it. Returns whether it depends on the machine."""
        depends, seen = False, set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            with contextlib.suppress(Exception):  # an error is the notebook's own object
                found = set(symptoms.in_error(error, self._paths))
                self._met |= found or self._explaining(error)
                depends |= depends_on_the_machine(error)
            error = error.__cause__ or error.__context__
        return depends

    def printed(self, text: str) -> None:
        """Look at the output of a program, a fork or a thread."""
        self._met.update(symptoms.in_output(text))

    def command(self, text: str) -> None:
        """Look at a command line, since a program may fail in silence."""
        if url := _HOST_IN_TEXT.search(text):
            self._reach(url[1])

    def statement(self, code: CodeType) -> None:
        with contextlib.suppress(OSError, ValueError):  # no folder to start from, or not a path
            self._met.update(symptoms.in_code(code, self._paths))
        if files := {o for o in self._met if o.cause is Cause.FILE}:
            beside = filter(self._paths.is_beside, symptoms.texts_in(code))
            fallbacks = {Path(path).name for path in beside}
            self._met -= {file for file in files if Path(file.subject).name in fallbacks}

    def passed_over(self, code: CodeType, obstacles: set[Obstacle]) -> None:
        """A call that takes and gives nothing, such as `tqdm.pandas()`, changes other libraries."""
        if len(code.co_names) <= 2 and code.co_consts == (None,):
            self._of_library_errors |= {o for o in obstacles if o.cause is Cause.MODULE}

    def find_spec(self, name: str, *_: object) -> None:
        """As the last finder, hear of a module that the student's own code asks for in vain."""
        for frame, _line in traceback.walk_stack(sys._getframe(1)):
            if not str(frame.f_globals.get("__name__")).startswith("importlib"):
                in_notebook = frame.f_globals is self._namespace
                is_own = in_notebook or self._paths.is_own(frame.f_code.co_filename)
                if is_own and name not in _ASKS_FOR_COLAB:
                    self.meet(Cause.MODULE, name)
                return

    def _explaining(self, error: BaseException) -> set[Obstacle]:
        if isinstance(error, FileNotFoundError):
            return self._of_missing_files
        is_about_a_library = (
            isinstance(error, AttributeError) or module_that_raised(error) != "__main__"
        )
        return self._of_library_errors if is_about_a_library else set()

    def _attempt(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PATH_EVENTS:
            found = set(symptoms.in_paths(arguments[:1], self._paths))
            if self._of_empty_files and _finds_nothing(event, arguments):
                found |= self._of_empty_files
            if found and not _is_importing():
                self._met |= found
        elif _is_importing():
            return
        elif event in _SOCKET_EVENTS:
            self._use_of_socket(event, arguments)
        else:
            self.started_something |= event in _START_EVENTS
            self._may_serve |= event == "os.fork"
            if event in _PROGRAM_EVENTS:
                self.command(str(arguments[:2]))
            if event in _FAKED_EVENTS and self._confinement.fakes_calls:
                self._met.add(_FAKED)

    def _use_of_socket(self, event: str, arguments: tuple[Any, ...]) -> None:
        match event, arguments:
            case "socket.bind", _:
                self._may_serve = True
            case "socket.__new__", (_, socket.AF_INET | socket.AF_INET6, *_):
                if not self._confinement.has_sockets:
                    self.meet(Cause.NETWORK)
            case ("socket.getaddrinfo", (str(host), *_)) | ("socket.connect", (_, (str(host), *_))):
                self._reach(host)

    def _reach(self, host: str) -> None:
        if host and not (self._may_serve and host in (*_LOOPBACK, socket.gethostname())):
            self.meet(Cause.NETWORK, host)


def reportable(obstacles: set[Obstacle]) -> list[Obstacle]:
    ranked = sorted(obstacles - {ELSEWHERE}, key=lambda o: (not o.certain, o.cause, o.subject))
    return ranked[: limits.OBSTACLES]


def _is_usable(file: Obstacle) -> bool:
    was_only_suspected = not file.certain or is_personal(file.subject)
    return was_only_suspected and "\0" not in file.subject and os.access(file.subject, os.R_OK)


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
