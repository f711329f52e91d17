"""Name what is wrong with an answer, from what it did. docs/diagnosis.md gives the order."""

import contextlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from . import patterns, related
from .crashes import OPEN
from .evidence import Evidence, Explanation, Slip
from .lesser import DETAILS, crash_of, lesser_slips, second_slips
from .suspects import Behaviour, Match, Suspect, alike, exact_match, is_beyond_chance, loose_match
from .typical import smallest_failure

__all__ = ["Behaviour", "describe", "explain", "smallest_failure"]

_Step = Callable[[Evidence], Explanation | None]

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


def explain(evidence: Evidence) -> Explanation | None:
    """A fault in a step passes that step over. The first only compares, as the checks did."""
    matches = [exact_match(evidence.trials, suspect) for suspect in evidence.catalogue]
    if found := _of_matches(evidence, [match for match in matches if match]):
        return found
    if found := _first(_SURE_STEPS, evidence):
        return found
    key = evidence.fingerprint()
    if key is None:
        return _guess(evidence)
    if key not in evidence.guesses:
        evidence.guesses[key] = _guess(evidence)
    return evidence.guesses[key]


def _first(steps: Sequence[_Step], evidence: Evidence) -> Explanation | None:
    for step in steps:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            if found := step(evidence):
                return found
    return None


def _guess(evidence: Evidence) -> Explanation | None:
    """A time limit may cut these searches short, so what they find earns no credit."""
    found = _first(_LATER_STEPS, evidence)
    return found and Explanation([Slip(s.name, s.hint) for s in found.slips], (), found.is_either)


def describe(evidence: Evidence) -> str:
    """What can still be said of an answer that has no explanation."""
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        return f"{patterns.right_part(evidence)} {patterns.failing_inputs(evidence)}".strip()
    return ""


def _surest(matches: Sequence[Match]) -> list[Match]:
    least = min((match.doubt for match in matches), default=None)
    return list({m.suspect.name: m for m in matches if m.doubt == least}.values())


def _of_matches(evidence: Evidence, matches: Sequence[Match]) -> Explanation | None:
    best = _surest(matches)
    slips = [evidence.slip(match.suspect) for match in best]
    if len(best) == 1:
        return Explanation([*slips, *second_slips(evidence, best[0])], best[0].same)
    if len(best) == 2 and not (best[0].rest or best[0].rough):
        proof = [trial for trial in best[0].same if all(trial in m.same for m in best)]
        return Explanation(slips, proof, is_either=True)
    return None


def _by_catalogue(evidence: Evidence) -> Explanation | None:
    matches = [m for s in evidence.catalogue if (m := loose_match(evidence.trials, s))]
    is_rough = matches and all(match.rough for match in matches)
    exact = related.by_mistake_and_relation(evidence) if is_rough else None
    return exact or _of_matches(evidence, matches)


def _by_plain_fault(evidence: Evidence) -> Explanation | None:
    """Nothing else is wrong, or nothing else can be seen."""
    problem = evidence.shown and evidence.shown.problem
    if problem and (name := _PLAIN_FAULTS.get(problem.kind.partition(":")[0])):
        return Explanation(
            [Slip(name, f"{problem.text} {patterns.failing_inputs(evidence)}".strip())]
        )
    return None


def _derived_match(evidence: Evidence, suspect: Suspect) -> Match | None:
    """There are hundreds of these, so one must do more to convince than a catalogued mistake."""
    probe = evidence.probe
    if not (probe and alike(suspect.behave(probe), probe.got, probe.rules, probe.rules.resembles)):
        return None
    if not (match := loose_match(evidence.trials, suspect)):
        return None
    explained = [trial for trial in evidence.wrong if trial in match.same]
    # Where many results are right, a few may agree because both made the same choice.
    if probe.rules.form_only and (match.excused or len(explained) < 4):
        return None
    is_most = 3 * len(explained) >= 2 * len(evidence.wrong) and len(match.excused) < len(match.same)
    return match if is_most and is_beyond_chance(explained) else None


def _by_derived(evidence: Evidence) -> Explanation | None:
    """An answer that mostly crashes is told of that, unless its values show the very cause."""
    if not evidence.probe:
        return None
    crash = crash_of(evidence, evidence.ordinary)

    def matches_among(suspects: Iterable[Suspect]) -> list[Match]:
        fitting = (s for s in suspects if not crash or crash[0] in (s.name, *OPEN))
        return [match for suspect in fitting if (match := _derived_match(evidence, suspect))]

    matches = matches_among(evidence.derived()) or matches_among(evidence.sweeping())
    best = _surest([match for match in matches if not match.suspect.is_vague] or matches)
    if best and best[0].suspect.is_vague:
        best = best[:1]
    if len(best) > 1:
        slips = [Slip(match.suspect.name, match.suspect.hint) for match in best[:_MOST_CAUSES]]
        return Explanation(slips, is_either=True)
    return _of_matches(evidence, best)


def _by_double(evidence: Evidence) -> Explanation | None:
    found = {}
    for one, other, both in evidence.doubles() if evidence.probe else ():
        match = _derived_match(evidence, both)
        if match and not (evidence.undoes(one) or evidence.undoes(other)):
            slips = [evidence.slip(one), evidence.slip(other), *second_slips(evidence, match)]
            found[frozenset([one.name, other.name])] = Explanation(slips, match.same)
    return found.popitem()[1] if len(found) == 1 else None


def _by_crash(evidence: Evidence) -> Explanation | None:
    if evidence.shown and evidence.shown.expected.error:
        return Explanation(list(lesser_slips(evidence, evidence.trials)))
    cause = crash_of(evidence, evidence.ordinary)
    return cause and Explanation([Slip(*cause)])


def _by_compound(evidence: Evidence) -> Explanation | None:
    pairs = evidence.compounds() if evidence.probe else ()
    found = [
        pair for pair in pairs if _derived_match(evidence, pair[1]) and not evidence.undoes(pair[0])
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
