"""One participant's connection, which outlasts the room's absences."""

import atexit
import contextvars
import threading
import time
from collections.abc import Iterable, Mapping
from typing import Any

from .room_home import Checked, Identity, keep_unsent, unsent
from .room_request import Away, Refused, Unseated, post

RETRY_SECONDS = 2.0
PAUSE_SECONDS = 0.1
BATCH = 50


class Seat:
    """Reports wait in an outbox. A thread empties it, and joins first if that is still to do."""

    def __init__(
        self,
        address: str,
        identity: Identity,
        latest: Mapping[str, Checked],
        known_key: str | None = None,
    ) -> None:
        self.address = address
        self.identity = identity
        # The key under which this kernel last joined, so that a new name keeps the old entry.
        self.known_key = known_key
        self._joined = False
        self.is_open = False
        self.why_closed = ""
        self._latest = latest
        # A repeated report replaces its twin, so a long outage cannot fill the memory.
        self._outbox: dict[Checked, object] = {}
        self._changed = threading.Condition()
        self._joining = threading.RLock()
        self._away = False
        # What the room held at the join, until the outbox has caught up with it.
        self._held: dict[str, Checked] | None = None
        self._must_repeat_why = False
        # Jupyter puts what is printed in this context under the cell that last used the seat.
        self._cell = contextvars.copy_context()

    def take(self) -> str:
        """Join, and return what to tell the participant."""
        who = self.identity
        keys = {"name_key": who.name_key, "folder_key": who.folder_key}
        with self._joining:
            answer = self._post("join", name=who.name, former_key=self.known_key, **keys)
            with self._changed:
                self._joined, self.known_key = True, who.key
                self._held = {row[0]: tuple(row) for row in answer["reports"]}
                self._changed.notify_all()
        return f"You have joined as {answer['name']}. {answer['remark']}".strip()

    def open(self) -> None:
        """Start reporting, with whatever an earlier kernel could not deliver."""
        self.is_open = True
        self._queue(unsent(self.identity))
        threading.Thread(target=self._deliver, name="polycheck-room", daemon=True).start()
        atexit.register(self._at_exit)

    def close(self, keep: bool = False) -> None:
        """Stop reporting. With `keep`, the next seat gets the reports that are waiting."""
        atexit.unregister(self._at_exit)
        with self._changed:
            if self.is_open:
                keep_unsent(self.identity, list(self._outbox) if keep else [])
            self.is_open = False
            self._outbox.clear()
            self._changed.notify_all()

    def ask(self, action: str, **fields: object) -> dict[str, Any]:
        with self._joining:
            if not self._joined:
                self.take()
        return self._post(action, **fields)

    def report(self, checked: Checked) -> None:
        self._cell = contextvars.copy_context()
        if self._must_repeat_why:
            self._must_repeat_why = False
            print(self.why_closed)
        self._queue([checked])

    def flush(self, seconds: float) -> None:
        """Wait for the outbox to empty, unless the room is known to be away."""
        with self._changed:
            self._changed.wait_for(lambda: self._away or not self._has_work(), seconds)

    def _post(self, action: str, **fields: object) -> dict[str, Any]:
        return post(self.address, self.identity.key, action, fields)

    def _has_work(self) -> bool:
        return self.is_open and bool(self._outbox or not self._joined or self._held is not None)

    def _queue(self, reports: Iterable[Checked]) -> None:
        with self._changed:
            for checked in reports if self.is_open else ():
                self._outbox.pop(checked, None)
                self._outbox[checked] = object()
            self._changed.notify_all()

    def _catch_up(self) -> None:
        """After a join, queue this kernel's outcomes that the room does not hold."""
        held, self._held = self._held, None
        if held is not None:
            waiting = {exercise for exercise, _, _ in self._outbox}
            latest = list(self._latest.values())
            self._queue(it for it in latest if it[0] in waiting or held.get(it[0]) != it)

    def _deliver(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._has_work() or not self.is_open)
                if not self.is_open:
                    return
            try:
                self._join_if_due()
                self._send_batch()
                away = False
            except Away:
                away = True
            except Refused as refusal:
                self._give_up(refusal)
                return
            with self._changed:
                self._away = away
                if self.is_open:
                    keep_unsent(self.identity, list(self._outbox) if away else [])
                self._changed.notify_all()
            time.sleep(RETRY_SECONDS if away else PAUSE_SECONDS)

    def _join_if_due(self) -> None:
        with self._joining:
            if self.is_open and not self._joined:
                self._cell.run(print, self.take(), flush=True)

    def _send_batch(self) -> None:
        with self._changed:
            self._catch_up()
            batch = dict(list(self._outbox.items())[:BATCH])
        try:
            if batch:
                self._post("reports", reports=list(batch))
        except Unseated:
            raise
        except Refused:
            pass  # The room would turn this batch down for ever, and later ones may be fine.
        with self._changed:
            for sent, stamp in batch.items():
                # A report repeated meanwhile has a new stamp, and must go again.
                if self._outbox.get(sent) is stamp:
                    del self._outbox[sent]

    def _give_up(self, refusal: Refused) -> None:
        with self._changed:
            if self.is_open:
                self.why_closed = f"Your self-checks do not reach the workshop. {refusal}"
                self._cell.run(print, self.why_closed, flush=True)
                # Some editors drop what a finished cell prints, so the next check repeats it.
                self._must_repeat_why = True
                self.close()

    def _at_exit(self) -> None:
        self.flush(0.5)
        self.close(keep=True)
