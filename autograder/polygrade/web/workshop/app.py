"""The web application: its routes, and the guards that stand before all of them."""

from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from polygrade.web.plumbing.pages import new_app
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.plumbing.throttle import THROTTLE
from polygrade.web.workshop import instructor, limits, participants
from polygrade.web.workshop.site import SITE, NoSeat, Site, page

ROUTES = [*instructor.routes, *participants.routes]


def make_app(site: Site) -> web.Application:
    app = new_app(ROUTES, Path(__file__).with_name("static"), limits.BODY_BYTES)
    app[SITE] = site
    app.middlewares.extend([_explain_refusals, _limit_rate])
    return app


@web.middleware
async def _explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (Refusal, web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        known = isinstance(error, Refusal)
        reason = str(error) if known else "Check the address: it ends with the join code."
        if request.method == "POST":
            unseated = {"unseated": True} if isinstance(error, NoSeat) or not known else {}
            return web.json_response({"refusal": reason, **unseated}, status=error.status)
        response = page(request, "refusal.html", reason=reason)
        response.set_status(error.status)
        return response


@web.middleware
async def _limit_rate(request: web.Request, handler: Handler) -> web.StreamResponse:
    site = request.app[SITE]
    person = site.store.person(participants.key_of(request))
    most = limits.PARTICIPANT_REQUESTS_PER_MINUTE if person else limits.ADDRESS_REQUESTS_PER_MINUTE
    if not instructor.is_instructor(request):
        request.app[THROTTLE].admit(person.id if person else request.remote, most, site.clock())
    return await handler(request)
