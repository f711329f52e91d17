"""Find each work's likeliest partners through an inverted index, without trying every pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from polygrade.reports.similar.records import Answers, Two

MOST_HOLDERS = 60  # what more students have is class knowledge
_RAREST_TRAITS = 30
_PARTNERS = 10


def candidates(works: Sequence[Answers]) -> list[Two]:
    holders: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, answers in enumerate(works):
        for exercise, answer in answers.items():
            index = holders[exercise]
            for traits in answer.traits.values():
                for trait in traits:
                    index[trait].append(place)
    pairs = set()
    for place, answers in enumerate(works):
        votes: Counter[int] = Counter()
        for exercise, answer in answers.items():
            lists = (holders[exercise][t] for traits in answer.traits.values() for t in traits)
            # Ties go by the holders, since the order of hashes differs from run to run.
            shared = sorted((len(each), each) for each in lists if 1 < len(each) <= MOST_HOLDERS)
            for _, each in shared[:_RAREST_TRAITS]:
                votes.update(each)
        del votes[place]
        pairs |= {(min(place, p), max(place, p)) for p, _ in votes.most_common(_PARTNERS)}
    return sorted(pairs)


class Circles:
    """Works that are joined by a chain of pairs."""

    def __init__(self, pairs: Iterable[Two] = ()) -> None:
        self._circles: dict[int, list[int]] = {}
        for pair in pairs:
            self.join(pair)

    def of(self, place: int) -> list[int]:
        return self._circles.setdefault(place, [place])

    def join(self, pair: Two) -> bool:
        """Whether the two were apart until now."""
        smaller, larger = sorted(map(self.of, pair), key=len)
        if smaller is larger:
            return False
        larger += smaller
        self._circles |= dict.fromkeys(smaller, larger)
        return True
