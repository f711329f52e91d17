"""Test whether an answer behaves like a wrong answer that we know."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import as_numbers, without_labels
from .calls import Observed
from .compare import difference
from .problems import DETAILS
from .rules import Rules
from .trials import Trial
from .typical import is_special_case, problem_kind

Behaviour = Callable[[Trial], Observed]

_FORM = Rules(form_only=True)


@dataclass(frozen=True, eq=False)
class Suspect:
    """A catalogued mistake, or a slip that was made in the reference on purpose."""

    name: str
    hint: str
    behave: Behaviour
    # Whether its own result is an accident of rounding or of the solver, which others won't repeat.
    is_arbitrary: Callable[[Trial], bool] = lambda _: False
    is_vague: bool = False  # its hint says little, so a look-alike's is better


@dataclass(frozen=True, eq=False)
class Match:
    suspect: Suspect
    same: list[Trial] = field(default_factory=list)  # the answer did what the suspect does
    excused: list[Trial] = field(default_factory=list)  # they differ, which proves nothing
    rough: list[Trial] = field(default_factory=list)  # they differ by less than `resembles`
    rest: list[Trial] = field(default_factory=list)  # the answer has another fault there

    @property
    def doubt(self) -> tuple[bool, bool, bool]:
        return bool(self.rough), bool(self.rest), bool(self.excused)


def alike(one: Observed, other: Observed, rules: Rules, atol: float = 0.0) -> bool:
    """In their values, whatever the types."""
    return difference(one, other, _for_values(rules, atol)) is None


@functools.lru_cache(maxsize=256)
def _for_values(rules: Rules, atol: float) -> Rules:
    return Rules(rules.rtol, max(rules.atol, atol), ordered=rules.ordered)


def shows(trial: Trial, mistaken: Observed) -> bool:
    """Whether a result differs from the reference's, even where many are right."""
    rules = replace(trial.rules, form_only=False) if trial.rules.form_only else trial.rules
    return difference(trial.expected, mistaken, rules) is not None


def gives_nothing(trial: Trial) -> bool:
    """It raised or returned None, where a result was due."""
    return not trial.expected.error and trial.got.value is None and trial.problem is not None


def exact_match(trials: Sequence[Trial], suspect: Suspect) -> Match | None:
    for trial in trials:
        mistaken = suspect.behave(trial)
        if not alike(mistaken, trial.got, trial.rules) or _has_other_detail(trial, mistaken):
            return None
        problem = difference(trial.expected, mistaken, trial.rules)
        if (problem and problem.kind) != problem_kind(trial):
            return None
    is_told = any(_is_telling(trial, suspect.behave(trial)) for trial in trials)
    return Match(suspect, list(trials)) if is_told else None


def loose_match(trials: Sequence[Trial], suspect: Suspect) -> Match | None:
    """The same wrong values, but for trials that prove nothing and for a second, lesser fault."""
    found, special = Match(suspect), 0
    for trial in trials:
        mistaken, rules = suspect.behave(trial), trial.rules
        if alike(mistaken, trial.got, rules):
            found.same.append(trial)
            if _has_other_detail(trial, mistaken):
                found.rest.append(trial)
        elif trial.expected.error:
            is_other = trial.problem and not shows(trial, mistaken)
            (found.rest if is_other else found.excused).append(trial)
        elif rules.resembles and alike(mistaken, trial.got, rules, rules.resembles):
            found.same.append(trial)
            (found.excused if suspect.is_arbitrary(trial) else found.rough).append(trial)
        elif _may_be_alike(trial, mistaken) and proves_nothing(trial, suspect):
            found.excused.append(trial)
        elif gives_nothing(trial):
            found.rest.append(trial)
        elif is_special_case(trial) and shows(trial, mistaken):
            found.excused.append(trial)  # spellings of one mistake often part ways here
            special += 1
        else:
            return None
    return found if 3 * special <= len(found.same) and _is_convincing(trials, found) else None


def _may_be_alike(trial: Trial, mistaken: Observed) -> bool:
    """Rounding can change any value, or end in an error, but it keeps a result's shape."""
    return bool(mistaken.error or trial.got.error) or not difference(mistaken, trial.got, _FORM)


def proves_nothing(trial: Trial, suspect: Suspect) -> bool:
    """Where one spelling of a mistake crashes, another may return something wrong."""
    if suspect.behave(trial).error:
        return shows(trial, trial.got)
    return suspect.is_arbitrary(trial)


def _is_convincing(trials: Sequence[Trial], found: Match) -> bool:
    behave = found.suspect.behave
    slack = trials[0].rules.resembles if found.rough else 0.0
    ordinary = [trial for trial in found.same if not trial.expected.error]
    telling = [
        trial
        for trial in ordinary
        if _is_telling(trial, behave(trial))
        and not alike(trial.expected, behave(trial), trial.rules, slack)
    ]
    unmatched = [t for t in trials if not t.expected.error and t not in ordinary]
    if not unmatched:
        return bool(telling) or _refuses_alike(trials, behave)
    if _has_its_shape(trials, behave):
        return True
    values = [trial for trial in telling if not trial.got.error]
    is_typical = len(values) > 2 or not all(map(is_special_case, values))
    doubtful = [t for t in unmatched if t in found.excused and not behave(t).error]
    return is_typical and len(doubtful) < len(ordinary) and is_beyond_chance(values)


def is_beyond_chance(trials: Sequence[Trial]) -> bool:
    """Two slips often meet in one small whole number, but not in two, nor in a long fraction."""
    results = (without_labels(trial.got.value) for trial in trials)
    numbers = [n[np.isfinite(n)] for n in map(as_numbers, results) if n is not None]
    if len(numbers) < len(trials):
        return len(trials) > 1
    return sum(n.size > 0 for n in numbers) > 1 or any((n != n.round(3)).any() for n in numbers)


def _refuses_alike(trials: Sequence[Trial], behave: Behaviour) -> bool:
    """Both fail to refuse the same inputs, in whatever way, and are right on all others."""
    failures = [trial for trial in trials if trial.problem]
    return (
        bool(failures)
        and all(trial.expected.error for trial in failures)
        and all(alike(t.expected, behave(t), t.rules) == (t.problem is None) for t in trials)
    )


def _has_its_shape(trials: Sequence[Trial], behave: Behaviour) -> bool:
    """Of a suspect whose values are all arbitrary, only the wrong shape is left to go by."""
    return all(
        problem_kind(t) == "shape" and difference(behave(t), t.got, _FORM) is None
        for t in trials
        if not t.expected.error
    )


def _is_telling(trial: Trial, mistaken: Observed) -> bool:
    """The mistake shows here. Crashing with the same type of error alone says too little."""
    if mistaken.error and trial.got.error and not trial.expected.error:
        return mistaken.error.message == trial.got.error.message
    return shows(trial, mistaken)


def detail_of(trial: Trial, result: Observed) -> str | None:
    """A wrong type or a changed argument, which wrong values would otherwise hide."""
    if result.error or not (trial.rules.typed or trial.rules.keeps_arguments):
        return None
    proper, expected = result.value, trial.expected.value
    if isinstance(expected, np.ndarray) and (numbers := as_numbers(proper)) is not None:
        proper = numbers.astype(float) if expected.dtype.kind == "f" else numbers
    elif type(expected) in (list, tuple) and isinstance(proper, list | tuple | np.ndarray):
        proper = type(expected)(proper)
    problem = difference(Observed(proper), result, trial.rules)
    return problem.kind if problem and problem.kind in DETAILS else None


def _has_other_detail(trial: Trial, mistaken: Observed) -> bool:
    return detail_of(trial, trial.got) not in (None, detail_of(trial, mistaken))
