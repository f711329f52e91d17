"""Rooms for tests: a small synthetic one in a thread, and the real command on the real course."""

import asyncio
import contextlib
import hashlib
import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from dataclasses import dataclass

from aiohttp import web
from bs4 import BeautifulSoup

from polygrade import TEMPLATE
from polygrade.web.workshop.app import make_app
from polygrade.web.workshop.programme import Level, Programme, RoomExercise
from polygrade.web.workshop.site import Site
from polygrade.web.workshop.store import Store

SOLUTION = "Divide the **total** by the count."
HINTS = {"no_division": "This is the `sum`.", "off_by_one": "Count again."}
PROGRAMME = Programme(
    levels=(
        Level(
            "first",
            "First level",
            (
                RoomExercise("try_sum", "first", "W1", {}, None),
                RoomExercise("mean", "first", "G1", HINTS, SOLUTION),
                RoomExercise("median", "first", "G2", {}, "Sort, and take the middle."),
            ),
        ),
        Level("second", "Second level", (RoomExercise("mode", "second", "G1", {}, "Count."),)),
    ),
    downloads={"first.zip": b"zipped"},
)


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    headers: object

    def texts(self, selector):
        found = BeautifulSoup(self.text, "html.parser").select(selector)
        return [" ".join(element.get_text().split()) for element in found]


def fetch(url, body=None, **headers):
    if body is not None:
        headers = {"Content-Type": "application/json"} | headers
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        response = urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=30)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return Answer(response.status, response.read().decode(errors="replace"), response.headers)


@dataclass(frozen=True)
class Room:
    """A room as its users reach it. `who` is any word that stands for one participant's key."""

    url: str
    code: str
    token: str

    @property
    def address(self):
        return f"{self.url}/{self.code}"

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def link(self, page="board"):
        return f"{self.url}/{page}?token={self.token}"

    def board(self):
        return fetch(self.link())

    def lead(self, action, **message):
        return fetch(self.link(f"board/{action}"), message)

    def send(self, who, action, body):
        key = hashlib.sha256(who.encode()).hexdigest()
        return fetch(f"{self.address}/{action}", body, Authorization=f"Bearer {key}")

    def join(self, who, name=None):
        return self.send(who, "join", {"name": who if name is None else name})

    def report(self, who, exercise, outcome, mistake=None):
        return self.send(who, "reports", {"reports": [[exercise, outcome, mistake]]})


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


@contextlib.contextmanager
def small_room(path, clock, port=0, programme=PROGRAMME):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def start():
        listener = socket.create_server(("127.0.0.1", port))
        site = Site(Store(path), programme, f"http://127.0.0.1:{listener.getsockname()[1]}", clock)
        runner = web.AppRunner(make_app(site), shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        return site, runner

    async def stop():
        await runner.cleanup()
        site.store.close()

    try:
        site, runner = asyncio.run_coroutine_threadsafe(start(), loop).result()
        try:
            yield Room(site.url, site.store.code, site.store.token)
        finally:
            asyncio.run_coroutine_threadsafe(stop(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def copy_course(folder):
    for part in ("source", "solutions", "exercises", "autograder/checks"):
        shutil.copytree(TEMPLATE / part, folder / part)
    shutil.copy(TEMPLATE / "nbgrader_config.py", folder)
    return folder


@contextlib.contextmanager
def workshop_command(course, *arguments):
    """Run `polygrade workshop`, yield the room and the announcement, and end as a crash would."""
    command = [sys.executable, "-c", "from polygrade.cli import main; main()", "workshop"]
    command += ["--course", str(course), "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            said = ""
            for line in server.stdout:
                said += line
                if "Ctrl+C" in line:
                    break
            url, code = re.search(r"Participants open +(\S+)/(\S+)", said).groups()
            yield Room(url, code, re.search(r"token=(\S+)", said)[1]), said
        finally:
            server.kill()
