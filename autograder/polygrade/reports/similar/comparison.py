"""A class, measured against itself and against the reference. Every source of clues reads this."""

import math
import statistics
from collections.abc import Iterator

from polygrade.reports.similar.likeness import Likeness, likeness
from polygrade.reports.similar.neighbours import Circles, candidates
from polygrade.reports.similar.rarity import ClassRarity, Rarity
from polygrade.reports.similar.records import Answers, Two, Work

LARGEST_RING = 8
_NEAR_COPY = 10
_LOWEST_BAR = 12.5
_CLOSEST, _ALLOWED = 5, 0.5
_NO_CLASS = Rarity()

Likenesses = dict[str, Likeness]  # by exercise, where there is any


def total(likenesses: Likenesses) -> float:
    return sum(each.weight for each in likenesses.values())


class Comparison:
    def __init__(self, works: list[Work], reference: Answers, titles: dict[str, str]) -> None:
        """`titles` names the exercises, in their order."""
        self.works, self.reference, self.titles = works, reference, titles
        pairs = candidates([work.answers for work in works])
        circles = list(self._circles(pairs))
        self.rarities = {
            exercise: ClassRarity([a[exercise] for a in each if exercise in a] for each in circles)
            for exercise in titles
        }
        self.alike = {
            (a, b): self._compare(works[a].answers, works[b].answers, self.rarities)
            for a, b in pairs
            if works[a].owner != works[b].owner
        }
        self.bar = self._bar()
        self._usual = self._usual_scores()
        found = ((place, self._with_reference(work)) for place, work in enumerate(works))
        self.like_reference = {place: alike for place, alike in found if total(alike) >= self.bar}

    def _circles(self, pairs: list[Two]) -> Iterator[list[Answers]]:
        """One that is too large for a ring is taken for students who converge."""
        answers = [work.answers for work in self.works]
        circles = Circles(
            (a, b) for a, b in pairs if total(self._compare(answers[a], answers[b])) >= _NEAR_COPY
        )
        for place in range(len(answers)):
            if len(circle := circles.of(place)) > LARGEST_RING:
                yield [answers[place]]
            elif place == circle[0]:
                yield [answers[member] for member in circle]

    def _bar(self) -> float:
        """The score from which a pair is listed: well above a typical student's best match."""
        best = [0.0] * len(self.works)
        for pair, alike in self.alike.items():
            for place in pair:
                best[place] = max(best[place], total(alike))
        # Those who answered little match nobody, and would lower the bar for the rest.
        answered = [sum(any(a.traits.values()) for a in w.answers.values()) for w in self.works]
        enough = max(answered) / 2
        best = [score for score, count in zip(best, answered, strict=True) if count >= enough]
        size = math.log(max(len(best) / 2, 1))
        # The limit holds where most of a class has a partner, and the median is a copy's.
        typical = min(statistics.median(best), 2.5 * size)
        # Honest pairs thin out by a factor of e every three points, and a large class has many.
        margin = max(10.5 + 0.5 * size, 1.6 + 3 * size)
        return max(0.7 * typical + margin, _LOWEST_BAR)

    def _usual_scores(self) -> list[float]:
        """How alike each work is to its closest classmates, short of any that it is listed with."""
        scores: list[list[float]] = [[] for _ in self.works]
        for pair, alike in self.alike.items():
            for place in pair if (score := total(alike)) < self.bar else ():
                scores[place].append(score)
        return [sum(sorted(each)[-_CLOSEST:]) / _CLOSEST for each in scores]

    def allowance(self, pair: Two) -> float:
        """Whoever writes the textbook's answers throughout is like many, and more so than most."""
        return _ALLOWED * statistics.fmean(self._usual[place] for place in pair)

    def _with_reference(self, work: Work) -> Likenesses:
        """When many paste it, the reference is not rare. It is still known by its very words."""
        by_rarity = self._compare(work.answers, self.reference, self.rarities)
        return max(by_rarity, self._compare(work.answers, self.reference, verbatim=True), key=total)

    def _compare(
        self,
        one: Answers,
        other: Answers,
        rarities: dict[str, ClassRarity] | None = None,
        verbatim: bool = False,
    ) -> Likenesses:
        found = {
            key: likeness(answer, other[key], rarities[key] if rarities else _NO_CLASS, verbatim)
            for key, answer in one.items()
            if key in other and any(answer.traits.values()) and any(other[key].traits.values())
        }
        return {key: each for key, each in found.items() if each.weight}
