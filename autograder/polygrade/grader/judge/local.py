"""Judge the course's own code in this process. Never use this for a student's."""

from dataclasses import dataclass
from typing import Any

from polycheck.calls import Observed, observe, unpack_result
from polycheck.rules import Rules
from polycheck.values import pack, unpack


@dataclass(frozen=True)
class LocalSubject:
    answer: Any  # a function, or a question's value

    def call(self, name: str, cases: list[Any], rules: Rules) -> list[Observed]:
        return [unpack_result(observe(self.answer, case, rules)) for case in cases]

    def value(self, name: str) -> Any:
        return unpack(pack(self.answer))
