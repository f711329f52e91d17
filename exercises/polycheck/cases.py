"""What a check asks of an answer, as data, and how that is done where the answer lives.

A case is one of:
- a packed tuple: call the answer with these arguments;
- ["use", function]: hand the answer to one of the check's functions;
- ["step", number, operation, arguments, keywords]: do one thing, often to an object that an
  earlier step made. With a number, the result is kept for later steps.

What only a check may send, such as code, is packed as ["sent", description, [kind, details]].
"""

import builtins
import functools
import importlib
import inspect
import operator
import random
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .records import record_class
from .unpacking import rebuild

ANSWER = -1  # the number under which steps find the answer itself
BINARY = {"add": "+", "sub": "-", "mul": "*", "matmul": "@", "truediv": "/", "floordiv": "//"}
BINARY |= {"mod": "%", "pow": "**", "and": "&", "or": "|", "xor": "^"}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
UNARY = {"neg": "-", "pos": "+", "invert": "~"}
BUILT_IN = ("abs", "bool", "complex", "float", "hash", "int", "iter", "len", "next", "repr", "str")
ON_ITEMS = ("getitem", "setitem", "delitem", "contains")
OPERATIONS: dict[str, Callable[..., Any]] = {
    "itself": lambda value: value,
    "call": lambda function, /, *arguments, **keywords: function(*arguments, **keywords),
    "method": lambda it, name, /, *arguments, **keywords: getattr(it, name)(*arguments, **keywords),
    "getattr": getattr,
    "setattr": setattr,
    **{name: getattr(builtins, name) for name in BUILT_IN},
    **{
        name: getattr(operator, f"__{name}__")
        for name in (*BINARY, *COMPARISONS, *UNARY, *ON_ITEMS)
    },
}
Kept = dict[int, Any]


def classes_near(answer: Any) -> Mapping[str, Any]:
    """The names of the notebook, or of the module, that an answer was written in."""
    if inspect.isfunction(answer := inspect.unwrap(answer) if callable(answer) else answer):
        return answer.__globals__
    home = sys.modules.get(answer.__module__) if isinstance(answer, type) else None
    return vars(home or sys.modules["__main__"])


def prepared(answer: Any, case: Any, kept: Kept) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """What to call, and fresh copies of its arguments."""
    maker = _Maker(answer, kept)
    match case:
        case "use", function:
            return maker.made(function), (answer,)
        case "step", _, operation, arguments, keywords:
            function = functools.partial(OPERATIONS[operation], **maker.made(keywords))
            return function, maker.made(arguments)
    return answer, maker.made(case)


def follow(value: Any, path: list[tuple[str, Any]]) -> Any:
    for operation, key in path:
        value = OPERATIONS[operation](value, key)
    return value


class _Maker:
    """Makes the values that only a check can send."""

    def __init__(self, answer: Any, kept: Kept) -> None:
        self._answer, self._kept, self._classes = answer, kept, classes_near(answer)

    def made(self, packed: Any) -> Any:
        return rebuild(packed, self._classes, self._sent)

    def _sent(self, sent: Any) -> Any:
        _, _, (kind, packed) = sent
        details = self.made(packed)
        match kind, details:
            case "kept", (number, path):
                return follow(self._answer if number == ANSWER else self._kept.get(number), path)
            case "function", (name, source, names, defaults, keyword_defaults):
                namespace = {"__name__": "check", **names}
                exec(source if name != "<lambda>" else f"_sent = {source}", namespace)
                function = namespace["_sent" if name == "<lambda>" else name]
                function.__defaults__ = tuple(defaults.values())
                function.__kwdefaults__ = keyword_defaults
                return function
            case "import", (module, attributes):
                return functools.reduce(getattr, attributes, importlib.import_module(module))
            case "partial", (function, arguments, keywords):
                return functools.partial(function, *arguments, **keywords)
            case "given class", (name, home):
                # The course's own answers may know it only through the module that it is in.
                return {**vars(sys.modules.get(home, builtins)), **self._classes}[name]
            case "record class", (name, fields, is_tuple):
                return record_class(name, fields, is_tuple, self._classes)
        return _random_source(kind, details)


def _random_source(kind: str, state: Any) -> Any:
    if kind == "Random":
        (source := random.Random()).setstate(state)
        return source
    bits = getattr(np.random, state["bit_generator"])(0)
    if kind == "RandomState":
        (legacy := np.random.RandomState(bits)).set_state(state)
        return legacy
    bits.state = state
    return np.random.Generator(bits)
