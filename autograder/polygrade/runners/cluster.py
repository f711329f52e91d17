"""Grade on a Dask cluster. Work goes out as bytes, and results come back to the one writer."""

import contextlib
import queue
import secrets
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

from polygrade.grader.ungraded import after_fault, ungraded
from polygrade.grader.uploads import refuse_oversized
from polygrade.model import limits
from polygrade.model.assignment import Assignment
from polygrade.model.errors import GraderFault, PolygradeError, Unreadable
from polygrade.model.marks import Concern, Graded, unreadable_verdict
from polygrade.runners.bundle import pack
from polygrade.runners.helper import Terms, pack_job, software
from polygrade.runners.jobs import Job
from polygrade.sandbox.settings import Sandbox

try:
    from distributed import Client, Future, KilledWorker
    from distributed.comm.addressing import resolve_address

    from polygrade.runners.cluster_plugins import CoursePlugin, SweeperPlugin, grade_on_worker
except ImportError as missing:
    raise PolygradeError(
        f"--scheduler needs Dask ({missing}). In polygrade's checkout, run: "
        'pip install ".[cluster]"'
    ) from missing

CONNECT_SECONDS = 10.0
WORKERLESS_SECONDS = 120.0
JOBS_PER_THREAD = 4
BYTES_IN_FLIGHT = 256 * limits.MB
_TRIES = 3
_POLL_SECONDS = 1.0


@dataclass
class _Task:
    job: Job
    size: int = 0
    failed_on: list[str] = field(default_factory=list)


class ClusterRunner:
    def __init__(self, sandbox: Sandbox, address: str) -> None:
        self.sandbox = sandbox
        self._address = address
        self._terms = Terms(sandbox, software())
        try:
            resolve_address(address)  # a client with a malformed address hangs when it is dropped
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise PolygradeError(
                f"{address}: no Dask scheduler can be reached there: {error}"
            ) from error

    def grade(
        self,
        assignments: dict[str, Assignment],
        jobs: list[Job],
        before_slow_ones: Callable[[int], None] | None = None,
    ) -> Iterator[tuple[Job, Graded]]:
        needed = {name: assignments[name] for name in sorted({job.assignment for job in jobs})}
        run = self.install(needed)
        yield from self.fly(run, needed, jobs)
        with self._explaining():
            self._client.unregister_worker_plugin(run)

    def install(self, assignments: dict[str, Assignment]) -> str:
        """Put them on every worker, until this runner is closed. Returns the name of the run."""
        run, client = f"polygrade-{secrets.token_hex(8)}", self._client
        bundle = pack([*assignments.values()])
        with self._explaining():
            self._require_fit_workers()
            client.register_plugin(SweeperPlugin(run, client.id), name=run)
            client.register_plugin(CoursePlugin(self._terms, bundle), name=run)
        return run

    def fly(
        self, run: str, assignments: dict[str, Assignment], jobs: list[Job]
    ) -> Iterator[tuple[Job, Graded]]:
        with self._explaining():
            yield from _Flight(self._client, run, assignments, jobs).results()

    def threads(self) -> int:
        with self._explaining():
            return sum(self._client.nthreads().values())

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except PolygradeError:
            raise
        except Exception as error:  # Dask raises whatever failed remotely, and plain Exception too
            cause = repr(error) if self._client.status == "running" else "its scheduler went away"
            raise _stopped(f"the cluster at {self._address} failed: {cause}") from error

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close()

    def _require_fit_workers(self) -> None:
        """A worker that joins later is checked when it takes its first job."""
        for worker, error in self._client.run(self._terms.require, on_error="return").items():
            if error:
                raise _unfit(worker, error)


class _Flight:
    """Keeps every worker busy with few enough jobs that memory stays flat."""

    def __init__(
        self, client: Client, run: str, assignments: dict[str, Assignment], jobs: list[Job]
    ) -> None:
        self._client = client
        self._run = run
        self._assignments = assignments
        self._waiting = deque(map(_Task, jobs))
        self._flying: dict[Future[Any], _Task] = {}
        self._landed: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._bytes = 0
        self._given_up_in_a_row = 0
        self._threads: dict[str, int] = client.nthreads()
        self._polled = self._staffed = time.monotonic()

    def results(self) -> Iterator[tuple[Job, Graded]]:
        while self._waiting or self._flying:
            self._count_workers()
            if self._waiting and self._has_room():
                graded = self._send(self._waiting.popleft())
            else:
                graded = self._receive()
            if graded:
                yield graded

    def _count_workers(self) -> None:
        if (now := time.monotonic()) - self._polled < _POLL_SECONDS:
            return
        self._polled, self._threads = now, self._client.nthreads()
        if self._threads:
            self._staffed = now
        elif now - self._staffed > WORKERLESS_SECONDS:
            raise _stopped(f"the cluster has had no worker for {WORKERLESS_SECONDS:g} seconds")

    def _has_room(self) -> bool:
        # An autoscaling cluster starts its first worker only when it has a task.
        most = JOBS_PER_THREAD * max(sum(self._threads.values()), 1)
        return len(self._flying) < most and self._bytes < BYTES_IN_FLIGHT

    def _send(self, task: _Task) -> tuple[Job, Graded] | None:
        """Returns a result only for work that cannot be sent."""
        job, assignment = task.job, self._assignments[task.job.assignment]
        try:
            refuse_oversized(job.files)
            packed = pack_job(job)
        except Unreadable as error:
            return job, ungraded(assignment, unreadable_verdict(str(error)), Concern.UNREADABLE)
        except OSError as error:
            return job, after_fault(assignment, error)
        others = list(self._threads.keys() - task.failed_on) if task.failed_on else []
        placement: Any = {"workers": others, "allow_other_workers": True} if others else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(
                grade_on_worker, self._run, packed, pure=False, **placement
            )
        self._flying[future], task.size = task, len(packed)
        self._bytes += task.size
        future.add_done_callback(self._landed.put)
        return None

    def _receive(self) -> tuple[Job, Graded] | None:
        try:
            future = self._landed.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        task = self._flying.pop(future)
        self._bytes -= task.size
        try:
            # Dask itself reruns a task whose worker dies, even after it has finished.
            worker, reply = future.result(timeout=WORKERLESS_SECONDS)
        except (KilledWorker, CancelledError, TimeoutError):
            worker, reply = "", GraderFault("the workers that took it were lost")
        finally:
            future.release()
        if isinstance(reply, GraderFault):
            return self._retry(task, worker, reply)
        if not isinstance(reply, Graded):
            raise _unfit(worker, reply)
        self._given_up_in_a_row = 0
        return task.job, reply

    def _retry(self, task: _Task, worker: str, fault: GraderFault) -> tuple[Job, Graded] | None:
        task.failed_on.append(worker)
        if len(task.failed_on) < _TRIES:
            self._waiting.appendleft(task)
            return None
        self._given_up_in_a_row += 1
        if self._given_up_in_a_row > _TRIES:
            raise _stopped(f"{worker} {fault}".strip())
        return task.job, after_fault(self._assignments[task.job.assignment], fault)


def _unfit(worker: str, error: BaseException) -> PolygradeError:
    return PolygradeError(f"The worker at {worker} cannot grade. {error}")


def _stopped(cause: str) -> GraderFault:
    return GraderFault(f"Grading stopped, and the same command will carry on from here: {cause}.")
