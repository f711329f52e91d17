"""Turn a function of the course into notebook code, with the imports and helpers that it uses."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np


def standalone(name: str, function: Callable[..., Any], course: Path) -> str:
    """Code that defines `function` as `name`."""
    seen = {name}

    def define(name: str, value: Any) -> Iterator[str]:
        value = inspect.unwrap(value) if hasattr(value, "cache_info") else value
        if inspect.ismodule(value):
            yield f"import {value.__name__} as {name}"
        elif inspect.isfunction(value) and Path(inspect.getfile(value)).is_relative_to(course):
            source = _definition(name, value)
            for used in _global_names(compile(source, name, "exec")):
                if used in value.__globals__ and used not in seen:
                    seen.add(used)
                    yield from define(used, value.__globals__[used])
            yield source
        elif isinstance(value, dict) and value and all(map(inspect.isfunction, value.values())):
            yield f"{name} = {{}}"
            for key, each in value.items():
                yield from define(each.__name__, each)
                yield f"{name}[{key!r}] = {each.__name__}"
        elif hasattr(value, "__name__"):
            yield f"from {value.__module__} import {value.__name__} as {name}"
        else:
            yield assignment(name, value)

    return "\n".join(define(name, function))


def assignment(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{name} = np.array({value.tolist()!r})"
    return f"{name} = {value!r}"


def _definition(name: str, function: Callable[..., Any]) -> str:
    """Raises ValueError unless the function is written with `def`."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    if not isinstance(node, ast.FunctionDef):
        raise ValueError(f"{name} has no definition of its own")
    node.name, node.decorator_list, node.returns = name, [], None
    for argument in ast.walk(node):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(node)


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)
