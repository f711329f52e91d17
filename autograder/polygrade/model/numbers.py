"""Questions with a student's own numbers. A set is stored, so fields are only ever added."""

from typing import Any

from msgspec import Struct


class Mistake(Struct, frozen=True, omit_defaults=True):
    hint: str
    answer: Any  # a function, or a question's wrong value
    credit: float | None = None  # its share of the points, in place of what the checks give


class Posed(Struct, frozen=True, omit_defaults=True):
    """One variant of a question, with all that follows from its values."""

    values: dict[str, Any]
    text: str
    answer: Any
    solution: str
    mistakes: dict[str, Mistake] = {}
    claims: dict[str, tuple[str, str]] = {}  # by letter: a name and a hint for getting it wrong


class Deck(Struct, frozen=True):
    """The variants of one question."""

    group: str  # questions of one group share their values
    variants: list[Posed]


class NumberSet(Struct, frozen=True):
    """What one handout can ask. A course keeps every set that it has ever built."""

    code: str  # short, since students see it
    salt: str  # decides which variant an id gets
    decks: dict[str, Deck]


class Dealt(Struct, frozen=True):
    """Which variant an answer was marked against."""

    code: str
    student: str  # the id that it was dealt to
    place: int
