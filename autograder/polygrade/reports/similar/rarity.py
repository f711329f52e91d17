"""How surprising it is that two answers to one exercise share a trait."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

from polygrade.reports.similar.records import Answer
from polygrade.reports.similar.traits import Aspect

# A small class says little about what is common. So it is joined by two imagined classmates, who
# have any one trait with this chance. Code converges far more readily than words do.
_IMAGINED = 2
_CHANCE_OF_CODE, _CHANCE_OF_WORDS = 0.25, 0.02
_WORDS = (Aspect.REMARKS, Aspect.PROSE)


class Overlap(NamedTuple):
    shared: float  # the surprise of the traits that both have
    share: float  # as a part of that of all their traits


_NONE = Overlap(0, 0)


def surprise(holders: int, population: int, chance: float) -> float:
    """Minus the logarithm of a trait's frequency, which is counted without the pair itself."""
    others, rest = max(holders - 2, 0), max(population - 2, 0)
    return math.log((rest + _IMAGINED) / (others + _IMAGINED * chance))


def _chance(aspect: Aspect) -> float:
    return _CHANCE_OF_WORDS if aspect in _WORDS else _CHANCE_OF_CODE


class Rarity:
    """With no class to go by, all traits of one aspect are equally rare."""

    def overlap(self, one: Answer, other: Answer, aspect: Aspect) -> Overlap:
        ours, theirs = one.traits.get(aspect), other.traits.get(aspect)
        if not (ours and theirs and (common := ours.keys() & theirs.keys())):
            return _NONE
        shared = self.weight(common, aspect)
        return Overlap(shared, 2 * shared / (self._total(one, aspect) + self._total(other, aspect)))

    def weight(self, traits: set[int], aspect: Aspect) -> float:
        return -len(traits) * math.log(_chance(aspect))

    def _total(self, answer: Answer, aspect: Aspect) -> float:
        return -len(answer.traits[aspect]) * math.log(_chance(aspect))


class ClassRarity(Rarity):
    def __init__(self, circles: Iterable[Sequence[Answer]]) -> None:
        """A circle of near copies counts as two at most, or a ring would make its traits common."""
        holders: dict[Aspect, Counter[int]] = {aspect: Counter() for aspect in Aspect}
        population: Counter[Aspect] = Counter()
        for circle in circles:
            for aspect in Aspect:
                held = [a.traits.get(aspect, {}) for a in circle if any(a.traits.values())]
                traits: Iterable[int] = (trait for traits in held for trait in traits)
                if held[2:]:
                    traits = Counter({t: min(n, 2) for t, n in Counter(traits).items()}).elements()
                holders[aspect].update(traits)
                population[aspect] += min(len(held), 2)
        self._weights = {
            aspect: {t: surprise(n, population[aspect], _chance(aspect)) for t, n in counts.items()}
            for aspect, counts in holders.items()
        }
        # For a trait that only the reference has.
        self._unseen = {a: surprise(0, population[a], _chance(a)) for a in Aspect}
        self._totals: dict[tuple[int, Aspect], float] = {}

    def weight(self, traits: Iterable[int], aspect: Aspect) -> float:
        return math.fsum(map(self._weights[aspect].get, traits, repeat(self._unseen[aspect])))

    def _total(self, answer: Answer, aspect: Aspect) -> float:
        if (key := (id(answer), aspect)) not in self._totals:
            self._totals[key] = self.weight(answer.traits[aspect], aspect)
        return self._totals[key]
