"""The routes that the join code opens."""

import re
import unicodedata
from typing import Annotated

import msgspec
from aiohttp import web

from polygrade.web.plumbing.requests import Message, Refusal, is_secret, read
from polygrade.web.workshop import limits
from polygrade.web.workshop.board import level_shown
from polygrade.web.workshop.programme import WORKBOOK
from polygrade.web.workshop.site import SITE, NoSeat, Site, find_exercise, page, reply
from polygrade.web.workshop.store import DONE, Person, Report

routes = web.RouteTableDef()


Key = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Joining(Message):
    """The sender's own key changes with their name and their folder. These keys do not."""

    name: str
    name_key: Key | None = None
    folder_key: Key | None = None
    former_key: Key | None = None


class Reports(Message):
    reports: Annotated[list[Report], msgspec.Meta(max_length=limits.REPORTS_PER_REQUEST)]


class Hand(Message):
    exercise: str | None = None
    by_hand: bool = True


class SolutionWanted(Message):
    exercise: str


def key_of(request: web.Request) -> str:
    """The secret by which a participant is known, or an empty string."""
    match = re.fullmatch(r"Bearer ([0-9a-f]{64})", request.headers.get("Authorization", ""))
    return match[1] if match else ""


def _enter(request: web.Request) -> Site:
    site = request.app[SITE]
    typed = request.match_info["code"].lower().replace("-", "")
    if not is_secret(typed, site.store.code.replace("-", "")):
        raise NoSeat(404, "No room has this join code. Compare it with the one on the screen.")
    return site


def _sender(request: web.Request, site: Site) -> Person:
    if person := site.store.person(key_of(request)):
        site.store.see(person, site.clock())
        return person
    removed = site.store.was_removed(key_of(request))
    cause = "The instructor removed you from the room" if removed else "You are not in this room"
    raise NoSeat(403, f"{cause}. To come back, run the polycheck.join line again.")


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
    site = _enter(request)
    store, message = site.store, await read(request, Joining)
    name = _tidy(message.name)
    if not (key := key_of(request)):
        raise Refusal(403, "Join from a notebook, with polycheck.join.")
    # The surest sign first: a folder alone may have passed to somebody else.
    keys = [
        each for each in (key, message.name_key, message.former_key, message.folder_key) if each
    ]
    known = next(filter(None, map(store.person, keys)), None)
    if not known and len(store.names()) >= limits.PARTICIPANTS:
        raise Refusal(403, f"The room is full: it holds {limits.PARTICIPANTS:,} people.")
    # A name mistyped in a second folder made a second entry, and now it is being corrected.
    double = store.person(message.former_key or "")
    if known and double and double.id != known.id:
        store.merge(double.id, known.id)
    removed = not known and any(map(store.was_removed, keys))
    person = store.admit(known, keys, name, site.clock())
    remark = "The instructor had removed your earlier entry." if removed else ""
    if known and known.name != person.name:
        remark = f"The board called you {known.name} until now, and your progress is kept."
    return reply(name=person.name, remark=remark, reports=store.reports_of(person.id))


@routes.post("/{code}/exercises")
async def list_exercises(request: web.Request) -> web.Response:
    """Lets a kernel work out what "G9" means, without sending what its user typed."""
    site = _enter(request)
    _sender(request, site)
    exercises = [(it.name, it.level, it.label) for it in site.programme.exercises.values()]
    return reply(exercises=exercises, level_shown=level_shown(site.store, site.programme).name)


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
    hand = await read(request, Hand)
    name = hand.exercise if hand.exercise in site.programme.exercises else None
    person = _sender(request, site)
    return reply(place=site.store.raise_hand(person.id, name, hand.by_hand, site.clock()))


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
