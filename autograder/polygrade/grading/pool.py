"""Grade on every core of this machine, and carry on if a worker or the server is killed."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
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
from polygrade.workers import WorkerLost, Workers, cores

if TYPE_CHECKING:
    from polygrade.grading.grader import Grader

_TRIES = 3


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
        self._count = workers or cores()
        self._workers: Workers[Job, Graded] | None = None
        self._server = Server(server_settings(course, sandbox, *hidden))

    def grade(self, masters: dict[str, Master], jobs: list[Job]) -> Iterator[Graded]:
        waiting = {(job.student, job.assignment): job for job in jobs}
        failures: Counter[tuple[str, str]] = Counter()
        barren_rounds = 0
        while waiting:
            self._workers = Workers(self._count, [*waiting.values()], partial(self._start, masters))
            with self._workers:
                for job, reply in self._workers.replies():
                    key = job.student, job.assignment
                    if isinstance(reply, Graded):
                        del waiting[key]
                        barren_rounds = 0
                        yield reply
                        continue
                    if not isinstance(reply, WorkerLost | GraderFault):
                        raise reply
                    barren_rounds += 1
                    if barren_rounds > _TRIES:
                        raise GraderFault(f"Grading stopped, and no mark was lost: {reply}")
                    failures[key] += 1
                    del waiting[key]
                    if failures[key] < _TRIES:
                        waiting[key] = job  # last, in case it is the cause
                    else:
                        yield ungraded(job, masters[job.assignment], fault_verdict(reply), "fault")
                    break
            if waiting:
                self._server.restart()

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        self._server.close()

    def _start(self, masters: dict[str, Master]) -> Callable[[Job], Graded]:
        os.environ["MPLBACKEND"] = "agg"
        from polygrade.grading.grader import Grader

        grader = Grader(self._course, masters, self._server)
        return lambda job: grade_safely(grader, job, masters[job.assignment])
