"""Whenever `grade` is interrupted or loses a process, it ends, and the next run finishes."""

import contextlib
import functools
import os
import random
import signal
import subprocess
import time

import psutil
import pytest
from test_faults import EVERYONE, assert_whole, is_gone, wait_until

from courses import BIN, PLAIN, grade, plain_course, scores, solved
from polygrade.system.workers import WorkerLost, Workers

ROUNDS = int(os.environ.get("INTERRUPT_ROUNDS", 12))
# Results far larger than a pipe holds, so that a worker is often part of the way through one.
LARGE_OUTPUT = "display({'image/png': 'A' * 1_000_000}, raw=True)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = plain_course(tmp_path_factory.mktemp("interrupted") / "course")
    notebook = solved(folder, PLAIN).insert_after("setup", LARGE_OUTPUT, "!sleep 0.1")
    for student in EVERYONE:
        notebook.save(folder / "submitted" / student / PLAIN)
    grade(folder)
    return folder


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_at_a_random_moment(course, seed):
    chance = random.Random(seed)
    grader = psutil.Popen(
        [BIN / "polygrade", "grade", "--force", "--workers", "3", "--course", course],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    )
    # Either while it starts, or once the workers have their lanes.
    processes = 1 if seed % 5 == 0 else 8
    wait_until(lambda: len(grader.children(recursive=True)) >= processes)
    time.sleep(chance.uniform(0, 0.5))
    family = grader.children(recursive=True)
    is_interrupted = seed % 2 == 0
    with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError, IndexError):
        if is_interrupted:
            os.killpg(grader.pid, signal.SIGINT)
        else:
            chance.choice(chance.choice([grader.children(), family])).kill()
    try:
        _, errors = grader.communicate(timeout=120)
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            grader.kill()
    assert "Traceback" not in errors
    assert is_interrupted or grader.returncode == 0, errors
    wait_until(lambda: all(map(is_gone, family)))
    assert_whole(course)


def test_the_next_run_has_every_mark(course):
    assert scores(grade(course)) == EVERYONE


def test_a_worker_that_is_killed_while_it_writes_is_noticed():
    def write_for_a_moment(task):
        if task:
            signal.setitimer(signal.ITIMER_REAL, 0.1)  # unhandled, so it ends the process
        return bytes(task)

    with Workers(1, [0, 10**7, 0, 0], lambda: write_for_a_moment) as workers:
        replies = workers.replies()
        assert next(replies) == (0, b"")
        (worker,) = (p for p in psutil.Process().children() if p.pid in pids(workers))
        wait_until(lambda: is_gone(worker))
        ((task, reply),) = replies
    assert (task, type(reply)) == (10**7, WorkerLost)


def pids(workers):
    return [worker.pid for worker in workers._workers.values()]
