"""Clues from two works that both match the reference answers."""

import itertools
from collections.abc import Iterator

from polygrade.reports.similar.comparison import LARGEST_RING, Comparison
from polygrade.reports.similar.records import Clue


def shared_reference(comparison: Comparison) -> Iterator[Clue]:
    """Where many do, each is paired with the next alone, among those who match in like places."""
    matches = comparison.like_reference
    places = sorted(matches, key=lambda place: sorted(matches[place]))
    is_crowd = len(places) > LARGEST_RING
    for a, b in itertools.pairwise(places) if is_crowd else itertools.combinations(places, 2):
        for exercise in (exercise for exercise in matches[a] if exercise in matches[b]):
            weight = min(matches[a][exercise].weight, matches[b][exercise].weight)
            sentence = f"In {comparison.titles[exercise]}, both match the reference answer."
            yield Clue((min(a, b), max(a, b)), weight, sentence, exercise)
