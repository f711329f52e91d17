"""Clues from own numbers: one id in two notebooks, and answers that fit a classmate's numbers."""

import itertools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from polygrade.model.marks import Verdict, mark_key
from polygrade.reports.similar.comparison import LARGEST_RING, Comparison
from polygrade.reports.similar.neighbours import MOST_HOLDERS
from polygrade.reports.similar.records import Clue, Two

_ENOUGH_ALONE = 1.5  # times the bar
_SAME_VARIANTS = 4  # by chance, in one pair of twenty million
_SLIP_THAT_FITS = 0.05  # how often a wrong list of numbers is the right one of some other variant
_WORTH_TELLING = 6.0


class _Given(NamedTuple):
    text: str
    is_right: bool
    chance: float  # that an honest slip is one classmate's answer, before the class is seen
    is_list: bool


def shared_variants(comparison: Comparison) -> Iterator[Clue]:
    """An id can also be sought out that gets the same variants as a classmate's."""
    users: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for place, work in enumerate(comparison.works):
        for typed in work.standing.typed_ids:
            users["id", typed].append(place)
        dealt = [
            (m.exercise, d.code, d.place) for m in work.standing.lines if (d := m.verdict.dealt)
        ]
        # Questions that share their values are dealt once.
        draws = list({draw[1:]: draw for draw in dealt}.values())[: 2 * _SAME_VARIANTS]
        for some in itertools.combinations(draws, _SAME_VARIANTS):
            users["variants", *some].append(place)
    told: dict[Two, str] = {}
    for key in sorted(users, key=lambda key: key[0] != "id"):
        places = users[key]
        is_crowd = len(places) > LARGEST_RING
        for pair in itertools.pairwise(places) if is_crowd else itertools.combinations(places, 2):
            same = f"have had the id {key[1]}"
            if key[0] != "id":
                same = f"have the same numbers in {_SAME_VARIANTS} or more questions"
            told.setdefault(pair, f"Both notebooks {same}.")
    for pair, sentence in told.items():
        yield Clue(pair, _ENOUGH_ALONE * comparison.bar, sentence)


def borrowed_answers(comparison: Comparison) -> Iterator[Clue]:
    """An answer that is wrong for its student's numbers, and is a classmate's right answer."""
    works = comparison.works
    given = [
        {
            mark_key(line.notebook, line.exercise): _given(line.verdict)
            for line in work.standing.lines
            if line.verdict.given and (line.verdict.dealt or line.verdict.obstacle)
        }
        for work in works
    ]
    holders = Counter((exercise, g.text) for each in given for exercise, g in each.items())
    owners = defaultdict(list)
    for place, answers in enumerate(given):
        for exercise, answer in answers.items():
            if answer.is_right and holders[exercise, answer.text] <= MOST_HOLDERS:
                owners[exercise, answer.text].append(place)

    def surprise(exercise: str, answer: _Given) -> float:
        chance = max(answer.chance, (holders[exercise, answer.text] - 2) / len(works))
        return -math.log(chance * (_SLIP_THAT_FITS if answer.is_list else 1))

    # A pair reaches the bar if chance would make one like it in one class of a hundred.
    scale = comparison.bar / math.log(100 * max(len(works), 10) ** 2)
    for place, answers in enumerate(given):
        wrong = {exercise: answer for exercise, answer in answers.items() if not answer.is_right}
        for other in sorted({o for e, a in wrong.items() for o in owners.get((e, a.text), ())}):
            fitting = {
                exercise: surprise(exercise, answer)
                for exercise, answer in wrong.items()
                if given[other].get(exercise) == answer._replace(is_right=True)
            }
            for exercise in fitting if sum(fitting.values()) >= _WORTH_TELLING else ():
                sentence = (
                    f"In {comparison.titles[exercise]}, the answer of {works[place].who} does not "
                    f"fit their own numbers, but fits those of {works[other].who}."
                )
                pair = min(place, other), max(place, other)
                yield Clue(pair, scale * fitting[exercise], sentence, exercise)


def _given(verdict: Verdict) -> _Given:
    value = json.loads(verdict.given, parse_float=lambda text: round(float(text), 2) + 0.0)
    text, is_right = json.dumps(value), verdict.share == 1
    if not isinstance(value, list):
        return _Given(text, is_right, 1 / 10, False)
    if isinstance(value[0], str):
        return _Given(text, is_right, 1 / 12 if value[1:] else 1 / 4, False)
    return _Given(text, is_right, 1 / 50, True)
