"""Name the known mistake that a function behaves like, or find its smallest failing input."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .calls import Observed
from .compare import Problem, difference
from .rules import Rules
from .trials import Trial

_DETAILS = ("container", "dtype", "changed")


def smallest_failure(trials: Sequence[Trial]) -> Trial | None:
    """A wrong value says more than a wrong type or a missing error, so it comes first."""

    def rank(trial: Trial) -> tuple[bool, int]:
        is_detail = trial.expected.error or _kind(trial.problem) in _DETAILS
        return bool(is_detail), len(repr(trial.arguments))

    return min((trial for trial in trials if trial.problem), key=rank, default=None)


Behaviour = Callable[[Trial], Observed]


def name_mistake(trials: Sequence[Trial], mistakes: dict[str, Behaviour]) -> str | None:
    """The only mistake that explains every trial. With two candidates, we do not guess."""
    for explains in (_exactly, _on_ordinary_input, _on_refused_input, _roughly):
        names = [name for name, behave in mistakes.items() if explains(trials, behave)]
        if names:
            return names[0] if len(names) == 1 else None
    return None


def _values(rules: Rules, atol: float = 0.0) -> Rules:
    return Rules(rules.rtol, max(rules.atol, atol))


def _kind(problem: Problem | None) -> str | None:
    return problem and problem.kind


def _alike(mistaken: Observed, got: Observed, rules: Rules) -> bool:
    return difference(mistaken, got, rules) is None


def _is_telling(trial: Trial, mistaken: Observed, rules: Rules) -> bool:
    """The mistake shows here. Crashing with the same type of error alone says too little."""
    if mistaken.error and trial.got.error and not trial.expected.error:
        return mistaken.error.message == trial.got.error.message
    return not _alike(trial.expected, mistaken, rules)


def _exactly(trials: Sequence[Trial], behave: Behaviour) -> bool:
    for trial in trials:
        mistaken = behave(trial)
        if not _alike(mistaken, trial.got, _values(trial.rules)):
            return False
        if _kind(difference(trial.expected, mistaken, trial.rules)) != _kind(trial.problem):
            return False
    return any(_is_telling(t, behave(t), replace(t.rules, form_only=False)) for t in trials)


def _on_ordinary_input(trials: Sequence[Trial], behave: Behaviour, atol: float = 0.0) -> bool:
    """The same wrong values, whatever happens to types, arguments and input to be refused."""
    ordinary = [(t, _values(t.rules, atol)) for t in trials if not t.expected.error]
    return all(_alike(behave(t), t.got, rules) for t, rules in ordinary) and any(
        _is_telling(t, behave(t), rules) for t, rules in ordinary
    )


def _on_refused_input(trials: Sequence[Trial], behave: Behaviour) -> bool:
    """Both fail to refuse the same inputs, in whatever way, and are right on all others."""
    failures = [trial for trial in trials if trial.problem]
    return (
        bool(failures)
        and all(trial.expected.error for trial in failures)
        and all(_alike(t.expected, behave(t), t.rules) == (t.problem is None) for t in trials)
    )


def _roughly(trials: Sequence[Trial], behave: Behaviour) -> bool:
    atol = trials[0].rules.resembles if trials else 0.0
    return atol > 0 and _on_ordinary_input(trials, behave, atol)
