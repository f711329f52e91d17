"""A question that is declared once, and asked with other values for each student."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from polygrade.model.numbers import Mistake, Posed

Values = dict[str, Any]
Draw = Callable[[np.random.Generator], Values]


def add_mistake(mistakes: dict[str, Mistake], name: str, mistake: Mistake) -> None:
    if name in mistakes:
        raise ValueError(f"there are two mistakes called {name}")
    if mistake.credit is not None and not 0 <= mistake.credit < 1:
        raise ValueError(f"the credit of {name} is a share of the points, from 0 to below 1")
    mistakes[name] = mistake


class Claim(NamedTuple):
    """One option of a choice. Whoever judges it wrongly is told `why`, under its name."""

    name: str
    text: str
    is_right: bool
    why: str


@dataclass
class Variant:
    """The text and the worked solution are Markdown, in which an `<svg>` becomes a picture."""

    text: str
    answer: Any
    solution: str
    mistakes: dict[str, Mistake] = field(default_factory=dict, init=False)
    claims: dict[str, Claim] = field(default_factory=dict, init=False)

    def mistake(self, name: str, answer: Any, hint: str, *, credit: float | None = None) -> None:
        add_mistake(self.mistakes, name, Mistake(hint, answer, credit))

    @classmethod
    def of_claims(cls, text: str, claims: Sequence[Claim]) -> Self:
        """A choice among these, lettered in their order."""
        lettered = dict(zip(ascii_uppercase, claims, strict=False))
        right = [letter for letter, claim in lettered.items() if claim.is_right]
        options = "\n".join(f"- **{letter}.** {claim.text}" for letter, claim in lettered.items())
        reasons = "\n".join(f"- **{letter}.** {claim.why}" for letter, claim in lettered.items())
        listed = " and ".join(filter(None, [", ".join(right[:-1]), *right[-1:]]))
        variant = cls(f"{text}\n\n{options}", "".join(right), f"**{listed}.**\n\n{reasons}")
        variant.claims = lettered
        return variant


def posed(pose: Callable[..., Variant], values: Values) -> Posed:
    """The values are first made what they will be when they are read back from a stored set."""
    values = _as_stored(values)
    variant = pose(**_as_stored(values))  # a copy, which it may change
    if not isinstance(variant, Variant):
        raise TypeError(f"{pose.__name__} must return a Variant")
    mistakes = {
        name: Mistake(mistake.hint, _as_stored(mistake.answer), mistake.credit)
        for name, mistake in variant.mistakes.items()
    }
    claims = {letter: (claim.name, claim.why) for letter, claim in variant.claims.items()}
    answer = _as_stored(variant.answer)
    return Posed(values, variant.text.strip(), answer, variant.solution.strip(), mistakes, claims)


def _as_stored(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=_plain))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, range) else float(value)


def pick_claims(
    rng: np.random.Generator, pool: Sequence[Claim], count: int, many: bool = False
) -> list[str]:
    """The names of `count` claims, shuffled. One is right or, with `many`, any but none or all."""
    right, wrong = ([c.name for c in pool if c.is_right == side] for side in (True, False))
    possible = range(1, count if many else 2)
    counts = [n for n in possible if n <= len(right) and count - n <= len(wrong)]
    if not counts:
        raise ValueError(f"the pool has too few right or wrong claims for {count} options")
    # By the ways to letter them, so that no answer is a better guess than another.
    weights = np.array([math.comb(count, n) for n in counts])
    n = rng.choice(counts, p=weights / weights.sum())
    chosen = [*rng.permutation(right)[:n], *rng.permutation(wrong)[: count - n]]
    return [*map(str, rng.permutation(chosen))]
