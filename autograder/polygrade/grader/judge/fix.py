"""Where nothing explains an answer, point at the line in which one change would make it right."""

from collections.abc import Sequence

from msgspec.structs import replace

from polycheck.packing import pack
from polycheck.trials import Trial
from polygrade.grader.judge.subject import Subject
from polygrade.model.marks import Verdict
from polygrade.sandbox.fixes import FIXES
from polygrade.sandbox.wire import Target

_FEWEST_TRIALS, _MOST_CELLS = 3, 100_000


def with_fix(verdict: Verdict, name: str, trials: Sequence[Trial], subject: Subject) -> Verdict:
    """It never moves the mark, since the student's own process does the search."""
    compared = [t for t in trials if t.arguments[0] != "step" and not t.rules.form_only]
    compared.sort(key=lambda trial: (not trial.problem, trial.expected.cells))
    if (
        len(compared) < _FEWEST_TRIALS
        or not compared[0].problem
        or compared[0].rules.draws
        or sum(trial.expected.cells for trial in compared) > _MOST_CELLS
    ):
        return verdict
    match subject.fix(name, list(map(_target, compared))):
        case [str(kind), int(line), str(source)] if kind in FIXES:
            hint = FIXES[kind].hint
            where = f"With one change at line {line}, `{source[:200]}`,"
            message = f"{hint} {where} every result that was compared is right."
            return replace(verdict, mistake=kind, hints={kind: hint}, message=message, unnamed=None)
    return verdict


def _target(trial: Trial) -> Target:
    error = trial.expected.error
    expected = [pack(trial.expected.value), error and [error.types, "", 0, ""], False]
    return Target(trial.arguments, expected, trial.rules)
