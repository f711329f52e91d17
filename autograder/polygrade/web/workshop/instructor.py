"""The routes that the instructor's token opens."""

from typing import Annotated

import msgspec
from aiohttp import web

from polygrade.web.plumbing.requests import Message, Refusal, is_secret, read
from polygrade.web.workshop.board import read_board
from polygrade.web.workshop.site import SITE, Site, find_exercise, page, reply

routes = web.RouteTableDef()


class Reveal(Message):
    exercise: str
    shown: bool


class LevelChoice(Message):
    level: str | None


class Someone(Message):
    person: Annotated[int, msgspec.Meta(ge=0, lt=2**53)]


def _cookie(site: Site) -> str:
    # Cookies ignore ports, so two rooms on one machine need two names.
    return f"polygrade-{site.store.code}"


def is_instructor(request: web.Request) -> bool:
    site = request.app[SITE]
    token = request.query.get("token") or request.cookies.get(_cookie(site), "")
    return is_secret(token, site.store.token)


def _enter(request: web.Request) -> Site:
    if not is_instructor(request):
        raise Refusal(403, "This is for the instructor. Open the link that the command printed.")
    return request.app[SITE]


def _live_page(request: web.Request, site: Site, template: str, **values: object) -> web.Response:
    response = page(request, template, address=site.address, **values)
    # The page takes the token out of the address bar, which the whole room may be looking at.
    if "token" in request.query:
        secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(
            _cookie(site), site.store.token, httponly=True, samesite="Lax", secure=secure or None
        )
    return response


@routes.get("/board")
async def board(request: web.Request) -> web.Response:
    site = _enter(request)
    now, levels = site.clock(), site.programme.levels
    shown = read_board(site.store, site.programme, now)
    return _live_page(request, site, "board.html", board=shown, levels=levels, now=now)


@routes.get("/projector")
async def projector(request: web.Request) -> web.Response:
    site = _enter(request)
    overview = read_board(site.store, site.programme, site.clock()).overview
    qr = site.qr.svg_data_uri(light="white")
    return _live_page(request, site, "projector.html", room=overview, qr=qr)


@routes.post("/board/reveal")
async def reveal(request: web.Request) -> web.Response:
    site = _enter(request)
    message = await read(request, Reveal)
    if find_exercise(site, message.exercise).solution is None:
        raise Refusal(404, f"{message.exercise} has no worked solution to reveal.")
    site.store.reveal(message.exercise, message.shown)
    return reply()


@routes.post("/board/level")
async def choose_level(request: web.Request) -> web.Response:
    site = _enter(request)
    name = (await read(request, LevelChoice)).level
    if name not in [None, *(level.name for level in site.programme.levels)]:
        raise Refusal(404, f"This workshop has no level named {name!r}.")
    site.store.choose_level(name)
    return reply()


@routes.post("/board/helped")
async def helped(request: web.Request) -> web.Response:
    _enter(request).store.helped((await read(request, Someone)).person)
    return reply()


@routes.post("/board/remove")
async def remove(request: web.Request) -> web.Response:
    _enter(request).store.remove((await read(request, Someone)).person)
    return reply()
