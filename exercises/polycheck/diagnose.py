"""Name what is wrong with an answer, from what it did. docs/diagnosis.md gives the order."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from . import patterns, related
from .crashes import OPEN
from .inquiry import Explanation, Inquiry, Slip
from .lesser import crash_of, lesser_slips, second_slips
from .problems import DETAILS
from .suspects import Match, Suspect, alike, exact_match, is_beyond_chance, loose_match

_Step = Callable[[Inquiry], Explanation | None]

_MOST_CAUSES = 3
# The comparison's own sentence says all that there is to say of these.
_PLAIN_FAULTS = {
    "no return": "no_return",
    "empty plot": "nothing_plotted",
    "points": "data_not_as_points",
    "no print": "nothing_printed",
    "order": "out_of_order",
    "range": "wrong_range",
    "coarse": "too_few_points",
    "trimmings": "plot_unfinished",
    **{kind: name for kind, (name, _) in DETAILS.items()},
}


def explain(inquiry: Inquiry, may_search: bool = True) -> Explanation | None:
    """A fault in a step passes that step over. The first only compares, as the checks did."""
    matches = [exact_match(inquiry.trials, suspect) for suspect in inquiry.catalogue]
    if found := _of_matches(inquiry, [match for match in matches if match]):
        return found
    if (found := _first(_SURE_STEPS, inquiry)) or not may_search:
        return found
    key = inquiry.fingerprint()
    if key is None:
        return _guess(inquiry)
    if key not in inquiry.guesses:
        inquiry.guesses[key] = _guess(inquiry)
    return inquiry.guesses[key]


def _first(steps: Sequence[_Step], inquiry: Inquiry) -> Explanation | None:
    for step in steps:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            if found := step(inquiry):
                return found
    return None


def _guess(inquiry: Inquiry) -> Explanation | None:
    """A time limit may cut these searches short, so what they find earns no credit."""
    found = _first(_LATER_STEPS, inquiry)
    return found and replace(found, slips=[Slip(s.name, s.hint) for s in found.slips], proof=())


def describe(inquiry: Inquiry) -> str:
    """What can still be said of an answer that has no explanation."""
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        return f"{patterns.right_part(inquiry)} {patterns.failing_inputs(inquiry)}".strip()
    return ""


def _surest(matches: Sequence[Match]) -> list[Match]:
    least = min((match.doubt for match in matches), default=None)
    return list({m.suspect.name: m for m in matches if m.doubt == least}.values())


def _of_matches(inquiry: Inquiry, matches: Sequence[Match]) -> Explanation | None:
    best = _surest(matches)
    slips = [inquiry.slip(match.suspect) for match in best]
    if len(best) == 1:
        return Explanation([*slips, *second_slips(inquiry, best[0])], best[0].same)
    if len(best) == 2 and not (best[0].rest or best[0].rough):
        proof = [trial for trial in best[0].same if all(trial in m.same for m in best)]
        return Explanation(slips, proof, is_either=True)
    return None


def _by_catalogue(inquiry: Inquiry) -> Explanation | None:
    matches = [m for s in inquiry.catalogue if (m := loose_match(inquiry.trials, s))]
    is_rough = matches and all(match.rough for match in matches)
    exact = related.by_mistake_and_relation(inquiry) if is_rough else None
    return exact or _of_matches(inquiry, matches)


def _by_plain_fault(inquiry: Inquiry) -> Explanation | None:
    """Nothing else is wrong, or nothing else can be seen."""
    problem = inquiry.shown and inquiry.shown.problem
    if problem and (name := _PLAIN_FAULTS.get(problem.kind.partition(":")[0])):
        return Explanation(
            [Slip(name, f"{problem.text} {patterns.failing_inputs(inquiry)}".strip())]
        )
    return None


def _derived_match(inquiry: Inquiry, suspect: Suspect) -> Match | None:
    """There are hundreds of these, so one must do more to convince than a catalogued mistake."""
    probe = inquiry.probe
    if not (probe and alike(suspect.behave(probe), probe.got, probe.rules, probe.rules.resembles)):
        return None
    if not (match := loose_match(inquiry.trials, suspect)):
        return None
    explained = [trial for trial in inquiry.wrong if trial in match.same]
    # Where many results are right, a few may agree because both made the same choice.
    if probe.rules.form_only and (match.excused or len(explained) < 4):
        return None
    is_most = 3 * len(explained) >= 2 * len(inquiry.wrong) and len(match.excused) < len(match.same)
    return match if is_most and is_beyond_chance(explained) else None


def _by_derived(inquiry: Inquiry) -> Explanation | None:
    """An answer that mostly crashes is told of that, unless its values show the very cause."""
    if not inquiry.probe:
        return None
    crash = crash_of(inquiry, inquiry.ordinary)

    def matches_among(suspects: Iterable[Suspect]) -> list[Match]:
        fitting = (s for s in suspects if not crash or crash[0] in (s.name, *OPEN))
        return [match for suspect in fitting if (match := _derived_match(inquiry, suspect))]

    matches = matches_among(inquiry.derived()) or matches_among(inquiry.sweeping())
    best = _surest([match for match in matches if not match.suspect.is_vague] or matches)
    if best and best[0].suspect.is_vague:
        best = best[:1]
    if len(best) > 1:
        slips = [Slip(match.suspect.name, match.suspect.hint) for match in best[:_MOST_CAUSES]]
        return Explanation(slips, is_either=True)
    return _of_matches(inquiry, best)


def _by_double(inquiry: Inquiry) -> Explanation | None:
    found = {}
    for one, other, both in inquiry.doubles() if inquiry.probe else ():
        match = _derived_match(inquiry, both)
        if match and not (inquiry.undoes(one) or inquiry.undoes(other)):
            slips = [inquiry.slip(one), inquiry.slip(other), *second_slips(inquiry, match)]
            found[frozenset([one.name, other.name])] = Explanation(slips, match.same)
    return found.popitem()[1] if len(found) == 1 else None


def _by_crash(inquiry: Inquiry) -> Explanation | None:
    if inquiry.shown and inquiry.shown.expected.error:
        return Explanation(list(lesser_slips(inquiry, inquiry.trials)))
    cause = crash_of(inquiry, inquiry.ordinary)
    return cause and Explanation([Slip(*cause)])


def _by_compound(inquiry: Inquiry) -> Explanation | None:
    pairs = inquiry.compounds() if inquiry.probe else ()
    found = [
        pair for pair in pairs if _derived_match(inquiry, pair[1]) and not inquiry.undoes(pair[0])
    ]
    # If the second slip does the same to two mistakes, it hides them.
    if len({mistake.name for mistake, _ in found}) != 1:
        return None
    return Explanation([Slip(suspect.name, suspect.hint) for suspect in found[0]])


_SURE_STEPS: tuple[_Step, ...] = (
    _by_catalogue,
    _by_plain_fault,
    patterns.by_lazy_result,
    related.by_relation,
    related.by_mistake_and_relation,
    _by_double,
    related.by_two_mistakes,
)
_LATER_STEPS: tuple[_Step, ...] = (
    _by_derived,
    _by_crash,
    related.by_two_relations,
    _by_compound,
    related.by_derived_and_relation,
    related.by_loose_relation,
    related.by_relation_where_wrong,
    patterns.by_symptom,
)
