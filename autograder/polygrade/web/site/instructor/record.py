"""One student's marks, attempts and history in an assignment, and their extension."""

from datetime import datetime
from typing import Any

from aiohttp import web
from msgspec.structs import replace

from polygrade.gradebook.attempts import as_handed_in, attempts_of, folder_of
from polygrade.gradebook.book import now
from polygrade.gradebook.rules import load_rules, save_rules
from polygrade.gradebook.standings import history_of
from polygrade.model.attempt import Attempt
from polygrade.model.standing import Standing
from polygrade.system.terminal import counted
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.site.access import allow, form
from polygrade.web.site.accounts import Account, Role
from polygrade.web.site.desk import Desk
from polygrade.web.site.instructor.rules_form import days_in, extra_attempts_in
from polygrade.web.site.pages import (
    assignment_name,
    feedback_document,
    folder_download,
    go_to,
    page,
)
from polygrade.web.site.state import SITE
from polygrade.workflow.dates import extend
from polygrade.workflow.publish import autograded_folder

routes = web.RouteTableDef()


@routes.get("/assignments/{assignment}/students/{student}")
@allow(Role.INSTRUCTOR)
async def record(request: web.Request) -> web.Response:
    site, name = request.app[SITE], await assignment_name(request)
    person, standing = await _student(request, name)

    def read(desk: Desk) -> tuple[list[Attempt], list[Any]]:
        if not standing:
            return [], []
        attempts = attempts_of(desk.book, name, standing.attempt.student)
        return attempts, history_of(desk.book, standing)

    attempts, history = await site.clerk.do(read)
    window = (await site.clerk.calendar(name)).window(person.student, person.name)
    receipts = site.receipts.of(name, window.team)
    entered = {attempt.receipt for attempt in attempts}
    return await page(
        request,
        "record.html",
        name=name,
        student=person.student,
        who=person.who,
        standing=standing,
        window=window,
        attempts=as_handed_in(attempts),
        queued=[r for r in receipts if r.code not in entered],
        history=history,
        used=len(receipts),
        now=now(),
    )


@routes.get("/assignments/{assignment}/students/{student}/feedback/{notebook}")
@allow(Role.INSTRUCTOR)
async def feedback(request: web.Request) -> web.Response:
    standing = await _graded(request)
    notebooks = autograded_folder(request.app[SITE].course, standing)
    return await feedback_document(request, standing, notebooks)


@routes.get("/assignments/{assignment}/students/{student}/attempts/{number}")
@allow(Role.INSTRUCTOR)
async def attempt_files(request: web.Request) -> web.Response:
    site, standing = request.app[SITE], await _graded(request)
    name, stored = standing.assignment, standing.attempt.student
    for attempt in await site.clerk.read(lambda book: attempts_of(book, name, stored)):
        if str(attempt.number) == request.match_info["number"]:
            return await folder_download(folder_of(site.course, name, attempt), attempt.student)
    raise Refusal(404, "There is no such attempt.")


@routes.post("/assignments/{assignment}/students/{student}/extension")
@allow(Role.INSTRUCTOR)
async def grant_extension(request: web.Request) -> web.Response:
    site, name, fields = request.app[SITE], await assignment_name(request), await form(request)
    student = (await _student(request, name))[0].student
    days, until = days_in(fields.get("days", "")), fields.get("until") or None
    if (days is None) == (until is None):
        raise Refusal(400, "Give either a number of days or a date.")

    def change(desk: Desk) -> datetime:
        due = extend(desk.book, name, student, days, until)
        desk.refresh_terms(name, [student])
        return due

    due = await site.clerk.do(change)
    await site.queue.reconsider(name)
    notice = f"For this student it is now due {(await site.clerk.calendar(name)).policy.show(due)}."
    return await go_to(request, "assignments", name, "students", student, notice=notice)


@routes.post("/assignments/{assignment}/students/{student}/extra-attempts")
@allow(Role.INSTRUCTOR)
async def grant_attempts(request: web.Request) -> web.Response:
    site, name, fields = request.app[SITE], await assignment_name(request), await form(request)
    student, extra = (
        (await _student(request, name))[0].student,
        extra_attempts_in(fields.get("extra", "")),
    )

    def change(desk: Desk) -> None:
        rules = load_rules(desk.book, name)
        granted = rules.extra_attempts | {student: extra}
        save_rules(desk.book, name, replace(rules, extra_attempts=granted))
        desk.refresh_terms(name, [student])

    await site.clerk.do(change)
    await site.queue.reconsider(name)
    notice = f"This student has {counted(extra, 'attempt')} more than the class."
    return await go_to(request, "assignments", name, "students", student, notice=notice)


async def _student(request: web.Request, name: str) -> tuple[Standing | Account, Standing | None]:
    """The one whom the address names, and their marks."""
    site, student = request.app[SITE], request.match_info["student"]
    standing = await site.clerk.do(lambda desk: desk.standings(name).get(student))
    if not (known := standing or site.accounts.by_student(student)):
        raise Refusal(404, f"No student has the id {student[:100]!r}.")
    return known, standing


async def _graded(request: web.Request) -> Standing:
    if standing := (await _student(request, await assignment_name(request)))[1]:
        return standing
    raise Refusal(404, "This student has no graded work in this assignment.")
