"""Who is asking, and whether they may. A route that names no audience is open to nobody."""

import secrets
from collections.abc import Callable
from typing import Any, TypeVar

import aiohttp_session
from aiohttp import web

from polygrade.web.plumbing.requests import BODY_SECONDS, Refusal, is_secret, reading
from polygrade.web.site.accounts import Account, Role
from polygrade.web.site.state import SITE

AnyHandler = TypeVar("AnyHandler", bound=Callable[..., Any])
STAFF = (Role.MARKER, Role.INSTRUCTOR)
ACCOUNT = web.RequestKey("account", Account)
CSRF = web.RequestKey("csrf", str)
_SIGN_IN = "You are not signed in. Open your personal link, or the assignment on your platform."


def allow(*roles: Role) -> Callable[[AnyHandler], AnyHandler]:
    """For those who are signed in with one of these roles. A POST needs the page's token."""

    def declare(handler: AnyHandler) -> AnyHandler:
        vars(handler)["roles"] = roles
        return handler

    return declare


def public(handler: AnyHandler) -> AnyHandler:
    """For a route that needs no session, since it checks a secret of its own or shows none."""
    vars(handler)["is_public"] = True
    return handler


def me(request: web.Request) -> Account:
    return request[ACCOUNT]


async def sign_in(request: web.Request, account: Account) -> None:
    if account.is_revoked:
        raise Refusal(403, "Your access to this site has been withdrawn. Ask your instructor.")
    # Pages that are open in other tabs keep working, unless they are someone else's.
    csrf = request[CSRF] if request.get(ACCOUNT) == account else secrets.token_hex(16)
    session = await aiohttp_session.new_session(request)
    session.update(account=account.key, token=account.token, csrf=csrf)
    request[ACCOUNT], request[CSRF] = account, csrf


async def sign_out(request: web.Request) -> None:
    (await aiohttp_session.get_session(request)).invalidate()
    del request[ACCOUNT]


async def recognise(request: web.Request) -> None:
    session = await aiohttp_session.get_session(request)
    account = request.app[SITE].accounts.by_key(session.get("account", 0))
    if account and not account.is_revoked and account.token == session["token"]:
        request[ACCOUNT], request[CSRF] = account, session["csrf"]


def is_static(request: web.Request) -> bool:
    return isinstance(request.match_info.route.resource, web.StaticResource)


async def admit(request: web.Request) -> None:
    handler = request.match_info.handler
    is_public = is_static(request) or getattr(handler, "is_public", False)
    if is_public or request.match_info.http_exception:
        return
    if ACCOUNT not in request:
        raise Refusal(403, _SIGN_IN)
    if me(request).role not in getattr(handler, "roles", ()):
        raise Refusal(403, f"This page is not for you: you are signed in as {me(request).who}.")
    if request.method not in ("GET", "HEAD"):
        # An upload has it in its address, so that nothing is read before it is checked.
        sent = request.headers.get("X-CSRF-Token") or request.query.get("csrf")
        sent = sent or (await form(request)).get("csrf", "")
        if not is_secret(sent, request[CSRF]):
            raise Refusal(403, "This page is from an earlier sign-in. Load it again, and retry.")


async def form(request: web.Request) -> dict[str, str]:
    """The fields of a form without files."""
    if request.content_type != "application/x-www-form-urlencoded":
        return {}
    async with reading(request.client_max_size, BODY_SECONDS):
        return {name: str(value).strip() for name, value in (await request.post()).items()}
