"""The verdict on a function that failed some checks: what went wrong, and what that is worth."""

from typing import Any

from polycheck.diagnose import smallest_failure
from polycheck.findings import Known, judge_trials
from polycheck.sketch import drawing
from polycheck.trials import Trial, result_text
from polycheck.values import Plot
from polygrade.checks import Exercise, Tried
from polygrade.grader.judge.known import behaviour
from polygrade.model.code import missing_name
from polygrade.model.marks import Check, Example, Outcome, Sketch, Verdict


def credited(exercise: Exercise, mistake: str | None, share: float) -> float:
    """A named mistake's own credit takes the place of the checks' share."""
    credit = exercise.mistakes[mistake].credit if mistake in exercise.mistakes else None
    return share if credit is None else credit


def share_of(checks: list[Check]) -> float:
    return sum(c.weight for c in checks if c.passed) / sum(c.weight for c in checks)


def first_failure(checks: list[Check]) -> str:
    return next(c.message or f"Failed: {c.label}." for c in checks if not c.passed)


def diagnosis(exercise: Tried, reference: Any, trials: list[Trial], checks: list[Check]) -> Verdict:
    known = {
        name: Known(m.hint, behaviour(m.answer, trials)) for name, m in exercise.mistakes.items()
    }
    finding, example = judge_trials(trials, known), None
    if trial := smallest_failure(trials):
        expected = "" if trial.rules.form_only else result_text(trial.expected)
        example = Example(trial.call_text(exercise.name), expected, result_text(trial.got))
    outcome = Outcome.RAISED if finding.outcome == "raised" else Outcome.WRONG
    message = finding.message or first_failure(checks)
    missing = missing_name(" ".join(t.got.error.message for t in trials if t.got.error))
    sketches = sketches_of(trial or trials[0]) if trials else []
    share = credited(exercise, finding.mistake, share_of(checks))
    return Verdict(
        outcome, share, message, finding.mistake, checks, example, missing, sketches=sketches
    )


def sketches_of(trial: Trial) -> list[Sketch]:
    target = trial.expected.value
    if not isinstance(target, Plot):
        return []
    # Where many plots are right, the reference's is no target.
    plots = {"Expected": None if trial.rules.form_only else target, "Yours": trial.got.value}
    return [
        Sketch(title, drawing(title, plot, target))
        for title, plot in plots.items()
        if isinstance(plot, Plot)
    ]
