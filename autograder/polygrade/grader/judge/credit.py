"""What an answer earns once its slips are named."""

import math
from collections.abc import Mapping, Sequence

from polycheck.inquiry import Explanation, Slip
from polycheck.trials import Trial
from polygrade.checks import Tried
from polygrade.model.marks import Check
from polygrade.model.numbers import Mistake


def credited(mistakes: Mapping[str, Mistake], mistake: str | None, share: float) -> float:
    """A named mistake's own credit takes the place of the checks' share."""
    credit = mistakes[mistake].credit if mistake and mistake in mistakes else None
    return share if credit is None else credit


def share_of(checks: list[Check]) -> float:
    return sum(c.weight for c in checks if c.passed) / sum(c.weight for c in checks)


def earned(
    exercise: Tried,
    explanation: Explanation | None,
    checks: list[Check],
    trials_by_check: Sequence[Sequence[Trial]],
) -> float:
    """Two slips earn the product of what each would alone, and look-alikes the lesser."""
    share = share_of(checks)

    def credit(slip: Slip) -> float | None:
        name = slip.name if slip.is_catalogued else slip.priced_as
        return exercise.mistakes[name].credit if name else None

    def alone(slip: Slip) -> float:
        if (own := credit(slip)) is not None:
            return own
        spoils = set(slip.spoils)
        pairs = zip(checks, trials_by_check, strict=False)
        kept = sum(check.weight for check, trials in pairs if spoils.isdisjoint(trials))
        return kept / sum(check.weight for check in checks)

    credits = [c for c in map(credit, explanation.slips if explanation else ()) if c is not None]
    if not (explanation and credits and explanation.slips[0].is_catalogued):
        return share
    at_least = min(share, *credits)
    # Anyone can return what a mistake returns on the public examples.
    if all(trial.arguments in exercise.examples for trial in explanation.proof):
        return at_least
    worths = [alone(slip) for slip in explanation.slips]
    together = min(worths) if explanation.is_either else math.prod(worths)
    return together if len(credits) == len(worths) else max(together, at_least)
