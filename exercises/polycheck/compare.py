"""The one comparator, shared by the self-check and the grader."""

import cmath
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from .calls import Observed, Raised
from .frames import items_of
from .labels import label_key, order_by_content, order_of
from .plots import plot_difference
from .rules import Rules
from .showing import show
from .values import FieldTuple, Opaque, Plot, Printed, Record, Sparse, Table

_SEQUENCES = (list, tuple, np.ndarray)
_NUMBERS = (int, float, complex, bool)


class Problem(NamedTuple):
    kind: str
    text: str


_OTHER_VALUE = Problem("value", "The result is not the expected one.")
_OUT_OF_ORDER = Problem("order", "The values are right, but not in the expected order.")


def difference(expected: Observed, got: Observed, rules: Rules) -> Problem | None:
    """What is wrong with `got`, or None if it agrees with `expected`."""
    if got.error and not (expected.error and expected.error.types[0] in got.error.types):
        wanted = f" It should raise {expected.error.types[0]}." if expected.error else ""
        if is_stub(got.error):
            return Problem("stub", explain(got.error))
        return Problem("raised", explain(got.error) + wanted)
    if expected.error:
        wanted = f"This input should raise {expected.error.types[0]}."
        return None if got.error else Problem("no error", wanted)
    if got.value is None and expected.value is not None:
        return Problem("no return", "Your function returned None. Is a `return` missing?")
    with np.errstate(all="ignore"):
        problem = value_difference(expected.value, got.value, rules)
    if problem is None and rules.typed:
        problem = _type_difference(expected.value, got.value)
    if problem is None and rules.keeps_arguments and got.changed_argument:
        return Problem("changed", "Your function changed the argument it was given.")
    return problem


def is_stub(error: Raised) -> bool:
    return error.types[0] == "NotImplementedError"


def explain(error: Raised) -> str:
    where = f" at line {error.line}, `{error.source}`" if error.source else ""
    if is_stub(error):
        return "Not attempted yet: your code still reaches `raise NotImplementedError()`."
    message = f": {error.message.rstrip('.')}" if error.message else ""
    is_ours = not error.source and message.startswith(": 'NoneType' object")
    advice = " An earlier call gave None. Is a `return` missing?" * is_ours
    return f"Your code raised {error.types[0]}{where}{message}.{advice}"


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def as_numbers(value: Any) -> Any:
    """A rectangular array of real numbers for a sequence, or None."""
    array = _as_array(value)
    return array if array is not None and array.dtype.kind in "if" else None


def _as_array(value: Any) -> Any:
    try:
        array = np.asarray(value) if _holds_numbers(value) else None
    except ValueError:
        return None
    return array if array is not None and array.dtype.kind in "bifc" else None


def _holds_numbers(value: Any) -> bool:
    """Asked first, since numpy would pad every number to the length of the longest text."""
    if not isinstance(value, list | tuple):
        return isinstance(value, (*_NUMBERS, np.ndarray, np.number))
    return set(map(type, value)).issubset(_NUMBERS) or all(map(_holds_numbers, value))


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {'list' if isinstance(value, list) else 'tuple'} of {len(value)}"
    if isinstance(value, Table):
        return "a Series" if value.is_series else "a DataFrame"
    if isinstance(value, Opaque):
        return repr(value)
    if isinstance(value, Record):
        return f"a {value.name}"
    names = {str: "text", bool: "True or False", type(None): "None", Sparse: "a sparse array"}
    names |= dict.fromkeys((int, float), "one number") | {complex: "a complex number"}
    return names.get(type(value), f"a {type(value).__name__}")


def _other_kind(expected: Any, got: Any) -> Problem:
    return Problem("shape", f"Expected {kind_of(expected)}, but got {kind_of(got)}.")


def value_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    compare = comparer(expected, got)
    return compare(expected, got, rules) if compare else _other_kind(expected, got)


def comparer(expected: Any, got: Any) -> Callable[[Any, Any, Rules], Problem | None] | None:
    """None if `got` is the wrong kind of thing, whatever it holds."""
    if type(expected) in _NUMBERS and type(got) in _NUMBERS:
        return _number_difference
    match expected, got:
        case Record() | FieldTuple(), Record() | FieldTuple():
            is_renamed = expected.fields.keys() != got.fields.keys()
            is_positional = is_renamed and isinstance(expected, tuple) and isinstance(got, tuple)
            return _sequence_difference if is_positional else _record_difference
        case list() | tuple() | np.ndarray(), list() | tuple() | np.ndarray() | Table():
            return _sequence_difference
        case Table(), Table():
            return _table_difference if expected.is_series == got.is_series else None
        case Table(is_series=True, is_unlabelled=True), list() | tuple() | np.ndarray():
            return _sequence_difference
        case dict() | Table(is_series=True), dict() | Table(is_series=True):
            return _dict_difference
        case Sparse() | list() | tuple() | np.ndarray(), Sparse() | list() | tuple() | np.ndarray():
            return _sparse_difference
        case (set() | frozenset(), set() | frozenset()) | (date(), date()):
            return _label_difference
    if type(expected) is not type(got) or (isinstance(got, Opaque) and got != expected):
        return None
    if isinstance(got, Plot):
        return _plot_difference
    return _printed_difference if isinstance(got, Printed) else _exact_difference


def _first(problems: Iterable[Problem | None]) -> Problem | None:
    return next(filter(None, problems), None)


def _exact_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    return None if rules.form_only or expected == got else _OTHER_VALUE


def _plot_difference(expected: Plot, got: Plot, _: Rules) -> Problem | None:
    found = plot_difference(expected, got)
    return Problem(*found) if found else None


def _label_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if rules.form_only or expected == got:
        return None
    is_as_large = isinstance(got, date) or len(expected) == len(got)
    return None if is_as_large and label_key(expected) == label_key(got) else _OTHER_VALUE


def _rtol(rules: Rules, are_whole: bool) -> float:
    """Whole numbers have no rounding error, so a large count that is off by one is wrong."""
    return 0 if are_whole and rules.rtol <= Rules.rtol else rules.rtol


def _number_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if rules.form_only:
        is_other = type(got) is complex and type(expected) is not complex
        return _other_kind(expected, got) if is_other else None
    if expected == got:
        return None
    try:
        if not cmath.isfinite(expected):
            return None if cmath.isnan(expected) and cmath.isnan(got) else _OTHER_VALUE
        rtol = _rtol(rules, type(expected) is int and type(got) is int)
        if abs(got - expected) <= rules.atol + rtol * abs(expected):
            return None
    except OverflowError:
        pass
    is_other = (type(expected) is bool) != (type(got) is bool)
    return _other_kind(expected, got) if is_other else _OTHER_VALUE


def without_labels(value: Any) -> Any:
    """A table's cells, by position."""
    if not isinstance(value, Table):
        return value
    if value.is_series:
        return value.cells[0]
    numbers = _as_array(value.cells)
    return list(zip(*map(items_of, value.cells), strict=True)) if numbers is None else numbers.T


def _sequence_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    expected, got = without_labels(expected), without_labels(got)
    wanted = _as_array(expected)
    found = None if wanted is None else _as_array(got)
    if wanted is None or found is None:
        if len(expected) != len(got):
            return _other_kind(expected, got)
        pairs = zip(items_of(expected), items_of(got), strict=True)
        return _first(value_difference(a, b, rules) for a, b in pairs)
    if wanted.shape != found.shape:
        return Problem("shape", f"Expected shape {wanted.shape}, but got shape {found.shape}.")
    kinds = wanted.dtype.kind + found.dtype.kind
    if rules.form_only:
        is_other = kinds[1] == "c" != kinds[0]
        return Problem("shape", "Expected real numbers, not complex ones.") if is_other else None
    rtol, widest = _rtol(rules, kinds == "ii"), complex if "c" in kinds else float
    if kinds == "ii" and not rtol and rules.atol < 1:
        return None if (wanted == found).all() else _OTHER_VALUE
    wanted, found = wanted.astype(widest), found.astype(widest)
    if np.isfinite(wanted).all():
        close = (np.abs(found - wanted) <= rules.atol + rtol * np.abs(wanted)).all()
    else:
        close = np.allclose(found, wanted, rtol, rules.atol, equal_nan=True)
    return None if close else _OTHER_VALUE


def _sparse_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    wanted, found = as_sparse(expected), as_sparse(got)
    if wanted is None or found is None:
        return _other_kind(expected, got)
    if wanted.shape != found.shape:
        return Problem("shape", f"Expected shape {wanted.shape}, but got shape {found.shape}.")
    places = np.union1d(wanted.places, found.places)

    def at_places(array: Sparse) -> Any:
        values = np.zeros(len(places), array.values.dtype)
        values[np.searchsorted(places, array.places)] = array.values
        return values

    return _sequence_difference(at_places(wanted), at_places(found), rules)


def as_sparse(value: Any) -> Sparse | None:
    if isinstance(value, Sparse):
        return value
    if (dense := _as_array(value)) is None:
        return None
    places = np.flatnonzero(dense)
    return Sparse("coo_array", dense.shape, places, dense.ravel()[places])


def _record_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if expected.fields.keys() != got.fields.keys():
        return Problem("shape", f"Expected the fields {show(list(expected.fields), 200)}.")
    return _first(value_difference(v, got.fields[k], rules) for k, v in expected.fields.items())


def entries_of(value: Any) -> tuple[list[Any], Any]:
    """The keys and the values of a dict or of a Series."""
    if isinstance(value, Table):
        return value.rows, items_of(value.cells[0])
    return list(value), list(value.values())


def _dict_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    (keys, wanted), (other_keys, found) = entries_of(expected), entries_of(got)
    if (order := order_of(keys, other_keys)) is None:
        return Problem("shape", f"Expected the keys {show(keys, 200)}.")
    problem = _first(
        value_difference(v, found[at], rules) for v, at in zip(wanted, order, strict=True)
    )
    is_ordered = rules.ordered and isinstance(expected, Table) and not rules.form_only
    if not problem and is_ordered and order != sorted(order):
        return _OUT_OF_ORDER
    return problem


def _table_difference(expected: Table, got: Table, rules: Rules) -> Problem | None:
    columns = [0] if expected.is_series else order_of(expected.columns, got.columns)
    if columns is None:
        wanted, found = show(expected.columns, 200), show(got.columns, 200)
        return Problem("shape", f"Expected the columns {wanted}, but got {found}.")
    if len(expected.rows) != len(got.rows):
        return Problem("shape", f"Expected {len(expected.rows)} rows, but got {len(got.rows)}.")
    cells = [got.cells[column] for column in columns]

    def in_order(rows: list[int] | None) -> Problem | None:
        for label, wanted, found in zip(expected.columns, expected.cells, cells, strict=True):
            if rows is not None:
                found = found[rows] if isinstance(found, np.ndarray) else [found[r] for r in rows]
            if _column_difference(wanted, found, rules):
                text = f"The column {show(label, 60)} does not hold the expected values."
                return _OTHER_VALUE if expected.is_series else Problem("value", text)
        return None

    if rules.form_only:
        return in_order(None)
    by_label = order_of(expected.rows, got.rows)
    if by_label is not None and not in_order(by_label):
        return _OUT_OF_ORDER if rules.ordered and by_label != sorted(by_label) else None
    is_numbered = expected.is_unlabelled and got.has_plain_rows and cells
    if is_numbered and not in_order(order_by_content(expected.cells, cells)):
        if rules.ordered is False:
            return None
        if in_order(None):
            return _OUT_OF_ORDER
    if by_label is None or not in_order(None):
        wanted, found = show(expected.rows, 200), show(got.rows, 200)
        return Problem("shape", f"Expected the row labels {wanted}, but got {found}.")
    return in_order(by_label)


def _column_difference(expected: Any, got: Any, rules: Rules) -> bool:
    if not rules.form_only:
        return bool(_sequence_difference(expected, got, rules))
    return bool(len(got)) and _as_array(expected) is not None and _as_array(got) is None


def _printed_difference(expected: Printed, got: Printed, rules: Rules) -> Problem | None:
    wanted, found = (
        [line.rstrip() for line in p.text.rstrip().splitlines()] for p in (expected, got)
    )
    if wanted and not found:
        returns = " It returns text instead: call `print`." * isinstance(got.value, str)
        return Problem("no print", f"Your code printed nothing.{returns}")
    if not rules.form_only:
        for number, (line, theirs) in enumerate(zip(wanted, found, strict=False), 1):
            if line != theirs:
                lines = f"{show(line, 120)}, but is {show(theirs, 120)}"
                return Problem("value", f"Printed line {number} should be {lines}.")
        if len(wanted) != len(found):
            return Problem("shape", f"Your code printed {len(found)} lines, not {len(wanted)}.")
    return None if expected.value is None else value_difference(expected.value, got.value, rules)


def _container(value: Any) -> str:
    kinds = {np.ndarray: "numpy array", FieldTuple: "named tuple", Record: "dataclass"}
    if isinstance(value, Table | Sparse):
        return kind_of(value).removeprefix("a ")
    is_container = isinstance(value, (*_SEQUENCES, Record, dict, set, frozenset, bool))
    return kinds.get(type(value), type(value).__name__) if is_container else ""


def _type_difference(expected: Any, got: Any) -> Problem | None:
    wanted, found = _container(expected), _container(got)
    if wanted and wanted != found and (wanted, found) != ("tuple", "named tuple"):
        return Problem("container", f"The values are right, but the result must be a {wanted}.")
    if isinstance(expected, np.ndarray) and expected.dtype.kind == "f" != got.dtype.kind:
        return Problem("dtype", "The values are right, but the array must hold floats.")
    return None
