"""What a course's check files declare. docs/writing-exercises.md is the guide."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import pytest

from polycheck.answers import Form
from polycheck.packing import pack
from polycheck.rules import Rules
from polygrade.checks.sending import pack_case
from polygrade.checks.variants import Claim as Claim
from polygrade.checks.variants import Draw, Values, add_mistake, posed
from polygrade.checks.variants import Variant as Variant
from polygrade.checks.variants import pick_claims as pick_claims
from polygrade.model.errors import CannotCross
from polygrade.model.numbers import Mistake, Posed

F = TypeVar("F", bound=Callable[..., Any])
Case = Sequence[Any] | Callable[[Any], Any]
Raises = type[Exception] | Iterable[type[Exception]]

declared: list["Exercise"] = []


def is_answer(value: Any) -> bool:
    """Whether a function or a class is one of the declared right or wrong answers."""
    answers = ([*e.correct_answers, *(m.answer for m in e.mistakes.values())] for e in declared)
    return any(value is answer for each in answers for answer in each)


class Exercise:
    def __init__(self, name: str) -> None:
        self.name = name
        self.mistakes: dict[str, Mistake] = {}
        self.correct_answers: list[Any] = []
        self.tests: list[Any] = []
        declared.append(self)

    def check(self, test: Any = None, *, weight: float = 1) -> Any:
        """Mark a pytest test as one of this exercise's hidden checks."""
        if not weight > 0:
            raise ValueError("a check's weight must be above 0")

        def mark(test: Any) -> Any:
            self.tests.append(test)
            return pytest.mark.exercise(self.name, weight=weight)(test)

        return mark(test) if test else mark

    def correct(self, answer: Any) -> Any:
        """Another right answer, which `verify` proves to get full marks."""
        self.correct_answers.append(answer)
        return answer


class Tried(Exercise):
    """An exercise that is judged by trying the answer beside the reference."""

    def __init__(self, name: str, raises: Raises, rules: dict[str, Any]) -> None:
        super().__init__(name)
        self.raises = [kind.__name__ for kind in ([raises] if isinstance(raises, type) else raises)]
        self.rules = Rules(**rules)
        self.examples: list[Any] = []


class Function(Tried):
    """A function or a class."""

    def __init__(
        self, name: str, examples: Iterable[Case], *, raises: Raises = (), **rules: Any
    ) -> None:
        super().__init__(name, raises, rules)
        try:
            self.examples = [pack_case(example, is_answer) for example in examples]
        except CannotCross as error:
            raise CannotCross(f"in an example of {name}, {error}") from None

    def mistake(self, hint: str, *, credit: float | None = None) -> Callable[[F], F]:
        """Catalogue the decorated function or class as a known mistake, under its own name."""

        def add(function: F) -> F:
            add_mistake(self.mistakes, function.__name__, Mistake(hint, function, credit))
            return function

        return add


class _OfValue(Exercise):
    def mistake(self, name: str, answer: Any, hint: str, *, credit: float | None = None) -> None:
        add_mistake(self.mistakes, name, Mistake(hint, answer, credit))


class Variable(Tried, _OfValue):
    """A value that the notebook computes."""

    def __init__(self, name: str, *, raises: Raises = (), **rules: Any) -> None:
        super().__init__(name, raises, rules | {"is_secret": True})


class Varying(NamedTuple):
    draw: Draw
    pose: Callable[[Values], Posed]
    fixed: Posed  # for the editions in which everyone has the same numbers


class Question(_OfValue):
    def __init__(self, name: str, form: Form, practice: Any = None) -> None:
        super().__init__(name)
        self.form = form
        self.practice = practice
        self.varying: Varying | None = None

    def mistake(self, name: str, answer: Any, hint: str, *, credit: float | None = None) -> None:
        if self.varying:
            raise ValueError(f"{self.name} varies, so give the mistake {name} to its Variant")
        super().mistake(name, answer, hint, credit=credit)

    def varies(self, draw: Draw, /, **fixed: Any) -> Callable[[F], F]:
        """The decorated function makes a Variant from the values that `draw` returns."""
        if self.practice is not None or self.mistakes:
            raise ValueError(f"{self.name} varies, so its Variant has its answer and mistakes")

        def declare(pose: F) -> F:
            self.varying = Varying(draw, partial(posed, pose), posed(pose, fixed))
            self.mistakes = self.varying.fixed.mistakes
            return pose

        return declare


class Choice(Question):
    def __init__(
        self,
        name: str,
        options: str = "ABCD",
        *,
        many: bool = False,
        ordered: bool = False,
        practice: Any = None,
    ) -> None:
        super().__init__(name, Form("choice", options.upper(), many, ordered), practice)

    def pool(self, text: str, *claims: Claim) -> None:
        """Draw the options from these. The first ones, in their order, are the fixed variant."""
        by_name, count = {claim.name: claim for claim in claims}, len(self.form.options)
        if len(by_name) < len(claims):
            raise ValueError(f"{self.name} has two claims of one name")

        def draw(rng: Any) -> Values:
            return {"claims": pick_claims(rng, claims, count, self.form.many)}

        @self.varies(draw, claims=[*by_name][:count])
        def pose(claims: list[str]) -> Variant:
            return Variant.of_claims(text, [by_name[name] for name in claims])


class Number(Question):
    def __init__(self, name: str, *, decimals: int | None = None, practice: Any = None) -> None:
        super().__init__(name, Form("number", decimals=decimals), practice)


class Array(Question):
    def __init__(self, name: str, *, decimals: int | None = None, practice: Any = None) -> None:
        super().__init__(name, Form("array", decimals=decimals), practice)


class Cases(Question):
    def __init__(self, name: str, *, like: Any, most: int, lengths: Sequence[int] = ()) -> None:
        super().__init__(name, Form("cases", like=pack(like), most=most, lengths=lengths))
