"""Find the relation, or the two slips, by which an answer's results follow from known ones."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import patterns, relations
from .calls import Observed
from .inquiry import Explanation, Inquiry, Slip
from .lesser import lesser_slips
from .relations import Pair, Relation, agrees, flat, plain
from .suspects import Suspect, alike, gives_nothing, is_beyond_chance, proves_nothing, shows
from .trials import Trial
from .typical import is_special_case, problem_kind


def by_relation(inquiry: Inquiry) -> Explanation | None:
    if not (probe := inquiry.probe):
        return None
    tried = relations.all_relations(probe.expected.value, inquiry.pairs[probe])
    return _first(inquiry, tried)


def by_loose_relation(inquiry: Inquiry) -> Explanation | None:
    """One that holds but for a few special cases, or that says only where the result is wrong."""
    if not (probe := inquiry.probe):
        return None
    usual = [t for t in inquiry.ordinary if t in inquiry.wrong and not is_special_case(t)]
    if len(usual) > 2 and 2 * len(usual) >= len(inquiry.ordinary):
        narrowed = by_relation(replace(inquiry, trials=usual))
        if narrowed and 3 * len(inquiry.wrong) >= 2 * len(inquiry.ordinary):
            return narrowed
    loose = list(relations.loose_relations(probe.expected.value))
    if found := _first(inquiry, loose):
        return found
    partial = (s for s in inquiry.catalogue if not _fails_only_with(inquiry, s))
    both = [(s, r) for s in partial for r in loose if _proof_of_two(inquiry, s, r)]
    return Explanation([Slip(s.name, s.hint) for s in both[0]]) if len(both) == 1 else None


def _fails_only_with(inquiry: Inquiry, suspect: Suspect) -> bool:
    """A second slip would also show where the first does no harm."""
    spared = [t for t in inquiry.ordinary if not shows(t, suspect.behave(t))]
    return any(not is_special_case(t) for t in spared) and not any(shows(t, t.got) for t in spared)


def by_relation_where_wrong(inquiry: Inquiry) -> Explanation | None:
    """As when decimals are lost only where the input is of integers."""
    if not (probe := inquiry.probe):
        return None
    narrowed = replace(inquiry, trials=inquiry.wrong)
    # A few whole numbers often share a factor or an offset by chance.
    fitted = relations.fitted_relations(inquiry.pairs[probe]) if is_beyond_chance([probe]) else ()
    for relation in (
        *relations.fixed_relations(probe.expected.value),
        *relations.roundings(),
        *fitted,
    ):
        # A result of one item always seems to be one of these.
        if relation.name.endswith(("_only", "_flattened")):
            continue
        if _proof(narrowed, [relation], is_one_enough=relation.is_telling_at_once):
            hint = (
                f"For some inputs, t{relation.hint[1:]} {patterns.failing_inputs(inquiry)}".strip()
            )
            return Explanation([Slip(f"sometimes_{relation.name}", hint)])
    return None


def _first(inquiry: Inquiry, tried: Iterable[Relation]) -> Explanation | None:
    for relation in tried:
        if proof := _proof(inquiry, [relation]):
            return _with_the_rest(inquiry, [Slip(relation.name, relation.hint)], proof)
    return None


def by_mistake_and_relation(inquiry: Inquiry) -> Explanation | None:
    """Two entries of the catalogue are likelier than one entry and a slip that it lacks."""
    if not (probe := inquiry.probe):
        return None
    found = {}
    fixed = [*relations.fixed_relations(probe.expected.value), *relations.roundings()]
    for suspect in inquiry.catalogue:
        start = inquiry.pairs[probe]._replace(base=plain(suspect.behave(probe).value))
        for relation in (*fixed, *relations.fitted_relations(start)):
            if proof := _proof_of_two(inquiry, suspect, relation):
                slips = [inquiry.slip(suspect), _as_catalogued(inquiry, relation)]
                is_likely = slips[1].is_catalogued or not _is_far_fetched(relation)
                if is_likely and slips[0].name != slips[1].name:
                    slips.sort(key=lambda slip: (not slip.is_catalogued, -len(slip.spoils)))
                    found[frozenset(slip.name for slip in slips)] = slips, proof
                break
    known = [(slips, proof) for slips, proof in found.values() if slips[1].is_catalogued]
    best = known or list(found.values())
    return _with_the_rest(inquiry, *best[0]) if len(best) == 1 else None


def by_two_mistakes(inquiry: Inquiry) -> Explanation | None:
    """Each does to the result what it does alone, as when one spoils a part and one scales it."""
    if not (probe := inquiry.probe) or problem_kind(probe) != "value":
        return None
    right, got = flat(probe.expected.value), flat(probe.got.value)
    if right is None or got is None:
        return None
    # One number rules out nearly every pair.
    at = int(np.argmax(np.abs(got - right)))
    results = ((s, flat(s.behave(probe).value)) for s in inquiry.catalogue)
    known = [(s, row[at]) for s, row in results if row is not None and len(row) == len(right)]
    numbers, found = np.array([number for _, number in known]), {}
    for join in (_multiplied, _added):
        is_near = np.isclose(join(right[at], numbers[:, None], numbers), got[at], 1e-3, 0)
        for i, j in np.argwhere(np.triu(is_near, 1)):
            if proof := _proof_of_both(inquiry, known[i][0], known[j][0], join):
                found[known[i][0], known[j][0]] = proof
    if len(found) != 1:
        return None
    both, proof = found.popitem()
    slips = sorted(map(inquiry.slip, both), key=lambda slip: -len(slip.spoils))
    return _with_the_rest(inquiry, slips, proof)


def _added(right: Any, one: Any, other: Any) -> Any:
    return np.where(one == right, other, one + (other - right))


def _multiplied(right: Any, one: Any, other: Any) -> Any:
    return np.where(right == 0, one + other, one * other / right)


def _proof_of_both(inquiry: Inquiry, one: Suspect, other: Suspect, join: Any) -> list[Trial]:
    proof = []
    for trial in inquiry.ordinary:
        results = trial.expected, one.behave(trial), other.behave(trial), trial.got
        *known, got = rows = [flat(result.value) for result in results]
        is_comparable = all(row is not None and len(row) == len(rows[0]) for row in rows)
        if is_comparable and alike(Observed(join(*known)), Observed(got), trial.rules):
            proof.append(trial)
        elif not (proves_nothing(trial, one) or proves_nothing(trial, other)):
            return []
    for suspect in (one, other):
        # Without the other it must fall short, and by more than a few whole numbers could.
        short = [t for t in proof if not alike(suspect.behave(t), t.got, t.rules)]
        is_needed = len(short) > 7 or any(is_beyond_chance([trial]) for trial in short)
        if not is_needed or inquiry.undoes(suspect):
            return []
    return proof if 3 * len(proof) >= 2 * len(inquiry.ordinary) else []


def _is_far_fetched(second: Relation) -> bool:
    """It turns many a mistake into another one, which is then the simpler explanation."""
    return second.name.startswith("too_") or "rounded" in second.name or "_only" in second.name


def by_two_relations(inquiry: Inquiry) -> Explanation | None:
    if not (probe := inquiry.probe):
        return None
    start, expected = inquiry.pairs[probe], probe.expected.value
    moves, fixed = relations.moves(expected), relations.fixed_relations(expected)
    for first in moves:
        fitted = relations.fitted_relations(first.apply(start) or start)
        for second in itertools.chain(fixed, fitted):
            if first.name != second.name and (proof := _proof(inquiry, [first, second])):
                slips = [Slip(step.name, step.hint) for step in (first, second)]
                return _with_the_rest(inquiry, slips, proof)
    return None


def by_derived_and_relation(inquiry: Inquiry) -> Explanation | None:
    if not (probe := inquiry.probe):
        return None
    moves = [m for m in relations.moves(probe.expected.value) if m.name != "result_negated"]
    found = {}
    for suspect, move in ((s, m) for s in inquiry.derived() for m in moves):
        if not suspect.is_vague and (proof := _proof_of_two(inquiry, suspect, move)):
            found[suspect.name, move.name] = [Slip(s.name, s.hint) for s in (suspect, move)], proof
    return _with_the_rest(inquiry, *found.popitem()[1]) if len(found) == 1 else None


def _proof_of_two(inquiry: Inquiry, suspect: Suspect, relation: Relation) -> list[Trial] | None:
    """Both must be needed, and the second must not just undo the first."""
    proof = _proof(inquiry, [relation], suspect)
    if not proof or _proof(inquiry, [relation]):
        return None
    probe = proof[0]
    values = probe.expected.value, suspect.behave(probe).value, probe.got.value
    expected, mistaken, got = (getattr(plain(value), "shape", None) for value in values)
    is_undone = expected == got != mistaken or inquiry.undoes(suspect)
    return None if is_undone or 2 * len(proof) < len(inquiry.ordinary) else proof


def _proof(
    inquiry: Inquiry,
    steps: Sequence[Relation],
    base: Suspect | None = None,
    is_one_enough: bool = False,
) -> list[Trial] | None:
    """Where the results follow from those of the reference, or of `base`, by these steps."""
    if not inquiry.probe:
        return None
    is_rough = any(step.is_rough for step in steps)
    proof, telling, skipped = [], [], 0
    for trial in dict.fromkeys([inquiry.probe, *inquiry.ordinary]):
        start = inquiry.pairs[trial]
        if base:
            start = start._replace(base=plain(base.behave(trial).value))
        pair: Pair | None = start
        for step in steps:
            pair = pair and step.apply(pair)
        if pair and not gives_nothing(trial) and agrees(pair, trial.rules, is_rough):
            proof.append(trial)
            # Cutting an item from each of two short results leaves nothing to compare.
            if getattr(pair.base, "size", 1) and not agrees(start, trial.rules, is_rough):
                telling.append(trial)
        elif trial is inquiry.probe:
            return None
        elif gives_nothing(trial) or (is_special_case(trial) and not shows(trial, trial.got)):
            skipped += 1
        elif not (base and (proves_nothing(trial, base) or _has_same_gaps(start))):
            return None
    # Of the many factors that sizes offer, one will fit a few whole numbers.
    if any(step.factor for step in steps) and len(telling) < 5:
        telling = telling if any(is_beyond_chance([trial]) for trial in telling) else []
    is_enough = (len(telling) > 1 and is_beyond_chance(telling)) or (is_one_enough and telling)
    return proof if is_enough and skipped <= len(proof) else None


def _has_same_gaps(pair: Pair) -> bool:
    """A mistake that ends in NaN or infinity leaves nothing for a second slip to change."""
    base, got = flat(pair.base), flat(pair.got)
    if base is None or got is None or np.isfinite(base).all():
        return False
    return np.array_equal(np.isfinite(base), np.isfinite(got))


def _as_catalogued(inquiry: Inquiry, relation: Relation) -> Slip:
    """Under the catalogue's name, if it has an entry that does the same."""
    for suspect in inquiry.catalogue:
        as_answer = [replace(trial, got=suspect.behave(trial)) for trial in inquiry.ordinary]
        if _proof(replace(inquiry, trials=as_answer), [relation]):
            return inquiry.slip(suspect)
    return Slip(relation.name, relation.hint, inquiry.ordinary)


def _with_the_rest(inquiry: Inquiry, slips: Sequence[Slip], proof: list[Trial]) -> Explanation:
    """Lost decimals explain an array of integers, and a wrong shape any other container."""
    told = {slip.name for slip in slips}
    if told & {"result_truncated", "result_floored"}:
        told.add("integer_result")
    if inquiry.probe and problem_kind(inquiry.probe) == "shape":
        told.add("wrong_container")
    lesser = [slip for slip in lesser_slips(inquiry, inquiry.trials) if slip.name not in told]
    return Explanation([*slips, *lesser], proof)
