"""Find a lane's processes. psutil would read all of a shared machine's thousands, on every tick."""

import contextlib
import os
import sys
from collections import defaultdict

import psutil


class Family:
    """Make it before the lane has a child. A process outside the family can never join it."""

    def __init__(self) -> None:
        self._strangers = set(_running().items())

    def members(self, lane: int) -> list[psutil.Process]:
        """All the processes below the lane, whether they have ended or not."""
        if sys.platform != "linux":
            return list(psutil.Process(lane).children(recursive=True))
        running = _running()
        self._strangers &= running.items()
        children = defaultdict(list)
        for pid, _ in running.items() - self._strangers:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                children[process.ppid()].append(process)
        members = _take_descendants([lane], children)
        for process in _take_descendants([pid for pid, _ in self._strangers], children):
            self._strangers.add((process.pid, running[process.pid]))
        return members


def _running() -> dict[int, int]:
    """Each process with its inode, which tells it from a later one that gets the same number."""
    if sys.platform != "linux":
        return {}
    with os.scandir("/proc") as entries:
        return {int(entry.name): entry.inode() for entry in entries if entry.name.isdigit()}


def _take_descendants(
    parents: list[int], children: dict[int, list[psutil.Process]]
) -> list[psutil.Process]:
    found = []
    while parents:
        for process in children.pop(parents.pop(), ()):
            found.append(process)
            parents.append(process.pid)
    return found
