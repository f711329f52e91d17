"""Judge one exercise against its frozen public cases."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .answers import BadForm, Form, is_blank
from .calls import observe, unpack_result
from .compare import Rules, difference
from .diagnose import Behaviour, Trial, name_mistake, smallest_failure
from .values import pack, show, unpack

CASES = Path(__file__).parent / "cases"
DONE = ("passed", "answered")


@dataclass(frozen=True)
class Verdict:
    outcome: str  # passed, answered, wrong, raised or not_attempted
    message: str
    mistake: str | None = None
    trials: list[Trial] = field(default_factory=list)


@functools.cache
def levels() -> dict[str, dict[str, Any]]:
    """Each level's exercises, in notebook order."""
    frozen = (json.loads(path.read_bytes()) for path in sorted(CASES.glob("*.json")))
    return {level["level"]: level["exercises"] for level in frozen}


def judge(name: str, exercise: dict[str, Any], namespace: Mapping[str, Any]) -> Verdict:
    if name not in namespace:
        return Verdict("not_attempted", f"`{name}` is not defined. Run the cell above first.")
    if exercise["kind"] == "function":
        return _judge_function(name, exercise, namespace[name])
    return _judge_answer(exercise, unpack(pack(namespace[name])))


def _judge_function(name: str, exercise: dict[str, Any], function: Any) -> Verdict:
    if not callable(function):
        return Verdict("wrong", f"`{name}` is no longer a function. Run its cell again.")
    rules = Rules(**exercise["rules"])
    trials = []
    for arguments, frozen in exercise["examples"]:
        expected = unpack_result(frozen)
        got = unpack_result(observe(function, arguments, rules.draws))
        trials.append(Trial(arguments, expected, got, rules, difference(expected, got, rules)))
    problems = [trial.problem for trial in trials if trial.problem]
    if not problems and rules.form_only:
        return Verdict("answered", "The result has the right form. The grader judges its quality.")
    if not problems:
        message = "The examples pass. The grader also tries other inputs."
        return Verdict("passed", message, trials=trials)
    if problems[0].kind == "stub":
        return Verdict("not_attempted", problems[0].text)

    def behaviour(results: list[Any]) -> Behaviour:
        return lambda trial: unpack_result(results[trials.index(trial)])

    known = {mistake["name"]: mistake for mistake in exercise["mistakes"]}
    mistake = name_mistake(trials, {n: behaviour(m["results"]) for n, m in known.items()})
    shown = smallest_failure(trials)
    outcome = "raised" if shown and shown.got.error else "wrong"
    return Verdict(outcome, known[mistake]["hint"] if mistake else "", mistake, trials)


def _judge_answer(exercise: dict[str, Any], value: Any) -> Verdict:
    if is_blank(value):
        return Verdict("not_attempted", "Not answered yet: replace the `...` with your answer.")
    form = Form(**exercise["form"])
    try:
        answer = form.read(value)
    except BadForm as error:
        return Verdict("wrong", f"`{show(value, 80)}` cannot be read as an answer. {error}")
    if "answer" not in exercise:
        return Verdict(
            "answered", "The form is right. Whether it is correct is left to the grader."
        )
    if form.same(form.read(unpack(exercise["answer"])), answer):
        return Verdict("passed", "Correct.")
    for mistake in exercise["mistakes"]:
        if form.same(form.read(unpack(mistake["answer"])), answer):
            return Verdict("wrong", mistake["hint"], mistake["name"])
    return Verdict("wrong", "Not this one. Try again, then open the worked solution.")
