"""Turn a fork of the lane into a confined child that finds itself as a fresh kernel would."""

import asyncio
import contextlib
import faulthandler
import os
import random
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from polygrade.sandbox import namespaces, wire
from polygrade.sandbox.child import Child, RanAlready
from polygrade.sandbox.confine import Confinement
from polygrade.sandbox.footprint import footprint
from polygrade.sandbox.lookout import Lookout
from polygrade.sandbox.settings import HeadStart
from polygrade.sandbox.shell import Shell
from polygrade.sandbox.warm import freeze_memory, preload
from polygrade.sandbox.wire import CellRole, RunCell
from polygrade.sandbox.workspace import Workspace

_SEED = 20_270_101  # so that identical work gets identical marks
_PATIENCE = 3  # time limits, by the clock, for a cell that a child has already run within one


class Nursery:
    """Making one turns this process into a lane."""

    def __init__(self, shell: Shell, confinement: Confinement, folder: Path) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a child can signal process 1 if it listens
        self._shell = shell
        self._confinement = confinement
        self._open_files = _open_files()
        self._ran: list[RanAlready] = []
        self._chance: Any = None
        self._childs_path: list[str] = []
        self.folder = confinement.enter_lane(folder)
        self._lane_pid = confinement.outer_pid()

    def take(self, head_start: HeadStart, workspace: Workspace, seconds: float) -> bool:
        """Returns whether children can start from here. If not, this lane is of no use."""
        own_path = sys.path.copy()
        if head_start.cells and not self._run_opening(head_start.cells, workspace, seconds):
            return False
        with self._confinement.not_counting_memory():
            preload(head_start.libraries)
        # The opening may have added the folder in which students' files will lie.
        self._childs_path, sys.path[:] = sys.path.copy(), own_path
        self._open_files |= _open_files()
        freeze_memory()
        return True

    def _run_opening(self, cells: tuple[str, ...], workspace: Workspace, seconds: float) -> bool:
        """Only in namespaces, where the lane sees no more of the machine than its children do."""
        shell, confinement = self._shell, self._confinement
        if not confinement.abilities.namespaces:
            return False
        confinement.before_child()
        namespaces.enter_temporary_folders(confinement.temporary_bytes)
        os.chdir(workspace.folder)
        self._reopen_files()
        shell.outputs.capture_descriptors(namespaces.TEMPORARY[0])
        self._settle_in(workspace, namespaces.TEMPORARY[0])
        shell.lookout = Lookout(workspace, confinement, shell.user_ns)
        # Both footprints count this watchdog's thread, which may linger once it is cancelled.
        faulthandler.dump_traceback_later(_PATIENCE * seconds * len(cells), exit=True, file=2)
        before = footprint(workspace, confinement.readable)
        shell.open_loop()
        for source in cells:
            self._ran.append(RanAlready(source, shell.run(RunCell(0, source, CellRole.GIVEN))))
        is_idle = not asyncio.all_tasks(shell.loop)
        shell.loop.close()
        self._chance = random.getstate()
        is_unchanged = footprint(workspace, confinement.readable) == before
        faulthandler.cancel_dump_traceback_later()
        return is_idle and is_unchanged and all(each.ran.is_clean for each in self._ran)

    def run(self, channel: socket.socket, to_broker: socket.socket, workspace: Workspace) -> None:
        shell = self._shell
        try:
            pids = self._lane_pid.to_bytes(4) + self._confinement.outer_pid().to_bytes(4)
            os.chdir(workspace.folder)
            with to_broker:
                temporary = self._confinement.enter_child(workspace, to_broker)
            self._reopen_files()
            if self._ran:
                random.setstate(self._chance)  # a fork seeds it afresh
                sys.path[:] = self._childs_path
            else:
                self._settle_in(workspace, temporary)
            shell.outputs.capture_descriptors(temporary)
            shell.open_loop()
            shell.lookout = Lookout(workspace, self._confinement, shell.user_ns)
            shell.lookout.start()
        except Exception as error:
            channel.sendall(f"{type(error).__name__}: {error}".encode(errors="replace"))
            return
        channel.sendall(wire.READY + pids)
        Child(channel, shell, self._ran).serve()

    def _reopen_files(self) -> None:
        """Children would share the position in a file that a library keeps open, such as a font."""
        for file in self._open_files.values():
            is_readable = self._confinement.readable.allows(Path(file.path))
            path = file.path if is_readable else os.devnull
            with Path(path).open("rb", buffering=0) as own:
                own.seek(getattr(file, "position", 0))
                os.dup2(own.fileno(), file.fd, inheritable=False)

    def _settle_in(self, workspace: Workspace, temporary: Path) -> None:
        shell = self._shell
        places = {"HOME": workspace.home, "TMPDIR": temporary, "PWD": workspace.folder}
        os.environ.update({name: str(place) for name, place in places.items()})
        tempfile.tempdir = str(temporary)
        installed = (n for n, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(installed, len(sys.path)), "")
        random.seed(_SEED)
        np.random.seed(_SEED)
        shell.user_ns["_dh"][:] = [workspace.folder]
        shell.home_dir, shell.starting_dir = str(workspace.home), str(workspace.folder)
        with contextlib.suppress(AttributeError):
            shell.db.root = workspace.home / ".ipython"
        if Path("matplotlibrc").is_file() and "matplotlib" in sys.modules:
            with contextlib.suppress(Exception):
                sys.modules["matplotlib"].rc_file("matplotlibrc", use_default_template=False)
        shell.begin_notebook()


def _open_files() -> dict[int, Any]:
    return {file.fd: file for file in psutil.Process().open_files() if file.fd > 2}
