"""A real `polygrade serve` on a free loopback port, and visitors who use it over HTTP."""

import atexit
import contextlib
import functools
import json
import re
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from urllib.parse import urlencode

from courses import BIN, read_csv

STUDENTS = [f"synthetic-{number:02}" for number in range(1, 9)]
_idle_hosts = []


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Visitor:
    """Keeps cookies and follows redirects, as a browser does. With a link, it signs in."""

    def __init__(self, url, link=None):
        self.url, self.csrf = url, ""
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        if link:
            self.sign_in(link)

    def sign_in(self, link):
        self.csrf = re.search(r'data-csrf="(\w+)"', self.get(link).text)[1]

    def send(self, path, body=None, headers=None, method=None):
        address = path if path.startswith("http") else self.url + path
        request = urllib.request.Request(address, body, headers or {}, method=method)
        try:
            reply = self.opener.open(request, timeout=120)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path):
        return self.send(path)

    def post(self, path, /, **fields):
        body = urlencode({"csrf": self.csrf, **fields}).encode()
        return self.send(path, body, {"Accept": "text/html"})

    def post_json(self, path, /, **fields):
        headers = {"Content-Type": "application/json", "X-CSRF-Token": self.csrf}
        return self.send(path, json.dumps(fields).encode(), headers)

    def upload(self, path, *files):
        """Each file is a field, a name and its bytes."""
        parts = [
            f'--edge\r\nContent-Disposition: form-data; name="{field}"; filename="{name}"'.encode()
            + b"\r\n\r\n"
            + content
            + b"\r\n"
            for field, name, content in files
        ]
        headers = {"Content-Type": "multipart/form-data; boundary=edge", "Accept": "text/html"}
        return self.send(f"{path}?csrf={self.csrf}", b"".join(parts) + b"--edge--\r\n", headers)


@dataclass
class RunningSite:
    course: Path
    process: subprocess.Popen
    url: str
    instructor_link: str
    announcement: str
    errors: Path  # what it has written to stderr

    @property
    def links(self):
        rows = read_csv(self.course / "export" / "links.csv")
        return {row["student"]: row["link"] for row in rows}

    def stranger(self):
        return Visitor(self.url)

    def student(self, student):
        return Visitor(self.url, self.links[student])

    def instructor(self):
        return Visitor(self.url, self.instructor_link)

    def staff_link(self, name, role="marker"):
        page = self.instructor().post("/people/staff", name=name, role=role).text
        return re.search(rf"{re.escape(name)}.*?(http\S+/s/[0-9a-f]+)", page, re.DOTALL)[1]

    def marker(self, name="Marker A"):
        return Visitor(self.url, self.staff_link(name))

    def hand_in(self, student, assignment, content):
        return self.stranger().send(f"{self.links[student]}/{assignment}", content)

    def release(self, assignment):
        assert self.instructor().post(f"/assignments/{assignment}/release").status == 200


def _start(*command):
    """The process, and the file of what it writes to stderr."""
    with tempfile.NamedTemporaryFile(prefix="site-errors-", delete=False) as made:
        errors = Path(made.name)
    with errors.open("a") as log:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        return subprocess.Popen(command, text=True, **pipes), errors


def _end(process, errors):
    process.communicate(timeout=60)
    written = errors.read_text()
    errors.unlink()
    return written


@contextlib.contextmanager
def _as_a_command(arguments):
    process, errors = _start(BIN / "polygrade", *arguments)
    try:
        yield process, errors
    finally:
        process.terminate()
        written = _end(process, errors)
    assert "Traceback" not in written, written


@contextlib.contextmanager
def _in_a_host(arguments):
    if not _idle_hosts:
        _idle_hosts.append(_start(sys.executable, Path(__file__).with_name("site_host.py")))
        atexit.register(_end, *_idle_hosts[-1])
    process, errors = _idle_hosts.pop()
    errors.write_text("")
    print(json.dumps(arguments), file=process.stdin, flush=True)
    try:
        yield process, errors
    finally:
        process.terminate()
        if "Stopped.\n" in process.stdout:
            _idle_hosts.append((process, errors))
    assert "Traceback" not in errors.read_text(), errors.read_text()


@contextlib.contextmanager
def running_site(course, *options, students=STUDENTS, port=0, serving=_as_a_command):
    with tempfile.TemporaryDirectory() as scratch:
        roster = Path(scratch, "roster.csv")
        roster.write_text("id,name\n" + "".join(f"{s},Student {s[-2:]}\n" for s in students))
        arguments = ["serve", "--course", course, "--port", port, *options]
        arguments += ["--roster", roster] * bool(students)
        with serving([*map(str, arguments)]) as (process, errors):
            said = ""
            while "Ctrl+C" not in said:
                assert (line := process.stdout.readline()), errors.read_text()
                said += line
            link, url = re.search(r"((http\S+)/s/\w+)", said).groups()
            yield RunningSite(course, process, url, link, said, errors)


# The same site, but quick to start and to notice changes. Its process outlives it, so a test that
# kills it or counts its children needs running_site.
quick_site = functools.partial(running_site, serving=_in_a_host)
