"""What every route shares: the open room, reading a request and writing a reply."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import jinja2
import msgspec
import segno
from aiohttp import web
from markupsafe import Markup

from polycheck.views import inline_html
from polygrade.web.workshop import limits
from polygrade.web.workshop.programme import Programme, RoomExercise
from polygrade.web.workshop.store import Store

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("polygrade.web.workshop"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["with_code"] = lambda text: Markup(inline_html(text))


@dataclass(frozen=True)
class Site:
    store: Store
    programme: Programme
    url: str
    clock: Callable[[], float] = time.time

    @property
    def address(self) -> str:
        """The one address that participants need."""
        return f"{self.url}/{self.store.code}"

    @cached_property
    def qr(self) -> segno.QRCode:
        return segno.make_qr(self.address)


SITE = web.AppKey("site", Site)


class Refusal(Exception):
    """A request that the room turns down, with a reason that a participant can act on."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class NoSeat(Refusal):
    """The sender is not in this room, so their kernel should stop reporting and say why."""


class Message(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request. It may hold its declared fields and nothing else."""


AnyMessage = TypeVar("AnyMessage", bound=Message)


async def read(request: web.Request, kind: type[AnyMessage]) -> AnyMessage:
    # A page on another site cannot send this type without a consent that we never give.
    if request.content_type != "application/json":
        raise Refusal(415, "The room reads only application/json.")
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            return msgspec.json.decode(await request.read(), type=kind)
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"A request may hold {limits.BODY_BYTES:,} bytes at most.") from None
    except (TimeoutError, ConnectionError):
        raise Refusal(408, "The request did not arrive in time.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refusal(400, f"The room cannot read this request: {error}.") from None


def find_exercise(site: Site, name: str) -> RoomExercise:
    if name not in site.programme.exercises:
        raise Refusal(404, f"This workshop has no exercise named {name!r}.")
    return site.programme.exercises[name]


def reply(**fields: object) -> web.Response:
    return web.json_response({"room": fields})


def page(request: web.Request, template: str, **values: object) -> web.Response:
    # Relative links keep the pages working behind a proxy that adds a path.
    root = "../" * (request.rel_url.raw_path.count("/") - 1)
    text = _TEMPLATES.get_template(template).render(root=root, **values)
    response = web.Response(text=text, content_type="text/html")
    response.enable_compression()
    return response
