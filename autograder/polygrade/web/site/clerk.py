"""All of the site's work on the gradebook. Between two calls, the command line may write."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from polygrade.gradebook.book import Book
from polygrade.gradebook.opening import Locked, connect, explaining_errors, only_writer
from polygrade.gradebook.rules import Calendar, Enrolment
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.site.desk import Desk
from polygrade.web.site.material import Library

Reply = TypeVar("Reply")
_PATIENCE_SECONDS = 5.0
_RETRY_SECONDS = 0.02
_SHARED_SECONDS = 0.05


class GradebookBusy(Refusal):
    def __init__(self) -> None:
        super().__init__(
            503, "The gradebook is in use by a run of the grader. Nothing was changed: try again."
        )


class Clerk:
    def __init__(self, library: Library, enrolment: Enrolment) -> None:
        self._library, self._enrolment = library, enrolment
        self._writing, self._reading = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._calendars: dict[tuple[str, int, int], asyncio.Future[Calendar]] = {}
        course = library.latest.course
        with explaining_errors(course), only_writer(course):
            self._desk = Desk(
                self._writing.submit(connect, course).result(), library.latest, enrolment
            )
            self._reader = self._reading.submit(connect, course).result()

    @property
    def changes(self) -> int:
        return self._desk.changes

    @property
    def outside_changes(self) -> int:
        return self._desk.outside_changes

    async def do(self, task: Callable[[Desk], Reply]) -> Reply:
        """As the only writer, in a transaction. Raises GradebookBusy after waiting a while."""
        await self._library.current()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        return await asyncio.wrap_future(self._writing.submit(self._do, task, deadline))

    async def calendar(self, assignment: str) -> Calendar:
        """It waits for no lock, so that a long run of the grader holds up no receipt."""
        key = assignment, self._desk.term_changes, self.outside_changes
        if not (shared := self._calendars.get(key)):  # in a rush, many ask at once
            shared = asyncio.ensure_future(
                self.read(lambda book: Calendar(book, assignment, self._enrolment))
            )
            forget = asyncio.get_running_loop().call_later
            shared.add_done_callback(lambda _: forget(_SHARED_SECONDS, self._calendars.pop, key))
            self._calendars[key] = shared
        return await asyncio.shield(shared)

    async def read(self, task: Callable[[Book], Reply]) -> Reply:
        return await asyncio.wrap_future(self._reading.submit(self._read, task))

    def close(self) -> None:
        for thread, book in ((self._writing, self._desk.book), (self._reading, self._reader)):
            thread.submit(book.close)
            thread.shutdown()

    def _do(self, task: Callable[[Desk], Reply], deadline: float) -> Reply:
        desk, course = self._desk, self._library.latest.course
        while True:
            try:
                with explaining_errors(course), only_writer(course, may_wait=False):
                    try:
                        desk.catch_up(self._library.latest)
                        reply = task(desk)
                        desk.book.commit()
                        return reply
                    finally:
                        desk.book.session.rollback()
            except Locked:
                if time.monotonic() > deadline:
                    raise GradebookBusy from None
                time.sleep(_RETRY_SECONDS)

    def _read(self, task: Callable[[Book], Reply]) -> Reply:
        self._reader.course = self._library.latest.course
        with explaining_errors(self._reader.course):
            try:
                return task(self._reader)
            finally:
                self._reader.session.rollback()
