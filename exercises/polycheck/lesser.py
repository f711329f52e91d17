"""Faults other than wrong values: of type, in refusing input, and crashes."""

from collections.abc import Iterator, Sequence

from .crashes import cause_of
from .inquiry import Inquiry, Slip
from .problems import DETAILS
from .suspects import Match, Suspect, alike, detail_of, exact_match, gives_nothing, shows
from .trials import Trial
from .typical import smallest_failure


def second_slips(inquiry: Inquiry, match: Match) -> Iterator[Slip]:
    if match.rough:
        # Which trials show a rounding is chance, so its cost must not depend on them.
        like = next((s.name for s in inquiry.catalogue if _only_misrounds(inquiry, s)), "")
        hint = "Check how the result is rounded."
        yield Slip("last_digits_differ", hint, inquiry.ordinary, priced_as=like)
    yield from lesser_slips(inquiry, match.rest)


def lesser_slips(inquiry: Inquiry, trials: Sequence[Trial]) -> Iterator[Slip]:
    unrefused = [trial for trial in trials if trial.expected.error and trial.problem]
    if unrefused and (error := unrefused[0].expected.error):
        known = [s for s in inquiry.catalogue if _only_explains(inquiry, unrefused, s)]
        hint = f"Input that the statement says to refuse must raise {error.types[0]}."
        yield inquiry.slip(known[0]) if len(known) == 1 else Slip("not_refused", hint, unrefused)
    empty_handed = [trial for trial in trials if gives_nothing(trial)]
    if crashed := [trial for trial in empty_handed if trial.got.error]:
        name, hint = crash_of(inquiry, crashed) or ("also_raises", "")
        yield Slip(name, f"Some inputs raise an error. {hint}".strip(), crashed)
    if silent := [trial for trial in empty_handed if not trial.got.error]:
        yield Slip("no_return", "Some inputs reach no `return`, and so give None.", silent)
    for kind, (name, hint) in DETAILS.items():
        if spoiled := [trial for trial in trials if detail_of(trial, trial.got) == kind]:
            yield Slip(name, hint, spoiled)


def crash_of(inquiry: Inquiry, trials: Sequence[Trial]) -> tuple[str, str] | None:
    shown = smallest_failure(trials)
    errors = [t.got.error for t in (shown, *trials) if t and t.got.error]
    return cause_of(errors, inquiry.name) if shown and shown.got.error else None


def _only_misrounds(inquiry: Inquiry, suspect: Suspect) -> bool:
    results = [(trial, suspect.behave(trial)) for trial in inquiry.ordinary]
    is_near = all(alike(t.expected, got, t.rules, t.rules.resembles) for t, got in results)
    return is_near and not all(alike(t.expected, got, t.rules) for t, got in results)


def _only_explains(inquiry: Inquiry, trials: Sequence[Trial], suspect: Suspect) -> bool:
    is_wrong_elsewhere = (shows(trial, suspect.behave(trial)) for trial in inquiry.ordinary)
    return exact_match(trials, suspect) is not None and not any(is_wrong_elsewhere)
