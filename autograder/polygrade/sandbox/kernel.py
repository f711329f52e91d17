"""The grader's handle on one child: ask it something, within limits, and end it."""

import contextlib
import math
import os
import secrets
import selectors
import signal
import socket
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from polygrade.model.errors import GraderFault, SetAside
from polygrade.model.marks import Outcome, Stopped
from polygrade.sandbox import wire
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.meter import TICK, Meter, out_of_memory, out_of_time

Lend = Callable[[str, Any], Any]
_GRACE_SECONDS = 1.0
_LEAST_WAIT = 0.001


def new_ticket() -> int:
    """Marks a reply as the answer to one request, so that stray writes are noticed."""
    return secrets.randbits(62)


class Kernel:
    def __init__(self, lane: Lane, folder: Path) -> None:
        self._lane = lane
        self._folder = folder
        self._received = bytearray()
        self._channel, theirs = socket.socketpair()
        with theirs:
            lane.exchange(b"S", 0, [theirs.fileno()])
        self.alive, self._pid = True, 0
        if not (greeting := self._channel.recv(1000)).startswith(wire.READY):
            self.end()
            raise GraderFault(f"a notebook could not be confined: {greeting.decode()}")
        lane_pid, self._pid = int.from_bytes(greeting[-8:-4]), int.from_bytes(greeting[-4:])
        self._members = partial(lane.family.members, lane_pid)

    def ask(
        self,
        request: wire.Request,
        meter: Meter,
        lend: Lend | None = None,
        patience: float = math.inf,
    ) -> tuple[Any, Stopped | None]:
        """The reply, if there was one, and the limit that was hit, if any.

        Code that runs out of time is interrupted first, as in Jupyter, and killed only if it
        carries on. `alive` tells which. Raises SetAside if the meter passes `patience` first.
        """
        try:
            reply, interrupted = self._converse(request, meter, lend, patience)
            if reply.starved:
                raise out_of_memory(self._lane.limits)
        except Stopped as stop:
            self.end()
            return None, stop
        except (ValueError, ChildProcessError, ConnectionError) as error:
            return None, self.crashed(garbled=isinstance(error, ValueError))
        return reply, out_of_time(self._lane.limits) if interrupted else None

    def _converse(
        self, request: wire.Request, meter: Meter, lend: Lend | None, patience: float
    ) -> tuple[Any, bool]:
        wanted = wire.CellRan if isinstance(request, wire.RunCell) else wire.Answered
        unsent = memoryview(wire.frame(request))
        interrupted, next_tick = False, time.monotonic() + TICK
        while True:
            reply = wire.take_reply(self._received, wire.largest_reply(request))
            if reply and reply.ticket != request.ticket:
                raise ValueError("a stray message")
            if isinstance(reply, wanted) and not unsent:
                return reply, interrupted
            if isinstance(reply, wire.Borrow) and lend and not unsent:
                unsent = memoryview(wire.frame(wire.Loan(lend(reply.name, reply.arguments))))
            elif reply:
                raise ValueError("an unexpected message")
            # A tick must be able to fall in a silence, or sleep between two loans would be free.
            self._channel.settimeout(max(next_tick - time.monotonic(), _LEAST_WAIT))
            has_talked = False
            with contextlib.suppress(TimeoutError):
                if unsent:
                    unsent = unsent[self._channel.send(unsent) :]
                elif data := self._channel.recv(1 << 18):
                    self._received += data
                else:
                    raise ChildProcessError
                has_talked = True
            if time.monotonic() >= next_tick:
                awaits_us = partial(self._awaits_us, has_talked)
                meter.tick(self._members, self._pid, self._folder, awaits_us)
                next_tick = time.monotonic() + TICK
                if meter.seconds > patience:
                    raise SetAside
                overtime = meter.seconds - self._lane.limits.seconds
                if overtime > _GRACE_SECONDS:
                    raise out_of_time(self._lane.limits)
                if overtime > 0 and not interrupted:
                    interrupted = True
                    self._signal(signal.SIGINT)

    def _awaits_us(self, has_talked: bool) -> bool:
        """Whether a sleeping child is in the middle of an exchange with the grader."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._channel, selectors.EVENT_READ)
            return has_talked or bool(selector.select(0))

    def crashed(self, garbled: bool) -> Stopped:
        status = self.end()
        if garbled:
            return Stopped(
                Outcome.CRASHED, "It wrote to the grader's own channel, and was stopped."
            )
        if status == wire.EXIT_OUT_OF_MEMORY:
            return out_of_memory(self._lane.limits)
        if status == wire.EXIT_OUR_FAULT:
            return Stopped(Outcome.GRADER_FAULT, "The grader's own code failed while it ran.")
        self._lane.killed_from_outside |= status in (-signal.SIGKILL, -signal.SIGTERM)
        how = f"exit code {status}" if status >= 0 else signal.strsignal(-status) or "a signal"
        return Stopped(Outcome.CRASHED, f"It ended the Python process ({how.lower()}).")

    def end(self) -> int:
        if not self.alive:
            return 0
        self.alive = False
        try:
            return int.from_bytes(self._lane.exchange(b"E", 4, []), signed=True)
        except GraderFault:
            self._signal(signal.SIGKILL)
            raise
        finally:
            self._channel.close()

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self._pid:
                os.killpg(self._pid, number)
