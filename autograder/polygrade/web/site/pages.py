"""The site's replies: pages, documents, files and the way on after a form."""

import asyncio
from pathlib import Path
from urllib.parse import quote

import aiohttp_session
from aiohttp import web
from markupsafe import Markup
from yarl import URL

from polygrade.course.handout import zipped
from polygrade.model.assignment import Assignment
from polygrade.model.attempt import BOOKKEEPING
from polygrade.model.standing import Standing
from polygrade.reports.feedback import feedback_pages
from polygrade.reports.pages import FILTERS
from polygrade.system import files
from polygrade.web.plumbing.pages import html_response, templates
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.site.access import ACCOUNT, CSRF
from polygrade.web.site.state import SITE

_TEMPLATES = templates("polygrade.web.site", "polygrade.reports")
_TEMPLATES.filters.update(FILTERS, step=lambda text: quote(str(text), safe=""))
_NO_SCRIPT = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
_CSRF_FIELD = Markup('<input type="hidden" name="csrf" value="{}">')
_NOTICE_CHARACTERS = 400  # it travels in the cookie


def root(request: web.Request) -> str:
    """The path of the site's front page, which a proxy may have put under another."""
    return URL(request.app[SITE].url).raw_path.rstrip("/") + "/"


async def page(
    request: web.Request, template: str, status: int = 200, **values: object
) -> web.Response:
    session = await aiohttp_session.get_session(request)
    csrf = request.get(CSRF, "")
    text = _TEMPLATES.get_template(template).render(
        root=root(request),
        course=request.app[SITE].title,
        me=request.get(ACCOUNT),
        csrf=csrf,
        csrf_field=_CSRF_FIELD.format(csrf),
        notice=session.pop("notice", ""),
        **values,
    )
    return html_response(text.encode(errors="replace"), status)


def document(content: bytes) -> web.Response:
    """A page that was made to stand alone, such as feedback."""
    response = html_response(content)
    response.headers["Content-Security-Policy"] = _NO_SCRIPT
    return response


async def feedback_document(
    request: web.Request, standing: Standing, notebooks: Path
) -> web.Response:
    """For the notebook that the address names."""
    questions = request.app[SITE].library.latest.questions[standing.assignment]
    pages = await asyncio.to_thread(feedback_pages, standing, notebooks, questions)
    if content := pages.get(f"{request.match_info['notebook']}.html"):
        return document(content)
    raise Refusal(404, f"{standing.assignment} has no such notebook.")


async def folder_download(folder: Path, title: str) -> web.Response:
    """A student's one file as it is, or several in a zip."""

    def packed() -> tuple[str, bytes]:
        found = {n: p for n, p in files.regular_files(folder).items() if n not in BOOKKEEPING}
        contents = {name: path.read_bytes() for name, path in found.items()}
        if len(contents) == 1:
            return Path(min(contents)).name, min(contents.values())
        return f"{title}.zip", zipped(contents)

    return attachment(*await asyncio.to_thread(packed))


def attachment(name: str, content: bytes) -> web.Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    headers = {"Content-Disposition": disposition}
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


async def go_to(request: web.Request, *steps: str, notice: str = "") -> web.Response:
    """The next page says `notice` at its top."""
    if notice:
        (await aiohttp_session.get_session(request))["notice"] = notice[:_NOTICE_CHARACTERS]
    address = root(request) + "/".join(quote(step, safe="") for step in steps)
    return web.Response(status=303, headers={"Location": address})


async def assignment_name(request: web.Request) -> str:
    """The one that the address names."""
    name = request.match_info["assignment"]
    if name not in (await request.app[SITE].library.current()).names:
        raise no_such_assignment(name)
    return name


async def compiled_assignment(request: web.Request) -> Assignment:
    """For staff, since the error may quote a master."""
    name, catalogue = await assignment_name(request), request.app[SITE].library.latest.catalogue
    if name in catalogue.errors:
        raise Refusal(503, str(catalogue.errors[name]))
    return catalogue.assignments[name]


def no_such_assignment(name: str) -> Refusal:
    return Refusal(404, f"No assignment named {name[:100]!r} is open on this site.")
