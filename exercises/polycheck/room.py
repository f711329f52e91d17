"""A live workshop, from the participant's side.

After `join`, each self-check sends the exercise's name, its outcome and the name of a recognised
mistake. No code and no answer is ever sent, and nothing at all before `join`.
"""

import atexit
import builtins
import contextlib
import json
import os
import threading
import time
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 5.0
RETRY_SECONDS = 2.0
PAUSE_SECONDS = 0.1
BATCH = 50


class Away(Exception):
    """The room cannot be reached just now."""


class Refused(Exception):
    """The room said no. The message says why."""


class Seat:
    """One participant's connection. Reports wait in an outbox that a thread empties."""

    def __init__(self, address: str, key: str) -> None:
        self.address = address
        self.key = key
        # A repeated report replaces its twin, so a long outage cannot fill the memory.
        self._outbox: dict[tuple[str, str, str | None], object] = {}
        self._changed = threading.Condition()
        self._away = False
        self._open = False

    def ask(self, action: str, **fields: object) -> dict[str, Any]:
        # Importing urllib takes longer than a self-check, and most notebooks never need it.
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}
        try:
            request = Request(f"{self.address}/{action}", json.dumps(fields).encode(), headers)
            try:
                with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                    return dict(json.load(response)["room"])
            except HTTPError as refusal:
                with refusal:
                    reason = json.load(refusal)["refusal"]
                passing = refusal.code in (408, 429) or refusal.code >= 500
                raise (Away if passing else Refused)(reason) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise Away(f"{self.address} does not answer ({cause}).") from None
        except (ValueError, LookupError, TypeError):
            raise Away(f"No workshop answers at {self.address}.") from None

    def take(self, name: str) -> str:
        """Join, and return the name as the instructor sees it."""
        shown = str(self.ask("join", name=name)["name"])
        if not self._open:
            self._open = True
            threading.Thread(target=self._deliver, name="polycheck-room", daemon=True).start()
            atexit.register(self.flush, 0.5)
        return shown

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._outbox.clear()
            self._changed.notify_all()

    def report(self, exercise: str, outcome: str, mistake: str | None) -> None:
        with self._changed:
            self._outbox.pop((exercise, outcome, mistake), None)
            self._outbox[exercise, outcome, mistake] = object()
            self._changed.notify_all()

    def flush(self, seconds: float) -> None:
        """Wait for the outbox to empty, unless the room is known to be away."""
        with self._changed:
            self._changed.wait_for(lambda: self._away or not self._outbox, seconds)

    def _deliver(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._outbox or not self._open)
                if not self._open:
                    return
                batch = dict(list(self._outbox.items())[:BATCH])
            try:
                with contextlib.suppress(Refused):
                    self.ask("reports", reports=list(batch))
                away = False
            except Away:
                away, batch = True, {}
            with self._changed:
                self._away = away
                for sent, stamp in batch.items():
                    # A report repeated meanwhile has a new stamp, and must go again.
                    if self._outbox.get(sent) is stamp:
                        del self._outbox[sent]
                self._changed.notify_all()
            time.sleep(RETRY_SECONDS if away else PAUSE_SECONDS)


_seat: Seat | None = None


def join(address: str, name: str) -> None:
    """Join the workshop at `address`. Only the instructor sees your name."""
    global _seat
    # The line stays in the notebook that is handed in and graded.
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    address, name = str(address).strip().rstrip("/"), " ".join(str(name).split())
    if not address.lower().startswith(("http://", "https://")):
        address = f"http://{address}"
    seat = Seat(address, _key(address, name))
    if _seat and (_seat.address, _seat.key) == (seat.address, seat.key):
        seat = _seat
    try:
        shown = seat.take(name)
    except (Away, Refused) as error:
        print(f"Could not join: {error} Your self-checks work as usual.")
        return
    if _seat and _seat is not seat:
        _seat.close()
        if _seat.key != seat.key:
            with contextlib.suppress(Away, Refused):
                _seat.ask("leave")
    _seat = seat
    print(
        f"You have joined as {shown}. Each self-check now tells the instructor its outcome and any "
        "recognised mistake, never your code.\n"
        "polycheck.ask_for_help() raises your hand, and polycheck.leave() stops the reports."
    )


def leave() -> None:
    """Stop reporting, and erase your name and reports from the room."""
    global _seat
    if _seat:
        _seat.close()
    if _ask("leave", "Reports have stopped, but your name is still on the board") is not None:
        print("You have left, and the room has erased your name and reports.")
    _seat = None


def ask_for_help(exercise: str | None = None) -> None:
    """Raise your hand on the instructor's board."""
    if answer := _ask("help", "Could not raise your hand", exercise=exercise):
        print(f"Your hand is up. You are number {answer['place']} in the queue.")


def solution(exercise: str) -> None:
    """Show a worked solution that the instructor has revealed."""
    if answer := _ask("solution", "No solution to show", exercise=exercise):
        text = answer["markdown"]
        if display := getattr(builtins, "display", None):
            display({"text/markdown": text, "text/plain": text}, raw=True)
        else:
            print(text)


def report(exercise: str, outcome: str, mistake: str | None) -> None:
    """Queue a self-check's outcome. This never waits for the network."""
    if _seat:
        _seat.report(exercise, outcome, mistake)


def _ask(action: str, failure: str, exercise: object = None) -> dict[str, Any] | None:
    if _seat is None:
        print('You are not in a workshop. Run polycheck.join("address", "your name") first.')
        return None
    # People pass the function itself as readily as its name.
    named = {} if exercise is None else {"exercise": str(getattr(exercise, "__name__", exercise))}
    try:
        return _seat.ask(action, **named)
    except (Away, Refused) as error:
        print(f"{failure}: {error}")
        return None


def _key(address: str, name: str) -> str:
    """The same for one person in every level and after a restart, and different for a namesake."""
    import hashlib

    code = address.rpartition("/")[2].lower().replace("-", "")
    # Each level unzips into a folder of its own name. People who share an account work in
    # folders that differ in other ways.
    levels = {path.stem for path in Path(__file__).with_name("cases").glob("*.json")}
    folder = [part for part in Path.cwd().parts if part not in levels]
    return hashlib.sha256(json.dumps([_secret(), code, folder, name]).encode()).hexdigest()


_FRESH_SECRET = os.urandom(16).hex()


def _secret() -> str:
    """A random number kept in the home folder, where handing in or sharing work leaves it."""
    try:
        path = Path.home() / ".polycheck-id"
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(_FRESH_SECRET, encoding="ascii")
        return path.read_bytes().hex()
    except (OSError, RuntimeError):
        return _FRESH_SECRET
