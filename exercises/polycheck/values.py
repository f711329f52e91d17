"""What a result is judged as, where Python and numpy have no plain type for it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not data."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


TOO_LARGE = Opaque("a value too large or too deeply nested to check")


@dataclass(frozen=True, eq=False)
class Plot:
    """What a figure shows: arrays of (x, y) rows, and which of its trimmings are there."""

    curves: list[Any]
    points: Any
    trimmings: list[str]

    def __repr__(self) -> str:
        return f"<a plot of {len(self.points)} points and {len(self.curves)} curves>"


@dataclass(frozen=True, eq=False)
class Printed:
    """What a call printed, and what it returned."""

    text: str
    value: Any


@dataclass(frozen=True, eq=False)
class Record:
    """An instance of a dataclass. As a key, it is equal to one with the same fields."""

    name: str
    fields: dict[str, Any]

    @cached_property
    def _key(self) -> frozenset[Any]:
        try:
            return frozenset(self.fields.items())
        except TypeError:
            return frozenset((name, repr(value)) for name, value in self.fields.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class FieldTuple(tuple[Any, ...]):
    """A named tuple."""

    name: str
    fields: dict[str, Any]

    @classmethod
    def of(cls, name: str, fields: dict[str, Any]) -> "FieldTuple":
        made = cls(fields.values())
        made.name, made.fields = name, fields
        return made


@dataclass(frozen=True)
class EnumMember:
    """One of an Enum's."""

    kind: str = field(compare=False)
    name: str

    def __repr__(self) -> str:
        return f"{self.kind}.{self.name}"


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame, or a Series with its one column. Reading it needs no pandas."""

    is_series: bool
    rows: list[Any]  # labels
    columns: list[Any]
    cells: list[Any]  # an array or a list for each column, with NaN for whatever is missing
    row_names: list[Any]
    is_numbered: bool  # by pandas itself, for want of labels
    packed: Any

    @property
    def has_plain_rows(self) -> bool:
        """Whether its rows are labelled by whole numbers that have no name."""
        return self.row_names == [None] and all(type(label) is int for label in self.rows)

    @property
    def is_unlabelled(self) -> bool:
        return self.has_plain_rows and self.rows == list(range(len(self.rows)))


@dataclass(frozen=True, eq=False)
class Sparse:
    """One of scipy's sparse arrays."""

    kind: str  # such as csr_array
    shape: tuple[int, ...]
    places: Any  # rising, in the flattened array
    values: Any
