"""Run tasks in forks of this process. Each has a pipe of its own, so none can block another."""

import contextlib
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Generic, Self, TypeVar

Task = TypeVar("Task")
Reply = TypeVar("Reply")
_AHEAD = 2  # tasks in a worker's hands, so that it never waits for the parent


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerLost(Exception):
    """A worker ended, or was killed, with a task in hand."""


@dataclass
class _Worker:
    pid: int
    in_hand: deque[int] = field(default_factory=deque)


class Workers(Generic[Task, Reply]):
    """`start` is called in each fork, and gives the function that does a task."""

    def __init__(
        self, count: int, tasks: list[Task], start: Callable[[], Callable[[Task], Reply]]
    ) -> None:
        self._count = count
        self._tasks = tasks
        self._start = start
        self._workers: dict[Connection, _Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def replies(
        self, wanted: Callable[[Task], bool] = lambda _: True
    ) -> Iterator[tuple[Task, Reply | Exception]]:
        """Each task with its reply or its error, as they come. It ends after a `WorkerLost`.

        Once all have come, it may be called again, and the same workers go on.
        """
        waiting = deque(number for number, task in enumerate(self._tasks) if wanted(task))
        for _ in range(min(self._count, len(waiting)) - len(self._workers)):
            self._fork()
        while True:
            # The last tasks go to whoever is free, not behind one that may take long.
            for most in range(1, (_AHEAD if len(waiting) > self._count else 1) + 1):
                for pipe, worker in self._workers.items():
                    if waiting and len(worker.in_hand) < most:
                        worker.in_hand.append(waiting.popleft())
                        with contextlib.suppress(ConnectionError):  # reading will tell
                            pipe.send(worker.in_hand[-1])
            if not (busy := [pipe for pipe, worker in self._workers.items() if worker.in_hand]):
                return
            for ready in wait(busy):
                assert isinstance(ready, Connection)
                task = self._tasks[self._workers[ready].in_hand.popleft()]
                try:
                    reply = ready.recv()
                except (EOFError, OSError):
                    yield task, WorkerLost("a worker was killed")
                    return
                yield task, reply

    def close(self) -> None:
        with _without_interrupts():
            while self._workers:
                pipe, worker = self._workers.popitem()
                os.kill(worker.pid, signal.SIGKILL)
                os.waitpid(worker.pid, 0)
                pipe.close()

    def _fork(self) -> None:
        ours, theirs = Pipe()
        with _without_interrupts():
            if pid := os.fork():
                self._workers[ours] = _Worker(pid)
                theirs.close()
                return
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
                for pipe in (ours, *self._workers):
                    pipe.close()
                self._work(theirs)
            finally:
                os._exit(0)

    def _work(self, pipe: Connection) -> None:
        threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
        do: Any = None
        while True:
            task = self._tasks[pipe.recv()]
            try:
                do = do or self._start()
                reply = do(task)
            except Exception as error:
                reply = error
            pipe.send(reply)


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


@contextlib.contextmanager
def _without_interrupts() -> Iterator[None]:
    """Ctrl-C waits until every fork is on record, or gone."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
