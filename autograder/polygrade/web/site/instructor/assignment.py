"""One assignment: its class, its rules, and the release of its marks."""

import statistics
from collections.abc import Callable
from zoneinfo import available_timezones

from aiohttp import web
from msgspec.structs import replace

from polygrade.gradebook.book import now
from polygrade.gradebook.deadlines import set_closed
from polygrade.gradebook.rules import load_rules, save_rules
from polygrade.model.standing import Standing
from polygrade.reports.attention import TITLES, attention
from polygrade.web.site.access import allow, form
from polygrade.web.site.accounts import Role
from polygrade.web.site.desk import Desk
from polygrade.web.site.instructor.rules_form import fields_of, save_fields
from polygrade.web.site.pages import assignment_name, go_to, page
from polygrade.web.site.progress import AssignmentProgress, progress_of
from polygrade.web.site.releases import under_another_id
from polygrade.web.site.state import SITE
from polygrade.workflow.dates import assignment_row
from polygrade.workflow.results import outdated

routes = web.RouteTableDef()
_ZONES = sorted(available_timezones())


@routes.get("/assignments/{assignment}")
@allow(Role.INSTRUCTOR)
async def overview(request: web.Request) -> web.Response:
    site, name = request.app[SITE], await assignment_name(request)
    machine = await site.queue.graders.machine(site.library.latest)

    def read(desk: Desk) -> tuple[AssignmentProgress, dict[str, Standing], int]:
        progress, standings, behind = progress_of(desk, name), dict(desk.standings(name)), 0
        if (assignment := desk.material.assignment(name)) and not progress.calendar.is_closed:
            attempts = [standing.attempt for standing in standings.values()]
            behind = len(outdated(desk.book, assignment, machine, attempts))
        return progress, standings, behind

    progress, standings, behind = await site.clerk.do(read)
    enrolled = {a.student: a for a in site.accounts.students() if not a.is_revoked}
    elsewhere = [s for s, a in enrolled.items() if under_another_id(standings.get, a)]
    for student in {*elsewhere} - standings.keys():  # they are listed under the download's id
        del enrolled[student]
    receipts, looks = site.receipts.by_student(name), dict[str, list[str]]()
    for kind, entries in attention([*standings.values()]).items():
        for standing, _ in entries:
            looks.setdefault(standing.student, []).append(TITLES[kind])
    totals = [s.total for s in standings.values() if s.total is not None]
    return await page(
        request,
        "assignment.html",
        name=name,
        progress=progress,
        calendar=progress.calendar,
        now=now(),
        students=sorted({*standings, *enrolled, *receipts}),
        standings=standings,
        enrolled=enrolled,
        missing=len(enrolled.keys() - standings.keys() - receipts.keys()),
        receipts=receipts,
        queued=sum(receipt.is_waiting for theirs in receipts.values() for receipt in theirs),
        looks=looks,
        outdated=behind,
        median=statistics.median(totals) if totals else None,
        appeals=sum(appeal.assignment == name for appeal in site.appeals.unanswered()),
        trouble=site.library.latest.catalogue.errors.get(name) or site.queue.troubles.get(name),
        fields=fields_of(progress.calendar),
        zones=_ZONES,
    )


@routes.post("/assignments/{assignment}/rules")
@allow(Role.INSTRUCTOR)
async def change_rules(request: web.Request) -> web.Response:
    fields = await form(request)
    return await _change(
        request, lambda desk, name: save_fields(desk.book, name, fields), "The rules are saved."
    )


@routes.post("/assignments/{assignment}/release")
@allow(Role.INSTRUCTOR)
async def release(request: web.Request) -> web.Response:
    def change(desk: Desk, name: str) -> None:
        rules = load_rules(desk.book, name)
        save_rules(desk.book, name, replace(rules, is_listed=True, opens=None, released=now()))

    notice = "Marks are released. Any that you change from now on show at once."
    return await _change(request, change, notice)


@routes.post("/assignments/{assignment}/withdraw")
@allow(Role.INSTRUCTOR)
async def withdraw(request: web.Request) -> web.Response:
    def change(desk: Desk, name: str) -> None:
        save_rules(desk.book, name, replace(load_rules(desk.book, name), released=None))
        set_closed(desk.book, name, True)

    notice = (
        "The release is withdrawn. The assignment is closed, since students may have seen their "
        "feedback. Reopen it to take work again."
    )
    return await _change(request, change, notice)


@routes.post("/assignments/{assignment}/close")
@allow(Role.INSTRUCTOR)
async def close(request: web.Request) -> web.Response:
    is_closed = "reopen" not in await form(request)
    notice = (
        "Its attempts and automatic marks stay as they are." if is_closed else "It is reopened."
    )
    return await _change(request, lambda desk, name: set_closed(desk.book, name, is_closed), notice)


async def _change(
    request: web.Request, change: Callable[[Desk, str], None], notice: str
) -> web.Response:
    site, name = request.app[SITE], await assignment_name(request)

    def apply(desk: Desk) -> None:
        assignment_row(desk.book, name)
        change(desk, name)
        desk.refresh_terms(name)

    await site.clerk.do(apply)
    await site.queue.reconsider(name)
    return await go_to(request, "assignments", name, notice=notice)
