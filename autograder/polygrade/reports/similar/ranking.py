"""Add up the clues of every source, and list the pairs that clear the class's bar."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from polygrade.reports.similar.comparison import LARGEST_RING, Comparison
from polygrade.reports.similar.neighbours import Circles
from polygrade.reports.similar.records import Clue, ListedPair, Two
from polygrade.reports.similar.shared_mistakes import shared_mistakes
from polygrade.reports.similar.shared_numbers import borrowed_answers, shared_variants
from polygrade.reports.similar.shared_reference import shared_reference
from polygrade.reports.similar.shared_work import shared_work

ClueSource = Callable[[Comparison], Iterable[Clue]]
SOURCES: tuple[ClueSource, ...] = (
    shared_work,
    shared_mistakes,
    shared_reference,
    shared_variants,
    borrowed_answers,
)


def ranked_pairs(
    comparison: Comparison, sources: Sequence[ClueSource] = SOURCES
) -> list[ListedPair]:
    """The likeliest first."""
    clues: dict[Two, list[Clue]] = defaultdict(list)
    for clue in (clue for source in sources for clue in source(comparison)):
        clues[min(clue.pair), max(clue.pair)].append(clue)
    pairs = [
        ListedPair(places, round(score, 1), sorted(found, key=lambda clue: -clue.weight))
        for places, found in clues.items()
        if (score := sum(clue.weight for clue in found) - comparison.allowance(places))
        >= comparison.bar
    ]
    pairs.sort(key=lambda pair: (-pair.score, pair.places))
    by_owners: dict[frozenset[tuple[str, str]], ListedPair] = {}
    for pair in pairs:
        if len(owners := frozenset(comparison.works[place].owner for place in pair.places)) == 2:
            by_owners.setdefault(owners, pair)
    return _thinned(_without_echoes(list(by_owners.values()), comparison.bar))


def _without_echoes(pairs: list[ListedPair], bar: float) -> list[ListedPair]:
    """One chance likeness between two close pairs would be listed four times over."""
    best = {place: pair.score for pair in reversed(pairs) for place in pair.places}
    return [
        pair
        for pair in pairs
        if pair.score >= 1.5 * bar or any(best[place] < 2 * pair.score for place in pair.places)
    ]


def _thinned(pairs: list[ListedPair]) -> list[ListedPair]:
    """A crowd with one source keeps only the strongest pairs that hold it together."""
    circles, joined = Circles(pair.places for pair in pairs), Circles()
    return [
        pair
        for pair in pairs
        if joined.join(pair.places) or len(circles.of(pair.places[0])) <= LARGEST_RING
    ]
