"""Freeze a level's public cases as data for the self-check. No code and no graded answer."""

from dataclasses import asdict
from typing import Any

from polycheck.calls import observe
from polycheck.values import pack
from polygrade.checks import Function, Question
from polygrade.errors import PolygradeError
from polygrade.judge.student import expected_result
from polygrade.judge.suite import Suite, quietly
from polygrade.master import Master


def freeze(master: Master, suite: Suite, with_answers: bool = False) -> dict[str, Any]:
    exercises = {}
    for cell in (cell for notebook in master.notebooks for cell in notebook.cells):
        for name in cell.self_checks:
            if cell.has_points and name != cell.grade_id:
                raise PolygradeError(f"the graded cell {cell.grade_id} checks {name} instead.")
            exercise = suite.exercises.get(name)
            if isinstance(exercise, Function):
                with quietly():
                    frozen = _function(exercise, suite.reference(name))
            elif isinstance(exercise, Question):
                if cell.has_points == (exercise.practice is not None):
                    raise PolygradeError(f"{name} needs points or `practice=`, and not both.")
                frozen = _question(exercise, suite, with_answers or not cell.has_points)
            else:
                raise PolygradeError(f"no check file declares the exercise {name}.")
            exercises[name] = {"graded": cell.has_points, **frozen}
    return {"level": master.assignment, "exercises": exercises}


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
