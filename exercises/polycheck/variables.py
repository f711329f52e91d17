"""The self-check of a variable. It must not give the value away, so it knows only its kind."""

import datetime as dt
import re
from typing import Any

from .agreement import comparer
from .calls import Observed
from .compare import difference
from .findings import Finding
from .packing import pack
from .problems import kind_of
from .rules import Rules
from .unpacking import unpack
from .values import EnumMember, Opaque, Record, Sparse, Table


def emptied(value: Any) -> Any:
    """A value of the same kind that says nothing else. None if any kind may be right."""
    if isinstance(value, Table):
        nothing: Any = ([None], [("", [], None)])
        columns = ([None], [("", [0], None)]) if value.is_series else nothing
        parts = value.is_series, nothing, columns, nothing[1] * value.is_series, True
        return unpack(["table", *map(pack, parts)])
    if isinstance(value, Record):
        return Record(value.name, {})
    if isinstance(value, EnumMember):
        return EnumMember(value.kind, "")
    if isinstance(value, dt.date):
        return dt.date.min
    if isinstance(value, list | tuple | Sparse) or hasattr(value, "shape"):
        return []
    return None if isinstance(value, Opaque) else type(value)()


def judge_variable(name: str, exercise: dict[str, Any], value: Any) -> Finding:
    if value is ... or value is None:
        return Finding("not_attempted", "Not answered.")
    got, like = unpack(pack(value)), unpack(exercise["like"])
    if like is not None and not comparer(like, got):
        wanted = re.sub("a list of 0", "an array or a list", kind_of(like))
        return Finding("wrong", f"`{name}` should be {wanted}, but it is {kind_of(got)}.")
    if "answer" not in exercise:
        return Finding("answered", "")
    right = Observed(unpack(exercise["answer"]))
    problem = difference(right, Observed(got), Rules(**exercise["rules"]))
    return Finding("wrong", problem.text) if problem else Finding("passed", "Correct.")
