"""Name what is wrong with an answer, from what it did. docs/diagnosis.md gives the order."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import patterns, relations
from .crashes import cause_of
from .relations import Pair, Relation
from .suspects import (
    Behaviour,
    Match,
    Suspect,
    alike,
    detail_of,
    exact_match,
    is_beyond_chance,
    loose_match,
    shows,
)
from .trials import Trial
from .typical import is_special_case, kind_of, plain_arguments, smallest_failure

__all__ = ["Behaviour", "Evidence", "Explanation", "Slip", "explain", "smallest_failure"]

_MOST_CAUSES = 3
_DETAILS = {
    "container": ("wrong_container", "The result is not of the type that the statement asks for."),
    "dtype": ("integer_result", "The array holds integers, and must hold floats."),
    "changed": ("changes_argument", "The function changes an argument that it should leave alone."),
}
# The comparison's own sentence says all that there is to say of these.
_PLAIN_FAULTS = {
    "no return": "no_return",
    "empty plot": "nothing_plotted",
    "trimmings": "plot_unfinished",
    **{kind: name for kind, (name, _) in _DETAILS.items()},
}


@dataclass(frozen=True, eq=False)
class Slip:
    name: str
    hint: str
    spoils: Sequence[Trial] = ()  # where this slip alone would fail
    is_catalogued: bool = False


@dataclass(frozen=True, eq=False)
class Explanation:
    slips: Sequence[Slip]  # the answer has them all, the main one first
    proof: Sequence[Trial] = ()  # where the answer did just what they do
    is_either: bool = False  # it has one of them, and they look alike

    @property
    def hints(self) -> dict[str, str]:
        """By the name under which a report counts each."""
        if not self.is_either:
            return {slip.name: slip.hint for slip in self.slips}
        name = "_or_".join(slip.name for slip in self.slips)
        causes = " Or: ".join(slip.hint for slip in self.slips)
        return {name: f"More than one slip gives these results. Either: {causes}"}


@dataclass(frozen=True, eq=False)
class Evidence:
    name: str
    parameters: Sequence[str]
    trials: Sequence[Trial]
    catalogue: Sequence[Suspect]
    # Slips made in the reference. They cost the most, so they are asked for only when needed.
    derived: Callable[[], Iterable[Suspect]] = tuple
    # The same, made in the catalogued mistakes: each with the mistake that it was made in.
    compounds: Callable[[], Iterable[tuple[Suspect, Suspect]]] = tuple

    @functools.cached_property
    def ordinary(self) -> list[Trial]:
        """The trials that ask for a result."""
        return [trial for trial in self.trials if not trial.expected.error]

    @functools.cached_property
    def probe(self) -> Trial | None:
        """A typical wrong result. Nearly every guess fails on this one alone."""
        wrong = [t for t in self.ordinary if not (t.got.error or alike(t.expected, t.got, t.rules))]
        return next((t for t in wrong if not is_special_case(t)), wrong[0] if wrong else None)

    @functools.cached_property
    def pairs(self) -> dict[Trial, Pair]:
        return {
            trial: Pair(
                relations.plain(trial.expected.value),
                relations.plain(trial.got.value),
                relations.sizes_of(plain_arguments(trial), self.parameters),
            )
            for trial in self.ordinary
        }


def explain(evidence: Evidence) -> Explanation | None:
    """An exact match with the catalogue decides marks, so only there is a fault not passed over."""
    matches = [exact_match(evidence.trials, suspect) for suspect in evidence.catalogue]
    if found := _of_matches(evidence, [match for match in matches if match]):
        return found
    for step in _STEPS:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            if found := step(evidence):
                return found
    return None


def _of_matches(evidence: Evidence, matches: Sequence[Match]) -> Explanation | None:
    least = min((match.doubt for match in matches), default=None)
    best = [match for match in matches if match.doubt == least]
    slips = [_slip(evidence, match.suspect) for match in best]
    if len(best) == 1:
        return Explanation([*slips, *_second_slips(evidence, best[0])], best[0].same)
    if len(best) == 2 and not (best[0].rest or best[0].rough):
        return Explanation(slips, [t for t in best[0].same if t in best[1].same], is_either=True)
    return None


def _slip(evidence: Evidence, suspect: Suspect) -> Slip:
    """Only a second slip's cost is ever needed, but either of two may be the lesser."""
    spoils = [trial for trial in evidence.trials if shows(trial, suspect.behave(trial))]
    return Slip(suspect.name, suspect.hint, spoils, suspect in evidence.catalogue)


def _second_slips(evidence: Evidence, match: Match) -> Iterator[Slip]:
    if match.rough:
        yield Slip("last_digits_differ", "Check also how the result is rounded.", match.rough)
    yield from _lesser_slips(evidence, match.rest)


def _lesser_slips(evidence: Evidence, trials: Sequence[Trial]) -> Iterator[Slip]:
    """What is wrong in these trials other than the values."""
    unrefused = [t for t in trials if t.expected.error and t.problem]
    if unrefused and (error := unrefused[0].expected.error):
        known = [
            s for s in evidence.catalogue if exact_match(unrefused, s) and _is_narrow(evidence, s)
        ]
        hint = f"Input that the statement says to refuse must raise {error.types[0]}."
        yield _slip(evidence, known[0]) if len(known) == 1 else Slip("not_refused", hint, unrefused)
    crashed = [t for t in trials if t.got.error and not t.expected.error]
    if shown := smallest_failure(crashed):
        errors = [t.got.error for t in (shown, *crashed) if t.got.error]
        name, hint = cause_of(errors, evidence.name) or ("", "")
        yield Slip(name or "also_raises", f"Some inputs raise an error. {hint}".strip(), crashed)
    for kind, (name, hint) in _DETAILS.items():
        if spoiled := [t for t in trials if detail_of(t, t.got) == kind]:
            yield Slip(name, hint, spoiled)


def _is_narrow(evidence: Evidence, suspect: Suspect) -> bool:
    return not any(shows(trial, suspect.behave(trial)) for trial in evidence.ordinary)


def _by_plain_fault(evidence: Evidence) -> Explanation | None:
    """Nothing else is wrong, or nothing else can be seen."""
    shown = smallest_failure(evidence.trials)
    if shown and shown.problem and (name := _PLAIN_FAULTS.get(shown.problem.kind)):
        return Explanation([Slip(name, shown.problem.text)])
    return None


def _by_catalogue(evidence: Evidence) -> Explanation | None:
    matches = [m for s in evidence.catalogue if (m := loose_match(evidence.trials, s))]
    if matches and all(match.rough for match in matches) and (found := _by_pair(evidence)):
        return found
    return _of_matches(evidence, matches)


def _holds(
    evidence: Evidence, steps: Sequence[Relation], base: Suspect | None = None
) -> list[Trial] | None:
    """Where the results follow from those of the reference, or of `base`, by these steps."""
    is_rough = any(step.is_rough for step in steps)
    proof, telling, skipped = [], [], 0
    assert evidence.probe
    for trial in dict.fromkeys([evidence.probe, *evidence.ordinary]):
        start = evidence.pairs[trial]
        if base:
            start = start._replace(base=relations.plain(base.behave(trial).value))
        pair: Pair | None = start
        for step in steps:
            pair = pair and step.apply(pair)
        if not trial.got.error and relations.agrees(pair, trial.rules, is_rough):
            proof.append(trial)
            if _says_something(pair) and not relations.agrees(start, trial.rules, is_rough):
                telling.append(trial)
        elif trial is evidence.probe:
            return None
        elif trial.got.error or (is_special_case(trial) and not shows(trial, trial.got)):
            skipped += 1
        elif not (base and (base.behave(trial).error or base.is_arbitrary(trial))):
            return None
    is_enough = len(telling) > 1 and is_beyond_chance(telling) and skipped <= len(proof)
    return proof if is_enough else None


def _says_something(pair: Pair | None) -> bool:
    """Cutting an item from each of two short results leaves nothing to compare."""
    return pair is not None and getattr(pair.base, "size", 1) > 0


def _relation_slip(evidence: Evidence, relation: Relation) -> Slip:
    """Under the catalogue's name, if it has an entry that does the same."""
    for suspect in evidence.catalogue:
        as_answer = [replace(trial, got=suspect.behave(trial)) for trial in evidence.ordinary]
        other = replace(evidence, trials=as_answer)
        if other.probe and _holds(other, [relation]):
            return _slip(evidence, suspect)
    return Slip(relation.name, relation.hint, evidence.ordinary)


def _with_the_rest(evidence: Evidence, slips: Sequence[Slip], proof: list[Trial]) -> Explanation:
    """Whole numbers explain an integer array, and a changed shape any other container."""
    is_whole = any(slip.name.startswith(("result_trunc", "result_floor")) for slip in slips)
    lesser = _lesser_slips(evidence, evidence.trials)
    passed_over = {"integer_result"} if is_whole else set()
    if evidence.probe and kind_of(evidence.probe) == "shape":
        passed_over.add("wrong_container")
    return Explanation([*slips, *(s for s in lesser if s.name not in passed_over)], proof)


def _by_relation(evidence: Evidence, loosely: bool = False) -> Explanation | None:
    if not (probe := evidence.probe):
        return None
    expected = probe.expected.value
    tried = relations.all_relations(expected, evidence.pairs[probe])
    for relation in relations.loose_relations(expected) if loosely else tried:
        if proof := _holds(evidence, [relation]):
            slip = Slip(relation.name, relation.hint, evidence.ordinary)
            return _with_the_rest(evidence, [slip], proof)
    return None


def _by_pair(evidence: Evidence) -> Explanation | None:
    """A catalogued mistake, and a second slip on top of it."""
    if not (probe := evidence.probe):
        return None
    found = {}
    fixed = [*relations.fixed_relations(probe.expected.value), *relations.roundings()]
    for suspect in evidence.catalogue:
        base = relations.plain(suspect.behave(probe).value)
        fitted = relations.fitted_relations(evidence.pairs[probe]._replace(base=base))
        for relation in (*fixed, *fitted):
            if proof := _holds(evidence, [relation], suspect):
                slips = [_slip(evidence, suspect), _relation_slip(evidence, relation)]
                if slips[0].spoils and slips[0].name != slips[1].name:
                    slips.sort(key=lambda slip: (not slip.is_catalogued, -len(slip.spoils)))
                    found[frozenset(slip.name for slip in slips)] = slips, proof
                break
    known = [(slips, proof) for slips, proof in found.values() if slips[1].is_catalogued]
    best = known or list(found.values())
    return _with_the_rest(evidence, *best[0]) if len(best) == 1 else None


def _by_odd_results(evidence: Evidence) -> Explanation | None:
    if evidence.probe:
        for name, hint in patterns.odd_results(evidence.ordinary, evidence.parameters):
            return Explanation([Slip(name, hint)])
    return None


def _derived_match(evidence: Evidence, suspect: Suspect) -> Match | None:
    """There are hundreds of these, so one must do more to convince."""
    probe = evidence.probe
    if not (probe and alike(suspect.behave(probe), probe.got, probe.rules, probe.rules.resembles)):
        return None
    match = loose_match(evidence.trials, suspect)
    return match if match and is_beyond_chance(match.telling) else None


def _by_derived(evidence: Evidence) -> Explanation | None:
    if not evidence.probe:
        return None
    matches = [m for suspect in evidence.derived() if (m := _derived_match(evidence, suspect))]
    least = min((match.doubt for match in matches), default=None)
    best = {m.suspect.name: m for m in matches if m.doubt == least}
    slips = [Slip(name, match.suspect.hint) for name, match in best.items()]
    if len(slips) == 1:
        return Explanation([*slips, *_second_slips(evidence, *best.values())])
    return Explanation(slips[:_MOST_CAUSES], is_either=True) if slips else None


def _by_crash(evidence: Evidence) -> Explanation | None:
    shown = smallest_failure(evidence.trials)
    if shown and shown.expected.error:
        return Explanation(list(_lesser_slips(evidence, evidence.trials)))
    if shown and shown.got.error:
        errors = [t.got.error for t in (shown, *evidence.ordinary) if t.got.error]
        if cause := cause_of(errors, evidence.name):
            return Explanation([Slip(*cause)])
    return None


def _by_two_general_slips(evidence: Evidence) -> Explanation | None:
    if not (probe := evidence.probe):
        return None
    moves = list(relations.rearrangements(probe.expected.value))
    for first, second in itertools.product(moves, relations.fixed_relations(probe.expected.value)):
        if first.name != second.name and (proof := _holds(evidence, [first, second])):
            slips = [Slip(step.name, step.hint) for step in (first, second)]
            return _with_the_rest(evidence, slips, proof)
    for mistake, suspect in evidence.compounds():
        if _derived_match(evidence, suspect):
            return Explanation([Slip(s.name, s.hint) for s in (mistake, suspect)])
    return None


# Those up to `_by_pair` can decide a mark. They come first, as no time limit cuts them short.
_STEPS: tuple[Callable[[Evidence], Explanation | None], ...] = (
    _by_catalogue,
    _by_plain_fault,
    _by_odd_results,
    _by_relation,
    _by_pair,
    _by_derived,
    _by_crash,
    _by_two_general_slips,
    functools.partial(_by_relation, loosely=True),
)


def describe(evidence: Evidence) -> str:
    """What can be said of an answer that has no explanation."""
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        shown = smallest_failure(evidence.trials)
        is_nan = shown and patterns.is_not_finite(shown)
        told = [
            "It holds NaN or infinity. Is something divided by zero, or empty?" if is_nan else "",
            patterns.failing_parts(evidence.ordinary) if evidence.probe else "",
            patterns.failing_inputs(evidence.ordinary, evidence.parameters),
        ]
        return " ".join(filter(None, told))
    return ""
