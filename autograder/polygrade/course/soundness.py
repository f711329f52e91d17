"""What makes a variant of a question unfit to be asked."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from polycheck.answers import BadForm, Form
from polycheck.dealing import without_pictures
from polygrade.model.numbers import Posed

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_TIMES_LARGER = 10


def flaw(form: Form, variant: Posed, fixed: Posed) -> str:
    """The first one, if it has any. The fixed variant sets how hard a question is meant to be."""
    try:
        return next(_flaws(form, variant, fixed), "")
    except BadForm as error:
        return f"its answer or a mistake does not have the question's form ({str(error)[:-1]})"


def _flaws(form: Form, variant: Posed, fixed: Posed) -> Iterator[str]:
    if not (variant.text and variant.solution):
        yield "it lacks a text or a worked solution"
    answer = form.read(variant.answer)
    if variant.claims and "".join(variant.claims) != form.options:
        yield f"it has {len(variant.claims)} claims for the letters {form.options}"
    if form.kind == "array" or form.ordered:
        shape = np.shape(form.read(fixed.answer))
        if np.shape(answer) != shape:
            yield f"its answer does not have the fixed variant's shape, {shape}"
    known = {f"the mistake {name}": form.read(m.answer) for name, m in variant.mistakes.items()}
    for (one, first), (other, second) in itertools.combinations(
        (known | {"the answer": answer}).items(), 2
    ):
        if are_alike(form, first, second):
            yield f"{one} cannot be told from {other}"
    if form.kind in ("number", "array"):
        yield from _untidy("text", _written(variant.text), _written(fixed.text), True)
        found, usual = (np.abs(np.ravel(form.read(v.answer))).tolist() for v in (variant, fixed))
        yield from _untidy("answer", found, usual, form.decimals is None)


def are_alike(form: Form, first: Any, second: Any) -> bool:
    """Whether one, rounded as the question asks, could pass for the other."""
    if form.kind in ("choice", "cases"):
        return bool(first == second)
    step = 1e-9 if form.decimals is None else 1.001 * 10.0**-form.decimals
    return np.shape(first) == np.shape(second) and bool(
        np.abs(np.subtract(first, second)).max() <= step
    )


def _written(text: str) -> list[float]:
    return [*map(float, _NUMBER.findall(without_pictures(text)))]


def _untidy(part: str, found: list[float], usual: list[float], is_exact: bool) -> Iterator[str]:
    if max(found, default=0) > (most := _TIMES_LARGER * max([10, *usual])):
        yield f"its {part} has a number above {most:g}, which is far beyond the fixed variant's"
    if is_exact and _decimals(found) > _decimals(usual):
        yield f"its {part} has more decimals than the fixed variant's"


def _decimals(numbers: list[float]) -> int:
    return max((len(f"{n:.9f}".rstrip("0").partition(".")[2]) for n in numbers), default=0)
