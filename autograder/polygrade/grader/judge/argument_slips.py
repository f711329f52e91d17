"""Slips that amount to calling the right code with a wrong argument."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from polycheck.arrays import as_numbers, is_number
from polycheck.relations import sizes_of

Arguments = dict[str, Any]  # by parameter


@dataclass(frozen=True)
class ArgumentSlip:
    name: str
    hint: str
    change: Callable[[Arguments], Arguments]  # gives the arguments to replace

    def made_in(self, answer: Callable[..., Any], parameters: Sequence[str]) -> Callable[..., Any]:
        @functools.wraps(answer)
        def slipped(*values: Any) -> Any:
            given = dict(zip(parameters, values, strict=False))
            return answer(*(given | self.change(given)).values())

        return slipped


def argument_slips(calls: Sequence[Arguments]) -> Iterator[ArgumentSlip]:
    """Those that suit the arguments of these calls."""
    kinds = {name: _kind([call[name] for call in calls if name in call]) for name in calls[0]}
    sizes = sizes_of(list(calls[0].values()), list(calls[0]))
    for name, kind in kinds.items():
        for label, effect, change in _CHANGES.get(kind, ()):
            yield _slip([name], f"{name}_{label}", f"`{name}` {effect}", change)
        if kind == "real":
            yield from _scaled_by_sizes(name, [s for s in sizes if not s.startswith("value")])
    for one, other in itertools.permutations(kinds, 2):
        if kinds[one] == kinds[other] != "other":
            yield from _mixed_up([one], [other])
    groups = _of_equal_length(calls, [n for n, kind in kinds.items() if kind in _SEQUENCES])
    for group in groups:
        for label, effect, change in _CUTS:
            effect = f"{_listed(group)} {effect.replace('its', 'their')}"
            yield _slip(group, f"{'_'.join(group)}_{label}", effect, change)
    for ones, others in itertools.permutations(groups, 2):
        if len(ones) == len(others):
            yield from _mixed_up(ones, others)


def _slip(names: Sequence[str], label: str, effect: str, change: Any) -> ArgumentSlip:
    return ArgumentSlip(label, _as_if(effect), lambda given: {n: change(given[n]) for n in names})


def _as_if(effect: str) -> str:
    return f"The results are what they would be if {effect}."


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _numeric(change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def changed(value: Any) -> Any:
        result = change(np.asarray(value))
        return result if isinstance(value, np.ndarray) else np.asarray(result).tolist()

    return changed


_SEQUENCES = ("integers", "reals", "table", "sequence")
_CUTS = (
    ("first_skipped", "had lost its first item", lambda v: v[1:]),
    ("last_skipped", "had lost its last item", lambda v: v[:-1]),
    ("first_only", "had only its first item", lambda v: v[:1]),
    ("last_only", "had only its last item", lambda v: v[-1:]),
)
_ORDERS = (
    ("reversed", "came in reverse order", lambda v: v[::-1]),
    ("sorted", "were sorted first", lambda v: np.sort(v, 0) if hasattr(v, "ndim") else sorted(v)),
)
_STEPS = (
    ("plus_one", "were larger by one", _numeric(lambda v: v + 1)),
    ("minus_one", "were smaller by one", _numeric(lambda v: v - 1)),
    ("minus_one", "were smaller by one", _numeric(lambda v: v - (v != 0))),  # a count stops at 0
)
_VALUES = (
    ("negated", "had the opposite sign", _numeric(np.negative)),
    ("unsigned", "had no minus signs", _numeric(np.abs)),
    ("truncated", "were cut down to whole numbers", _numeric(np.trunc)),
)
_SCALES = (
    ("doubled", "were doubled", _numeric(lambda v: 2 * v)),
    ("halved", "were halved", _numeric(lambda v: v / 2)),
    ("squared", "were squared", _numeric(np.square)),
)
_COUNTED = ("counted_from_one", "were 1, 2, 3, …", _numeric(lambda v: np.arange(len(v)) + 1))
_CENTRED = ("centred", "had its mean taken off", _numeric(lambda v: v - v.mean(axis=0)))
_CHANGES: dict[str, Sequence[tuple[str, str, Callable[[Any], Any]]]] = {
    "integer": (
        *_STEPS,
        *((f"always_{n}", f"were always {n}", lambda _, n=n: n) for n in (1, 2, 3)),
    ),
    "real": (
        ("ignored", "were 0: it has no effect", lambda _: 0.0),
        ("always_1", "were always 1: it has no effect", lambda _: 1.0),
        *_SCALES,
        *_VALUES,
        ("root", "were replaced by its square root", _numeric(np.sqrt)),
        ("inverted", "were replaced by 1 divided by it", lambda v: 1 / v),
    ),
    "integers": (*_CUTS, *_ORDERS, *_STEPS, *_VALUES[:2], _COUNTED),
    "reals": (*_CUTS, *_ORDERS, *_VALUES, *_SCALES, _CENTRED),
    "table": (
        *((label, effect.replace("item", "row"), change) for label, effect, change in _CUTS),
        *_ORDERS[:1],
        *_VALUES,
        _CENTRED,
        ("transposed", "were transposed", _numeric(np.transpose)),
        ("columns_reversed", "had its columns in reverse order", _numeric(np.fliplr)),
        ("first_column_skipped", "had lost its first column", _numeric(lambda v: v[:, 1:])),
        ("extra_ones", "had one more column, of ones", _numeric(lambda v: np.insert(v, 0, 1, 1))),
    ),
    "sequence": (*_CUTS, *_ORDERS),
    "flag": (("inverted", "meant the opposite", lambda v: not v),),
}


def _kind(values: Sequence[Any]) -> str:
    if all(type(value) is bool for value in values):
        return "flag"
    if all(map(is_number, values)):
        return "integer" if all(type(value) is int for value in values) else "real"
    if not all(isinstance(value, list | tuple | np.ndarray | str) for value in values):
        return "other"
    arrays = [as_numbers(value) for value in values if len(value)]
    if not arrays or any(array is None for array in arrays):
        return "sequence"
    if arrays[0].ndim > 1:
        return "table"
    return "integers" if all(array.dtype.kind == "i" for array in arrays) else "reals"


def _scaled_by_sizes(name: str, sizes: Sequence[str]) -> Iterator[ArgumentSlip]:
    def scaled(size: str, times: float, power: int) -> Callable[[Arguments], Arguments]:
        return lambda given: {
            name: given[name] * (times * sizes_of([*given.values()], [*given])[size]) ** power
        }

    for size, (word, times), power in itertools.product(sizes, _MULTIPLES.items(), (1, -1)):
        label, verb = ("times", "multiplied") if power > 0 else ("over", "divided")
        yield ArgumentSlip(
            f"{name}_{label}_{word}size".replace(" ", "_"),
            _as_if(f"`{name}` were {verb} by {word}the {size}"),
            scaled(size, times, power),
        )


_MULTIPLES = {"": 1, "twice ": 2, "half ": 0.5}


def _mixed_up(ones: Sequence[str], others: Sequence[str]) -> Iterator[ArgumentSlip]:
    def copying(pairs: dict[str, str]) -> Callable[[Arguments], Arguments]:
        return lambda given: {target: given[source] for target, source in pairs.items()}

    there = dict(zip(ones, others, strict=True))
    effect = f"{_listed(others)} stood in for {_listed(ones)}"
    yield ArgumentSlip(f"{others[0]}_for_{ones[0]}", _as_if(effect), copying(there))
    if ones[0] < others[0]:
        back = dict(zip(others, ones, strict=True))
        effect = f"{_listed(ones)} changed places with {_listed(others)}"
        yield ArgumentSlip(
            f"{ones[0]}_swapped_with_{others[0]}", _as_if(effect), copying(there | back)
        )


def _of_equal_length(calls: Sequence[Arguments], names: Sequence[str]) -> list[list[str]]:
    """Sequences that belong together, such as inputs and their targets."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for name in names:
        groups.setdefault(tuple(len(call.get(name, ())) for call in calls), []).append(name)
    return [group for group in groups.values() if len(group) > 1]
