"""Try an answer on a case and report, as data, what it did."""

import contextlib
import io
import linecache
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from .allowance import Allowance
from .cases import Kept, prepared
from .packing import pack
from .plots import drawn_by
from .rules import Rules
from .unpacking import unpack
from .values import Printed

_MOST_PRINTED = 200_000


@dataclass(frozen=True)
class Raised:
    types: list[str]  # the exception's class, then its bases
    message: str
    line: int = 0
    source: str = ""


@dataclass(frozen=True, eq=False)
class Observed:
    value: Any = None
    error: Raised | None = None
    changed_argument: bool = False
    cells: int = 0  # the size of the value
    exact_type: str = ""  # of a number that a float cannot hold


class _Paper(io.StringIO):
    """A loop that prints for ever should run out of time, not of memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(_MOST_PRINTED - self.tell(), 0)])
        return len(text)


def describe(error: BaseException) -> list[Any]:
    """The fields of `Raised`, located at the last line of the notebook that ran."""
    line, source, message = 0, "", ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__" and number:
            text = linecache.getline(frame.f_code.co_filename, number).strip()
            if text:
                line, source = number, text
    with contextlib.suppress(Exception):
        message = str(error)
    types = [kind.__name__ for kind in type(error).__mro__[:-1]]
    return [types, pack(message[:500]), line, pack(source[:200])]


def observe(
    answer: Any,
    case: Any,
    rules: Rules,
    kept: Kept | None = None,
    allowance: Allowance | None = None,
    running: Callable[[], AbstractContextManager[Any]] = contextlib.nullcontext,
) -> list[Any]:
    """The packed result of one case. Only the answer's own code runs inside `running`."""
    kept = {} if kept is None else kept
    try:
        function, arguments = prepared(answer, case, kept)
        before = rules.keeps_arguments and _data_in(arguments, case)
        with running():
            value = _result(function, arguments, rules)
        if case[0] == "step" and case[1] is not None:
            kept[case[1]] = value.value if isinstance(value, Printed) else value
        is_changed = rules.keeps_arguments and _data_in(arguments, case) != before
        # A class may be written as a dataclass or as a list, so its instances are never data.
        return [
            pack(value, allowance, answer if isinstance(answer, type) else ()),
            None,
            is_changed,
        ]
    except (Exception, SystemExit) as error:
        return [None, describe(error), False]


def _data_in(arguments: Sequence[Any], case: Any) -> Any:
    """A step's first argument is the object that it works on, and may change."""
    return pack(arguments if case[0] == "tuple" else arguments[1:])


def _result(function: Callable[..., Any], arguments: Sequence[Any], rules: Rules) -> Any:
    if rules.draws:
        return drawn_by(function, arguments)
    if not rules.prints:
        return function(*arguments)
    with contextlib.redirect_stdout(_Paper()) as paper:
        value = function(*arguments)
    return Printed(paper.getvalue(), value)


def _exact_type(packed: Any) -> str:
    match packed:
        case ("fraction" | "decimal") as tag, *_:
            return str(tag).title()
        case "int", _:
            return "whole number"
    return "whole number" if type(packed) is int and abs(packed) > 2**53 else ""


def unpack_result(data: Any, allowance: Allowance | None = None) -> Observed:
    """Raises ValueError if `data` is not what `observe` returns."""
    match data:
        case [packed, None, bool(changed)]:
            allowance = allowance or Allowance.beside()
            before, value = allowance.cells, unpack(packed, allowance)
            return Observed(value, None, changed, before - allowance.cells, _exact_type(packed))
        case [None, [[str(), *_] as types, str(message), int(line), str(source)], False]:
            names = [name[:80] for name in types[:20] if type(name) is str]
            return Observed(error=Raised(names, message[:500], line, source[:200]))
    raise ValueError("malformed result")
