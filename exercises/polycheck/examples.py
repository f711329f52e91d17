"""Try a function on its frozen public examples."""

import functools
from dataclasses import replace
from typing import Any

from .calls import Observed, observe, unpack_result
from .findings import Finding, judge_trials
from .inquiry import Inquiry
from .rules import Rules
from .suspects import Suspect
from .trials import Trial


def try_function(name: str, exercise: dict[str, Any], function: Any) -> Finding:
    if not callable(function):
        return Finding("wrong", f"`{name}` is no longer a function. Run its cell again.")
    rules = Rules(**exercise["rules"])
    trials = [
        Trial(case, unpack_result(frozen), unpack_result(observe(function, case, rules)), rules)
        for case, frozen in exercise["examples"]
    ]

    def suspect(frozen: dict[str, Any]) -> Suspect:
        @functools.cache
        def behave(trial: Trial) -> Observed:
            result = frozen["results"][trials.index(trial)]
            return trial.expected if result is None else unpack_result(result)

        def is_arbitrary(trial: Trial) -> bool:
            return trials.index(trial) in frozen.get("arbitrary", ())

        return Suspect(frozen["name"], frozen["hint"], behave, is_arbitrary, "vague" in frozen)

    finding = judge_trials(
        Inquiry(
            name,
            exercise["parameters"],
            trials,
            [suspect(mistake) for mistake in exercise["mistakes"]],
            lambda: map(suspect, exercise["slips"]),
        )
    )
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
