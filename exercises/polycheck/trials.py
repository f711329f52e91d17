"""One try of an answer beside the reference, and how it is shown."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .calls import Observed
from .compare import Problem, difference
from .rules import Rules
from .sketch import in_words
from .values import Plot, show, unpack


@dataclass(frozen=True, eq=False)
class Trial:
    """One call of the student's function beside the reference's."""

    arguments: Any  # packed
    expected: Observed
    got: Observed
    rules: Rules

    @cached_property
    def problem(self) -> Problem | None:
        return difference(self.expected, self.got, self.rules)

    def call_text(self, name: str) -> str:
        arguments = [show(value, 400) for value in unpack(self.arguments)]
        if len(arguments) < 2 or sum(map(len, arguments)) < 100:
            return f"{name}({', '.join(arguments)})"
        return f"{name}(\n" + textwrap.indent(",\n".join(arguments), "    ") + ")"


def result_text(result: Observed) -> str:
    if isinstance(result.value, Plot):
        return in_words(result.value)
    return f"raises {result.error.types[0]}" if result.error else show(result.value)
