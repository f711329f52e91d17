"""Freeze what the reference and the wrong answers do on a function's public examples."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from polycheck.calls import describe, observe, unpack_result
from polycheck.suspects import shows
from polycheck.trials import Trial
from polygrade.checks import Function
from polygrade.grader.judge.arbitrary import is_arbitrary
from polygrade.grader.judge.leash import for_a_while, silence
from polygrade.grader.judge.lineup import Wrong, lineup
from polygrade.grader.judge.student import expected_result
from polygrade.model.errors import PolygradeError

_MOST_BYTES = 24_000  # of one exercise's derived slips
_LARGEST_EXAMPLE = 1500  # bytes. One that is larger is too slow to try a hundred slips on.
_CRASH = [None, describe(Exception()), False]


def freeze_examples(exercise: Function, reference: Any) -> dict[str, Any]:
    if not exercise.examples:
        raise PolygradeError(f"{exercise.name} has no examples.")
    rules, wrong = exercise.rules, lineup(exercise, reference)
    expected = [expected_result(exercise, reference, case) for case in exercise.examples]
    trials = [Trial(c, e, e, rules) for c, e in zip(exercise.examples, expected, strict=True)]
    has_target, slips = not rules.form_only, list[dict[str, Any]]()
    with silence(), contextlib.suppress(Exception):  # a self-check is of use without them
        slips += _slips(wrong.derived, trials) if has_target else ()
    return {
        "kind": "function",
        "rules": asdict(rules),
        "parameters": wrong.parameters,
        "examples": [[case, observe(reference, case, rules)] for case in exercise.examples],
        "mistakes": [_mistake(mistake, trials) for mistake in wrong.catalogue if has_target],
        "slips": slips,
    }


def _results(wrong: Wrong, trials: Sequence[Trial]) -> list[Any]:
    """None stands for the reference's result."""
    results = (observe(wrong.answer, trial.arguments, trial.rules) for trial in trials)
    return [r if shows(t, unpack_result(r)) else None for t, r in zip(trials, results, strict=True)]


def _mistake(wrong: Wrong, trials: Sequence[Trial]) -> dict[str, Any]:
    results = _results(wrong, trials)
    arbitrary = [
        number
        for number, (trial, result) in enumerate(zip(trials, results, strict=True))
        if _has_value(result) and is_arbitrary(wrong.answer, trial, unpack_result(result))
    ]
    frozen = {"name": wrong.name, "hint": wrong.hint, "results": results}
    return frozen | ({"arbitrary": arbitrary} if arbitrary else {})


def _has_value(result: Any) -> bool:
    return result is not None and not unpack_result(result).error


def _slips(derived: Sequence[Wrong], trials: Sequence[Trial]) -> Iterator[dict[str, Any]]:
    """Those that give a wrong result, as far as there is room. A crash tells nothing apart."""
    room, seen = _MOST_BYTES, set()
    large = [n for n, t in enumerate(trials) if len(repr(t.arguments)) > _LARGEST_EXAMPLE]
    for wrong in for_a_while(derived):
        tried = iter(_results(wrong, [t for n, t in enumerate(trials) if n not in large]))
        results = [None if number in large else next(tried) for number in range(len(trials))]
        if not any(map(_has_value, results)):
            continue
        # An error's message may quote the reference.
        results = [_CRASH if result and not _has_value(result) else result for result in results]
        frozen = {"name": wrong.name, "hint": wrong.hint, "results": results}
        text = json.dumps(frozen)
        if text not in seen and len(text) <= room:
            seen.add(text)
            room -= len(text)
            more = {"vague": wrong.is_vague, "arbitrary": large}
            yield frozen | {key: value for key, value in more.items() if value}
