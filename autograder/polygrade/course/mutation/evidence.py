"""Show that a mutant which gets full marks is wrong, or only that it may be."""

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from polycheck.calls import Observed
from polycheck.rules import Rules
from polycheck.trials import Trial
from polycheck.values import Sparse, Table
from polygrade.checks import Function
from polygrade.course.mutation.enclosure import Overdue, limited
from polygrade.course.mutation.nonsense import nonsense_answers
from polygrade.course.mutation.rerun import Rerun
from polygrade.course.mutation.variations import is_plain_call, nudged, unpinned, varied

# Shares of the largest number in any result. No method's error explains the first.
_GROSS, _CLEAR = 0.25, 0.01
_NOISE = 1e-6
_MOST_VARIED = 160
_SECONDS_OF_VARIED = 0.08  # for all of them, since every survivor must try them too
_AS_THE_EXAMPLE = "That is a public example: check such an input too."
_TIGHTEN = "Tighten rtol or atol, which let that pass."
_LOOK_AT_ALL = "A check makes that call: let it look at the whole result."
_AT_A_LIMIT = {"TimeoutError", "MemoryError", "RecursionError"}


@dataclass(frozen=True)
class Evidence:
    trial: Trial  # the mutant's
    remedy: str
    is_proof: bool


@dataclass(frozen=True)
class Witness:
    """What is known of one exercise's right results."""

    exercise: Function
    reference: Rerun  # made as the mutants are, so that only their change sets them apart
    hidden: list[list[Trial]]  # under each secret
    landmarks: list[float]  # the numbers that the reference compares with
    earns_full_marks: Callable[[Rerun], bool]
    seconds: float  # for one varied input

    def prepare(self) -> None:
        """Run the reference now, since one time limit cannot be set inside another."""
        if not self.exercise.rules.form_only:
            _ = self._unpinned, self._varied
        _ = self._size

    def against(self, mutant: Rerun) -> Evidence | None:
        """The proofs come first."""
        if self.exercise.rules.form_only:
            return next(self._of_form(mutant), None)
        kinds = self._of_examples, self._of_pinned, self._of_hidden, self._of_varied
        doubt = None
        for evidence in (found for kind in kinds for found in kind(mutant)):
            if evidence.is_proof:
                return evidence
            doubt = doubt or evidence
        return doubt

    def _of_examples(self, mutant: Rerun) -> Iterator[Evidence]:
        for trial in mutant.over(self._examples):
            if trial.problem:
                yield Evidence(trial, _AS_THE_EXAMPLE, True)
            elif self._is_off(trial, _GROSS):
                yield Evidence(trial, _TIGHTEN, True)

    def _of_pinned(self, mutant: Rerun) -> Iterator[Evidence]:
        """No statement has a parameter that may take only one value."""
        for trials in self._unpinned:
            tried = list(mutant.over(trials))
            if tried[1:] and all(is_clearly_wrong(t) and self._is_settled(t) for t in tried):
                yield Evidence(tried[0], "One of its arguments is the same in every input.", True)

    def _of_hidden(self, mutant: Rerun) -> Iterator[Evidence]:
        """These inputs are allowed. But a check may accept several results, as after a tie."""
        for trial in mutant.over(self._drawn):
            if self._is_off(trial, _CLEAR):
                whole = replace(trial, rules=replace(trial.rules, form_only=False))
                if not whole.problem:
                    yield Evidence(whole, _TIGHTEN, self._is_off(trial, _GROSS))
                else:
                    is_blind = self._accepts_nonsense(mutant)
                    remedy = _LOOK_AT_ALL if is_blind else "If that is wrong, let a check say so."
                    yield Evidence(whole, remedy, is_blind)
                    return

    def _of_varied(self, mutant: Rerun) -> Iterator[Evidence]:
        asked = {t.expected.error.types[0] for t in self._all_hidden if t.expected.error}
        for trial in filter(is_clearly_wrong, mutant.over(self._varied)):
            if (error := trial.expected.error) and error.types[0] not in asked:
                yield Evidence(trial, f"No hidden check asks for the {error.types[0]}.", True)
            elif self._is_settled(trial):
                yield Evidence(trial, "If the statement allows such an input, check one.", False)

    def _of_form(self, mutant: Rerun) -> Iterator[Evidence]:
        """Many results are right here, so another one is wrong only in form, or if any would do."""
        for trial in mutant.over(self._examples):
            if trial.problem:
                yield Evidence(trial, _AS_THE_EXAMPLE, True)
            elif self._is_off(trial, _CLEAR) and self._accepts_anything:
                remedy = "That may be right, but the checks accept any numbers of that shape."
                yield Evidence(trial, remedy, True)

    @cached_property
    def _accepts_anything(self) -> bool:
        return self._accepts_nonsense(None)

    def _accepts_nonsense(self, mutant: Rerun | None) -> bool:
        if not all(is_plain_call(trial.arguments) for trial in self._all_hidden):
            return False
        answers = nonsense_answers(self.reference.answer, mutant and mutant.answer)
        return all(self.earns_full_marks(Rerun(answer)) for answer in answers)

    def _is_settled(self, trial: Trial) -> bool:
        """Where the other correct answers differ too, the input has no one right result."""
        others = map(Rerun, self.exercise.correct_answers)
        return not any(is_clearly_wrong(t) for other in others for t in other.over([trial]))

    def _is_off(self, trial: Trial, share: float) -> bool:
        """By that share of the results' size, whatever the exercise's own tolerance."""
        largest, is_whole = self._size
        atol = max(share * largest, _NOISE, 1 if is_whole and share == _GROSS else 0)
        rules = replace(trial.rules, rtol=0, atol=atol, form_only=False)
        return replace(trial, rules=rules).problem is not None

    @cached_property
    def _size(self) -> tuple[float, bool]:
        results = (trial.expected.value for trial in (*self._examples, *self._drawn))
        arrays = [array for result in results for array in _numbers_in(result)]
        largest = max((np.abs(a[np.isfinite(a)]).max(initial=0) for a in arrays), default=0)
        return float(largest), all(array.dtype.kind == "i" for array in arrays)

    @cached_property
    def _all_hidden(self) -> list[Trial]:
        return [trial for trials in self.hidden for trial in trials]

    @cached_property
    def _drawn(self) -> list[Trial]:
        return self._repeatable(self.hidden[0])

    @cached_property
    def _examples(self) -> list[Trial]:
        unknown = Observed()
        cases = [
            Trial(case, unknown, unknown, self.exercise.rules) for case in self.exercise.examples
        ]
        return self._repeatable([replace(t, expected=t.got) for t in self.reference.over(cases)])

    def _repeatable(self, trials: list[Trial]) -> list[Trial]:
        """None, if the reference differs from itself, as one that draws its own numbers does."""
        again = Rerun(self.reference.answer).over(trials)
        is_random = any(replace(t, rules=_strict(t.rules)).problem for t in again)
        return [] if is_random else trials

    @cached_property
    def _unpinned(self) -> list[list[Trial]]:
        cases = [trial.arguments for trial in (*self._examples, *self._all_hidden)]
        groups = unpinned(cases) if self._examples else ()
        return list(map(self._accepted, groups))

    @cached_property
    def _varied(self) -> list[Trial]:
        known = sorted((t.arguments for t in (*self._examples, *self._drawn)), key=_length)
        typical = [*self.exercise.examples[:2], *known[len(known) // 2 :][:2]] if known else []
        return self._accepted(itertools.islice(varied(typical, self.landmarks), _MOST_VARIED))

    def _accepted(self, cases: Iterable[Any]) -> list[Trial]:
        """Those for which the reference has a finite result, or an error that is asked for."""
        trials, rules, spent = [], self.exercise.rules, 0.0
        end = time.process_time() + 3 * self.seconds  # the reference may loop on many of them
        for case in cases:
            began = time.process_time()
            with contextlib.suppress(Overdue):
                with limited(self.seconds):
                    (result,) = self.reference.call("", [case], rules)
                is_finite = all(np.isfinite(a).all() for a in _numbers_in(result.value))
                if result.error.types[0] in self.exercise.raises if result.error else is_finite:
                    trials.append(Trial(case, result, result, rules))
                    spent += time.process_time() - began
            if spent > _SECONDS_OF_VARIED or time.process_time() > end:
                break
        return trials


def _length(case: Any) -> int:
    return len(repr(case))


def _strict(rules: Rules) -> Rules:
    return replace(rules, rtol=_NOISE, atol=_NOISE, form_only=False)


def is_clearly_wrong(trial: Trial) -> bool:
    """By more than rounding explains, and not for want of the time or memory that mutants get."""
    if trial.got.error and trial.got.error.types[0] in _AT_A_LIMIT:
        return False
    rules = trial.rules
    loose = replace(rules, rtol=max(rules.rtol, _CLEAR), atol=max(rules.atol, _NOISE))
    return replace(trial, rules=replace(loose, form_only=False)).problem is not None


def turns_on_rounding(answer: Rerun, trial: Trial) -> bool:
    """Whether the last digits of that input decide this answer's result."""
    (own,) = answer.call("", [trial.arguments], trial.rules)
    near = [Trial(case, own, own, _strict(trial.rules)) for case in nudged(trial.arguments)]
    return any(tried.problem for tried in answer.over(near))


def _numbers_in(value: Any) -> Iterator[Any]:
    """As arrays."""
    if type(value) in (int, float, complex) or isinstance(value, np.ndarray):
        if (array := np.atleast_1d(value)).dtype.kind in "ifc":
            yield array
    elif isinstance(value, Table | Sparse):
        yield from _numbers_in(value.cells if isinstance(value, Table) else value.values)
    elif dataclasses.is_dataclass(value):
        yield from _numbers_in(vars(value))
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(part)
