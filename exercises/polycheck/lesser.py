"""Faults other than wrong values: of type, in refusing input, and crashes."""

from collections.abc import Iterator, Sequence

from .crashes import cause_of
from .evidence import Evidence, Slip
from .suspects import Match, Suspect, alike, detail_of, exact_match, gives_nothing, shows
from .trials import Trial
from .typical import smallest_failure

DETAILS = {
    "container": ("wrong_container", "The result is not of the type that the statement asks for."),
    "dtype": ("integer_result", "The array holds integers, and must hold floats."),
    "changed": ("changes_argument", "The function changes an argument that it should leave alone."),
}


def second_slips(evidence: Evidence, match: Match) -> Iterator[Slip]:
    if match.rough:
        # Which trials show a rounding is chance, so its cost must not depend on them.
        like = next((s.name for s in evidence.catalogue if _only_misrounds(evidence, s)), "")
        hint = "Check how the result is rounded."
        yield Slip("last_digits_differ", hint, evidence.ordinary, priced_as=like)
    yield from lesser_slips(evidence, match.rest)


def lesser_slips(evidence: Evidence, trials: Sequence[Trial]) -> Iterator[Slip]:
    unrefused = [trial for trial in trials if trial.expected.error and trial.problem]
    if unrefused and (error := unrefused[0].expected.error):
        known = [s for s in evidence.catalogue if _only_explains(evidence, unrefused, s)]
        hint = f"Input that the statement says to refuse must raise {error.types[0]}."
        yield evidence.slip(known[0]) if len(known) == 1 else Slip("not_refused", hint, unrefused)
    empty_handed = [trial for trial in trials if gives_nothing(trial)]
    if crashed := [trial for trial in empty_handed if trial.got.error]:
        name, hint = crash_of(evidence, crashed) or ("also_raises", "")
        yield Slip(name, f"Some inputs raise an error. {hint}".strip(), crashed)
    if silent := [trial for trial in empty_handed if not trial.got.error]:
        yield Slip("no_return", "Some inputs reach no `return`, and so give None.", silent)
    for kind, (name, hint) in DETAILS.items():
        if spoiled := [trial for trial in trials if detail_of(trial, trial.got) == kind]:
            yield Slip(name, hint, spoiled)


def crash_of(evidence: Evidence, trials: Sequence[Trial]) -> tuple[str, str] | None:
    shown = smallest_failure(trials)
    errors = [t.got.error for t in (shown, *trials) if t and t.got.error]
    return cause_of(errors, evidence.name) if shown and shown.got.error else None


def _only_misrounds(evidence: Evidence, suspect: Suspect) -> bool:
    results = [(trial, suspect.behave(trial)) for trial in evidence.ordinary]
    is_near = all(alike(t.expected, got, t.rules, t.rules.resembles) for t, got in results)
    return is_near and not all(alike(t.expected, got, t.rules) for t, got in results)


def _only_explains(evidence: Evidence, trials: Sequence[Trial], suspect: Suspect) -> bool:
    is_wrong_elsewhere = (shows(trial, suspect.behave(trial)) for trial in evidence.ordinary)
    return exact_match(trials, suspect) is not None and not any(is_wrong_elsewhere)
