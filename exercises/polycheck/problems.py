"""What can be wrong with a result."""

from typing import Any, NamedTuple

import numpy as np

from .rules import Rules
from .showing import label_text, show
from .values import EnumMember, Opaque, Record, Sparse, Table

# The kinds of problem that leave the values right, each with the name and the hint of its slip.
DETAILS = {
    "container": ("wrong_container", "The result is not of the type that the statement asks for."),
    "dtype": ("integer_result", "The array holds integers, and must hold floats."),
    "changed": ("changes_argument", "The function changes an argument that it should leave alone."),
}


class Problem(NamedTuple):
    kind: str
    text: str


OTHER_VALUE = Problem("value", "The result is not the expected one.")
OUT_OF_ORDER = Problem("order", "The values are right, but not in the expected order.")


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {'list' if isinstance(value, list) else 'tuple'} of {len(value)}"
    if isinstance(value, Table):
        return "a Series" if value.is_series else "a DataFrame"
    if isinstance(value, Opaque):
        return repr(value)
    if isinstance(value, Record | EnumMember):
        return f"a {value.name if isinstance(value, Record) else value.kind}"
    names = {str: "text", bool: "True or False", type(None): "None", Sparse: "a sparse array"}
    names |= dict.fromkeys((int, float), "one number") | {complex: "a complex number"}
    return names.get(type(value), f"a {type(value).__name__}")


def other_labels(what: str, expected: list[Any], got: list[Any], rules: Rules) -> Problem:
    def listed(labels: list[Any]) -> str:
        return show([label_text(v) if hasattr(v, "isoformat") else v for v in labels[:61]], 200)

    if rules.is_secret:
        return Problem("shape", f"The {what} are not the expected ones.")
    return Problem("shape", f"Expected the {what} {listed(expected)}, but got {listed(got)}.")


def other_kind(expected: Any, got: Any) -> Problem:
    return Problem("shape", f"Expected {kind_of(expected)}, but got {kind_of(got)}.")
