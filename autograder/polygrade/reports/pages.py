"""Render a self-contained page. Everything is escaped unless a template says otherwise."""

import html
import re
from typing import Any

import jinja2
from markupsafe import Markup

from polygrade.model.standing import points


def _inline(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)))


_pages = jinja2.Environment(
    loader=jinja2.PackageLoader("polygrade.reports"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_pages.filters.update(inline=_inline, points=points)


def render(template: str, **values: Any) -> bytes:
    return _pages.get_template(template).render(values).encode(errors="replace")
