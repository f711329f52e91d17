"""The meter finds all of a lane's processes, and does not read the machine's others again."""

import contextlib
import os
import signal
import subprocess

import psutil
import pytest

from polygrade.sandbox import family
from polygrade.sandbox.family import Family

# Each line of input starts a child, which starts a grandchild that says so.
LANE = "while read line; do (sh -c 'echo; exec sleep 600'; true) & done"


@contextlib.contextmanager
def shell():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(LANE, shell=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def branch(process):
    process.stdin.write(b"\n")
    process.stdout.readline()


def pids(processes):
    return {process.pid for process in processes}


def descendants(process):
    return pids(psutil.Process(process.pid).children(recursive=True))


@pytest.fixture
def read(monkeypatch):
    """The processes whose parent was looked up."""
    seen, ppid = set(), psutil.Process.ppid
    monkeypatch.setattr(psutil.Process, "ppid", lambda each: seen.add(each.pid) or ppid(each))
    return seen


def test_it_finds_each_new_member_and_none_of_a_neighbours():
    ours = Family()
    with shell() as lane, shell() as neighbour:
        for count in (0, 2, 4):
            assert pids(ours.members(lane.pid)) == descendants(lane)
            assert len(descendants(lane)) == count
            branch(lane)
            branch(neighbour)


def test_an_older_stranger_is_never_read_and_a_newer_one_once(read):
    with shell() as older, shell() as lane:
        ours = Family()
        with shell() as newer:
            branch(newer)
            ours.members(lane.pid)
            assert older.pid not in read
            assert newer.pid in read
            read.clear()
            ours.members(lane.pid)
            assert not read & {older.pid, newer.pid, *descendants(newer)}


def test_a_member_cannot_hide_under_the_number_of_a_stranger_that_has_ended(monkeypatch):
    with shell() as lane:
        branch(lane)
        earlier = family._running() | dict.fromkeys(descendants(lane), -1)
        with monkeypatch.context() as patch:
            patch.setattr(family, "_running", lambda: earlier)
            ours = Family()
        assert pids(ours.members(lane.pid)) == descendants(lane)
