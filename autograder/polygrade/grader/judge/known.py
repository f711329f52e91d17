"""What the course's own code does on a case: the reference, a mistake or a mutant."""

import copy
import hashlib
from collections.abc import Sequence
from typing import Any

from msgspec import msgpack

from polycheck.calls import Observed, observe, unpack_result
from polycheck.cases import Kept
from polycheck.rules import Rules
from polycheck.suspects import Behaviour
from polycheck.trials import Trial, as_judged

_MOST_CELLS, _OVERHEAD = 20_000_000, 1_000


class _Results:
    """The class shares its inputs, so results are kept, as far as memory allows."""

    def __init__(self) -> None:
        # The answer is held too, so that no other object can get its id.
        self._kept: dict[Any, tuple[Observed, Any]] = {}
        self._cells = 0

    def __call__(self, answer: Any, case: Any, rules: Rules) -> Observed:
        digest = hashlib.sha256(msgpack.encode(case)).digest()
        key = id(answer), digest, rules.draws, rules.prints, rules.keeps_arguments
        if key not in self._kept:
            result = unpack_result(observe(answer, case, rules))
            if self._cells > _MOST_CELLS:
                self._kept, self._cells = {}, 0
            self._kept[key] = result, answer
            self._cells += result.cells + _OVERHEAD
        return self._kept[key][0]


known_result = _Results()  # of a case that stands alone, which a step does not


def behaviour(answer: Any, trials: Sequence[Trial]) -> Behaviour:
    """What an answer would have done in each of these trials."""
    steps = (trial for trial in trials if trial.arguments[0] == "step")
    done: dict[Trial, Observed] = {}
    kept: Kept = {}
    stand_in = None

    def behave(trial: Trial) -> Observed:
        nonlocal stand_in
        if trial in done:
            return done[trial]
        if trial.arguments[0] != "step" and callable(answer):
            done[trial] = known_result(answer, trial.arguments, trial.rules)
            return done[trial]
        stand_in = own_copy(answer) if stand_in is None else stand_in
        while trial not in done:
            step = next(steps, trial) if trial.arguments[0] == "step" else trial
            result = unpack_result(observe(stand_in, step.arguments, step.rules, kept))
            done[step] = as_judged(step.arguments, step.expected, result)
        return done[trial]

    return behave


def own_copy(answer: Any) -> Any:
    """A check may change a variable's object, which the next student's must not notice."""
    return answer if callable(answer) else copy.deepcopy(answer)
