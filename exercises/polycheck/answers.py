"""Read an answer as people type it, and compare it at the stated precision."""

import ast
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import as_numbers, is_number, without_labels
from .showing import show
from .unpacking import unpack

_LONGEST_TEXT = 2_000
_LONGEST_LIST = 200


class BadForm(ValueError):
    """The answer cannot be read. The message says what form to give it."""


@dataclass(frozen=True)
class Form:
    kind: str  # choice, number, array or cases
    options: str = ""
    many: bool = False
    ordered: bool = False
    decimals: int | None = None
    dimensions: int = 1
    like: Any = None  # packed
    most: int = 0
    shape: Sequence[int] = ()  # of the answer that is asked for, where the question says it
    lengths: Sequence[int] = ()  # the shortest and the longest that a list in a case may be

    def read(self, value: Any) -> Any:
        """The answer in its plain form. Raises BadForm."""
        value = set(value) if isinstance(value, frozenset) else without_labels(value)
        if isinstance(value, str):
            value = value[:_LONGEST_TEXT].replace("−", "-").strip()
        if self.kind == "choice":
            return self._letters(value)
        if self.kind == "number":
            array = as_numbers(value)
            return _number(array.item() if array is not None and array.size == 1 else value)
        return self._array(value) if self.kind == "array" else self._cases(value)

    def same(self, expected: Any, got: Any) -> bool:
        """Whether two read answers agree."""
        if self.kind in ("choice", "cases"):
            return bool(expected == got)
        if np.shape(expected) != np.shape(got):
            return False
        slack = 0.0 if self.decimals is None else 0.5 * 10.0**-self.decimals
        return bool(np.allclose(got, expected, rtol=1e-9, atol=slack + 1e-12))

    def misfit(self, answer: Any) -> str:
        """Why a read answer cannot earn all its marks, whatever its values."""
        if self.shape and list(np.shape(answer)) != list(self.shape):
            things = "letter" if self.kind == "choice" else "number"
            return (
                f"Give {_sized(self.shape, things)}. You gave {_sized(np.shape(answer), things)}."
            )
        ignored = self.ignored(answer)
        return ignored[0] if ignored and len(ignored) == len(answer) else ""

    def ignored(self, answer: Any) -> list[str]:
        """A sentence for each input that the grader passes over. The others may still do."""
        if not self.lengths:
            return []
        shortest, longest = self.lengths
        needs = f"each of its lists needs {shortest} to {longest} items"
        return [
            f"Input {number} will be ignored: {needs}."
            for number, case in enumerate(answer, 1)
            if not all(shortest <= length <= longest for length in _list_lengths(case))
        ]

    def _letters(self, value: Any) -> list[str]:
        several = self.many or self.ordered
        value = value.tolist() if isinstance(value, np.ndarray) else value
        if isinstance(value, set) and self.ordered:
            raise BadForm("Order matters here, so give the letters as a list or as text.")
        if isinstance(value, list | tuple | set) and all(type(item) is str for item in value):
            value = " ".join(value)
        letters = []
        if isinstance(value, str):
            text = re.sub(r"\b(AND|OPTION)\b", "", unicodedata.normalize("NFKC", value).upper())
            letters = re.findall(r"\w", text)
        if not letters or not set(letters) <= set(self.options) or (letters[1:] and not several):
            wanted = "letters from" if several else "one of the letters"
            raise BadForm(f"Give {wanted} {', '.join(self.options)}, in quotes.")
        return letters if self.ordered else sorted(set(letters))

    def _array(self, value: Any) -> Any:
        if isinstance(value, str):
            rows = re.split(r";|\n|[\])]\s*,?\s*[\[(]", value)
            value = [found for row in rows if (found := re.findall(r"[^\s,\[\]()]+", row))]
        array = None
        if isinstance(value, list | tuple | np.ndarray):
            array = as_numbers(_numbers(value))
        if array is not None and self.dimensions == 1 and max(array.shape) == array.size:
            array = array.ravel()
        if array is None or array.ndim != self.dimensions or array.size == 0:
            wanted = "a list of numbers" if self.dimensions == 1 else "a list of equally long rows"
            raise BadForm(f"Give {wanted}, or a numpy array.")
        return array

    def _cases(self, value: Any) -> list[Any]:
        like = unpack(self.like)
        try:
            cases = list(_shaped_like([like], value))
        except BadForm:
            cases = []
        if not 0 < len(cases) <= self.most:
            raise BadForm(
                f"Give a list of 1 to {self.most} inputs, each shaped like {show(like)}, "
                "with finite numbers, and no list longer than the problem allows."
            )
        return cases


def _sized(shape: Sequence[int], thing: str) -> str:
    units = [*["row"] * (len(shape) - 1), thing]
    return " of ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in zip(shape, units, strict=True))


def _list_lengths(value: Any) -> Iterator[int]:
    if isinstance(value, list):
        yield len(value)
    for item in value if isinstance(value, list | tuple) else ():
        yield from _list_lengths(item)


def _number(value: Any) -> float:
    try:
        if isinstance(value, str):
            value = _arithmetic(ast.parse(value.replace("^", "**"), mode="eval").body)
        if is_number(value) and math.isfinite(value):
            return float(value)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        pass
    raise BadForm("Give a number, with a point for decimals, as in 2.5.")


def _arithmetic(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number) if is_number(number):
            return float(number)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _arithmetic(operand) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return _arithmetic(left) / _arithmetic(right)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return math.pow(_arithmetic(left), _arithmetic(right))
    raise ValueError("not a number")


def _numbers(value: Any) -> Any:
    if isinstance(value := without_labels(value), np.ndarray):
        value = value.tolist()
    return [_numbers(item) for item in value] if isinstance(value, list | tuple) else _number(value)


def _shaped_like(like: Any, value: Any) -> Any:
    if isinstance(value := without_labels(value), np.ndarray):
        value = value.tolist()
    if is_number(like):
        _number(None if isinstance(value, str) else value)
        return value
    if isinstance(value, list | tuple) and len(value) <= _LONGEST_LIST:
        if isinstance(like, list):
            return [_shaped_like(like[0], item) for item in value]
        if len(like) == len(value):
            return tuple(map(_shaped_like, like, value))
    raise BadForm


def is_blank(value: Any) -> bool:
    return value is ... or value is None or (isinstance(value, str) and not value.strip())
