"""Judge the course's own code in this process. Never use this for a student's."""

from typing import Any

from polycheck.calls import Observed, observe, unpack_result
from polycheck.cases import Kept
from polycheck.packing import pack
from polycheck.rules import Rules
from polycheck.unpacking import unpack
from polygrade.grader.judge.known import own_copy
from polygrade.sandbox.wire import Target


class LocalSubject:
    def __init__(self, answer: Any) -> None:
        self._answer = own_copy(answer)
        self.kept: Kept = {}

    def call(self, name: str, cases: list[Any], rules: Rules, cells: int = 0) -> list[Observed]:
        return [unpack_result(observe(self._answer, case, rules, self.kept)) for case in cases]

    def fix(self, name: str, targets: list[Target]) -> Any:
        return None

    def value(self, name: str) -> Any:
        return unpack(pack(self._answer))
