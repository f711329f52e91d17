"""Pack what a check gives to an answer: data, and also functions and random generators."""

import functools
import itertools
import random
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from polycheck.allowance import MOST_CELLS, Allowance, TooLarge
from polycheck.packing import Packer, pack
from polycheck.records import field_names
from polygrade.checks.source import source_of
from polygrade.model.errors import CannotCross

_IN_A_FUNCTION = "Write the case as a function that takes the answer, and make it in there"
OVERSIZED = f"more than {MOST_CELLS:,} numbers, or too deeply nested. Use a smaller input"


class Remote:
    """A result that an earlier step kept, or a part of it."""

    _number: int
    _path: tuple[tuple[str, Any], ...]

    def __init__(self, number: int, path: tuple[tuple[str, Any], ...] = ()) -> None:
        vars(self).update(_number=number, _path=path)


class SecretGenerator(np.random.Generator):
    """A check's `rng`. Its state would give away all that the check draws, so it is never sent."""


def pack_case(case: Any, is_answer: Callable[[Any], bool]) -> Any:
    """From a tuple of arguments, or a function that takes the answer. Raises CannotCross."""
    if isinstance(case, FunctionType):
        return ["use", pack_sent(case, is_answer)]
    if isinstance(case, str) or hasattr(case, "keys") or not hasattr(case, "__iter__"):
        one = repr(case) if isinstance(case, int | float) else "value"
        raise CannotCross(f"a case must be a tuple of arguments: write ({one},), not {one}")
    return pack_sent(tuple(case), is_answer)


def pack_sent(value: Any, is_answer: Callable[[Any], bool]) -> Any:
    """`is_answer` tells the functions that students must not get."""
    try:
        return _Sender(is_answer).packer.pack(value)
    except (TooLarge, RecursionError):
        raise CannotCross(f"the arguments are {OVERSIZED}") from None


def given_classes(packed: Any) -> Iterator[str]:
    """The classes that a case expects the notebook to have."""
    match packed:
        case "sent", name, ("given class", _):
            yield name
        case "array", *_:
            pass
        case list():
            for part in packed:
                yield from given_classes(part) if type(part) is list else ()


class _Sender:
    def __init__(self, is_answer: Callable[[Any], bool]) -> None:
        self._is_answer = is_answer
        self.packer = Packer(Allowance(MOST_CELLS), self._sent, (_Named, Remote))

    def _sent(self, value: Any) -> Any:
        name = ""
        if isinstance(value, _Named):
            name, value = value.name, value.value
            if not _import_path(value, name):
                return self.packer.pack(value)
        text, kind, details = self._parts(value, name)
        return ["sent", text, [kind, self.packer.pack(details)]]

    def _parts(self, value: Any, name: str) -> tuple[str, str, Any]:
        if isinstance(value, Remote):
            return "an object", "kept", (value._number, value._path)
        if path := _import_path(value, name):
            text = re.sub(r"^numpy\b", "np", ".".join([path[0], *path[1]]))
            return text.removeprefix("builtins."), "import", path
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            return _random_parts(value)
        if isinstance(value, functools.partial):
            return "a function", "partial", (value.func, value.args, value.keywords)
        if (fields := field_names(value)) is not None and not self._is_answer(value):
            return (
                value.__name__,
                "record class",
                (value.__name__, fields, issubclass(value, tuple)),
            )
        if isinstance(value, type) and not self._is_answer(value):
            return value.__name__, "given class", (value.__name__, value.__module__)
        name = getattr(value, "__name__", "")
        home = name if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
        if self._is_answer(value) or (name and home.partition(".")[0] == "solutions"):
            raise CannotCross(
                f"{name} is part of the answers, so it cannot be sent to students' code. Write a "
                "small function for the purpose in the check file"
            )
        if isinstance(value, FunctionType):
            return "a function", "function", _function_parts(value)
        what = name or f"an object of the type {type(value).__name__}"
        raise CannotCross(f"{what} cannot be sent to students' code. {_IN_A_FUNCTION}")


@dataclass(frozen=True)
class _Named:
    """A value that a function uses by name, which may be the name that it was imported by."""

    name: str
    value: Any


def _random_parts(source: Any) -> tuple[str, str, Any]:
    """Each is moved on, as a call would have moved it, or the next call would draw the same."""
    if isinstance(source, random.Random):
        state = source.getstate()
        source.seed(source.getrandbits(128))
        return "random.Random(…)", "Random", state
    if isinstance(source, np.random.RandomState):
        legacy = source.get_state(legacy=False)
        source.seed(source.randint(2**32, size=4, dtype=np.uint32))
        return "np.random.RandomState(…)", "RandomState", legacy
    if isinstance(source, SecretGenerator):
        source = np.random.default_rng(int(source.integers(2**32)))
    bits, seed = source.bit_generator, getattr(source.bit_generator.seed_seq, "entropy", None)
    before = bits.state
    is_fresh = type(seed) is int and pack(np.random.PCG64(seed).state) == pack(before)
    bits.state = type(bits)(source.integers(2**63)).state
    return f"np.random.default_rng({seed if is_fresh else '…'})", "Generator", before


def _is_library(module: str) -> bool:
    top = module.partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    is_installed = "-packages" in file and top not in ("solutions", "checks", "polygrade")
    return top in sys.stdlib_module_names or is_installed


def _import_path(value: Any, name: str) -> tuple[str, list[str]] | None:
    """The shortest way to import a library's module, class, function or ready-made object."""
    if isinstance(value, ModuleType):
        return (value.__name__, []) if _is_library(value.__name__) else None
    if isinstance(value, Remote) or not callable(value):
        return None
    homes = [getattr(value, "__module__", None) or "", "numpy", "scipy.special"]
    for home in filter(_is_library, homes):
        for module in itertools.accumulate(home.split("."), lambda a, b: f"{a}.{b}"):
            for attribute in (getattr(value, "__name__", name), name):
                if vars(sys.modules.get(module, sys)).get(attribute) is value:
                    return module, [attribute]
    return None


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    code = function.__code__
    source = source_of(code, code.co_filename)
    names = {n: function.__globals__[n] for n in source.global_names if n in function.__globals__}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    names |= {name: cell.cell_contents for name, cell in cells}
    filled = {name for name, value in names.items() if isinstance(value, list | dict | set)}
    if changed := source.changed & filled | source.rebound & names.keys():
        raise CannotCross(
            f"{code.co_name} changes {min(changed)}, but it runs beside the student's code, where "
            f"the check would not see that. {_IN_A_FUNCTION}"
        )
    names = {name: _Named(name, v) for name, v in names.items() if v is not function}
    defaults = function.__defaults__ or ()
    named = dict(zip(code.co_varnames[code.co_argcount - len(defaults) :], defaults, strict=False))
    return code.co_name, source.text, names, named, function.__kwdefaults__ or {}
