"""Freeze what the reference and the wrong answers do on a function's public examples."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from polycheck.calls import observe, unpack_result
from polycheck.suspects import shows
from polycheck.trials import Trial
from polygrade.checks import Function
from polygrade.grader.judge.arbitrary import is_arbitrary
from polygrade.grader.judge.leash import for_a_while
from polygrade.grader.judge.lineup import Wrong, lineup
from polygrade.grader.judge.student import expected_result
from polygrade.model.errors import PolygradeError

_MOST_BYTES = 16_000  # of one exercise's derived slips


def freeze_examples(exercise: Function, reference: Any) -> dict[str, Any]:
    if not exercise.examples:
        raise PolygradeError(f"{exercise.name} has no examples.")
    rules, wrong = exercise.rules, lineup(exercise, reference)
    expected = [expected_result(exercise, reference, case) for case in exercise.examples]
    trials = [Trial(c, e, e, rules) for c, e in zip(exercise.examples, expected, strict=True)]
    has_target, slips = not rules.form_only, list[dict[str, Any]]()
    with contextlib.suppress(Exception):  # a self-check is of use without them
        slips += _slips(wrong.derived, trials) if has_target else ()
    return {
        "kind": "function",
        "rules": asdict(rules),
        "parameters": wrong.parameters,
        "examples": [[case, observe(reference, case, rules)] for case in exercise.examples],
        "mistakes": [_frozen(mistake, trials) for mistake in wrong.catalogue if has_target],
        "slips": slips,
    }


def _frozen(wrong: Wrong, trials: Sequence[Trial]) -> dict[str, Any]:
    """None stands for the reference's result."""
    results, arbitrary = [], []
    for number, trial in enumerate(trials):
        packed = observe(wrong.answer, trial.arguments, trial.rules)
        result = unpack_result(packed)
        is_wrong = shows(trial, result)
        results.append(packed if is_wrong else None)
        if is_wrong and not result.error and is_arbitrary(wrong.answer, trial, result):
            arbitrary.append(number)
    frozen = {"name": wrong.name, "hint": wrong.hint, "results": results}
    more = {"arbitrary": arbitrary, "vague": wrong.is_vague}
    return frozen | {key: value for key, value in more.items() if value}


def _slips(derived: Sequence[Wrong], trials: Sequence[Trial]) -> Iterator[dict[str, Any]]:
    """Those that give a wrong result, as far as there is room. A crash tells nothing apart."""
    room, seen = _MOST_BYTES, set()
    for wrong in for_a_while(derived, seconds=5):
        frozen = _frozen(wrong, trials)
        results = frozen["results"]
        if not any(result and result[1] is None for result in results):
            continue
        # An error's message may quote the reference.
        frozen["results"] = [
            [None, [r[1][0][:1], "", 0, ""], False] if r and r[1] else r for r in results
        ]
        text = json.dumps(frozen)
        if text not in seen and len(text) <= room:
            seen.add(text)
            room -= len(text)
            yield frozen
