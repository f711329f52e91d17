"""Run an answer again on the inputs of recorded trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import msgpack

from polycheck.calls import Observed
from polycheck.rules import Rules
from polycheck.trials import Trial
from polygrade.grader.judge.known import behaviour
from polygrade.grader.judge.local import LocalSubject


def stand_alone(trials: Sequence[Trial]) -> bool:
    """Whether each can be made without the others, which a step on an object cannot."""
    return all(trial.arguments[0] != "step" for trial in trials)


@dataclass(frozen=True, eq=False)
class Rerun:
    """A subject for cases that stand alone. It tries each once, and its results go with it."""

    answer: Any
    _results: dict[bytes, Observed] = field(default_factory=dict)

    def call(self, name: str, cases: list[Any], rules: Rules, cells: int = 0) -> list[Observed]:
        return [self._result(case, rules) for case in cases]

    def fix(self, name: str, targets: list[Any]) -> None:
        """Nobody reads a mutant's feedback."""

    def value(self, name: str) -> Any:
        return LocalSubject(self.answer).value(name)

    def over(self, trials: Sequence[Trial]) -> Iterator[Trial]:
        """Each trial, with this answer's result."""
        behave = None if stand_alone(trials) else behaviour(self.answer, trials)
        for trial in trials:
            got = behave(trial) if behave else self._result(trial.arguments, trial.rules)
            yield replace(trial, got=got)

    def _result(self, case: Any, rules: Rules) -> Observed:
        if (key := msgpack.encode(case)) not in self._results:
            (self._results[key],) = LocalSubject(self.answer).call("", [case], rules)
        return self._results[key]
