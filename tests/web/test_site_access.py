"""Every route of the site under every role, and the limits that stand before them."""

import contextlib
import http.client
import re
import socket
import sqlite3
from types import SimpleNamespace

import pytest
from aiohttp import web
from site_course import (  # noqa: F401
    ASSIGNMENT,
    CLASS,
    WORK,
    pair,
    send,
    shared_site,
    site,
    student,
    words,
    work,
)
from site_samples import Visitor, quick_site
from yarl import URL

from courses import PLAIN
from polygrade.web.site import limits, schema
from polygrade.web.site.app import make_app

CUT_SHORT = b'--edge\r\nContent-Disposition: form-data; name="work"; filename="a.ipynb"\r\n\r\n{'
ROLES = ("stranger", "student", "marker", "instructor")
# The first that fits decides. A new route must fit one, and so have its audience thought of.
AUDIENCES = {
    r"/(s|h)/\{token\}.*": (),  # without the right secret, nobody
    r"/lti/(login|launch|enter|keys).*": None,  # the platform's, which the tests of LTI try
    r"/|/sign-out": ROLES[1:],
    r"/work/.*": ("student",),
    r"/mark/\{assignment\}/(of|names).*": ("instructor",),
    r"/mark/.*": ("marker", "instructor"),
    r"/(assignments|appeals|people|platforms?)(/.*)?": ("instructor",),
}


def every_route():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.executescript("".join(schema.STEPS))
        app = make_app(SimpleNamespace(database=database, url="http://127.0.0.1"))
    routes = (r for r in app.router.routes() if not isinstance(r.resource, web.StaticResource))
    return sorted({(r.resource.canonical, r.method) for r in routes if r.method != "HEAD"})


@pytest.fixture(scope="module")
def cast(shared_site):
    running, students = shared_site
    victim, other = next(students), next(students)
    code = send(running, victim, why="A private thought.").headers["Polygrade-Receipt"]
    links = [None, running.links[other], running.staff_link("Marker A"), running.instructor_link]
    parts = {"assignment": PLAIN, "student": victim, "code": code, "notebook": PLAIN, "number": "1"}
    return dict(zip(ROLES, links, strict=True)), parts | {"file": f"{PLAIN}.html"}


@pytest.mark.parametrize("pattern, method", every_route())
def test_a_route_is_shut_to_all_but_its_audience(site, cast, pattern, method):
    links, parts = cast
    audience = next(roles for fit, roles in AUDIENCES.items() if re.fullmatch(fit, pattern))
    path = re.sub(r"\{(\w+)\}", lambda part: parts.get(part[1], "0" * 32), pattern)
    for role in ROLES if audience is not None else ():
        visitor = Visitor(site.url, links[role])
        if method == "POST" and role in audience:
            assert visitor.post(path, csrf="from another site").status == 403
            assert visitor.send(path, b"{}", {"Content-Type": "application/json"}).status == 403
        reply = visitor.get(path) if method == "GET" else visitor.post(path)
        assert (reply.status != 403) == (role in audience), (role, reply.status)
        assert reply.status < 500
        assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
        if role in ("stranger", "student", "marker"):
            assert parts["student"] not in reply.text
        if role in ("stranger", "student"):
            assert "private thought" not in reply.text


def test_a_receipt_opens_only_its_owners_attempt(site, pair):
    owner, other = pair
    under = f"{WORK}/attempts/{send(site, owner).headers['Polygrade-Receipt']}"
    send(site, other)
    site.release(PLAIN)
    for path in (f"{under}/files", f"{under}/feedback/{PLAIN}"):
        assert [site.student(each).get(path).status for each in pair] == [200, 404]


@pytest.mark.parametrize(
    "path",
    [
        f"{WORK}/handout/..%2F..%2Fgradebook.db",
        f"{WORK}/handout/..%2Fsource%2F{PLAIN}%2F{PLAIN}.ipynb",
        f"/work/..%2Fsource/handout/{PLAIN}.ipynb",
        "/static/..%2Fschema.py",
        "/work/%00",
        "/s/%FF%00",
    ],
)
def test_an_address_leads_to_no_other_file(site, student, path):
    assert site.student(student).get(path).status in (403, 404)


def test_a_cookie_that_was_changed_signs_nobody_in(site, student):
    cookie = site.stranger().get(site.links[student]).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    real = cookie.partition(";")[0]
    changed = real[:60] + ("A" if real[60] != "A" else "B") + real[61:]
    forged = real.partition("=")[0] + '={"account": 1}'
    replies = [
        site.stranger().send("/", None, {"Cookie": each}) for each in (real, changed, forged)
    ]
    assert [reply.status for reply in replies] == [200, 403, 403]


def test_a_page_from_someone_elses_sign_in_hands_in_nothing(site, pair):
    shared = site.student(pair[0])
    shared.get(site.links[pair[1]])
    reply = shared.upload(f"{WORK}/hand-in", ("work", "a.ipynb", work(site.course).content()))
    assert reply.status == 403 and "0 used" in words(shared.get(WORK))


def test_staff_cannot_hand_in(site):
    reply = site.stranger().send(f"{site.instructor_link}/{PLAIN}", work(site.course).content())
    assert reply.status == 403


def test_too_large_a_hand_in_is_refused_before_it_is_sent(site, student):
    link = URL(site.links[student])
    with contextlib.closing(http.client.HTTPConnection(link.host, link.port, timeout=60)) as line:
        size = {"Content-Length": str(limits.HAND_IN_BYTES + 1)}
        line.request("POST", f"{link.path}/{PLAIN}", None, size)
        reply = line.getresponse()
        assert reply.status == 413 and b"50 MB" in reply.read()
    with contextlib.closing(http.client.HTTPConnection(link.host, link.port, timeout=60)) as line:
        line.request("POST", f"{link.path}/{PLAIN}", (b" " * 2**20 for _ in range(51)))
        assert line.getresponse().status == 413
    assert (
        site.student(student).post(f"{WORK}/appeal", reason="x" * limits.FORM_BYTES).status == 413
    )


@pytest.mark.parametrize("body", [b"", b"--edge\r\nnonsense", b"--edge--\r\n", CUT_SHORT])
def test_a_damaged_upload(site, student, body):
    visitor, kind = site.student(student), {"Content-Type": "multipart/form-data; boundary=edge"}
    assert visitor.send(f"{WORK}/hand-in?csrf={visitor.csrf}", body, kind).status == 400


def test_a_runaway_script_slows_only_its_own_student(site, pair):
    visitor, most = site.student(pair[0]), limits.STUDENT_REQUESTS_PER_MINUTE
    assert any(visitor.get("/nothing").status == 429 for _ in range(3 * most))
    assert send(site, pair[1]).status == 200


def test_behind_a_proxy_that_adds_https_and_a_path(plain):
    public = "https://course.example.edu/maths"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with quick_site(plain, "--public-url", public, port=port) as proxied:
        link = proxied.links[CLASS[0]]
        reply = Visitor(f"http://127.0.0.1:{port}").get(link.removeprefix(public))
    assert link.startswith(f"{public}/s/") and "Secure" in reply.headers["Set-Cookie"]
    addresses = re.findall(r'(?:href|src|action)="([^"]*)"', reply.text)
    assert all(each.startswith(("/maths/", "#", "data:")) for each in addresses)
