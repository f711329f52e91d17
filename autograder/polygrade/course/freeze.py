"""Freeze a level's public cases as data for the self-check. No code and no graded answer."""

from dataclasses import asdict
from typing import Any

from polycheck.calls import observe
from polycheck.values import pack
from polygrade.checks import Function, Question
from polygrade.grader.judge.student import expected_result
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError


def freeze(assignment: Assignment, suite: Suite, with_answers: bool = False) -> dict[str, Any]:
    if suite.errors:
        raise PolygradeError("; ".join(suite.errors))
    exercises: dict[str, Any] = {}
    graded = {item.name for item in assignment.items}
    for cell in assignment.cells:
        for name in cell.self_checks:
            has_points = name in graded
            exercise = suite.exercises.get(name)
            if isinstance(exercise, Function):
                with quietly():
                    frozen = _function(exercise, suite.reference(name))
            elif isinstance(exercise, Question):
                if has_points == (exercise.practice is not None):
                    raise PolygradeError(f"{name} needs points or `practice=`, and not both.")
                frozen = _question(exercise, suite, with_answers or not has_points)
            else:
                raise PolygradeError(f"no check file declares the exercise {name}.")
            exercises[name] = {"graded": has_points, **frozen}
    return {"level": assignment.name, "exercises": exercises}


def _function(exercise: Function, reference: Any) -> dict[str, Any]:
    def results(function: Any) -> list[Any]:
        return [observe(function, case, exercise.rules.draws) for case in exercise.examples]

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


def _question(question: Question, suite: Suite, with_answer: bool) -> dict[str, Any]:
    form = suite.form(question)
    frozen: dict[str, Any] = {"kind": form.kind, "form": asdict(form), "mistakes": []}
    if with_answer and form.kind != "cases":
        frozen["answer"] = pack(suite.reference(question.name))
        for name, mistake in question.mistakes.items():
            frozen["mistakes"] += [
                {"name": name, "hint": mistake.hint, "answer": pack(mistake.answer)}
            ]
    return frozen
