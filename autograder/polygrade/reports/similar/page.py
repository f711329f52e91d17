"""The side-by-side page, with the rare lines that two answers share marked."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from polygrade.reports.pages import render
from polygrade.reports.similar.comparison import Comparison, total
from polygrade.reports.similar.rarity import Rarity
from polygrade.reports.similar.records import Answer, Answers, ListedPair
from polygrade.reports.similar.traits import Aspect

_SIDE_BY_SIDE = 100
_RARE = 1.38  # the surprise of what a quarter of the class has
_NO_ANSWER = Answer("", [], {})


class _Row(NamedTuple):
    text: str
    is_marked: bool


class _Column(NamedTuple):
    code: list[_Row]
    sentences: list[_Row]


@dataclass(frozen=True)
class _Panel:
    title: str
    has_clue: bool
    columns: tuple[_Column, _Column]


@dataclass(frozen=True)
class ReferenceMatch:
    place: int
    who: str
    score: float
    exercises: list[str]


@dataclass(frozen=True)
class _Case:
    names: list[str]
    score: float
    evidence: list[str]
    panels: list[_Panel]


def reference_matches(comparison: Comparison) -> list[ReferenceMatch]:
    """The closest first."""
    matches = [
        ReferenceMatch(
            place,
            comparison.works[place].who,
            round(total(alike), 1),
            [title for exercise, title in comparison.titles.items() if exercise in alike],
        )
        for place, alike in comparison.like_reference.items()
    ]
    return sorted(matches, key=lambda match: -match.score)


def beyond_the_reference(comparison: Comparison, pairs: list[ListedPair]) -> list[ListedPair]:
    """Without the pairs that only repeat a long list of those who match the reference."""
    matches = comparison.like_reference
    if len(matches) <= 2:
        return pairs

    def unexplained(pair: ListedPair) -> float:
        both = set.intersection(*(set(matches.get(place, ())) for place in pair.places))
        return sum(clue.weight for clue in pair.clues if clue.exercise not in both)

    return [pair for pair in pairs if unexplained(pair) >= comparison.bar / 2]


def similar_page(
    name: str, revision: str, comparison: Comparison, pairs: list[ListedPair]
) -> bytes:
    works, cases, matches = comparison.works, [], []
    for rank, pair in enumerate(beyond_the_reference(comparison, pairs)):
        one, other = (works[place] for place in pair.places)
        exercises = {clue.exercise for clue in pair.clues}
        is_shown = rank < _SIDE_BY_SIDE
        panels = _panels(comparison, one.answers, other.answers, exercises) if is_shown else []
        cases.append(_Case([one.who, other.who], pair.score, pair.evidence, panels))
    for rank, match in enumerate(reference_matches(comparison)):
        answers, alike = works[match.place].answers, comparison.like_reference[match.place]
        is_shown = rank < _SIDE_BY_SIDE
        panels = (
            _panels(comparison, answers, comparison.reference, alike, Rarity()) if is_shown else []
        )
        evidence = [f"It matches in {', '.join(match.exercises)}."]
        matches.append(_Case([match.who, "The reference"], match.score, evidence, panels))
    return render(
        "similar.html",
        assignment=name,
        revision=revision,
        count=len(works),
        bar=comparison.bar,
        pairs=cases,
        matches=matches,
        most_shown=_SIDE_BY_SIDE,
    )


def _panels(
    comparison: Comparison,
    one: Answers,
    other: Answers,
    with_clues: Collection[str],
    rarity: Rarity | None = None,
) -> list[_Panel]:
    panels = []
    for exercise, title in comparison.titles.items():
        ours, theirs = one.get(exercise, _NO_ANSWER), other.get(exercise, _NO_ANSWER)
        by = rarity or comparison.rarities[exercise]
        if exercise in with_clues or any(ours.traits.values()) or any(theirs.traits.values()):
            columns = _column(ours, theirs, by), _column(theirs, ours, by)
            panels.append(_Panel(title, exercise in with_clues, columns))
    return panels


def _column(answer: Answer, other: Answer, rarity: Rarity) -> _Column:
    marks: dict[bool, Counter[int]] = {False: Counter(), True: Counter()}
    for aspect, traits in answer.traits.items():
        for trait in traits.keys() & other.traits.get(aspect, {}).keys():
            if rarity.weight({trait}, aspect) >= _RARE:
                marks[aspect is Aspect.PROSE].update(traits[trait])
    code = answer.code.split("\n") if answer.code else []
    return _Column(
        [_Row(text, line in marks[False]) for line, text in enumerate(code, 1)],
        # One phrase of three words is no reason to mark a whole sentence.
        [_Row(text, marks[True][line] > 1) for line, text in enumerate(answer.sentences, 1)],
    )
