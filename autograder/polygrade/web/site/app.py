"""The web application: its routes, and the guards that stand before all of them."""

import hashlib
import sqlite3
import time
from pathlib import Path

import aiohttp_session
from aiohttp import web
from aiohttp.typedefs import Handler
from aiohttp_session.cookie_storage import EncryptedCookieStorage
from cryptography.fernet import Fernet

from polygrade.model.errors import PolygradeError
from polygrade.web.plumbing.pages import new_app
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.plumbing.throttle import THROTTLE
from polygrade.web.site import access, entrance, hand_in, limits, student
from polygrade.web.site.access import ACCOUNT
from polygrade.web.site.accounts import Role
from polygrade.web.site.instructor import assignment, files, people, record, replies
from polygrade.web.site.instructor.errands import ERRANDS, Errands
from polygrade.web.site.lti import grades_page, launching, platform_page
from polygrade.web.site.lti.state import running_lti
from polygrade.web.site.marking import actions, questions, unreadable
from polygrade.web.site.pages import page
from polygrade.web.site.receiving import RECEPTION, Reception
from polygrade.web.site.state import SITE, CourseSite

_PARTS = (
    entrance,
    people,
    assignment,
    record,
    replies,
    files,
    hand_in,
    student,
    launching,
    platform_page,
    grades_page,
    questions,
    actions,
    unreadable,
)
ROUTES = [route for part in _PARTS for route in part.routes]


def make_app(site: CourseSite) -> web.Application:
    app = new_app(ROUTES, Path(__file__).with_name("static"), limits.FORM_BYTES)
    app[SITE] = site
    app[RECEPTION], app[ERRANDS] = Reception(), Errands()
    app.on_shutdown.append(app[ERRANDS].stop)
    app[questions.PILES] = {}
    aiohttp_session.setup(app, _session_storage(site))
    app.middlewares.extend([_explain_refusals, _guard])
    app.cleanup_ctx.append(running_lti)
    return app


def _session_storage(site: CourseSite) -> EncryptedCookieStorage:
    with site.database as database:
        key = Fernet.generate_key().decode()
        database.execute("INSERT OR IGNORE INTO settings VALUES ('session key', ?)", (key,))
    (key,) = database.execute("SELECT value FROM settings WHERE name = 'session key'").fetchone()
    return EncryptedCookieStorage(
        Fernet(key),
        # Cookies ignore ports, so two sites on one machine need two names.
        cookie_name=f"polygrade-{hashlib.sha256(key.encode()).hexdigest()[:8]}",
        max_age=limits.SESSION_SECONDS,
        secure=site.url.startswith("https:") or None,
        samesite="Lax",
    )


@web.middleware
async def _explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        status, reason = refusal.status, str(refusal)
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        status, reason = error.status, "There is nothing at this address."
    except (PolygradeError, OSError, sqlite3.Error) as error:
        status, reason = 503, "The site has a fault, so this was not done. Tell your instructor."
        if ACCOUNT in request and request[ACCOUNT].role is not Role.STUDENT:
            status, reason = 400, str(error)
        else:
            request.app.logger.error("polygrade: %s", error)
    if request.method == "GET" or "text/html" in request.headers.get("Accept", ""):
        heading = "This page is not open" if request.method == "GET" else "That was not done"
        return await page(request, "refusal.html", status, heading=heading, reason=reason)
    return web.json_response({"refusal": reason}, status=status)


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    await access.recognise(request)
    accounts, token = request.app[SITE].accounts, request.match_info.get("token")
    account = request.get(ACCOUNT)
    if token:
        account = accounts.by_link(token) or accounts.by_hand_in_token(token)
    most = limits.ADDRESS_REQUESTS_PER_MINUTE
    if account:
        is_student = account.role is Role.STUDENT
        most = (
            limits.STUDENT_REQUESTS_PER_MINUTE if is_student else limits.STAFF_REQUESTS_PER_MINUTE
        )
    if not access.is_static(request):
        request.app[THROTTLE].admit(account.key if account else request.remote, most, time.time())
    await access.admit(request)
    return await handler(request)
