"""Grade each hand-in that has a receipt, and enter it in the gradebook, however long that takes."""

import asyncio
import contextlib
import logging
import time
from dataclasses import replace
from functools import partial

from polygrade.model.errors import PolygradeError
from polygrade.runners.jobs import Job
from polygrade.system import files
from polygrade.web.plumbing.waiting import ends_within
from polygrade.web.site.choosing import as_graded, grader_of, reconsidered
from polygrade.web.site.clerk import Clerk, GradebookBusy
from polygrade.web.site.entering import MarkedHandIn, enter_hand_in
from polygrade.web.site.graders import Graders
from polygrade.web.site.material import Library
from polygrade.web.site.receipts import Receipt, Receipts, Shelf
from polygrade.web.site.turns import SLOW_SECONDS, Turns

_RETRY_SECONDS = 5.0


class MarkingQueue:
    def __init__(
        self, library: Library, clerk: Clerk, receipts: Receipts, shelf: Shelf, graders: Graders
    ) -> None:
        self._library, self._clerk, self._receipts, self._shelf = library, clerk, receipts, shelf
        self.graders = graders
        self.troubles: dict[str, str] = {}  # by assignment, why its hand-ins cannot be graded
        self._waiting = {receipt.serial: receipt for receipt in receipts.waiting()}
        self._done: dict[int, asyncio.Event] = {s: asyncio.Event() for s in self._waiting}
        self._turns, self._entering = Turns(), asyncio.Lock()
        self._wake = asyncio.Event()
        self._unseen_draw = 0
        self._failed: set[int] = set()

    def draw_for(self, serial: int) -> int:
        """Hand-ins share hidden inputs until someone could have seen feedback on them."""
        self._unseen_draw = self._unseen_draw or -serial
        return self._unseen_draw

    def add(self, receipt: Receipt) -> None:
        if receipt.serial not in self._done:
            self._waiting[receipt.serial], self._done[receipt.serial] = receipt, asyncio.Event()
            self._wake.set()

    def forgive_faults(self) -> None:
        """Someone has changed something, so what the grader failed on may be tried once more."""
        self._failed.clear()

    async def wait_for(self, receipt: Receipt) -> None:
        if done := self._done.get(receipt.serial):
            await done.wait()

    async def reconsider(self, name: str) -> None:
        """Which attempts count, after the rules, the dates or the marks have changed."""
        material = await self._library.current()
        machine = await self.graders.machine(material)
        async with self._entering:
            receipts = self._receipts.by_student(name)
            if receipts and (assignment := material.assignment(name)):
                task = partial(reconsidered, assignment, machine, receipts, frozenset(self._failed))
                self._save(*await self._clerk.do(task))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as jobs:
            while True:
                self._wake.clear()
                waiting, width = self._waiting.values(), self.graders.width
                if receipt := self._turns.next(waiting, width, time.monotonic()):
                    jobs.create_task(self._see_through(self._waiting.pop(receipt.serial)))
                    continue
                await ends_within(SLOW_SECONDS / 4 if self._waiting else None, self._wake.wait())

    async def _see_through(self, receipt: Receipt) -> None:
        try:
            marked = await self._grade(receipt)
            while True:
                with contextlib.suppress(GradebookBusy):
                    await self._record(marked)
                    break
        except Exception as error:  # whatever it is, the hand-in is kept and tried again
            trouble = str(error) if isinstance(error, PolygradeError | OSError) else repr(error)
            if self.troubles.get(receipt.assignment) != trouble:
                logging.error("polygrade: %s cannot be graded: %s", receipt.assignment, trouble)
            self.troubles[receipt.assignment] = trouble
            await asyncio.sleep(_RETRY_SECONDS)
            self._waiting[receipt.serial] = receipt
            self._wake.set()

    async def _grade(self, receipt: Receipt) -> MarkedHandIn:
        try:
            material, name = await self._library.current(), receipt.assignment
            if not (assignment := material.assignment(name)):
                gone = PolygradeError(f"{material.course.source} no longer has {name}.")
                raise material.catalogue.errors.get(name, gone)
            window = (await self._clerk.calendar(name)).window(receipt.student, receipt.name)
            grader = grader_of(assignment, machine := await self.graders.machine(material))
            receipt, is_again = replace(receipt, is_waiting=False), receipt.reach is not None
            is_current = receipt.grader == grader and not receipt.has_fault
            is_current = is_current or receipt.serial in self._failed
            if is_again and (window.is_closed or is_current):
                graded = self._shelf.result(receipt.code)
                return MarkedHandIn(receipt, graded, assignment, machine, is_again)
            handed_in = files.regular_files(self._shelf.work(receipt.code))
            seed = material.course.seed(receipt.draw)
            job = Job(receipt.student, name, handed_in, seed, window.known_as)
            graded = await self.graders.grade(material, job)
            if graded.scorecard.has_fault:
                self._failed.add(receipt.serial)
            receipt = as_graded(receipt, graded.scorecard, grader)
            return MarkedHandIn(receipt, graded, assignment, machine, is_again)
        finally:
            self._turns.end(receipt.student, time.monotonic())
            self._wake.set()

    async def _record(self, marked: MarkedHandIn) -> None:
        """The gradebook first: if the site is killed in between, entering it again adds nothing."""
        receipt, name = marked.receipt, marked.assignment.name
        async with self._entering:
            window = (await self._clerk.calendar(name)).window(receipt.student, receipt.name)
            known = self._receipts.of(name, window.team)
            theirs = [receipt if each.code == receipt.code else each for each in known]
            again = await self._clerk.do(partial(enter_hand_in, marked, theirs, self._shelf))
            if receipt.draw == self._unseen_draw:
                self._unseen_draw = 0
            self._save(receipt, *again)
        self.troubles.pop(name, None)
        self._done.pop(receipt.serial).set()

    def _save(self, *receipts: Receipt) -> None:
        self._receipts.update(*receipts)
        for receipt in receipts:
            if receipt.is_waiting:
                self.add(receipt)
