"""What a diagnosis starts from, and what it ends in."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from .relations import Pair, plain, sizes_of
from .suspects import Suspect, alike, gives_nothing, shows
from .trials import Trial
from .typical import is_special_case, plain_arguments, smallest_failure


@dataclass(frozen=True, eq=False)
class Slip:
    name: str
    hint: str
    spoils: Sequence[Trial] = ()  # where this slip alone would fail
    is_catalogued: bool = False
    priced_as: str = ""  # the catalogued mistake whose credit it takes, if not its own


@dataclass(frozen=True, eq=False)
class Explanation:
    slips: Sequence[Slip]  # the answer has them all, the main one first
    proof: Sequence[Trial] = ()  # where the answer did just what they do
    is_either: bool = False  # it has one of them, and they look alike
    is_symptom: bool = False  # it says where the results go wrong, and not why

    @property
    def hints(self) -> dict[str, str]:
        """By the name under which a report counts each."""
        if not self.is_either:
            return {slip.name: slip.hint for slip in self.slips}
        name = "_or_".join(slip.name for slip in self.slips)
        causes = " ".join(f"({n}) {slip.hint}" for n, slip in enumerate(self.slips, 1))
        return {name: f"More than one slip gives just these results. {causes}"}


@dataclass(frozen=True, eq=False)
class Inquiry:
    name: str
    parameters: Sequence[str]
    trials: Sequence[Trial]
    catalogue: Sequence[Suspect]
    # Slips made in the reference. They cost the most, so they are asked for only when needed.
    derived: Callable[[], Iterable[Suspect]] = tuple
    # More of them, whose hints say little.
    sweeping: Callable[[], Iterable[Suspect]] = tuple
    # Two catalogued mistakes, and what an answer with both does.
    doubles: Callable[[], Iterable[tuple[Suspect, Suspect, Suspect]]] = tuple
    # Derived slips, made in the catalogued mistakes: each with the mistake that it was made in.
    compounds: Callable[[], Iterable[tuple[Suspect, Suspect]]] = tuple
    # A class repeats itself, so the outcome of the longer searches is kept by fingerprint.
    fingerprint: Callable[[], str | None] = lambda: None
    guesses: dict[str, Explanation | None] = field(default_factory=dict)

    @functools.cached_property
    def shown(self) -> Trial | None:
        return smallest_failure(self.trials)

    @functools.cached_property
    def ordinary(self) -> list[Trial]:
        """The trials that ask for a result."""
        return [trial for trial in self.trials if not trial.expected.error]

    @functools.cached_property
    def wrong(self) -> list[Trial]:
        """Those that got a result, but not the reference's."""
        with_result = (trial for trial in self.ordinary if not gives_nothing(trial))
        return [t for t in with_result if not alike(t.expected, t.got, t.rules)]

    @functools.cached_property
    def probe(self) -> Trial | None:
        """A typical wrong result. Nearly every guess fails on this one alone."""
        typical = (trial for trial in self.wrong if not is_special_case(trial))
        return next(typical, self.wrong[0] if self.wrong else None)

    @functools.cached_property
    def pairs(self) -> dict[Trial, Pair]:
        def pair(trial: Trial) -> Pair:
            sizes = sizes_of(plain_arguments(trial), self.parameters)
            return Pair(plain(trial.expected.value), plain(trial.got.value), sizes)

        return {trial: pair(trial) for trial in self.ordinary}

    def undoes(self, suspect: Suspect) -> bool:
        """The answer is often right where the suspect is wrong, so it is not that and worse."""
        spoiled = sum(shows(trial, suspect.behave(trial)) for trial in self.ordinary)
        return 4 * sum(shows(trial, trial.got) for trial in self.ordinary) < 3 * spoiled

    def slip(self, suspect: Suspect) -> Slip:
        spoils = [trial for trial in self.trials if shows(trial, suspect.behave(trial))]
        return Slip(suspect.name, suspect.hint, spoils, suspect in self.catalogue)
