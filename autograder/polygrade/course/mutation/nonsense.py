"""Answers with nonsense in their results, to learn whether a check looks at them at all."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

# No one statement allows all three, as it might any upper bound, or any multiple of a vector.
_FACTORS = (1000, -1000, 0)


def nonsense_answers(reference: Any, mutant: Any = None) -> list[Callable[..., Any]]:
    """The reference, but for the numbers that the mutant gets otherwise. Without one, for all."""

    def answer(factor: int, *arguments: Any) -> Any:
        other = mutant(*map(_copy, arguments)) if mutant else None
        return _spoilt(reference(*arguments), other, factor)

    return [partial(answer, factor) for factor in _FACTORS]


def _copy(value: Any) -> Any:
    return value.copy() if hasattr(value, "copy") else value


def _spoilt(right: Any, other: Any, factor: int) -> Any:
    """Raises TypeError where it knows no nonsense, so that the answer fails and proves nothing."""
    if isinstance(right, list | tuple):
        others = [None] * len(right) if other is None else other
        parts = [_spoilt(*pair, factor) for pair in zip(right, others, strict=True)]
        return parts if isinstance(right, list) else tuple(parts)
    if isinstance(right, dict):
        return {key: _spoilt(part, other and other[key], factor) for key, part in right.items()}
    if isinstance(right, str) and right == other:
        return right
    numbers = np.asarray(right)
    if numbers.dtype.kind not in "biuf":
        raise TypeError("not numbers")
    junk = factor * (1 + np.abs(numbers) + np.arange(numbers.size).reshape(numbers.shape))
    is_kept = False if other is None else np.isclose(other, numbers)
    return np.where(is_kept, numbers, junk).astype(numbers.dtype)[()]
