"""Digests of what an answer did, by which answers that behave alike are found."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from polycheck.relations import plain
from polycheck.showing import show
from polycheck.suspects import detail_of
from polycheck.trials import Trial
from polycheck.typical import problem_kind
from polycheck.values import Plot
from polygrade.checks import Tried
from polygrade.model.marks import Check, Unnamed

_MOST_NUMBERS = 1000


def unnamed(exercise: Tried, trials: Sequence[Trial], checks: Sequence[Check]) -> Unnamed:
    """Hidden inputs may be drawn anew, so only the public ones go into the digest."""
    examples = [t for t in trials[-len(exercise.examples) :] if t.arguments in exercise.examples]
    is_told_apart = any(trial.problem or trial.rules.form_only for trial in examples)
    parts: list[Any] = [_outline(trial) for trial in examples]
    if not is_told_apart:
        parts += [check.passed for check in checks]
    return Unnamed(_digest(parts)[:12], *_declaration(exercise), needs_example=not is_told_apart)


def fingerprint(trials: Sequence[Trial]) -> str | None:
    """Of everything that a diagnosis reads, to five digits."""
    with contextlib.suppress(Exception):
        return _digest(
            [
                (trial_key(t), _outline(t), problem_kind(t), detail_of(t, t.got), type(t.got.value))
                for t in trials
            ]
            + [t.got.error.source for t in trials if t.got.error]
        )
    return None


def trial_key(trial: Trial) -> str:
    return _digest((trial.arguments, trial.rules))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()


def _outline(trial: Trial) -> Any:
    if error := trial.got.error:
        return error.types[0], error.message
    if not (trial.problem or trial.rules.form_only):
        return None
    return _rounded(trial.got.value, max(trial.rules.atol, 1e-9))


def _rounded(value: Any, noise: float) -> Any:
    """Spellings of one slip differ in their last digits, and in their containers."""
    if isinstance(value, Plot):
        return len(value.points), len(value.curves), value.trimmings
    value = plain(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        numbers = value.flat[:: value.size // _MOST_NUMBERS + 1].tolist()
        return value.shape, [f"{0 if abs(number) < noise else number:.5g}" for number in numbers]
    if isinstance(value, list | tuple):
        return [_rounded(item, noise) for item in value[:_MOST_NUMBERS]]
    return show(value, 10 * _MOST_NUMBERS)


@functools.lru_cache(maxsize=256)
def _declaration(exercise: Tried) -> tuple[str, str]:
    """The check file, and what it calls the exercise."""
    for name, module in list(sys.modules.items()):
        if name.startswith("checks.") and (file := getattr(module, "__file__", None)):
            for variable, value in vars(module).items():
                if value is exercise:
                    return "/".join(Path(file).parts[-2:]), variable
    return "", exercise.name
