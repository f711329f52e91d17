"""Grade on every core of this machine, and carry on if a worker or the server is killed."""

import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TYPE_CHECKING

from polygrade.course import Course
from polygrade.errors import GraderFault, PolygradeError
from polygrade.grading.jobs import Graded, Job
from polygrade.grading.ungraded import ungraded
from polygrade.master import Master
from polygrade.results import fault_verdict
from polygrade.run.launch import Server, server_settings
from polygrade.run.settings import Sandbox

if TYPE_CHECKING:
    from polygrade.grading.grader import Grader

_TRIES = 3
_grader: "Grader"
_masters: dict[str, Master]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_safely(grader: "Grader", job: Job, master: Master) -> Graded:
    """A bug of ours on one submission leaves that one for a person, and the rest go on."""
    try:
        return grader.grade(job)
    except PolygradeError:
        raise
    except Exception as error:
        return ungraded(job, master, fault_verdict(repr(error)), "fault")


class LocalRunner:
    """Making one starts the server, which then warms up while the work is taken in."""

    def __init__(
        self, course: Course, sandbox: Sandbox, workers: int | None, *hidden: Path
    ) -> None:
        self.sandbox = sandbox
        self._course = course
        self._workers = workers or cores()
        self._server = Server(server_settings(course, sandbox, *hidden))

    def grade(self, masters: dict[str, Master], jobs: list[Job]) -> Iterator[Graded]:
        return _grade_all(self._course, masters, jobs, self._server, self._workers)

    def close(self) -> None:
        self._server.close()


def _grade_all(
    course: Course, masters: dict[str, Master], jobs: list[Job], server: Server, workers: int
) -> Iterator[Graded]:
    waiting = deque(jobs)
    failures: Counter[tuple[str, str]] = Counter()
    barren_rounds = 0
    while waiting:
        pool = ProcessPoolExecutor(
            min(workers, len(waiting)),
            multiprocessing.get_context("fork"),
            _start_worker,
            (course, masters, server),
        )
        running: dict[Future[Graded], Job] = {}
        try:
            while waiting or running:
                # Enough to keep every core busy, and few enough that memory stays flat.
                while waiting and len(running) < 4 * workers:
                    running[pool.submit(_grade, waiting[0])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    graded = future.result()
                    del running[future]
                    barren_rounds = 0
                    yield graded
        except (BrokenProcessPool, GraderFault) as error:
            barren_rounds += 1
            if barren_rounds > _TRIES:
                raise GraderFault(f"Grading stopped, and no mark was lost: {error}") from error
            for position, job in enumerate(running.values()):
                failures[job.student, job.assignment] += position < workers
                if failures[job.student, job.assignment] < _TRIES:
                    waiting.append(job)
                else:
                    yield ungraded(job, masters[job.assignment], fault_verdict(error), "fault")
        finally:
            for process in list(pool._processes.values()):
                process.kill()
            pool.shutdown(cancel_futures=True)
        if waiting:
            server.restart()


def _start_worker(course: Course, masters: dict[str, Master], server: Server) -> None:
    global _grader, _masters
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ["MPLBACKEND"] = "agg"
    from polygrade.grading.grader import Grader

    _grader, _masters = Grader(course, masters, server), masters


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _grade(job: Job) -> Graded:
    return grade_safely(_grader, job, _masters[job.assignment])
