"""The routes that the join code opens."""

import re
import secrets
import unicodedata
from typing import Annotated

import msgspec
from aiohttp import web

from polygrade.web.workshop import limits
from polygrade.web.workshop.programme import WORKBOOK
from polygrade.web.workshop.site import (
    SITE,
    Message,
    Refusal,
    Site,
    find_exercise,
    page,
    read,
    reply,
)
from polygrade.web.workshop.store import DONE, Person, Report

routes = web.RouteTableDef()


class Joining(Message):
    name: str


class Reports(Message):
    reports: Annotated[list[Report], msgspec.Meta(max_length=limits.REPORTS_PER_REQUEST)]


class Hand(Message):
    exercise: str | None = None


class SolutionWanted(Message):
    exercise: str


def key_of(request: web.Request) -> str:
    """The secret by which a participant is known, or an empty string."""
    match = re.fullmatch(r"Bearer ([0-9a-f]{64})", request.headers.get("Authorization", ""))
    return match[1] if match else ""


def _enter(request: web.Request) -> Site:
    site = request.app[SITE]
    typed = request.match_info["code"].lower().replace("-", "")
    if not (typed.isascii() and secrets.compare_digest(typed, site.store.code.replace("-", ""))):
        raise Refusal(404, "No room has this join code. Compare it with the one on the screen.")
    return site


def _sender(request: web.Request, site: Site) -> Person:
    if person := site.store.person(key_of(request)):
        return person
    raise Refusal(403, "You are not in this room. Run the polycheck.join line again.")


def _tidy(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    kinds = {unicodedata.category(character) for character in name}
    if len(name) > limits.NAME_CHARACTERS or "Cc" in kinds or kinds <= {"Cf", "Zs"}:
        raise Refusal(400, f"Choose a name of 1 to {limits.NAME_CHARACTERS} visible characters.")
    return name


@routes.get("/")
async def front_door(request: web.Request) -> web.Response:
    raise Refusal(404, "The address needs its join code. Type all of it, as on the screen.")


@routes.get("/{code}")
@routes.get("/{code}/")
async def welcome(request: web.Request) -> web.Response:
    site = _enter(request)
    return page(request, "welcome.html", site=site, workbook=WORKBOOK, limits=limits)


@routes.get("/{code}/{file}")
async def download(request: web.Request) -> web.Response:
    downloads, name = _enter(request).programme.downloads, request.match_info["file"]
    if name not in downloads:
        raise Refusal(404, "This workshop has no such file.")
    return web.Response(body=downloads[name], headers={"Content-Disposition": "attachment"})


@routes.post("/{code}/join")
async def join(request: web.Request) -> web.Response:
    store = _enter(request).store
    name = _tidy((await read(request, Joining)).name)
    if not (key := key_of(request)):
        raise Refusal(403, "Join from a notebook, with polycheck.join.")
    if person := store.person(key):
        return reply(name=person.name)
    if len(store.names()) >= limits.PARTICIPANTS:
        raise Refusal(403, f"The room is full: it holds {limits.PARTICIPANTS:,} people.")
    return reply(name=store.admit(key, name))


@routes.post("/{code}/leave")
async def leave(request: web.Request) -> web.Response:
    site = _enter(request)
    site.store.erase(_sender(request, site).id)
    return reply()


@routes.post("/{code}/reports")
async def receive_reports(request: web.Request) -> web.Response:
    site = _enter(request)
    message, known = await read(request, Reports), site.programme.exercises
    # Someone may be working on a level that this room does not cover; the rest still counts.
    reports = [
        Report(name, outcome, None if outcome in DONE or slip not in known[name].hints else slip)
        for name, outcome, slip in message.reports
        if name in known
    ]
    site.store.record(_sender(request, site).id, reports, site.clock())
    return reply(accepted=len(reports))


@routes.post("/{code}/help")
async def raise_hand(request: web.Request) -> web.Response:
    site = _enter(request)
    name = (await read(request, Hand)).exercise
    if name is not None:
        find_exercise(site, name)
    return reply(place=site.store.raise_hand(_sender(request, site).id, name, site.clock()))


@routes.post("/{code}/solution")
async def solution(request: web.Request) -> web.Response:
    site = _enter(request)
    exercise = find_exercise(site, (await read(request, SolutionWanted)).exercise)
    _sender(request, site)
    if exercise.solution is None:
        raise Refusal(404, f"The worked solution of {exercise.name} is in your notebook.")
    if exercise.name not in site.store.revealed():
        raise Refusal(403, f"The instructor has not revealed {exercise.name}.")
    return reply(markdown=exercise.solution)
