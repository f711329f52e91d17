"""Meter a child's time, memory, processes and disk while the grader waits for it."""

import contextlib
import errno
import os
import signal
from collections.abc import Callable
from pathlib import Path

import psutil

from polygrade.model import limits
from polygrade.model.marks import Outcome, Stopped
from polygrade.sandbox.workspace import ALL_TEMPORARY
from polygrade.system import files

Members = Callable[[], list[psutil.Process]]
TICK = 0.1
_FULL_TICKS, _LAST_BYTES = 3, 2 * limits.MB
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Meter:
    """The budget of one cell, or of one exercise's checks.

    Time is what the code computes plus what it sleeps. Waiting for a core or for the grader is
    free, so a mark does not depend on the machine's load.
    """

    def __init__(self, run: limits.RunLimits) -> None:
        self.seconds = 0.0
        self._run = run
        self._cpu: dict[int, float] = {}
        self._culled = False
        self._full_ticks = 0

    def tick(self, members: Members, pid: int, folder: Path, awaits_us: Callable[[], bool]) -> None:
        """Charge for the last tick. Raises Stopped if the child must be killed."""
        try:
            main = psutil.Process(pid)
            family = members()
            if main.status() == psutil.STATUS_ZOMBIE:
                raise ChildProcessError  # it is gone, but something it started holds the channel
            others = [p for p in family if p.pid != pid and _is_alive(p)]
            if len(family) > limits.UNREAPED_PROCESSES:
                raise _too_many()
            if excess := self._excess(main, others):
                self._cull(pid, members, excess)
            # With no memory left at all, Python can loop for ever while it raises MemoryError.
            self._full_ticks = self._full_ticks + 1 if _is_full(main) else 0
            if self._full_ticks > _FULL_TICKS:
                raise out_of_memory(self._run)
            self.seconds += self._charge(main, others, awaits_us)
        except psutil.NoSuchProcess:
            raise ChildProcessError from None
        if _is_too_full(folder, self._run.folder_bytes):
            raise Stopped(Outcome.CRASHED, "It wrote too many or too large files, and was stopped.")

    def _charge(
        self, main: psutil.Process, others: list[psutil.Process], awaits_us: Callable[[], bool]
    ) -> float:
        spent = {process.pid: self._spent(process) for process in (main, *others)}
        if main.status() in _BUSY:
            return spent[main.pid]
        threads = [thread.id for thread in main.threads()] if main.num_threads() > 1 else []
        if any(map(_is_busy, [*threads, *(process.pid for process in others)])) or awaits_us():
            return max(sum(spent.values()), TICK / 20)
        return TICK

    def _spent(self, process: psutil.Process) -> float:
        try:
            total = float(sum(process.cpu_times()[:4]))
        except psutil.Error:
            return 0.0
        before, self._cpu[process.pid] = self._cpu.get(process.pid, total), total
        return max(total - before, 0.0)

    def _excess(self, main: psutil.Process, others: list[psutil.Process]) -> Stopped | None:
        if len(others) > limits.PROCESSES:
            return _too_many()
        threads, memory = main.num_threads(), _private_temporary_bytes(main.pid)
        for process in others:
            with contextlib.suppress(psutil.Error):
                threads += process.num_threads()
                memory += _own_memory(process)
        if memory > self._run.memory_mb * limits.MB:
            return out_of_memory(self._run)
        return _too_many() if threads > limits.THREADS else None

    def _cull(self, pid: int, members: Members, excess: Stopped) -> None:
        """An earlier cell may have left these behind, so the first time only they are killed."""
        if self._culled:
            raise excess
        self._culled = True
        os.killpg(pid, signal.SIGSTOP)
        for process in members():
            if process.pid != pid:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        os.killpg(pid, signal.SIGCONT)


def out_of_time(run: limits.RunLimits) -> Stopped:
    message = f"It was stopped after {run.seconds:g} seconds. Is there a loop that never ends?"
    return Stopped(Outcome.OUT_OF_TIME, message)


def out_of_memory(run: limits.RunLimits) -> Stopped:
    return Stopped(Outcome.OUT_OF_MEMORY, f"It needed more than {run.memory_mb} MB of memory.")


def _too_many() -> Stopped:
    return Stopped(Outcome.CRASHED, "It started too many processes, and was stopped.")


def _own_memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().uss)
    except psutil.AccessDenied:
        return int(process.memory_info().rss)


def _is_full(process: psutil.Process) -> bool:
    with contextlib.suppress(AttributeError, psutil.AccessDenied):  # only Linux has this limit
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        return bool(0 <= limit - process.memory_info().vms < _LAST_BYTES)
    return False


def _private_temporary_bytes(pid: int) -> int:
    """Those folders are kept in memory."""
    try:
        usage = os.statvfs(f"/proc/{pid}/root{ALL_TEMPORARY}")
    except OSError:
        return 0
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _is_busy(task: int) -> bool:
    try:
        return psutil.Process(task).status() in _BUSY
    except psutil.Error:
        return False


def _is_too_full(folder: Path, most_bytes: int) -> bool:
    size = 0
    try:
        for count, (_, entry) in enumerate(files.walk(folder, everything=True)):
            size += entry.stat(follow_symlinks=False).st_size
            if size > most_bytes or count > limits.FOLDER_ENTRIES:
                return True
    except OSError as error:
        return error.errno == errno.ENAMETOOLONG  # anything else is a file removed meanwhile
    return False
