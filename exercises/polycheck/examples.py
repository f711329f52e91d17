"""Try a function on its frozen public examples."""

from dataclasses import replace
from typing import Any

from .calls import observe, unpack_result
from .diagnose import Behaviour
from .findings import Finding, Known, judge_trials
from .rules import Rules
from .trials import Trial


def try_function(name: str, exercise: dict[str, Any], function: Any) -> Finding:
    if not callable(function):
        return Finding("wrong", f"`{name}` is no longer a function. Run its cell again.")
    rules = Rules(**exercise["rules"])
    trials = [
        Trial(case, unpack_result(frozen), unpack_result(observe(function, case, rules)), rules)
        for case, frozen in exercise["examples"]
    ]

    def behaviour(results: list[Any]) -> Behaviour:
        return lambda trial: unpack_result(results[trials.index(trial)])

    mistakes = {m["name"]: Known(m["hint"], behaviour(m["results"])) for m in exercise["mistakes"]}
    finding = judge_trials(trials, mistakes)
    if finding.outcome != "passed":
        return finding
    is_alone = exercise.get("is_self_study")
    if rules.form_only:
        more = (
            "Compare it with the worked solution." if is_alone else "The grader judges its quality."
        )
        return Finding("answered", f"The result has the right form. {more}")
    return replace(
        finding,
        message="The examples pass." + " The grader also tries other inputs." * (not is_alone),
    )
