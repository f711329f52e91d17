"""Run an answer again on the inputs of recorded trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import msgpack

from polycheck.calls import Observed
from polycheck.rules import Rules
from polycheck.trials import Trial
from polygrade.course.mutation.variations import is_plain_call
from polygrade.grader.judge.known import behaviour
from polygrade.grader.judge.local import LocalSubject


@dataclass(frozen=True, eq=False)
class Replay:
    """A subject for plain calls, which makes each only once. Its results go when it does."""

    answer: Any
    _results: dict[bytes, Observed] = field(default_factory=dict)

    def call(self, name: str, cases: list[Any], rules: Rules) -> list[Observed]:
        return [self._result(case, rules) for case in cases]

    def value(self, name: str) -> Any:
        return LocalSubject(self.answer).value(name)

    def over(self, trials: Sequence[Trial]) -> Iterator[Trial]:
        """Each trial, with this answer's result."""
        behave = behaviour(self.answer, trials)
        for trial in trials:
            is_plain = is_plain_call(trial.arguments)
            got = self._result(trial.arguments, trial.rules) if is_plain else behave(trial)
            yield replace(trial, got=got)

    def _result(self, case: Any, rules: Rules) -> Observed:
        if (key := msgpack.encode(case)) not in self._results:
            (self._results[key],) = LocalSubject(self.answer).call("", [case], rules)
        return self._results[key]
