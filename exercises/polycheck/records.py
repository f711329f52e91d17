"""Give a dataclass, a named tuple or an Enum's member that has crossed its class again."""

import dataclasses
import enum
import functools
import operator
from collections import namedtuple
from collections.abc import Mapping, Sequence
from typing import Any

from .values import EnumMember, FieldTuple, Record


def field_names(kind: Any) -> list[str] | None:
    """None unless it is the class of a dataclass or of a named tuple."""
    if not isinstance(kind, type):
        return None
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return list(kind._fields)
    return [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else None


def record_class(
    name: str, fields: Sequence[str], is_tuple: bool, classes: Mapping[str, Any]
) -> Any:
    """The receiver's own class of that name, so that its methods and `isinstance` work."""
    own = classes.get(name)
    if (names := field_names(own)) is not None and sorted(names) == sorted(fields):
        return own
    return _made(name if name.isidentifier() else "Record", tuple(fields), is_tuple)


@functools.lru_cache(maxsize=256)
def _made(name: str, fields: tuple[str, ...], is_tuple: bool) -> Any:
    if is_tuple:
        return namedtuple(name, fields, rename=True)
    return dataclasses.make_dataclass(name, fields, unsafe_hash=True)


def record_of(record: Record | FieldTuple, classes: Mapping[str, Any]) -> Any:
    """Without running its __init__, which may take other arguments or change them."""
    fields = record.fields
    kind = record_class(record.name, list(fields), isinstance(record, tuple), classes)
    if issubclass(kind, tuple):
        names = field_names(kind) or []
        in_order = map(fields.get, names) if fields.keys() == set(names) else fields.values()
        return tuple.__new__(kind, in_order)
    made = object.__new__(kind)
    for name, value in fields.items():
        object.__setattr__(made, name, value)
    return made


def member_of(member: EnumMember, classes: Mapping[str, Any], value: Any = None) -> Any:
    """Without an Enum of that name, its value or its name must do."""
    kind = classes.get(member.kind)
    members: Any = kind.__members__ if isinstance(kind, enum.EnumMeta) else {}
    if members and all(name in members for name in member.name.split("|")):
        return functools.reduce(operator.or_, map(members.get, member.name.split("|")))
    return member if value is None else value
