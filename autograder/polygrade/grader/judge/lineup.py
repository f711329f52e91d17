"""The wrong answers that one exercise's answers are held against: catalogued, and derived."""

import functools
import inspect
import time
import types
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from polycheck.inquiry import Explanation, Inquiry
from polycheck.suspects import Suspect, alike
from polycheck.trials import Trial
from polycheck.unpacking import unpack
from polygrade.checks import Tried
from polygrade.grader.judge.arbitrary import is_arbitrary
from polygrade.grader.judge.argument_slips import ArgumentSlip, argument_slips
from polygrade.grader.judge.code_slips import rewrite_of
from polygrade.grader.judge.digests import fingerprint, trial_key
from polygrade.grader.judge.known import behaviour, known_result
from polygrade.grader.judge.leash import SEARCH_SECONDS, for_a_while, limited
from polygrade.grader.judge.rewriting import mutants
from polygrade.grader.judge.slip_hints import HINTS, hint_for, is_vague

T = TypeVar("T")


class Wrong(NamedTuple):
    name: str
    hint: str
    answer: Any
    is_vague: bool = False


class Lineup:
    def __init__(self, exercise: Tried, reference: Any) -> None:
        self._exercise = exercise
        self._reference = reference
        self._arbitrary: dict[tuple[Any, str], bool] = {}
        self._guesses: dict[str, Explanation | None] = {}
        self.parameters = _parameters(reference)
        self.catalogue = [Wrong(n, m.hint, m.answer) for n, m in exercise.mistakes.items()]

    def inquiry(self, trials: Sequence[Trial]) -> Inquiry:
        def suspect(wrong: Wrong) -> Suspect:
            return self._suspect(wrong, trials)

        end = time.thread_time() + SEARCH_SECONDS

        def in_time(items: Iterable[T]) -> Iterator[T]:
            return for_a_while(items, end - time.thread_time())

        known = {wrong.name: suspect(wrong) for wrong in self.catalogue}
        return Inquiry(
            self._exercise.name,
            self.parameters,
            trials,
            [*known.values()],
            lambda: map(suspect, in_time(self.derived)),
            lambda: map(suspect, in_time(self._sweeping)),
            lambda: ((known[a], known[b], suspect(both)) for a, b, both in self._doubles),
            lambda: ((known[a], suspect(both)) for a, both in in_time(self._compounds)),
            lambda: fingerprint(trials),
            self._guesses,
        )

    def _suspect(self, wrong: Wrong, trials: Sequence[Trial]) -> Suspect:
        behave = behaviour(wrong.answer, trials)

        def arbitrary(trial: Trial) -> bool:
            key = wrong.answer, trial_key(trial)
            if key not in self._arbitrary:
                self._arbitrary[key] = is_arbitrary(wrong.answer, trial, behave(trial))
            return self._arbitrary[key]

        return Suspect(wrong.name, wrong.hint, behave, arbitrary, wrong.is_vague)

    @functools.cached_property
    def derived(self) -> list[Wrong]:
        changed = [self._made(slip, self._reference) for slip in self._argument_slips]
        return [*changed, *self._rewritten(sweeping=False)]

    @functools.cached_property
    def _sweeping(self) -> list[Wrong]:
        return self._rewritten(sweeping=True)

    def _rewritten(self, sweeping: bool) -> list[Wrong]:
        """A figure takes too long to draw a hundred times."""
        if self._exercise.rules.draws or not callable(self._reference):
            return []
        return list(for_a_while(_rewritten(self._reference, sweeping)))

    @functools.cached_property
    def _compounds(self) -> list[tuple[str, Wrong]]:
        # A slip that leaves one item of an argument would hide most mistakes.
        slips = [slip for slip in self._argument_slips if not slip.name.endswith("_only")]
        return [(w.name, self._made(slip, w.answer)) for slip in slips for w in self.catalogue]

    @functools.cached_property
    def _doubles(self) -> list[tuple[str, str, Wrong]]:
        """A mistake that amounts to a wrong argument can be made in any other mistake."""
        if not self._argument_slips:
            return []
        rules, doubles = self._exercise.rules, []

        def acts_alike(one: Any, other: Any) -> bool:
            return all(
                alike(known_result(one, case, rules), known_result(other, case, rules), rules)
                for case in self._exercise.examples
            )

        visible = [w for w in self.catalogue if not acts_alike(w.answer, self._reference)]
        for slip in self._argument_slips:
            alone = self._made(slip, self._reference).answer
            if same := next((w for w in visible if acts_alike(w.answer, alone)), None):
                others = (wrong for wrong in self.catalogue if wrong is not same)
                doubles += [(w.name, same.name, self._made(slip, w.answer)) for w in others]
        return doubles

    @functools.cached_property
    def _argument_slips(self) -> list[ArgumentSlip]:
        cases = [unpack(case) for case in self._exercise.examples if case[0] == "tuple"]
        if not cases or self._exercise.rules.draws or not inspect.isfunction(self._reference):
            return []
        if any(len(case) > len(self.parameters) for case in cases):
            return []
        return list(argument_slips([dict(zip(self.parameters, c, strict=False)) for c in cases]))

    def _made(self, slip: ArgumentSlip, answer: Any) -> Wrong:
        made = limited(slip.made_in(answer, self.parameters))
        # A small number that is truncated is also ignored, which says more.
        return Wrong(slip.name, slip.hint, made, is_vague=slip.name.endswith("_truncated"))


@functools.lru_cache(maxsize=256)
def _kept(exercise: Tried, reference: Any) -> Lineup:
    return Lineup(exercise, reference)


def lineup(exercise: Tried, reference: Any) -> Lineup:
    """One serves a whole class. A variable's reference is a value, which may have no hash."""
    return _kept(exercise, reference if callable(reference) else None)


def _parameters(function: Any) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _rewritten(reference: Any, sweeping: bool) -> Iterator[Wrong]:
    """The slip may also be in one of the functions that the reference calls."""
    if not inspect.isfunction(reference):
        yield from _rewrites_of(reference, sweeping)
        return
    yield from (w._replace(answer=limited(w.answer)) for w in _rewrites_of(reference, sweeping))
    for name in reference.__code__.co_names:
        helper = reference.__globals__.get(name)
        is_own = inspect.isfunction(helper) and helper.__module__ == reference.__module__
        for wrong in _rewrites_of(helper, sweeping) if is_own and helper is not reference else ():
            # Its own parameters would mean nothing to a student.
            if wrong.name in HINTS:
                names = reference.__globals__ | {name: wrong.answer}
                caller = types.FunctionType(
                    reference.__code__, names, None, reference.__defaults__, reference.__closure__
                )
                yield wrong._replace(answer=limited(caller))


def _rewrites_of(code: Any, sweeping: bool) -> Iterator[Wrong]:
    parameters = _parameters(code)
    for mutant in mutants(code, rewrite_of(parameters, sweeping)):
        yield Wrong(
            mutant.label, hint_for(mutant.label, parameters), mutant.answer, is_vague(mutant.label)
        )
