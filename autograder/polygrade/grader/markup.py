"""Turn Markdown, HTML or plain text into HTML that runs no script and fetches nothing."""

import html
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

import mistune
import nh3

from polygrade.grader.formulas import Formula, mathml, replace_formulas
from polygrade.grader.images import LinkedImages

_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]*")
_INLINE_IMAGE = re.compile(r"data:image/[a-z+]+;base64,[A-Za-z0-9+/=]+")
# MathJax commands that make links, set styles or load code.
_ACTIVE_MATHS = re.compile(r"\\(?=href|require|style|class|cssId|bbox|mmlToken|unicode)")
# Past this, parsing can take quadratic time, so the text is shown as it is.
_LONGEST_MARKDOWN = 20_000
_WEB = ("http://", "https://")
# These read only what the cleaner wrote, which is regular.
_TAG = re.compile(r'(<(?:[^>"]++|"[^"]*+")*+>)')
_LINKED_IMAGE = re.compile(r'<img(?: \w+="[^"]*+")*? src="(#[^"]*+)"(?: \w+="[^"]*+")*+>')
_ALT = re.compile(r' alt="([^"]*+)"')
_PLACE = re.compile(r"FORMULA\d+HERE")


def _allowed_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":  # a remote image would tell its owner who is marking, and when
        return value if _IMAGE.fullmatch(value) else f"#{quote(value[:500], errors='replace')}"
    return None if attribute == "href" and not value.startswith(_WEB) else value


_cleaner = nh3.Cleaner(
    attribute_filter=_allowed_value,
    url_schemes={"http", "https", "data", "attachment", "file", "c", "d"},  # C: and D: are drives
)
_markdown = mistune.create_markdown(  # it lets everything through, for the cleaner to judge
    renderer=mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True),
    plugins=["table", "strikethrough"],
)


def clean_html(markup: str, images: LinkedImages | None = None) -> str:
    return one_line(_embed(_cleaner.clean(markup), (images or LinkedImages({})).address))


def one_line(safe: str) -> str:
    """Safe HTML in a form that a Markdown parser passes through unread."""
    return "<div>" + calmed(safe).replace("\r", "").replace("\n", "&#10;") + "</div>"


def calmed(safe: str) -> str:
    return _ACTIVE_MATHS.sub(r"\\backslash ", safe)


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def markdown_html(
    source: str,
    attachments: dict[str, dict[str, str]] | None = None,
    images: LinkedImages | None = None,
) -> str:
    linked = images or LinkedImages({})
    # Images are set aside: they are most of a cell's length, and the parser is slow on them.
    attached = {
        f"attachment:{name}": address
        for name, bundle in (attachments or {}).items()
        for mime, data in bundle.items()
        if _IMAGE.fullmatch(address := f"data:{mime};base64,{data}")
    }

    def set_aside(image: re.Match[str]) -> str:
        name = f"attachment:inline-{len(attached)}"
        attached[name] = image[0] if _IMAGE.fullmatch(image[0]) else ""
        return name

    def address_of(link: str) -> str:
        found = attached.get(link) or attached.get(unquote(link))
        return linked.within_limit(found) if found else linked.address(link)

    text = _INLINE_IMAGE.sub(set_aside, source)
    if len(text) > _LONGEST_MARKDOWN:
        return one_line(preformatted(text))
    try:
        return one_line(_embed(_with_formulas(text, _parsed), address_of))
    except RecursionError:
        return one_line(preformatted(text))


def _parsed(text: str) -> str:
    # A file's name often has spaces, which would end a link.
    spaced = r"\]\((?:attachment:[^)\n]{1,200}|[^()<\"\n]{1,200}\.(?i:png|jpe?g|gif|webp|svg))\)"
    text = re.sub(spaced, lambda link: f"]({link[0][2:].lstrip().replace(' ', '%20')}", text)
    return _cleaner.clean(str(_markdown(text)))


def text_html(text: str) -> str:
    """Plain text, in which only `code` and formulas are set apart."""

    def escaped(words: str) -> str:
        return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(words))

    return escaped(text) if len(text) > _LONGEST_MARKDOWN else _with_formulas(text, escaped)


def comment_html(comment: str) -> str:
    """Markdown, as formgrader promises its markers, but with their tags and line ends kept."""
    if len(comment) > _LONGEST_MARKDOWN:
        return preformatted(comment)
    parse = mistune.create_markdown(hard_wrap=True, plugins=["table", "strikethrough"])
    safe = _with_formulas(comment, lambda text: _cleaner.clean(str(parse(text))))
    return _embed(safe, LinkedImages({}).address)


def _with_formulas(text: str, to_safe_html: Callable[[str], str]) -> str:
    formulas: dict[str, Formula] = {}

    def set_aside(formula: Formula) -> str:
        formulas[place := f"FORMULA{len(formulas)}HERE"] = formula
        return place

    def put_back(place: re.Match[str]) -> str:
        if not (formula := formulas.pop(place[0], None)):
            return place[0]
        is_prose = not (code_depth or place.string.startswith("<"))
        return (is_prose and mathml(formula)) or html.escape(formula.written)

    safe = to_safe_html(replace_formulas(text, set_aside))
    if not formulas:
        return safe
    pieces, code_depth = [], 0
    for piece in _TAG.split(safe):
        code_depth += piece.startswith(("<code", "<pre")) - piece.startswith(("</code", "</pre"))
        pieces.append(_PLACE.sub(put_back, piece))
    return "".join(pieces)


def _embed(safe: str, address_of: Callable[[str], str]) -> str:
    """An image that cannot be shown is named, so that the reader knows of it."""

    def embedded(tag: re.Match[str]) -> str:
        if not (image := _LINKED_IMAGE.fullmatch(tag[0])):
            return tag[0]
        link = unquote(image[1][1:])
        if link.startswith(_WEB):
            alt = _ALT.search(tag[0])
            words = html.escape(html.unescape(alt[1]) if alt and alt[1] else link)
            anchor = f'<a href="{html.escape(link)}" rel="noopener noreferrer">{words}</a>'
            return f"<em>[Image on the web, not loaded: {anchor}]</em>"
        if address := address_of(link):
            return tag[0][: image.start(1)] + address + tag[0][image.end(1) :]
        name = html.escape(unquote(link)[:200])
        return f"<em>[Image missing, too large or of an unknown type: <code>{name}</code>]</em>"

    return _TAG.sub(embedded, safe) if ' src="#' in safe else safe
