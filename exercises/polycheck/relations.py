"""Ways in which a wrong result can follow from the right one, whatever the task."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .arrays import as_numbers, without_labels
from .calls import Observed
from .rules import Rules
from .suspects import alike
from .values import Table

_ORDINALS = ("first", "second", "third", "fourth")


class Pair(NamedTuple):
    """Two results of one call. Numbers are arrays of floats, and any other value is as it came."""

    base: Any
    got: Any
    sizes: dict[str, Any]  # of the call's arguments, by how a hint calls them


@dataclass(frozen=True, eq=False)
class Relation:
    """`do` makes the wrong result from the right one. Where it cannot, `undo` goes back."""

    name: str
    text: str  # completes "The result ..."
    do: Callable[[Any], Any] = lambda value: value
    undo: Callable[[Any], Any] = lambda value: value
    factor: Callable[[dict[str, Any]], Any] | None = None  # it depends on the arguments' sizes
    part: int | None = None  # only this part of a tuple is touched
    is_rough: bool = False  # it magnifies a rounding that the task asks for
    is_telling_at_once: bool = False  # one result that shows it is no accident

    @property
    def hint(self) -> str:
        if self.part is None:
            return f"The result {self.text}"
        return f"The {_ORDINALS[self.part]} part of the result {self.text}"

    def apply(self, pair: Pair) -> Pair | None:
        """A pair that agrees if the relation holds, or None if it cannot."""
        base, got = pair.base, pair.got
        try:
            do = (lambda v: v * factor(pair.sizes)) if (factor := self.factor) else self.do
            if self.part is None:
                return pair._replace(base=do(base), got=self.undo(got))
            base, got = list(base), list(got)
            base[self.part] = do(plain(base[self.part]))
            got[self.part] = self.undo(plain(got[self.part]))
            return pair._replace(base=plain(base), got=plain(got))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            return None


def plain(value: Any) -> Any:
    numbers = as_numbers(without_labels(value))
    return value if numbers is None else numbers.astype(float, copy=False)


def flat(value: Any) -> Any:
    """All the numbers of a result and of its parts in one row, or None if it holds more."""
    if _is_numeric(numbers := plain(value)):
        return numbers.ravel()
    parts: list[Any] = [flat(part) for part in value] if isinstance(value, list | tuple) else [None]
    return None if any(part is None for part in parts) else np.concatenate(parts)


def agrees(pair: Pair | None, rules: Rules, is_rough: bool = False) -> bool:
    if pair is None or pair.base is None:
        return False
    base, got, atol = pair.base, pair.got, max(rules.atol, 4 * rules.resembles * is_rough)
    if _is_numeric(base) and _is_numeric(got):
        if base.shape != got.shape:
            return False
        # Squaring a rounded number makes its error grow with its size.
        slack = atol * (1 + np.sqrt(np.abs(base))) if atol > rules.atol else atol
        is_close = np.abs(got - base) <= slack + rules.rtol * np.abs(base)
        return bool(is_close.all() and np.isfinite(base).all())
    base, got = (v.tolist() if _is_numeric(v) and not v.ndim else v for v in (base, got))
    return alike(Observed(base), Observed(got), rules, atol)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"


def _only(item: Any) -> Any:
    (only,) = item
    return only


def _first_of_several(parts: Any) -> Any:
    if type(parts) is not tuple:
        raise TypeError
    return plain(parts[0])


def _as_row(array: Any) -> Any:
    if array.ndim != 2 or 1 not in array.shape:
        raise ValueError
    return array.reshape(-1)


_SIGNS = (
    Relation("result_negated", "has the wrong sign.", np.negative),
    Relation("signs_lost", "has lost its minus signs.", np.abs),
)
_POWERS = (
    Relation("result_root", "is the square root of the expected one.", np.sqrt, is_rough=True),
    Relation("result_squared", "is the square of the expected one.", np.square, is_rough=True),
    Relation("result_inverted", "is 1 divided by the expected one.", np.reciprocal),
)
_ROUNDINGS = (
    Relation(
        "result_truncated",
        "has lost its decimals. An array of integers cuts them off, and so does `int`.",
        lambda v: np.trunc(v.round(9)),
        is_telling_at_once=True,
    ),
    Relation("result_floored", "is rounded down to whole numbers, as `//` does.", np.floor),
)
_WRAPPINGS = (
    Relation(
        "result_in_a_tuple",
        "is a tuple whose first item is right. Some functions, such as `lstsq`, return several "
        "things at once.",
        undo=_first_of_several,
    ),
    Relation(
        "result_not_flat",
        "has the right values, but as a column or a row of a 2-D array. It should be flat.",
        undo=_as_row,
    ),
    Relation("result_wrapped", "is right, but inside a list or an array of its own.", undo=_only),
    Relation("result_flattened", "has the right values, but not in rows.", lambda v: v.ravel()),
    Relation("result_as_text", "is text, and not a number.", undo=lambda v: plain(float(v + ""))),
)
_SUMMARIES = (
    Relation("result_summed", "is the sum of the expected values.", np.sum),
    Relation("result_averaged", "is the mean of the expected values.", np.mean),
    Relation("not_averaged", "has several values. Their mean is what is asked for.", undo=np.mean),
    Relation(
        "not_averaged",
        "has several values for each that is asked for. Their mean is the expected one.",
        undo=lambda v: v.mean(axis=-1),
    ),
    Relation("not_counted", "is a sequence. Its length is what is asked for.", undo=len),
    Relation("not_summed", "has several values. Their sum is what is asked for.", undo=np.sum),
)
_LOOP = "Look at what is inside your loop, and what comes after it."


def _cut(axis: int, where: Any) -> Callable[[Any], Any]:
    return lambda value: value[:, where] if axis else value[where]


def _along(item: str, axis: int) -> Iterator[Relation]:
    cut = functools.partial(_cut, axis)
    yield Relation(f"{item}s_reversed", f"has its {item}s in reverse order.", cut(np.s_[::-1]))
    for end, rest, one in (("first", np.s_[1:], np.s_[:1]), ("last", np.s_[:-1], np.s_[-1:])):
        only = f"is only the {end} of the expected {item}s. {_LOOP}"
        place = "start" if end == "first" else "end"
        yield Relation(f"{end}_{item}_missing", f"lacks its {end} {item}.", cut(rest))
        yield Relation(
            f"extra_{end}_{item}", f"has one {item} too many, at the {place}.", undo=cut(rest)
        )
        yield Relation(f"{end}_{item}_only", only, cut(one))
        yield Relation(f"{end}_{item}_only", only, cut(one.start or 0))


def _shifts(item: str, axis: int) -> Iterator[Relation]:
    early, late = _cut(axis, np.s_[:-1]), _cut(axis, np.s_[1:])
    for way, do, undo in (("early", late, early), ("late", early, late)):
        yield Relation(f"{item}s_shifted_{way}", f"has each {item} one place too {way}.", do, undo)
    for end, rest in (("first", late), ("last", early)):
        yield Relation(f"{end}_{item}_wrong", f"is right but for its {end} {item}.", rest, rest)


def moves(expected: Any) -> list[Relation]:
    """Those that lose nothing, and so cannot hide a second slip."""
    kept = ("swapped", "transposed", "reversed", "negated", "not_flat", "in_a_tuple")
    found = [r for r in fixed_relations(expected) if r.name.endswith(kept)]
    return [r for r in found if not (type(expected) is tuple and r.undo is _first_of_several)]


def _rearrangements(expected: Any) -> Iterator[Relation]:
    """Those that keep the values. `expected` is a typical right result."""
    dimensions = getattr(plain(expected), "ndim", 1)
    if type(expected) is tuple:
        yield Relation("parts_swapped", "has its parts in the wrong order.", lambda v: v[::-1])
        for part, ordinal in enumerate(_ORDINALS[: len(expected)]):
            text = f"is only the {ordinal} of the {len(expected)} parts that are asked for."
            yield Relation(f"{ordinal}_part_only", text, _taking(part))
    if dimensions == 2:
        text = "is transposed: its rows are the expected columns."
        yield Relation("result_transposed", text, lambda v: v.T)
        yield from _along("item" if type(expected) is tuple else "column", 1)
    if dimensions and type(expected) is not tuple:
        yield from _along("row" if dimensions == 2 else "item", 0)
    yield from _WRAPPINGS


def _taking(part: int) -> Callable[[Any], Any]:
    return lambda value: plain(value[part])


def fixed_relations(expected: Any) -> list[Relation]:
    """Those that leave nothing to be fitted, and so seldom hold by chance."""
    return [*_rearrangements(expected), *_SIGNS, *_POWERS, *_ROUNDINGS]


def roundings() -> Iterator[Relation]:
    for places in range(9):

        def rounded(value: Any, places: int = places) -> Any:
            return value.round(places)

        digits = f"{places} decimal{'s' * (places != 1)}" if places else "whole numbers"
        yield Relation(f"rounded_to_{places}", f"is rounded to {digits}.", rounded)
        yield Relation("not_rounded", "is not rounded as the statement asks.", undo=rounded)


def fitted_relations(pair: Pair) -> Iterator[Relation]:
    """A factor or an offset that is read from one pair, to be tried on all."""
    base, got = pair.base, pair.got
    if not (_is_numeric(base) and _is_numeric(got) and base.shape == got.shape and base.size):
        return
    where = int(np.argmax(np.abs(base)))
    one, other = float(base.flat[where]), float(got.flat[where])
    if one and (factor := _tidy(other / one)) not in (None, 0, 1):
        yield Relation(
            f"result_times_{factor}",
            f"is {factor} times the expected one.",
            lambda value: value * float(factor),
            is_rough=True,
        )
    if offset := _tidy(other - one):
        way = "high" if offset > 0 else "low"
        text = f"is too {way} by {abs(offset)}."
        yield Relation(f"too_{way}_by_{abs(offset)}", text, lambda value: value + float(offset))


def _tidy(number: float) -> Any:
    """A simple fraction if one is near, as after rounding."""
    if not (math.isfinite(number) and abs(number) < 1e9):
        return None
    simple = Fraction(number).limit_denominator(12)
    return simple if abs(simple - number) <= 1e-3 * abs(number) else float(f"{number:.9g}")


def _scaled_by_sizes(pair: Pair) -> Iterator[Relation]:
    def scaled(name: str, text: str, size: str, factor: Callable[[int], float]) -> Relation:
        return Relation(name, text.format(size), factor=lambda s: factor(s[size]), is_rough=True)

    for size, (name, text, factor) in itertools.product(pair.sizes, _BY_SIZE):
        yield scaled(name, text, size, factor)
    for one, other in itertools.permutations(pair.sizes, 2):

        def ratio(sizes: dict[str, Any], one: str = one, other: str = other) -> Any:
            return sizes[one] / sizes[other]

        text = f"is as if divided by the {other} in place of the {one}."
        yield Relation("result_over_wrong_size", text, factor=ratio, is_rough=True)


_BY_SIZE: tuple[tuple[str, str, Callable[[Any], Any]], ...] = (
    ("result_times_size", "is too large by a factor that equals the {}.", lambda n: n),
    ("result_over_size", "is too small by a factor that equals the {}.", lambda n: 1 / n),
    ("result_times_root_size", "is too large by a factor: the root of the {}.", math.sqrt),
    ("result_over_root_size", "is too small by a factor: the root of the {}.", lambda n: n**-0.5),
    ("result_over_one_less", "is as if divided by one less than the {}.", lambda n: n / (n - 1)),
)


def all_relations(expected: Any, pair: Pair) -> Iterator[Relation]:
    """The simplest first."""
    yield from fixed_relations(expected)
    yield from roundings()
    yield from fitted_relations(pair)
    yield from _scaled_by_sizes(pair)
    yield from _SUMMARIES
    yield from _of_parts(expected, pair)
    if type(expected) is not tuple and _is_numeric(pair.base) and pair.base.ndim:
        yield Relation("result_sorted", "is sorted, and should keep its order.", np.sort)


def loose_relations(expected: Any) -> Iterator[Relation]:
    """Those that say where a result is wrong, and leave open how."""
    dimensions = getattr(plain(expected), "ndim", 0)
    if dimensions and type(expected) is not tuple:
        yield from _shifts(*(("column", 1) if dimensions == 2 else ("item", 0)))


def _of_parts(expected: Any, pair: Pair) -> Iterator[Relation]:
    if type(expected) is not tuple or not _has_length(pair.got, len(expected)):
        return
    for part, ordinal in enumerate(_ORDINALS[: len(expected)]):
        own = Pair(plain(pair.base[part]), plain(pair.got[part]), pair.sizes)
        fitted = (*fitted_relations(own), *_scaled_by_sizes(own), *_SUMMARIES)
        for inner in (*fixed_relations(expected[part]), *fitted):
            name = f"{ordinal}_part_{inner.name.removeprefix('result_')}"
            yield replace(inner, name=name, part=part)


def _has_length(value: Any, length: int) -> bool:
    is_sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return is_sequence and len(value) == length


def sizes_of(arguments: Sequence[Any], parameters: Sequence[str]) -> dict[str, Any]:
    """A list of counts is a size too: one for each item of a result."""
    sizes: dict[str, Any] = {}
    for name, value in zip(parameters, arguments, strict=False):
        if isinstance(value, np.ndarray) and value.ndim == 2:
            sizes[f"number of rows of `{name}`"], sizes[f"number of columns of `{name}`"] = (
                value.shape
            )
        elif isinstance(value, list | tuple | np.ndarray):
            sizes[f"length of `{name}`"] = len(value)
            if type(value) is list and all(type(n) is int and n > 0 for n in value):
                sizes[f"value in `{name}`"] = np.array(value)
        elif isinstance(value, Table):
            sizes[f"number of rows of `{name}`"] = len(value.rows)
        elif type(value) is int:
            sizes[f"value of `{name}`"] = value
    return sizes
