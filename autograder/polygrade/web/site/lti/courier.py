"""Carry the outbox to the platforms, for as long as the site runs."""

import asyncio
import logging
import time
from functools import partial

from msgspec.structs import replace

from polygrade.model.errors import PolygradeError
from polygrade.platforms.lti.errors import Outage, ServiceFailure
from polygrade.platforms.lti.grade_service import READ_RESULTS, GradeService, Points
from polygrade.platforms.lti.registration import Registration
from polygrade.web.plumbing.waiting import ends_within
from polygrade.web.site.clerk import GradebookBusy
from polygrade.web.site.lti.outbox import final_grades, queue
from polygrade.web.site.lti.records import Delivery, Passage, agrees
from polygrade.web.site.lti.store import LtiStore
from polygrade.web.site.state import CourseSite

LOOK_SECONDS = 2  # the command line gives no notice of a change
REPLAN_SECONDS = 300  # nor does an extension that runs out
COMPARE_SECONDS = 3600
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 3600
_BATCH = 20  # between two looks at the marks
_SHARE_OF_THE_CLERK = 0.05
_NOT_SHOWN = (
    "The platform accepted the grade but does not show it. "
    "If it is overridden or locked there, lift that."
)


def pause_after(failures: int) -> float:
    return min(FIRST_PAUSE_SECONDS << min(failures - 1, 20), LONGEST_PAUSE_SECONDS)


class Courier:
    def __init__(self, site: CourseSite, store: LtiStore, service: GradeService) -> None:
        self._site, self._store, self._service = site, store, service
        self._woken = asyncio.Event()
        self._planned_for: int | None = None  # the clerk's count of changes
        self._may_plan = self._must_plan = self._must_compare = 0.0
        self._is_working = False
        self._is_outdated = False  # the outbox may hold grades that must not go
        # Causes by link. Nothing is sent for one whose marks cannot be read.
        self.unplanned: dict[str, str] = {}
        self.uncompared: dict[str, str] = {}

    def notice_change(self) -> None:
        """Of a link, or of who is in a course."""
        self._planned_for = None
        self._woken.set()

    def hurry(self) -> None:
        """Try all that failed again, and look for grades that were changed on the platform."""
        outbox = self._store.outbox
        outbox.save({key: replace(one, next_try=0) for key, one in outbox.items() if one.next_try})
        self._is_outdated, self._must_compare = True, 0
        self.notice_change()

    @property
    def is_busy(self) -> bool:
        has_news = self._planned_for != self._site.clerk.changes or not self._must_compare
        return bool(self._store.live_links()) and (
            has_news or self._is_working or bool(self._due())
        )

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                if await self._round():
                    continue
            except GradebookBusy:
                pass
            except Exception:  # a full disk, say; the outbox still holds what is owed
                logging.getLogger(__name__).exception("polygrade: grades were not sent")
                await asyncio.sleep(60)
            finally:
                self._is_working = False
            await ends_within(LOOK_SECONDS, self._woken.wait())

    async def _round(self) -> bool:
        """Whether there may be more to send at once."""
        if not self._store.live_links():
            return False
        await self._site.clerk.do(lambda desk: None)
        self._is_working = True
        is_stale = self._planned_for != self._site.clerk.changes
        if self._is_outdated or time.monotonic() > (
            self._may_plan if is_stale else self._must_plan
        ):
            await self._plan()
        if time.monotonic() > self._must_compare:
            self._must_compare = time.monotonic() + COMPARE_SECONDS
            for link in self._store.live_links():
                await self._compare(link)
        batch = self._due()[:_BATCH]
        for key in batch:
            if await self._was_withdrawn(self._store.outbox[key]) or self._is_outdated:
                self._is_outdated = True
                return False
            await self._attempt(key)
        return bool(batch)

    async def _plan(self) -> None:
        site, store, began = self._site, self._store, time.monotonic()
        self._planned_for, self._must_plan, self._is_outdated = site.clerk.changes, 0, False
        for key, link in store.live_links().items():
            grades, name = {}, link.assignment
            try:
                if name and link.column:
                    task = partial(final_grades, name=name, students=site.accounts.students())
                    grades = await site.clerk.do(task)
            except PolygradeError as error:
                self.unplanned[key] = str(error)
                continue
            self.unplanned.pop(key, None)
            if store.links[key].assignment == name:
                queue(store, key, grades)
        # In a large class, a rush of hand-ins must not wait for this again and again.
        self._may_plan = began + min((time.monotonic() - began) / _SHARE_OF_THE_CLERK, 30)
        self._must_plan = began + REPLAN_SECONDS

    def _due(self) -> list[str]:
        links, at = self._store.live_links().keys() - self.unplanned.keys(), time.time()
        return [
            key
            for key, one in self._store.outbox.items()
            if one.passage is Passage.DUE and one.next_try <= at and one.link in links
        ]

    async def _was_withdrawn(self, one: Delivery) -> bool:
        """A large class takes minutes to send, and the instructor may stop it half way."""
        name = self._store.links[one.link].assignment or ""
        return bool(one.wanted) and not (await self._site.clerk.calendar(name)).rules.released

    async def _attempt(self, key: str) -> None:
        outbox = self._store.outbox
        platform = self._platform(outbox[key].link)
        if platform is None or outbox[key].next_try > time.time():
            return
        try:
            await self._deliver(key, platform)
        except ServiceFailure as failure:
            column = (k for k in self._due() if outbox[k].link == outbox[key].link)
            failed = column if isinstance(failure, Outage) else [key]
            outbox.save({k: _postponed(outbox[k], str(failure)) for k in failed})

    async def _deliver(self, key: str, platform: Registration) -> None:
        outbox = self._store.outbox
        one = outbox[key]
        if can_read := self._can_read(one.link):
            shown = await self._shown(platform, one)
            if not one.may_replace(shown):
                return self._settle(key, Passage.CHANGED, shown)
            if one.tried and agrees(shown, one.tried):
                if one.tried == one.wanted:
                    return self._settle(key, Passage.ARRIVED, shown)
                outbox.change(key, sent=one.tried)
        elif one.sent and one.sent == one.tried == one.wanted:
            return self._settle(key, Passage.ARRIVED, None)
        elif one.sent and not one.overwrites:
            return self._settle(key, Passage.CHANGED, None)
        outbox.change(key, tried=one.wanted or one.tried)
        await self._service.send(
            platform, one.column, one.subject, one.wanted, one.handed_in, is_first=not one.sent
        )
        shown = await self._shown(platform, one) if can_read else None
        if can_read and not agrees(shown, one.wanted):
            raise ServiceFailure(_NOT_SHOWN)
        self._settle(key, Passage.ARRIVED, shown)

    def _settle(self, key: str, passage: Passage, shown: Points | None) -> None:
        one = self._store.outbox[key]
        sent = one.wanted if passage is Passage.ARRIVED else one.sent
        settled = replace(
            one, passage=passage, sent=sent, shown=shown, overwrites=False, failures=0, cause=""
        )
        is_cleared = passage is Passage.ARRIVED and not one.wanted
        self._store.outbox.save({key: None if is_cleared else settled})

    async def _compare(self, link: str) -> None:
        outbox, platform = self._store.outbox, self._platform(link)
        column = self._store.links[link].column
        is_used = any(
            one.link == link and one.passage is not Passage.DUE for one in outbox.values()
        )
        self.uncompared.pop(link, None)
        if not (platform and column and is_used and self._can_read(link)):
            return
        try:
            results = await self._service.results(platform, column)
        except ServiceFailure as failure:
            self.uncompared[link] = str(failure)
            return
        outbox.save(
            {
                key: _compared(one, results.get(one.subject))
                for key, one in outbox.items()
                if (one.link, one.column) == (link, column) and one.passage is not Passage.DUE
            }
        )

    async def _shown(self, platform: Registration, one: Delivery) -> Points | None:
        return (await self._service.results(platform, one.column, one.subject)).get(one.subject)

    def _platform(self, link: str) -> Registration | None:
        return self._store.platform_of(self._store.links[link].course)

    def _can_read(self, link: str) -> bool:
        return READ_RESULTS in self._store.links[link].grades.scope


def _postponed(one: Delivery, cause: str) -> Delivery:
    failures = one.failures + 1
    return replace(
        one, failures=failures, cause=cause, next_try=time.time() + pause_after(failures)
    )


def _compared(one: Delivery, shown: Points | None) -> Delivery | None:
    if not one.wanted:
        return replace(one, shown=shown, passage=Passage.WITHDRAWN) if shown else None
    if agrees(shown, one.wanted) and one.sent == one.wanted:
        return replace(one, shown=shown, passage=Passage.ARRIVED)
    return replace(
        one, shown=shown, passage=Passage.DUE if one.may_replace(shown) else Passage.CHANGED
    )
