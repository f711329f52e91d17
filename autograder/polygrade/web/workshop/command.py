"""`polygrade workshop`: open the room and say where it is."""

import contextlib
import io
import ipaddress
import socket
import sys
from pathlib import Path

import psutil
from aiohttp import web
from yarl import URL

from polygrade.course.settings import Course
from polygrade.model.errors import PolygradeError
from polygrade.web.workshop import limits
from polygrade.web.workshop.app import make_app
from polygrade.web.workshop.programme import load_programme
from polygrade.web.workshop.site import Site
from polygrade.web.workshop.store import Store, room_file


def serve(
    course: Course,
    host: str = "127.0.0.1",
    port: int = 8750,
    public_url: str | None = None,
    levels: list[str] | None = None,
    new: bool = False,
) -> None:
    """Run the course's latest room, or a new one, until interrupted."""
    public_url = public_url and _checked_url(public_url)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        path = room_file(course.state / "workshop", new)
        programme = load_programme(course, levels or _offered_before(path, course))
        # The store comes last: a start that fails must not leave an empty room as the latest.
        store = Store(path)
        stack.callback(store.close)
        if levels:
            store.offer(level.name for level in programme.levels)
        bound, port = listener.getsockname()[:2]
        urls = [f"{URL.build(scheme='http', host=name, port=port)}" for name in _names_of(bound)]
        site = Site(store, programme, public_url or urls[0])
        notes = [] if public_url else _advice(bound, urls)
        web.run_app(
            make_app(site),
            sock=listener,
            backlog=limits.PARTICIPANTS,
            shutdown_timeout=1,
            access_log=None,
            print=lambda _: print(_announcement(site, notes), flush=True),
        )


def _offered_before(path: Path, course: Course) -> list[str]:
    """The levels that a resumed room keeps, of those that the course still has."""
    if not path.exists():
        return []
    with contextlib.closing(Store(path)) as store:
        offered = store.offered()
    remaining = [name for name in offered if name in course.assignments]
    if offered and not remaining:
        raise PolygradeError(
            f"This room offered {', '.join(offered)}, which the course no longer has. "
            "Name the levels to offer, or pass --new."
        )
    return remaining


def _checked_url(text: str) -> str:
    with contextlib.suppress(ValueError):
        url = URL(text.strip())
        if url.scheme in ("http", "https") and url.host and not (url.query or url.fragment):
            return str(url).rstrip("/")
    raise PolygradeError(f"--public-url {text!r} is not an address like https://room.example.edu.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port <= 65535:
        raise PolygradeError(f"--port {port} is not between 0 and 65535.")
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise PolygradeError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from error


def _names_of(bound: str) -> list[str]:
    """The addresses that reach a listener, the likeliest first."""
    listening = ipaddress.ip_address(bound)
    if not listening.is_unspecified:
        return [bound]
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family in (socket.AF_INET, socket.AF_INET6)
    ]
    usable = [it for it in found if it.version == listening.version and not it.is_link_local]
    return [str(it) for it in usable if not it.is_loopback] or ["localhost"]


def _advice(bound: str, urls: list[str]) -> list[str]:
    if ipaddress.ip_address(bound).is_loopback:
        return ["Only this computer can reach the room. For a class, pass --host 0.0.0.0."]
    if urls[1:]:
        return [f"If the class reaches you at {' or '.join(urls[1:])}, pass that as --public-url."]
    return []


def _announcement(site: Site, notes: list[str]) -> str:
    picture = io.StringIO()
    blocks = (sys.stdout.encoding or "").lower() == "utf-8"
    site.qr.terminal(picture, compact=blocks, border=2)
    return "\n".join(
        [
            picture.getvalue(),
            f"Participants open  {site.address}",
            f"Levels             {', '.join(level.name for level in site.programme.levels)}",
            "",
            "Keep these two links to yourself:",
            f"Board              {site.url}/board?token={site.store.token}",
            f"Projector          {site.url}/projector?token={site.store.token}",
            "",
            *notes,
            f"People in the room: {len(site.store.names())}. "
            "Ctrl+C stops it; starting again resumes it, unless you pass --new.",
        ]
    )
