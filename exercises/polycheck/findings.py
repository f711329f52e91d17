"""Judge a function's trials or a question's answer. The self-check and the grader both end here."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from .answers import BadForm, Form, is_blank
from .diagnose import Behaviour, name_mistake, smallest_failure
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


class Known(NamedTuple, Generic[T]):
    """A catalogued mistake: what it does or answers, and the hint for it."""

    hint: str
    answer: T


def is_unattempted(trials: Sequence[Trial]) -> bool:
    return all(trial.problem and trial.problem.kind == "stub" for trial in trials)


def judge_trials(trials: Sequence[Trial], mistakes: Mapping[str, Known[Behaviour]]) -> Finding:
    """Where many results are right, a mistake may be named though no trial has a problem."""
    shown = smallest_failure(trials)
    if shown and shown.problem and is_unattempted(trials):
        return Finding("not_attempted", shown.problem.text)
    mistake = None
    if shown or any(trial.rules.form_only for trial in trials):
        mistake = name_mistake(trials, {name: known.answer for name, known in mistakes.items()})
    hint = mistakes[mistake].hint if mistake else ""
    if shown is None or shown.problem is None:
        return Finding("wrong" if mistake else "passed", hint, mistake, trials)
    if shown.got.error:
        return Finding("raised", f"{hint} {shown.problem.text}".strip(), mistake, trials)
    return Finding("wrong", hint or shown.problem.text, mistake, trials)


def judge_answer(form: Form, value: Any, right: Any, mistakes: Mapping[str, Known[Any]]) -> Finding:
    """With None for the right answer, one that is no known mistake is only `answered`."""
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
    return Finding("wrong", f"`{show(value, 80)}` is not correct.")
