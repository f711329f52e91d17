"""Judge a function's trials or a question's answer. The self-check and the grader both end here."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from .answers import BadForm, Form, is_blank
from .diagnose import describe, explain
from .inquiry import Explanation, Inquiry
from .showing import show
from .trials import Trial

DONE = ("passed", "answered")
T = TypeVar("T")


@dataclass(frozen=True)
class Finding:
    outcome: str  # passed, answered, wrong, raised or not_attempted
    message: str
    mistake: str | None = None
    trials: Sequence[Trial] = ()
    explanation: Explanation | None = None
    hints: Mapping[str, str] = field(default_factory=dict)  # of each claim that was misjudged


class Known(NamedTuple, Generic[T]):
    """A catalogued mistake: what it does or answers, and the hint for it."""

    hint: str
    answer: T


def is_unattempted(trials: Sequence[Trial]) -> bool:
    return all(trial.problem and trial.problem.kind == "stub" for trial in trials)


def judge_trials(inquiry: Inquiry, has_failed: bool = False, may_search: bool = True) -> Finding:
    """Where many results are right, an answer `has_failed` though no trial has a problem."""
    trials, shown = inquiry.trials, inquiry.shown
    problem = shown.problem if shown else None
    if problem and is_unattempted(trials):
        return Finding("not_attempted", problem.text)
    if not (problem or has_failed):
        return Finding("passed", "", None, trials)
    explanation = explain(inquiry, may_search) if trials else None
    hints = explanation.hints if explanation else {}
    is_raised = bool(shown and shown.got.error)
    told = [" Apart from that: ".join(hints.values())]
    if (
        problem
        and problem.kind != "value"
        and not is_raised
        and explanation
        and explanation.is_either
    ):
        told.insert(0, problem.text)
    if problem and (is_raised or not hints):
        told.append(problem.text)
    if problem and not hints:
        told.append(describe(inquiry))
    message = " ".join(filter(None, told))
    outcome = "raised" if is_raised else "wrong"
    return Finding(outcome, message, next(iter(hints), None), trials, explanation)


def judge_answer(
    form: Form,
    value: Any,
    right: Any,
    mistakes: Mapping[str, Known[Any]],
    claims: Mapping[str, Sequence[str]],
) -> Finding:
    """With None for the right answer, one that is no known mistake is only `answered`.

    `claims` has, for each letter of a choice, a name and a hint for getting it wrong.
    """
    if is_blank(value):
        return Finding("not_attempted", "Not answered.")
    try:
        answer = form.read(value)
    except BadForm as error:
        return Finding("wrong", f"`{show(value, 80)}` cannot be read as an answer. {error}")
    if right is not None and form.same(form.read(right), answer):
        return Finding("passed", "Correct.")
    for name, known in mistakes.items():
        with contextlib.suppress(BadForm):
            if form.same(form.read(known.answer), answer):
                return Finding("wrong", known.hint, name)
    if right is None:
        return Finding("answered", "")
    if claims:
        letters = sorted({*answer} ^ {*form.read(right)}) if form.many else answer
        hints = {claims[letter][0]: claims[letter][1] for letter in letters}
        message = " ".join(f"Look again at {letter}. {claims[letter][1]}" for letter in letters)
        return Finding("wrong", message, next(iter(hints)), hints=hints)
    return Finding("wrong", f"`{show(value, 80)}` is not correct.")
