"""Clues from answers that go wrong in the same unusual way."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from polygrade.model.marks import Outcome, Verdict, mark_key
from polygrade.reports.similar.comparison import LARGEST_RING, Comparison
from polygrade.reports.similar.rarity import surprise
from polygrade.reports.similar.records import Clue, others_in_words

_BY_CHANCE = 1.5
_OWN_LINE = re.compile(r" at line \d+ of your code, `.*?`")


class _Fault(NamedTuple):
    identity: str
    words: str
    chance: float  # that a wrong answer has it, before the class is seen


def shared_mistakes(comparison: Comparison) -> Iterator[Clue]:
    """Weak students fail together, so a fault's rarity is taken among the wrong answers."""
    makers: dict[tuple[str, _Fault], list[int]] = defaultdict(list)
    wrong: Counter[str] = Counter()
    for place, work in enumerate(comparison.works):
        for line in work.standing.lines:
            exercise = mark_key(line.notebook, line.exercise)
            answer = work.answers.get(exercise)  # none for a second test of one answer
            if answer and line.verdict.outcome in (Outcome.WRONG, Outcome.RAISED):
                makers[exercise, _fault(line.verdict, answer.value)].append(place)
                wrong[exercise] += 1
    for (exercise, fault), places in makers.items():
        weight = surprise(len(places), wrong[exercise], fault.chance) - _BY_CHANCE
        if weight > 0 and len(places) <= LARGEST_RING:
            others = others_in_words(len(places) - 2)
            sentence = f"In {comparison.titles[exercise]}, both {fault.words} ({others})."
            for pair in itertools.combinations(places, 2):
                yield Clue(pair, weight, sentence, exercise)


def _fault(verdict: Verdict, value: str) -> _Fault:
    if verdict.mistake:  # the author foresaw it, so it is a natural one
        return _Fault(verdict.mistake, f"make the mistake {verdict.mistake}", 0.5)
    if value:
        return _Fault(value, "give the same wrong answer", 0.05)
    if verdict.unnamed:
        return _Fault(verdict.unnamed.digest, "give the same wrong results", 0.2)
    return _Fault(_OWN_LINE.sub("", verdict.message), "fail a test in the same way", 0.5)
