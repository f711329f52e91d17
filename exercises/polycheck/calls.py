"""Call a function on packed arguments and report, as data, what it did."""

import contextlib
import linecache
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .plots import drawn_by
from .rules import Rules
from .values import pack, unpack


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


def observe(function: Callable[..., Any], packed_arguments: Any, rules: Rules) -> list[Any]:
    """The packed result of one call, made on a copy of the arguments."""
    arguments = unpack(packed_arguments)
    try:
        value = drawn_by(function, arguments) if rules.draws else function(*arguments)
        return [pack(value), None, pack(arguments) != packed_arguments]
    except (Exception, SystemExit) as error:
        return [None, describe(error), False]


def unpack_result(data: Any) -> Observed:
    """Raises ValueError if `data` is not what `observe` returns."""
    match data:
        case [value, None, bool(changed)]:
            return Observed(unpack(value), None, changed)
        case [None, [[str(), *_] as types, str(message), int(line), str(source)], False]:
            names = [name[:80] for name in types[:20] if type(name) is str]
            return Observed(error=Raised(names, message[:500], line, source[:200]))
    raise ValueError("malformed result")
