"""Prove each variant of each question that varies."""

import contextlib
from collections.abc import Iterator

from polygrade.course.drawing import form_of, outdated
from polygrade.course.remarks import Remark
from polygrade.course.settings import Course
from polygrade.course.soundness import flaw
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.suite import Suite
from polygrade.model.assignment import Assignment
from polygrade.model.errors import BrokenCheck
from polygrade.model.numbers import NumberSet, Posed

_ENOUGH = 100


def verify_variants(
    course: Course, assignment: Assignment, suite: Suite, numbers: NumberSet
) -> Iterator[Remark]:
    stale = set(outdated(course, assignment, suite))
    again = f"polygrade build {assignment.name} --new-numbers draws them again."
    for name, deck in numbers.decks.items():
        yield from (Remark(f"{name}: {text}") for text in _of_the_fixed(suite, name))
        if faults := [(v, fault) for v in deck.variants if (fault := _fault(suite, name, v))]:
            variant, fault = faults[0]
            text = (
                f"{name}: {len(faults)} of its variants are unfit. For {variant.values}, {fault}."
            )
            yield Remark(f"{text} {again}" if name in stale else text)
        elif name in stale:
            text = f"{name}: it would draw other values now, but keeps those it was built with."
            yield Remark(f"{text} {again}", is_problem=False)
        elif len(deck.variants) < _ENOUGH:
            text = f"{name}: it has only {len(deck.variants)} variants, so many will share each."
            yield Remark(text, is_problem=False)


def _of_the_fixed(suite: Suite, name: str) -> Iterator[str]:
    fixed = suite.varying[name].fixed
    if fault := _fault(suite, name, fixed):
        yield f"its fixed variant is unfit: {fault}."
    with contextlib.suppress(BrokenCheck):  # it needs no entry in `solutions`
        declared = suite.declared_reference(name)
        if suite.judge(name, LocalSubject(declared)).share != 1:
            yield f"solutions has {declared!r}, but its fixed variant's answer is {fixed.answer!r}."


def _fault(suite: Suite, name: str, variant: Posed) -> str:
    if found := flaw(form_of(suite, name), variant, suite.varying[name].fixed):
        return found
    asking = suite.asking({name: variant})
    try:
        if asking.judge(name, LocalSubject(variant.answer)).share != 1:
            return "its own answer loses marks"
    except BrokenCheck as error:
        return str(error)
    for mistake, known in variant.mistakes.items():
        if asking.judge(name, LocalSubject(known.answer)).mistake != mistake:
            return f"the mistake {mistake} is not named"
    return ""
