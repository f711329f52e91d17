"""Clues from the code and the words that a pair shares."""

from collections.abc import Iterator

from polygrade.reports.similar.comparison import Comparison
from polygrade.reports.similar.likeness import Likeness
from polygrade.reports.similar.records import Clue


def shared_work(comparison: Comparison) -> Iterator[Clue]:
    for pair, likenesses in comparison.alike.items():
        for exercise, alike in likenesses.items():
            if all(exercise in comparison.like_reference.get(place, ()) for place in pair):
                continue  # the reference explains it
            for weight, what in (
                (alike.code, _code_in_words(alike)),
                (alike.remarks, "the comments or messages share unusual wording"),
                (alike.prose, "the written answers share unusual wording"),
            ):
                if weight:
                    yield Clue(pair, weight, f"In {comparison.titles[exercise]}, {what}.", exercise)


def _code_in_words(alike: Likeness) -> str:
    extent = "the same" if alike.share > 0.99 else "partly the same"
    extent = "nearly the same" if 0.85 < alike.share <= 0.99 else extent
    names = ", with much the same names" * alike.has_same_names
    return f"the code takes {extent} steps{names}"
