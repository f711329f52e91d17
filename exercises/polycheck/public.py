"""Try one exercise on its frozen public cases."""

import contextlib
import functools
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from .answers import BadForm, Form
from .examples import try_function
from .findings import Finding, Known, judge_answer
from .packing import pack
from .patience import TooLong, within
from .unpacking import unpack
from .variables import judge_variable

_HERE = Path(__file__).parent
_SECONDS = 30
_ADVICE = {
    "not_attempted": "Not answered yet: replace the `...` with your answer.",
    "answered": "The form is right. Whether it is correct is left to the grader.",
}


def _read(folder: Path) -> dict[str, dict[str, Any]]:
    frozen = (json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json")))
    return {level["level"]: level for level in frozen}


@functools.cache
def _frozen() -> dict[str, dict[str, Any]]:
    return _read(_HERE / "cases")


@functools.cache
def number_sets() -> dict[str, dict[str, Any]]:
    """The texts of every variant, for each level that has own numbers."""
    return _read(_HERE / "own_numbers")


def add_levels(folder: Path) -> None:
    """Those of a notebook that shares its kernel with another."""
    _frozen().update(_read(folder / "cases"))
    number_sets().update(_read(folder / "own_numbers"))


def frozen_level(level: str) -> dict[str, Any]:
    """Its exercises, and an outline of its notebook."""
    return _frozen()[level]


def levels() -> dict[str, dict[str, Any]]:
    """Each level's exercises, in notebook order."""
    return {name: level["exercises"] for name, level in _frozen().items()}


def level_of(name: str, namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The exercises of the level that has this one."""
    return levels()[level_named(name, namespace)]


def level_named(name: str, namespace: Mapping[str, Any]) -> str:
    """Where levels share a name, the notebook's file tells which is meant, or its other names."""
    notebook = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    named = os.environ.get("POLYCHECK_LEVEL") or Path(notebook).stem

    def fit(level: str) -> tuple[bool, bool, int, int]:
        exercises = levels()[level]
        defined = sum(other in namespace for other in exercises)
        return level == named, level in named, defined, -len(exercises)

    if homes := [level for level, exercises in levels().items() if name in exercises]:
        return max(homes, key=fit)
    raise LookupError(f"The workbook has no exercise called {name!r}.")


def judge(name: str, exercise: dict[str, Any], namespace: Mapping[str, Any]) -> Finding:
    if name not in namespace:
        return Finding("not_attempted", f"`{name}` is not defined. Run the cell above first.")
    if exercise["kind"] == "function":
        seconds = exercise.get("seconds", _SECONDS)
        try:
            with within(seconds):
                return try_function(name, exercise, namespace[name])
        except TooLong:
            return Finding(
                "wrong", f"It ran for more than {seconds:g} seconds. Does a loop never end?"
            )
    if exercise["kind"] == "variable":
        finding = judge_variable(name, exercise, namespace[name])
    else:
        finding = _judge_question(exercise, namespace[name])
    if finding.outcome == "answered" and finding.message:
        return finding
    if finding.outcome == "answered" and exercise.get("is_self_study"):
        return Finding("answered", "The form is right. Compare it with the worked solution.")
    return replace(finding, message=_ADVICE.get(finding.outcome, finding.message))


def _judge_question(exercise: dict[str, Any], given: Any) -> Finding:
    mistakes = {m["name"]: Known(m["hint"], unpack(m["answer"])) for m in exercise["mistakes"]}
    value, right = unpack(pack(given)), unpack(exercise.get("answer"))
    form = Form(**exercise["form"])
    finding = judge_answer(form, value, right, mistakes, exercise.get("claims", {}))
    if finding.outcome in ("answered", "wrong") and not finding.mistake:
        with contextlib.suppress(BadForm):
            if misfit := form.misfit(form.read(value)):
                return Finding("wrong", misfit)
            if ignored := form.ignored(form.read(value)):
                return Finding(finding.outcome, " ".join(ignored))
    return finding
