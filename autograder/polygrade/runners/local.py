"""Grade on every core of this machine, and carry on if a worker or the server is killed."""

import gc
import importlib
import os
from collections import Counter
from collections.abc import Callable, Iterator

from polygrade.grader.ungraded import after_fault
from polygrade.model.assignment import Assignment, Surroundings
from polygrade.model.errors import GraderFault, PolygradeError
from polygrade.model.limits import RunLimits
from polygrade.model.marks import Graded
from polygrade.runners.jobs import Job
from polygrade.runners.turns import Hurrier, PutOff, Turn, mixed, slow_ones_last, turns_of
from polygrade.sandbox.launch import Server, server_settings
from polygrade.sandbox.settings import Sandbox
from polygrade.system.workers import WorkerLost, Workers, cores

_TRIES = 3
_FEW_EACH = 4


def start_worker(
    server: Server, assignments: dict[str, Assignment]
) -> Callable[[Job, float], Graded]:
    """A bug of ours on one submission leaves that one for a person, and the rest go on."""
    os.environ["MPLBACKEND"] = "agg"
    from polygrade.grader.grade import Bench, grade

    bench = Bench(server)

    def work(job: Job, patience: float) -> Graded:
        try:
            return grade(
                assignments[job.assignment], job.files, job.seed, bench, job.known_as, patience
            )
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
        self._workers: Workers[Turn, Graded | PutOff] | None = None
        self._server = Server(server_settings(around, limits, sandbox))

    def grade(
        self,
        assignments: dict[str, Assignment],
        jobs: list[Job],
        before_slow_ones: Callable[[int], None] | None = None,
    ) -> Iterator[tuple[Job, Graded]]:
        def start() -> Hurrier:
            work = start_worker(self._server, assignments)
            gc.freeze()  # a collection would copy all that this fork shares with the writer
            return Hurrier(work)

        # In a small class there is nobody to keep waiting.
        tell = before_slow_ones if len(jobs) > _FEW_EACH * self._count else None
        waiting = {job.key: job for job in (mixed(jobs) if tell else jobs)}
        failures: Counter[tuple[str, str]] = Counter()
        barren_rounds = 0
        while waiting:
            importlib.import_module("polygrade.grader.grade")  # once, while the server warms up
            jobs = [*waiting.values()]
            self._workers = Workers(self._count, turns_of(jobs), start)
            with self._workers:
                for job, reply in slow_ones_last(self._workers, jobs, tell):
                    if isinstance(reply, Graded):
                        del waiting[job.key]
                        barren_rounds = 0
                        yield job, reply
                        continue
                    if not isinstance(reply, WorkerLost | GraderFault):
                        raise reply
                    barren_rounds += 1
                    if barren_rounds > _TRIES:
                        raise GraderFault(f"Grading stopped, and no mark was lost: {reply}")
                    failures[job.key] += 1
                    del waiting[job.key]
                    if failures[job.key] < _TRIES:
                        waiting[job.key] = job  # last, in case it is the cause
                    else:
                        yield job, after_fault(assignments[job.assignment], reply)
                    break
            if waiting:
                self._server.restart()

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        self._server.close()
