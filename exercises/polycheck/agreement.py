"""When two values agree. docs/values.md has the rules."""

import cmath
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from .arrays import NUMBERS, as_array, as_sparse, entries_of, without_labels
from .frames import items_of
from .labels import label_key, order_of
from .plot_agreement import plot_difference
from .problems import OTHER_VALUE, Problem, other_kind, other_labels
from .rules import Rules
from .showing import show
from .tables import order_problem, table_difference
from .values import FieldTuple, Opaque, Plot, Printed, Record, Sparse, Table

_MOST_PAIRED = 300  # items of a set that are close, each of which is tried against all


def value_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    compare = comparer(expected, got)
    return compare(expected, got, rules) if compare else other_kind(expected, got)


def comparer(expected: Any, got: Any) -> Callable[[Any, Any, Rules], Problem | None] | None:
    """None if `got` is the wrong kind of thing, whatever it holds."""
    if type(expected) in NUMBERS and type(got) in NUMBERS:
        return _number_difference
    match expected, got:
        case Record() | FieldTuple(), Record() | FieldTuple():
            is_renamed = expected.fields.keys() != got.fields.keys()
            is_positional = is_renamed and isinstance(expected, tuple) and isinstance(got, tuple)
            return _sequence_difference if is_positional else _record_difference
        case list() | tuple() | np.ndarray(), list() | tuple() | np.ndarray() | Table():
            return _sequence_difference
        case Table(), Table():
            is_alike = expected.is_series == got.is_series
            return partial(table_difference, _sequence_difference) if is_alike else None
        case Table(is_series=True, is_unlabelled=True), list() | tuple() | np.ndarray():
            return _sequence_difference
        case dict() | Table(is_series=True), dict() | Table(is_series=True):
            return _dict_difference
        case Sparse() | list() | tuple() | np.ndarray(), Sparse() | list() | tuple() | np.ndarray():
            return _sparse_difference
        case set() | frozenset(), set() | frozenset():
            return _set_difference
        case date(), date():
            return _exact_difference
    if type(expected) is not type(got) or (isinstance(got, Opaque) and got != expected):
        return None
    if isinstance(got, Plot):
        return _plot_difference
    return _printed_difference if isinstance(got, Printed) else _exact_difference


def _first(problems: Iterable[Problem | None]) -> Problem | None:
    return next(filter(None, problems), None)


def _exact_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    return None if rules.form_only or label_key(expected) == label_key(got) else OTHER_VALUE


def _plot_difference(expected: Plot, got: Plot, _: Rules) -> Problem | None:
    found = plot_difference(expected, got)
    return Problem(*found) if found else None


def _set_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if rules.form_only or expected == got:
        return None
    if len(expected) != len(got):
        return OTHER_VALUE
    wanted, found = ({label_key(item): item for item in items} for items in (expected, got))
    missing = [item for key, item in wanted.items() if key not in found]
    spare = [item for key, item in found.items() if key not in wanted]
    if len(missing) != len(spare) or len(missing) > _MOST_PAIRED:
        return OTHER_VALUE
    for item in missing:
        near = (at for at, other in enumerate(spare) if not value_difference(item, other, rules))
        if (at := next(near, None)) is None:
            return OTHER_VALUE
        del spare[at]
    return None


def _rtol(rules: Rules, are_whole: bool) -> float:
    """Whole numbers have no rounding error, so a large count that is off by one is wrong."""
    return 0 if are_whole and rules.rtol <= Rules.rtol else rules.rtol


def _number_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if rules.form_only:
        is_other = type(got) is complex and type(expected) is not complex
        return other_kind(expected, got) if is_other else None
    if expected == got:
        return None
    try:
        if not cmath.isfinite(expected):
            return None if cmath.isnan(expected) and cmath.isnan(got) else OTHER_VALUE
        rtol = _rtol(rules, type(expected) is int and type(got) is int)
        if abs(got - expected) <= rules.atol + rtol * abs(expected):
            return None
    except OverflowError:
        pass
    is_other = (type(expected) is bool) != (type(got) is bool)
    return other_kind(expected, got) if is_other else OTHER_VALUE


def _sequence_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    expected, got = without_labels(expected), without_labels(got)
    wanted = as_array(expected)
    found = None if wanted is None else as_array(got)
    if wanted is None or found is None:
        if len(expected) != len(got):
            return other_kind(expected, got)
        pairs = zip(items_of(expected), items_of(got), strict=True)
        return _first(value_difference(a, b, rules) for a, b in pairs)
    if wanted.shape != found.shape:
        if wanted.ndim == found.ndim == 1 and not isinstance(expected, np.ndarray):
            return other_kind(expected, got)
        return Problem("shape", f"Expected shape {wanted.shape}, but got shape {found.shape}.")
    kinds = wanted.dtype.kind + found.dtype.kind
    if rules.form_only:
        is_other = kinds[1] == "c" != kinds[0]
        return Problem("shape", "Expected real numbers, not complex ones.") if is_other else None
    rtol, widest = _rtol(rules, kinds == "ii"), complex if "c" in kinds else float
    if kinds == "ii" and not rtol and rules.atol < 1:
        return None if (wanted == found).all() else OTHER_VALUE
    wanted, found = wanted.astype(widest), found.astype(widest)
    if np.isfinite(wanted).all():
        close = (np.abs(found - wanted) <= rules.atol + rtol * np.abs(wanted)).all()
    else:
        close = np.allclose(found, wanted, rtol, rules.atol, equal_nan=True)
    return None if close else OTHER_VALUE


def _sparse_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    wanted, found = as_sparse(expected), as_sparse(got)
    if wanted is None or found is None:
        return other_kind(expected, got)
    if wanted.shape != found.shape:
        return Problem("shape", f"Expected shape {wanted.shape}, but got shape {found.shape}.")
    places = np.union1d(wanted.places, found.places)

    def at_places(array: Sparse) -> Any:
        values = np.zeros(len(places), array.values.dtype)
        values[np.searchsorted(places, array.places)] = array.values
        return values

    return _sequence_difference(at_places(wanted), at_places(found), rules)


def _record_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    if expected.fields.keys() != got.fields.keys():
        return Problem("shape", f"Expected the fields {show(list(expected.fields), 200)}.")
    return _first(value_difference(v, got.fields[k], rules) for k, v in expected.fields.items())


def _dict_difference(expected: Any, got: Any, rules: Rules) -> Problem | None:
    (keys, wanted), (other_keys, found) = entries_of(expected), entries_of(got)
    if (order := order_of(keys, other_keys)) is None:
        return other_labels("keys", keys, other_keys, rules)
    problem = _first(
        value_difference(v, found[at], rules) for v, at in zip(wanted, order, strict=True)
    )
    if problem or rules.form_only:
        return problem
    return order_problem(order, [wanted], rules)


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
