"""What the course's own code does on a case: the reference, a mistake or a mutant."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import msgpack

from polycheck.calls import Observed, observe, unpack_result
from polycheck.diagnose import Behaviour
from polycheck.rules import Rules
from polycheck.trials import Trial


def known_result(function: Callable[..., Any], arguments: Any, rules: Rules) -> Observed:
    """What the reference or a mistake does. The class shares its inputs, so this is kept."""
    return _known_result(function, msgpack.encode(arguments), rules)


@functools.lru_cache(maxsize=8192)
def _known_result(function: Callable[..., Any], arguments: bytes, rules: Rules) -> Observed:
    return unpack_result(observe(function, msgpack.decode(arguments), rules))


def behaviour(answer: Any, trials: Sequence[Trial]) -> Behaviour:
    """What an answer would have done in each of these trials."""
    return lambda trial: known_result(answer, trial.arguments, trial.rules)
