"""Freeze what the reference and the mistakes do on a function's public examples."""

from dataclasses import asdict
from typing import Any

from polycheck.calls import observe
from polygrade.checks import Function
from polygrade.grader.judge.student import expected_result
from polygrade.model.errors import PolygradeError


def freeze_examples(exercise: Function, reference: Any) -> dict[str, Any]:
    def results(function: Any) -> list[Any]:
        return [observe(function, case, exercise.rules) for case in exercise.examples]

    if not exercise.examples:
        raise PolygradeError(f"{exercise.name} has no examples.")
    for case in exercise.examples:
        expected_result(exercise, reference, case)
    mistakes = [] if exercise.rules.form_only else exercise.mistakes.items()
    return {
        "kind": "function",
        "rules": asdict(exercise.rules),
        "examples": list(map(list, zip(exercise.examples, results(reference), strict=True))),
        "mistakes": [
            {"name": n, "hint": m.hint, "results": results(m.answer)} for n, m in mistakes
        ],
    }
