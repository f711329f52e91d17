"""Pages that escape everything, and load nothing from outside."""

from collections.abc import Iterable
from pathlib import Path

import jinja2
from aiohttp import web

from polygrade.web.plumbing.throttle import THROTTLE, Throttle

POLICY = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def templates(*packages: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in packages]),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def html_response(content: bytes, status: int = 200) -> web.Response:
    response = web.Response(body=content, status=status, content_type="text/html", charset="utf-8")
    response.enable_compression()
    return response


def new_app(
    routes: Iterable[web.AbstractRouteDef], static: Path, most_bytes: int
) -> web.Application:
    """With the common styles, and with headers that a route may replace but not leave out."""
    app = web.Application(client_max_size=most_bytes, handler_args={"auto_decompress": False})
    app[THROTTLE] = Throttle()
    app.on_response_prepare.append(_add_headers)
    app.router.add_static("/static/common", Path(__file__).with_name("static"))
    app.router.add_static("/static", static)
    app.add_routes(routes)
    return app


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
