"""The data-only proxy to a student's running notebook."""

from functools import partial
from typing import Any

from polycheck.allowance import Allowance
from polycheck.calls import Observed, unpack_result
from polycheck.rules import Rules
from polycheck.unpacking import unpack
from polygrade.grader.judge.lender import Lender
from polygrade.grader.judge.subject import Undefined
from polygrade.model import limits
from polygrade.model.obstacles import Obstacle
from polygrade.sandbox import wire
from polygrade.sandbox.kernel import new_ticket
from polygrade.sandbox.meter import Meter, out_of_memory
from polygrade.sandbox.session import Session


class ConfinedSubject:
    """One attempt at one exercise. All its calls share one time limit."""

    def __init__(self, session: Session, lender: Lender) -> None:
        self._session = session
        self._lender = lender
        self._meter = Meter(session.limits)
        self.obstacles: list[Obstacle] = []
        self.stderr = ""

    def call(self, name: str, cases: list[Any], rules: Rules, cells: int) -> list[Observed]:
        request = wire.CallFunction(new_ticket(), name, cases, rules, cells, self._lender.names)
        allowance = Allowance.beside(cells)
        allowance.cells *= 2  # the child keeps to its own count, which differs a little
        results = self._ask(request, partial(unpack_result, allowance=allowance), len(cases))
        if any(result.error and "MemoryError" in result.error.types for result in results):
            raise out_of_memory(self._session.limits)
        return results

    def fix(self, name: str, targets: list[wire.Target]) -> Any:
        """Not for work that borrowed a helper: it may be judged again, on the same inputs."""
        if self._lender.borrowed:
            return None
        request = wire.FindFix(new_ticket(), name, targets)
        reply, _ = self._session.ask(request, Meter(self._session.limits))
        return reply and reply.values

    def value(self, name: str) -> Any:
        return self._ask(wire.FetchValue(new_ticket(), name), unpack, 1)[0]

    def _ask(self, request: wire.Request, decode: Any, count: int) -> list[Any]:
        reply, stopped = self._session.ask(request, self._meter, self._lender.lend)
        if reply:
            self.obstacles += reply.obstacles[: limits.OBSTACLES]
            self.stderr = (self.stderr + reply.stderr)[: limits.CELL_TEXT]
        if stopped:
            raise stopped
        if reply.values is None:
            raise Undefined
        try:
            return [decode(value) for value, _ in zip(reply.values, range(count), strict=True)]
        except ValueError:
            raise self._session.garbled() from None
