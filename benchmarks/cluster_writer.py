"""The writer's CPU per student: python -m benchmarks.cluster_writer SCHEDULER [STUDENTS].

A small class is graded on the cluster, which gives the cost of sending and receiving. Its results
are then replayed for a large class, which gives the cost of all else that the writer does.
"""

import contextlib
import itertools
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from distributed import Client
from msgspec.structs import replace

from polygrade import files
from polygrade.authoring.scaffold import lay_out_course
from polygrade.course import Course
from polygrade.grading import batch
from polygrade.grading.cluster import ClusterRunner
from polygrade.grading.cluster_helper import pack_job
from polygrade.grading.jobs import Graded, Job, Request
from polygrade.master import Master
from polygrade.masters.load import load_master
from polygrade.publish import refresh
from polygrade.run.settings import Sandbox
from samples.__main__ import LEVEL, write_class

_ROUNDS = 5
_STAGES = {
    "plan": (batch, "plan_jobs"),
    "record": (batch, "_record"),
    "settle": (refresh, "settle"),
    "feedback": (refresh, "refresh_feedback"),
}


class Replay:
    sandbox = Sandbox.LANDLOCK

    def __init__(self, results: list[Graded]) -> None:
        self._results = results

    def grade(self, masters: dict[str, Master], jobs: list[Job]) -> Iterator[Graded]:
        for job, graded in zip(jobs, itertools.cycle(self._results)):
            yield Graded(replace(graded.result, student=job.student), graded.notebooks)

    def close(self) -> None:
        """It holds nothing."""


def on_the_cluster(course: Course, address: str, jobs: list[Job]) -> list[Graded]:
    masters = {LEVEL: load_master(course, LEVEL)}
    with (
        Client(address) as observer,
        contextlib.closing(ClusterRunner(course, Sandbox.LANDLOCK, address)) as runner,
    ):
        graded = runner.grade(masters, jobs)
        results = [next(graded)]  # by now the course is shipped and a worker is warm
        ours, schedulers = time.process_time(), observer.run_on_scheduler(time.process_time)
        results += graded
        show("send and receive", (time.process_time() - ours) / len(results[1:]))
        schedulers = observer.run_on_scheduler(time.process_time) - schedulers
        show("(the scheduler)", schedulers / len(results[1:]))
    sent = sum(len(pack_job(job)) for job in jobs)
    received = sum(len(content) for graded in results for content in graded.notebooks.values())
    print(f"notebooks: {sent // len(jobs) // 1000} kB out, {received // len(jobs) // 1000} kB back")
    return results


def replayed(course: Course, results: list[Graded], students: int) -> None:
    spent: Counter[str] = Counter()

    def metered(stage: str, function: Any) -> Any:
        def call(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            spent[stage] += time.process_time() - start  # type: ignore[assignment]
            return result

        return call

    with contextlib.ExitStack() as patches:
        for stage, (module, name) in _STAGES.items():
            wrapper = metered(stage, getattr(module, name))
            patches.enter_context(mock.patch.object(module, name, wrapper))
        whole = metered("all but Dask", batch.grade_class)
        summary = whole(course, Request(assignment=LEVEL), Replay(results), lambda items, _: items)
    assert summary.graded == len(summary.standings) == students
    for stage, seconds in spent.items():
        show(stage, seconds / students)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def show(stage: str, seconds: float) -> None:
    print(f"{stage:<18}{1000 * seconds:6.2f} ms")


def main(address: str, students: str = "2000") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        lay_out_course(Path(scratch, "course"))
        course = Course.load(Path(scratch, "course"))
        write_class(course, Path(scratch, "class"))
        work = [files.regular_files(folder) for folder in sorted(Path(scratch).glob("class/*"))]
        jobs = [Job(f"synthetic-{n}", LEVEL, each) for n, each in enumerate(work * _ROUNDS)]
        results = on_the_cluster(course, address, jobs)
        for number, each in zip(range(int(students)), itertools.cycle(work)):
            files.copy_files(each, course.submitted / f"synthetic-{number}" / LEVEL)
        replayed(course, results, int(students))


if __name__ == "__main__":
    main(*sys.argv[1:])
