"""What a student calls from a notebook cell."""

import contextlib
import itertools
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from . import room, views
from .findings import DONE, Finding
from .output import without_output
from .public import judge, level_of

GRADING, REHEARSING = "POLYGRADE_GRADING", "POLYCHECK_REHEARSING"


def being_graded() -> bool:
    """The grader and the hand-in check judge from outside, so the self-check has nothing to do."""
    return GRADING in os.environ or REHEARSING in os.environ


def is_unattended() -> bool:
    return being_graded() or bool({"NBGRADER_EXECUTION", "NBGRADER_VALIDATING"} & os.environ.keys())


@contextlib.contextmanager
def stoppable() -> Iterator[None]:
    """The stop button ends a check with one line, not with a traceback through our code."""
    try:
        yield
    except KeyboardInterrupt:
        print("The check was stopped. If it took long, look for a loop that never ends.")


def check(name: str) -> None:
    """Check the exercise called `name` and show what passes and what does not."""
    if being_graded():
        return
    execution = os.environ.get("NBGRADER_EXECUTION")
    if execution == "autograde":
        raise RuntimeError("Only polygrade can mark this cell. Restore nbgrader_config.py.")
    namespace = sys._getframe(1).f_globals
    exercises = level_of(name, namespace)
    finding = None
    with stoppable():
        finding = examine(name, exercises, namespace)
    if finding is None:
        return
    views.show_finding(name, finding)
    room.report(name, finding.outcome, finding.mistake)
    # nbgrader's Validate button counts only an exception as a failure.
    validating = "NBGRADER_VALIDATING" in os.environ
    if validating and exercises[name]["graded"] and finding.outcome not in DONE:
        raise AssertionError(views.finding_text(name, finding))


def passes(name: str) -> bool:
    """Whether the exercise passes its self-check."""
    if being_graded():
        return False
    namespace = sys._getframe(1).f_globals
    done = False
    with stoppable(), without_output():
        done = judge(name, level_of(name, namespace)[name], namespace).outcome in DONE
    if not done:
        print(f"This cell uses your {name}. Run it again once that passes its check.")
    return done


def examine(name: str, exercises: dict[str, Any], namespace: dict[str, Any]) -> Finding:
    """A function that fails only because of an earlier one is not blamed for it."""
    finding = judge(name, exercises[name], namespace)
    if not finding.trials or finding.outcome in DONE:
        return finding
    called = _names_in(getattr(namespace[name], "__code__", None))
    for helper in itertools.takewhile(lambda other: other != name, exercises):
        with without_output():
            if helper in called and judge(helper, exercises[helper], namespace).outcome not in DONE:
                message = (
                    f"This calls your `{helper}`, which does not pass yet. Fix that one first."
                )
                return replace(finding, message=message, mistake=None)
    return finding


def _names_in(code: Any) -> set[str]:
    if not hasattr(code, "co_names"):
        return set()
    return set(code.co_names).union(*map(_names_in, code.co_consts))
