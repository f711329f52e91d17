"""Turn a fork of the lane into a confined child that finds itself as a fresh kernel would."""

import contextlib
import os
import random
import signal
import socket
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil

from polygrade.sandbox import wire
from polygrade.sandbox.child import Child
from polygrade.sandbox.confine import Confinement
from polygrade.sandbox.lookout import Lookout
from polygrade.sandbox.shell import Shell
from polygrade.sandbox.workspace import Workspace

_SEED = 20_270_101  # so that identical work gets identical marks


class Nursery:
    """Making one turns this process into a lane."""

    def __init__(self, shell: Shell, confinement: Confinement, folder: Path) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a child can signal process 1 if it listens
        self._shell = shell
        self._confinement = confinement
        self._open_files = [file for file in psutil.Process().open_files() if file.fd > 2]
        self.folder = confinement.enter_lane(folder)
        self._lane_pid = confinement.outer_pid()

    def run(self, channel: socket.socket, to_broker: socket.socket, workspace: Workspace) -> None:
        try:
            pids = self._lane_pid.to_bytes(4) + self._confinement.outer_pid().to_bytes(4)
            os.chdir(workspace.folder)
            with to_broker:
                temporary = self._confinement.enter_child(workspace, to_broker)
            self._reopen_files()
            self._settle_in(workspace, temporary)
        except Exception as error:
            channel.sendall(f"{type(error).__name__}: {error}".encode(errors="replace"))
            return
        channel.sendall(wire.READY + pids)
        Child(channel, self._shell).serve()

    def _reopen_files(self) -> None:
        """Children would share the position in a file that a library keeps open, such as a font."""
        for file in self._open_files:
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
        shell.outputs.capture_descriptors()
        shell.begin_notebook()
        shell.lookout = Lookout(workspace, self._confinement, shell.user_ns)
        shell.lookout.start()
