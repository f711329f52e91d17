"""The verdict on a function that failed some checks: what went wrong, and what that is worth."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

from polycheck.findings import judge_trials
from polycheck.sketch import drawing
from polycheck.trials import Trial, result_text
from polycheck.values import Plot
from polygrade.checks import Tried
from polygrade.grader.judge.credit import earned
from polygrade.grader.judge.digests import unnamed
from polygrade.grader.judge.fix import with_fix
from polygrade.grader.judge.leash import silence
from polygrade.grader.judge.lineup import lineup
from polygrade.grader.judge.subject import Subject
from polygrade.model.code import missing_name
from polygrade.model.marks import Check, Example, Outcome, Sketch, Verdict


def first_failure(checks: list[Check]) -> str:
    return next(c.message or f"Failed: {c.label}." for c in checks if not c.passed)


def diagnosis(
    exercise: Tried,
    reference: Any,
    trials: list[Trial],
    checks: list[Check],
    trials_by_check: Sequence[Sequence[Trial]],
    subject: Subject,
    may_search: bool = True,
) -> Verdict:
    """`trials_by_check` tells what a second slip would have cost alone."""
    # What the suspects do on the public examples is kept longest, so those are tried first.
    public = len(trials) - len(exercise.examples)
    inquiry = lineup(exercise, reference).inquiry(trials[public:] + trials[:public])
    with silence():
        finding = judge_trials(inquiry, has_failed=True, may_search=may_search)
    example, behaviour = None, None
    if trial := inquiry.shown:
        expected = (
            "" if trial.rules.form_only or trial.rules.is_secret else result_text(trial.expected)
        )
        example = Example(trial.call_text(exercise.name), expected, result_text(trial.got))
    if not finding.mistake and exercise.examples:
        with contextlib.suppress(Exception):
            behaviour = unnamed(exercise, trials, checks)
    message = finding.message or first_failure(checks)
    hints = finding.explanation.hints if finding.explanation else {}
    verdict = Verdict(
        Outcome.RAISED if finding.outcome == "raised" else Outcome.WRONG,
        earned(exercise, finding.explanation, checks, trials_by_check),
        message,
        finding.mistake,
        checks,
        example,
        missing_name(" ".join(t.got.error.message for t in trials if t.got.error)),
        sketches=sketches_of(trial or trials[0]) if trials else [],
        hints={} if [message] == [*hints.values()] else hints,
        unnamed=behaviour,
    )
    if not may_search or (finding.explanation and not finding.explanation.is_symptom):
        return verdict
    return with_fix(verdict, inquiry, subject)


def sketches_of(trial: Trial) -> list[Sketch]:
    target = trial.expected.value
    if not isinstance(target, Plot):
        return []
    # Where many plots are right, the reference's is no target.
    plots = {"Expected": None if trial.rules.form_only else target, "Yours": trial.got.value}
    return [_sketch(title, plot, target) for title, plot in plots.items() if isinstance(plot, Plot)]


@functools.lru_cache(maxsize=16)  # the class shares its expected plots
def _sketch(title: str, plot: Plot, target: Plot) -> Sketch:
    return Sketch(title, drawing(title, plot, target))
