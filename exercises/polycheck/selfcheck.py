"""What a student calls from a notebook cell."""

import contextlib
import io
import os
import sys
from dataclasses import replace
from typing import Any

from . import room, views
from .findings import DONE, Finding
from .public import judge, level_of, levels

GRADING = "POLYGRADE_GRADING"


def being_graded() -> bool:
    """The grader judges from outside, so the self-check has nothing to do."""
    return GRADING in os.environ


def check(name: str) -> None:
    """Check the exercise called `name` and show what passes and what does not."""
    if being_graded():
        return
    execution = os.environ.get("NBGRADER_EXECUTION")
    if execution == "autograde":
        raise RuntimeError("Only polygrade can mark this cell. Restore nbgrader_config.py.")
    namespace = sys._getframe(1).f_globals
    exercises = level_of(name, namespace)
    finding = judge(name, exercises[name], namespace)
    if finding.trials and finding.outcome not in DONE:
        finding = _blame_helpers(name, exercises, namespace, finding)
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
    done = _quietly(name, level_of(name, namespace)[name], namespace).outcome in DONE
    if not done:
        print(f"This cell uses your {name}. Run it again once that passes its check.")
    return done


def progress(level: str) -> None:
    """Show where each problem of the level stands."""
    if not being_graded():
        views.show_progress(levels()[level], outcomes(level, sys._getframe(1).f_globals))


def outcomes(level: str, namespace: dict[str, Any], only: str = "") -> dict[str, str]:
    exercises = levels()[level]
    names = [only] if only else exercises
    return {name: _quietly(name, exercises[name], namespace).outcome for name in names}


def _quietly(name: str, exercise: dict[str, Any], namespace: dict[str, Any]) -> Finding:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return judge(name, exercise, namespace)


def _blame_helpers(
    name: str, exercises: dict[str, Any], namespace: dict[str, Any], finding: Finding
) -> Finding:
    called = _names_in(getattr(namespace[name], "__code__", None))
    for helper, exercise in exercises.items():
        if helper == name:
            break
        if helper in called and _quietly(helper, exercise, namespace).outcome not in DONE:
            message = f"This calls your `{helper}`, which does not pass yet. Fix that one first."
            return replace(finding, message=message, mistake=None)
    return finding


def _names_in(code: Any) -> set[str]:
    if not hasattr(code, "co_names"):
        return set()
    return set(code.co_names).union(*map(_names_in, code.co_consts))
