"""Where nothing explains an answer, point at the lines in which a change would put it right."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import ValidationError, convert
from msgspec.structs import replace

from polycheck.calls import Observed
from polycheck.inquiry import Inquiry
from polycheck.packing import pack
from polycheck.relations import flat
from polycheck.suspects import Suspect, alike, is_beyond_chance, proves_nothing, shows
from polycheck.trials import Trial
from polycheck.typical import is_special_case
from polygrade.grader.judge.leash import for_a_while, silence
from polygrade.grader.judge.subject import Subject
from polygrade.model.marks import Verdict
from polygrade.sandbox.fixes import FIXES
from polygrade.sandbox.wire import Target

_FEWEST_TRIALS, _MOST_CELLS = 3, 100_000
_SECONDS = 0.5  # to learn what the catalogued mistakes do, which the class then shares
_Reply = tuple[list[tuple[str, int, str]], str]


def with_fix(verdict: Verdict, inquiry: Inquiry, subject: Subject) -> Verdict:
    """It never moves the mark, since the student's own process does the search."""
    compared = [t for t in inquiry.trials if t.arguments[0] != "step" and not t.rules.form_only]
    compared.sort(key=lambda t: (not t.problem, is_special_case(t), t.expected.cells))
    cells = sum(trial.expected.cells for trial in compared)
    if (
        len(compared) < _FEWEST_TRIALS
        or not compared[0].problem
        or compared[0].rules.draws
        or cells > _MOST_CELLS
    ):
        return verdict
    results = {"": {trial: _packed(trial.expected) for trial in compared}}
    for suspect in for_a_while(inquiry.catalogue[: _MOST_CELLS // (cells + 1)], _SECONDS):
        with contextlib.suppress(Exception), np.errstate(all="ignore"), silence():
            if known := _if_hidden_in_answer(inquiry, suspect, compared):
                results[suspect.name] = {t: _packed(suspect.behave(t)) for t in known}
    targets = [
        Target(t.arguments, {name: by[t] for name, by in results.items() if t in by}, t.rules)
        for t in compared
    ]
    try:
        changes, left = convert(subject.fix(inquiry.name, targets), _Reply)
    except ValidationError:
        return verdict
    is_valid = left in results and all(kind in FIXES for kind, _, _ in changes)
    if not (is_valid and 0 < len(changes) <= 2):
        return verdict
    hints = {suspect.name: suspect.hint for suspect in inquiry.catalogue if suspect.name == left}
    hints |= {kind: FIXES[kind].hint for kind, _, _ in changes}
    lines = dict.fromkeys(f"at line {line}, `{source[:200]}`," for _, line, source in changes)
    count = "two changes" if changes[1:] else "one change"
    effect = "only the first slip is left" if left else "every result that was compared is right"
    message = f"{' Apart from that: '.join(hints.values())} With {count} {' and '.join(lines)}"
    return replace(
        verdict,
        mistake=next(iter(hints)),
        hints=hints,
        message=f"{message} {effect}.",
        unnamed=None,
    )


def _if_hidden_in_answer(
    inquiry: Inquiry, suspect: Suspect, trials: Sequence[Trial]
) -> list[Trial]:
    """The trials by which to know the mistake, if the answer may be that and a second slip."""

    def is_sure(trial: Trial) -> bool:
        mistaken = suspect.behave(trial)
        if alike(mistaken, trial.got, trial.rules) or not shows(trial, mistaken):
            return True
        numbers = flat(mistaken.value)
        is_finite = numbers is None or np.isfinite(numbers).all()
        return is_finite and not (mistaken.error or proves_nothing(trial, suspect))

    spoiled = [t for t in trials if not alike(t.expected, suspect.behave(t), t.rules)]
    # A second slip does not happen to mend the first.
    if inquiry.undoes(suspect) or any(not t.problem and is_beyond_chance([t]) for t in spoiled):
        return []
    known = [trial for trial in trials if is_sure(trial)]
    is_enough = trials[0] in known and 2 * len(known) > len(trials)
    return known if is_enough and any(trial in known for trial in spoiled) else []


def _packed(result: Observed) -> Any:
    return [pack(result.value), result.error and [result.error.types, "", 0, ""], False]
