"""Grade on every core of this machine, and carry on if a worker or the server is killed."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from polygrade.grader.ungraded import after_fault
from polygrade.model.assignment import Assignment, Surroundings
from polygrade.model.errors import GraderFault, PolygradeError
from polygrade.model.limits import RunLimits
from polygrade.model.marks import Graded
from polygrade.runners.jobs import Job
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.settings import Sandbox
from polygrade.system.workers import WorkerLost, Workers, cores

_TRIES = 3


def start_worker(server: Server, assignments: dict[str, Assignment]) -> Callable[[Job], Graded]:
    """A bug of ours on one submission leaves that one for a person, and the rest go on."""
    os.environ["MPLBACKEND"] = "agg"
    from polygrade.grader.grade import Bench, grade  # loads while the server warms up

    bench = Bench(server)

    def work(job: Job) -> Graded:
        try:
            return grade(assignments[job.assignment], job.files, job.seed, bench, job.known_as)
        except PolygradeError:
            raise
        except Exception as error:
            return after_fault(assignments[job.assignment], repr(error))

    return work


class LocalRunner:
    """Making one starts the server, which then warms up while the work is taken in."""

    def __init__(
        self, around: Surroundings, limits: RunLimits, sandbox: Sandbox, workers: int | None = None
    ) -> None:
        self.sandbox = sandbox
        self._count = workers or cores()
        self._workers: Workers[Job, Graded] | None = None
        self._server = Server(server_settings(around, limits, sandbox))

    def grade(
        self, assignments: dict[str, Assignment], jobs: list[Job]
    ) -> Iterator[tuple[Job, Graded]]:
        start = partial(start_worker, self._server, assignments)
        waiting = {(job.student, job.assignment): job for job in jobs}
        failures: Counter[tuple[str, str]] = Counter()
        barren_rounds = 0
        while waiting:
            self._workers = Workers(self._count, [*waiting.values()], start)
            with self._workers:
                for job, reply in self._workers.replies():
                    key = job.student, job.assignment
                    if isinstance(reply, Graded):
                        del waiting[key]
                        barren_rounds = 0
                        yield job, reply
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
                        yield job, after_fault(assignments[job.assignment], reply)
                    break
            if waiting:
                self._server.restart()

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        self._server.close()
