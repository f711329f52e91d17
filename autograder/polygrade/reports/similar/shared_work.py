"""Clues from the code and the words that a pair shares."""

from collections import Counter
from collections.abc import Iterator

from polygrade.reports.similar.comparison import Comparison
from polygrade.reports.similar.likeness import Likeness
from polygrade.reports.similar.records import Clue, others_in_words
from polygrade.reports.similar.traits import Aspect


def shared_work(comparison: Comparison) -> Iterator[Clue]:
    steps = {
        (place, exercise): hash((exercise, frozenset(structure)))
        for place, work in enumerate(comparison.works)
        for exercise, answer in work.answers.items()
        if (structure := answer.traits.get(Aspect.STRUCTURE))
    }
    takers = Counter(steps.values())
    for pair, likenesses in comparison.alike.items():
        for exercise, alike in likenesses.items():
            if all(exercise in comparison.like_reference.get(place, ()) for place in pair):
                continue  # the reference explains it
            ours, theirs = (steps.get((place, exercise), 0) for place in pair)
            for weight, what in (
                (alike.code, _code_in_words(alike, takers[ours] if ours == theirs else 0)),
                (alike.remarks, "the comments or messages share unusual wording"),
                (alike.prose, "the written answers share unusual wording"),
            ):
                if weight:
                    sentence = f"In {comparison.titles[exercise]}, {what}."
                    yield Clue(pair, weight, sentence, exercise)


def _code_in_words(alike: Likeness, with_same_steps: int) -> str:
    names = " use much the same names and" * alike.has_same_names
    if with_same_steps:
        return f"both{names} take the same steps ({others_in_words(with_same_steps - 2)})"
    return f"both{names} take {'nearly' if alike.share > 0.85 else 'partly'} the same steps"
