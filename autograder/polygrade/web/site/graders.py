"""The site's warm graders, which are replaced when the course's material changes."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from polygrade.model.errors import PolygradeError
from polygrade.model.marks import Graded
from polygrade.runners.jobs import Job, Pool
from polygrade.runners.local_pool import LocalPool
from polygrade.sandbox.settings import Sandbox
from polygrade.system.workers import cores
from polygrade.web.site.material import IDLE_FOR_EACH_SECOND, Material
from polygrade.workflow.results import machine_digest

_MOST_THREADS = 1_024  # each only waits for a process, and is started when it is needed


class _Machine(NamedTuple):
    material: Material
    digest: str
    fresh_until: float


class Graders:
    def __init__(self, sandbox: Sandbox, workers: int | None, scheduler: str | None) -> None:
        self.sandbox, self.workers, self.scheduler = sandbox, workers, scheduler
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._current: tuple[Material, Pool] | None = None
        self._machine: _Machine | None = None
        self._users: Counter[Pool] = Counter()
        self._opening, self._looking = asyncio.Lock(), asyncio.Lock()

    @property
    def width(self) -> int:
        return self._current[1].width if self._current else 1

    async def warm_up(self, material: Material, names: list[str]) -> None:
        """Raises PolygradeError if nothing can be graded here."""
        async with self._using(material) as pool:
            if isinstance(pool, LocalPool):
                await asyncio.wrap_future(self._threads.submit(pool.warm_up, names))

    async def grade(self, material: Material, job: Job) -> Graded:
        async with self._using(material) as pool:
            return await asyncio.wrap_future(self._threads.submit(pool.grade, job))

    async def machine(self, material: Material) -> str:
        """Shared data changes without the material. Very many files are looked at less often."""
        async with self._looking:
            known = self._machine
            if not known or known.material is not material or time.monotonic() > known.fresh_until:
                self._machine = found = await asyncio.to_thread(self._look, material)
                if known and known.digest != found.digest:
                    self._current = None  # a warm grader may hold what it read of the old data
                return found.digest
            return known.digest

    def close(self) -> None:
        for pool in self._users:
            pool.close()
        self._threads.shutdown(wait=False)

    @contextlib.asynccontextmanager
    async def _using(self, material: Material) -> AsyncIterator[Pool]:
        async with self._opening:
            if not self._current or self._current[0] is not material:
                self._current = await asyncio.wrap_future(
                    self._threads.submit(self._open, material)
                )
            pool = self._current[1]
            self._users[pool] += 1
        try:
            yield pool
        except PolygradeError:
            if self._current and self._current[1] is pool:
                self._current = None  # a cluster that comes back needs a new connection
            raise
        finally:
            self._users[pool] -= 1
            for old in [old for old, users in self._users.items() if not users]:
                if not self._current or old is not self._current[1]:
                    del self._users[old]
                    self._threads.submit(old.close)

    def _look(self, material: Material) -> _Machine:
        began, digest = time.thread_time(), machine_digest(material.course, self.sandbox)
        pause = IDLE_FOR_EACH_SECOND * (time.thread_time() - began)
        return _Machine(material, digest, time.monotonic() + pause)

    def _open(self, material: Material) -> tuple[Material, Pool]:
        assignments = material.catalogue.assignments
        if self.scheduler:
            from polygrade.runners.cluster_pool import ClusterPool

            return material, ClusterPool(self.sandbox, assignments, self.scheduler)
        return material, LocalPool(self.sandbox, assignments, self.workers or cores())
