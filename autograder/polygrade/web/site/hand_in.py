"""`POST <link>/<assignment>`: the receipt comes at once as headers, and the marks as the body."""

import contextlib
import json
from urllib.parse import quote

from aiohttp import web

from polygrade.reports.rows import json_rows
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.plumbing.waiting import ends_within
from polygrade.web.site.access import public
from polygrade.web.site.accounts import Account, Role
from polygrade.web.site.entrance import holder
from polygrade.web.site.receiving import RECEPTION
from polygrade.web.site.results import tries
from polygrade.web.site.state import SITE

routes = web.RouteTableDef()
_KEEP_ALIVE_SECONDS = 10


@routes.post("/s/{token}/{assignment}")
@public
async def by_link(request: web.Request) -> web.StreamResponse:
    return await _hand_in(request, holder(request))


@routes.post("/h/{token}/{assignment}")
@public
async def from_notebook(request: web.Request) -> web.StreamResponse:
    if account := request.app[SITE].accounts.by_hand_in_token(request.match_info["token"]):
        return await _hand_in(request, account)
    raise Refusal(
        403,
        "The address in this notebook has been withdrawn. Upload it on the course site, or give "
        'your new link: `polycheck.hand_in("your link")`.',
    )


async def _hand_in(request: web.Request, account: Account) -> web.StreamResponse:
    if account.role is not Role.STUDENT:
        raise Refusal(403, "Only a student can hand in. To try it, add a student on the site.")
    site, receipt = request.app[SITE], await request.app[RECEPTION].receive(request, account)
    name = receipt.assignment
    window = (await site.clerk.calendar(name)).window(account.student, account.name)
    number = sum(r.serial <= receipt.serial for r in site.receipts.of(name, window.team))
    most = f" of {window.rules.attempts}" if window.rules.attempts else ""
    headers = {
        "Content-Type": "application/json",
        "Polygrade-Receipt": receipt.code,
        "Polygrade-Attempt": f"{number}{most}",
        "Polygrade-Time": window.policy.show(receipt.at),
        "Polygrade-Student": quote(account.who),
        "X-Accel-Buffering": "no",  # or nginx would hold the receipt back until the marks come
    }
    if window.due and window.is_late(receipt.at):
        headers["Polygrade-Due"] = window.policy.show(window.due)
    response = web.StreamResponse(headers=headers)
    with contextlib.suppress(ConnectionError):  # the work is handed in all the same
        await response.prepare(request)
        while not await ends_within(_KEEP_ALIVE_SECONDS, site.queue.wait_for(receipt)):
            await response.write(b" ")
        window = (await site.clerk.calendar(name)).window(account.student, account.name)
        found = await tries(site, name, account, window, receipt.code)
        rows = json_rows([each.look for each in found if each.look], {})
        await response.write_eof(json.dumps(rows).encode())
    return response
