"""Read a request within limits, or turn it down with a reason."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator
from typing import TypeVar

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

BODY_SECONDS = 10


class Refusal(Exception):
    """A request that is turned down, with a reason that its sender can act on."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Message(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request. It may hold its declared fields and nothing else."""


AnyMessage = TypeVar("AnyMessage", bound=Message)


def is_secret(sent: str, secret: str) -> bool:
    return sent.isascii() and secrets.compare_digest(sent, secret)


@contextlib.asynccontextmanager
async def reading(most_bytes: int, seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"A request may hold {most_bytes:,} bytes at most.") from None
    except (TimeoutError, ConnectionError):
        raise Refusal(408, "The request did not arrive in time.") from None
    except (HttpProcessingError, web.RequestPayloadError):
        raise Refusal(400, "This request is damaged or cut short.") from None
    except (msgspec.DecodeError, ValueError, LookupError) as error:
        raise Refusal(400, f"This request cannot be read: {error}.") from None


async def read(request: web.Request, kind: type[AnyMessage]) -> AnyMessage:
    # A page on another site cannot send this type without a consent that we never give.
    if request.content_type != "application/json":
        raise Refusal(415, "Only application/json is read here.")
    async with reading(request.client_max_size, BODY_SECONDS):
        return msgspec.json.decode(await request.read(), type=kind)
