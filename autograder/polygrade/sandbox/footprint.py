"""What a process holds that its forks would lack, or would share with each other."""

import os
import signal
from pathlib import Path

import psutil

from polygrade.sandbox.namespaces import TEMPORARY
from polygrade.sandbox.readable import Readable
from polygrade.sandbox.workspace import Workspace
from polygrade.system import files

_TIMERS = (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF)


def footprint(workspace: Workspace, readable: Readable) -> list[object]:
    """If code leaves this as it was, a fork is the same as a process that ran the code itself."""
    process = psutil.Process()
    # A library's own file, such as a font, is opened again in each child.
    fonts = [file for file in process.open_files() if readable.allows(Path(file.path))]
    mappings = Path("/proc/self/maps").read_text().splitlines()
    return [
        (process.num_threads(), process.children(), process.num_fds() - len(fonts)),
        [line for line in mappings if line.split()[1].endswith("s") and "gconv" not in line],
        [line for line in mappings if str(workspace.root) in line],
        [signal.getitimer(timer) for timer in _TIMERS],
        [signal.getsignal(number) for number in signal.valid_signals() - {signal.SIGINT}],
        [sorted(os.listdir(place)) for place in TEMPORARY],  # noqa: PTH208
        _files(workspace.root),
        Path.cwd(),
    ]


def _files(folder: Path) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, entry in files.walk(folder, everything=True):
        if "__pycache__" not in name.split("/"):
            status = entry.stat(follow_symlinks=False)
            content = None if entry.is_dir() else (status.st_size, status.st_mtime_ns)
            found[name] = status.st_mode, content
    return found
