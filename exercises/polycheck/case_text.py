"""Write a case as the code that a student could run to see the same result."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .cases import ANSWER, BINARY, COMPARISONS, UNARY
from .showing import show
from .unpacking import unpack
from .values import Opaque

_MOST_STEPS, _LONG = 12, 100
_SIGNS = BINARY | COMPARISONS
_FORMS = {
    "itself": "{0}",
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "contains": "{1} in {0}",
    **{name: f"{sign}{{0}}" for name, sign in UNARY.items()},
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _SIGNS.items()},
}


def case_text(name: str, case: Any, earlier: Sequence[Any] = ()) -> str:
    """`earlier` has the steps that led to this one."""
    writer = _Writer(name)
    if case[0] == "use":
        last = writer.use(case[1])
    elif case[0] == "step":
        last = writer.steps([*earlier, case])
    else:
        last = _call(name, [writer.value(argument) for argument in case[1:]])
    return "\n".join([*dict.fromkeys(writer.preamble), last])


def _call(function: str, arguments: list[str]) -> str:
    has_table = any(argument.startswith(("DataFrame", "Series")) for argument in arguments)
    if not has_table and (len(arguments) < 2 or sum(map(len, arguments)) < _LONG):
        return f"{function}({', '.join(arguments)})"
    return f"{function}(\n" + textwrap.indent(",\n".join(arguments), "    ") + ")"


class _Writer:
    def __init__(self, name: str) -> None:
        self._name = name
        self._variables = {ANSWER: name}
        self.preamble: list[str] = []

    def value(self, packed: Any) -> str:
        if isinstance(packed, list) and packed[0] == "complex":  # even if it is real
            return show(complex(*packed[1:]))
        return show(unpack(packed, sent=self._sent), 400)

    def use(self, function: Any) -> str:
        text = self.value(function)
        if found := re.fullmatch(
            rf"lambda {re.escape(self._name)}(?:, [\w, ]+)?: (.*)", text, re.DOTALL
        ):
            return found[1]
        return f"({text})({self._name})" if text.startswith("lambda") else f"{text}({self._name})"

    def steps(self, steps: Sequence[Any]) -> str:
        for _, number, *_ in steps[:-1]:
            if number is not None:
                self._variables[number] = f"r{len(self._variables)}"
        is_cut = len(steps) > _MOST_STEPS
        lines = [self._step(step) for step in ([*steps[:2], *steps[-8:]] if is_cut else steps)]
        if is_cut:
            lines.insert(2, f"# … {len(steps) - 10} more steps")
        text = "\n".join(lines)
        unused = [v for v in self._variables.values() if len(re.findall(rf"\b{v}\b", text)) == 1]
        return re.sub(rf"^({'|'.join(unused)}) = ", "", text, flags=re.MULTILINE)

    def _step(self, step: Any) -> str:
        _, number, operation, arguments, keywords = step
        texts = [self.value(argument) for argument in arguments[1:]]
        texts += [
            f"{k}={self.value(v)}" for k, v in zip(keywords[1::2], keywords[2::2], strict=True)
        ]
        if operation in ("method", "getattr", "setattr"):
            texts[:2] = [f"{texts[0]}.{arguments[2]}"]
        if operation in ("call", "method"):
            text = _call(texts[0], texts[1:])
        elif operation in ("getattr", "setattr"):
            text = " = ".join(texts)
        else:
            text = _FORMS.get(operation, f"{operation}({{0}})").format(*texts)
        return f"{self._variables[number]} = {text}" if number in self._variables else text

    def _sent(self, sent: Any) -> Any:
        _, text, (kind, packed) = sent
        details = unpack(packed, sent=self._sent)
        if kind == "kept":
            number, path = details
            keys = (f".{key}" if how == "getattr" else f"[{show(key)}]" for how, key in path)
            text = self._variables.get(number, "r") + "".join(keys)
        elif kind == "partial":
            parts = [*map(show, (details[0], *details[1]))]
            text = _call("partial", parts + [f"{k}={show(v)}" for k, v in details[2].items()])
        elif kind == "function":
            name, source, names, defaults, keyword_defaults = details
            for bound, value in (names | defaults | keyword_defaults).items():
                if not isinstance(value, _Code) or value.is_own and value.description != bound:
                    self.preamble.append(f"{bound} = {show(value, 400)}")
            self.preamble += [source] * (name != "<lambda>")
            text = source if name == "<lambda>" else name
        return _Code(text, kind not in ("import", "record class", "given class"))


@dataclass(frozen=True, repr=False)
class _Code(Opaque):
    is_own: bool

    def __repr__(self) -> str:
        return self.description
