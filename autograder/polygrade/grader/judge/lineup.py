"""The wrong answers that one exercise's answers are held against: catalogued, and derived."""

import contextlib
import functools
import inspect
import signal
import sys
import threading
import time
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from polycheck.diagnose import Evidence
from polycheck.suspects import Suspect
from polycheck.trials import Trial
from polycheck.values import unpack
from polygrade.checks import Function
from polygrade.grader.judge.arbitrary import is_arbitrary
from polygrade.grader.judge.argument_slips import ArgumentSlip, argument_slips
from polygrade.grader.judge.code_slips import hint_for, slips_in
from polygrade.grader.judge.known import behaviour
from polygrade.grader.judge.rewriting import mutants

T = TypeVar("T")

_SEARCH_SECONDS = 1.0  # of processor time, for one kind of search on one answer
_CALL_SECONDS = 0.25


class Wrong(NamedTuple):
    name: str
    hint: str
    answer: Any


class _Overrun(BaseException):
    """Not an Exception, so that the code being stopped cannot catch it."""


class Lineup:
    def __init__(self, exercise: Function, reference: Any) -> None:
        self._exercise = exercise
        self._reference = reference
        self._arbitrary: dict[tuple[Any, int], bool] = {}
        self.parameters = _parameters(reference)
        self.catalogue = [Wrong(n, m.hint, m.answer) for n, m in exercise.mistakes.items()]

    def evidence(self, trials: Sequence[Trial]) -> Evidence:
        def suspect(wrong: Wrong) -> Suspect:
            return self.suspect(wrong, trials)

        return Evidence(
            self._exercise.name,
            self.parameters,
            trials,
            [suspect(wrong) for wrong in self.catalogue],
            lambda: map(suspect, for_a_while(self.derived)),
            lambda: ((suspect(a), suspect(b)) for a, b in for_a_while(self._compounds)),
        )

    def suspect(self, wrong: Wrong, trials: Sequence[Trial]) -> Suspect:
        behave = functools.cache(behaviour(wrong.answer, trials))

        def arbitrary(trial: Trial) -> bool:
            key = wrong.answer, hash(repr((trial.arguments, trial.rules)))
            if key not in self._arbitrary:
                self._arbitrary[key] = is_arbitrary(wrong.answer, trial, behave(trial))
            return self._arbitrary[key]

        return Suspect(wrong.name, wrong.hint, behave, arbitrary)

    @functools.cached_property
    def derived(self) -> list[Wrong]:
        """A figure takes too long to draw a hundred times."""
        if self._exercise.rules.draws or not callable(self._reference):
            return []
        changed = [self._made(slip, self._reference) for slip in self._argument_slips]
        return [*changed, *_rewritten(self._reference)]

    @functools.cached_property
    def _compounds(self) -> list[tuple[Wrong, Wrong]]:
        slips = self._argument_slips
        return [(wrong, self._made(s, wrong.answer)) for s in slips for wrong in self.catalogue]

    @functools.cached_property
    def _argument_slips(self) -> list[ArgumentSlip]:
        cases = [unpack(case) for case in self._exercise.examples if case[0] == "tuple"]
        if not cases or self._exercise.rules.draws or not inspect.isfunction(self._reference):
            return []
        if any(len(case) > len(self.parameters) for case in cases):
            return []
        return list(argument_slips([dict(zip(self.parameters, c, strict=False)) for c in cases]))

    def _made(self, slip: ArgumentSlip, answer: Any) -> Wrong:
        return Wrong(slip.name, slip.hint, _limited(slip.made_in(answer, self.parameters)))


@functools.lru_cache(maxsize=256)
def _kept(exercise: Function, reference: Any) -> Lineup:
    return Lineup(exercise, reference)


def lineup(exercise: Function, reference: Any) -> Lineup:
    """One serves a whole class. A variable's reference is a value, which may have no hash."""
    return _kept(exercise, reference if callable(reference) else None)


def _parameters(function: Any) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _rewritten(reference: Any) -> Iterator[Wrong]:
    """The slip may also be in one of the functions that the reference calls."""
    is_function = inspect.isfunction(reference)
    for label, hint, answer in _rewrites_of(reference):
        yield Wrong(label, hint, _limited(answer) if is_function else answer)
    for name in reference.__code__.co_names if is_function else ():
        helper = reference.__globals__.get(name)
        is_own = inspect.isfunction(helper) and helper.__module__ == reference.__module__
        for label, hint, answer in (
            _rewrites_of(helper) if is_own and helper is not reference else ()
        ):
            names = reference.__globals__ | {name: answer}
            caller = types.FunctionType(
                reference.__code__, names, None, reference.__defaults__, reference.__closure__
            )
            yield Wrong(label, hint, _limited(caller))


def _rewrites_of(code: Any) -> Iterator[Wrong]:
    parameters = _parameters(code)
    for mutant in mutants(code, lambda node: slips_in(node, parameters)):
        yield Wrong(mutant.label, hint_for(mutant.label, parameters), mutant.answer)


def for_a_while(items: Iterable[T], seconds: float = _SEARCH_SECONDS) -> Iterator[T]:
    end = time.thread_time() + seconds
    for item in items:
        if time.thread_time() > end:
            return
        yield item


def _limited(function: Callable[..., Any]) -> Callable[..., Any]:
    """Nobody wrote this code, and it may never end. One that overran is not called again."""
    has_overrun = False

    def limited(*arguments: Any, **options: Any) -> Any:
        nonlocal has_overrun
        if not has_overrun:
            with contextlib.suppress(_Overrun), _alarm(_CALL_SECONDS):
                return function(*arguments, **options)
        has_overrun = True
        raise TimeoutError("a derived answer ran too long")

    return limited


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """The suite's own limit uses the other timer of processor time."""

    def stop(*_: object) -> None:
        raise _Overrun

    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)
