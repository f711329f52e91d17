"""Freeze a level's public cases as data for the self-check. No code and no graded answer."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from polycheck.packing import pack
from polycheck.saved import fingerprint
from polycheck.trials import objects_in
from polycheck.unpacking import unpack
from polycheck.variables import emptied
from polygrade.checks import Function, Question, Tried, Variable
from polygrade.checks.sending import given_classes
from polygrade.course.freeze_examples import freeze_examples
from polygrade.grader.judge.suite import Suite, quietly
from polygrade.model.assignment import Assignment, Marking, Runs
from polygrade.model.code import bound_in_cell
from polygrade.model.errors import BrokenCheck, CannotCross, PolygradeError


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
                try:
                    with quietly():
                        frozen = freeze_examples(exercise, suite.reference(name))
                except CannotCross as error:
                    raise PolygradeError(f"in an example of {name}, {error}.") from None
                frozen["seconds"] = assignment.limits.seconds
            elif isinstance(exercise, Variable):
                frozen = _variable(exercise, suite.reference(name), with_answers or not has_points)
            elif isinstance(exercise, Question):
                if has_points == (exercise.practice is not None):
                    raise PolygradeError(f"{name} needs points or `practice=`, and not both.")
                frozen = _question(exercise, suite, with_answers or not has_points)
            else:
                raise PolygradeError(f"no check file declares the exercise {name}.")
            _require_crossing(assignment, suite, name)
            exercises[name] = {"graded": has_points, **frozen} | (
                {"is_self_study": True} if with_answers else {}
            )
    return {"level": assignment.name, "exercises": exercises, **_outline(assignment)}


def _outline(assignment: Assignment) -> dict[str, Any]:
    """What the hand-in check must know of the notebook, to read it as the grader does."""
    cells = assignment.cells
    given = (c for c in cells if c.is_locked and not c.item and c.released.type == "code")
    written = (c for c in cells if c.item and c.item.marking is Marking.WRITTEN)
    tests = (c for c in cells if c.is_test and c.runs is not Runs.NEVER)
    skip_tags = {notebook.skip_tag for notebook in assignment.notebooks}
    return {
        "seconds": assignment.limits.seconds,
        "ids": {cell.released.id: cell.grade_id for cell in cells if cell.grade_id},
        "given": [fingerprint(cell.released.source) for cell in cells],
        "locked": {cell.grade_id: cell.released.source for cell in given},
        "tests": {cell.grade_id: cell.released.source for cell in tests},
        "skipped": [c.grade_id for c in cells if skip_tags.intersection(c.released.tags)],
        "written": {cell.grade_id: cell.released.type == "code" for cell in written},
    }


def _require_crossing(assignment: Assignment, suite: Suite, name: str) -> None:
    """Refuse now what would otherwise keep every student's mark waiting."""
    if not isinstance(exercise := suite.exercises[name], Tried):
        return
    try:
        cases = [*exercise.examples, *(trial.arguments for trial in suite.trials(name))]
    except CannotCross as error:
        raise PolygradeError(f"in a check of {name}, {error}.") from None
    except BrokenCheck:
        return  # `verify` reports these
    for kind in set(given_classes(cases)):
        if not any(kind in bound_in_cell(cell.solved_source) for cell in assignment.cells):
            raise PolygradeError(
                f"a case of {name} uses the class {kind}, which the notebook does not have. Give "
                "it to students in a setup cell, or define it inside a case that is a function."
            )


def _variable(variable: Variable, reference: Any, with_answer: bool) -> dict[str, Any]:
    value = unpack(pack(reference))
    frozen = {"kind": "variable", "rules": asdict(variable.rules), "like": pack(emptied(value))}
    is_shown = with_answer and not (objects_in(value) or variable.rules.form_only)
    return frozen | {"mistakes": []} | ({"answer": pack(reference)} if is_shown else {})


def _question(question: Question, suite: Suite, with_answer: bool) -> dict[str, Any]:
    form = suite.form(question)
    if form.kind == "array" or form.ordered:
        form = replace(
            form, shape=np.shape(form.read(unpack(pack(suite.reference(question.name)))))
        )
    frozen: dict[str, Any] = {"kind": form.kind, "form": asdict(form), "mistakes": []}
    if question.varying:
        frozen["text"] = question.varying.fixed.text
    if question.varying and with_answer:
        frozen["claims"] = question.varying.fixed.claims
    if with_answer and form.kind != "cases":
        frozen["answer"] = pack(suite.reference(question.name))
        for name, mistake in question.mistakes.items():
            frozen["mistakes"] += [
                {"name": name, "hint": mistake.hint, "answer": pack(mistake.answer)}
            ]
    return frozen
