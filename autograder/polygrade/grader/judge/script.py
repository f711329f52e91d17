"""A check that only compares asks the same of every student, so pytest need run it only once."""

import sys
from types import FrameType
from typing import Any, NamedTuple

from polycheck.calls import Observed
from polycheck.rules import Rules


class Round(NamedTuple):
    """One call of `agrees`."""

    cases: list[Any]
    expected: list[Observed]
    rules: Rules


Script = list[Round]


def may_catch_failure() -> bool:
    """Whether the check that called `agrees`, or a helper between them, has a `try` or a `with`."""
    frame: FrameType | None = sys._getframe(2)
    while frame and not frame.f_globals.get("__name__", "").startswith("_pytest."):
        if frame.f_code.co_exceptiontable:
            return True
        frame = frame.f_back
    return False
