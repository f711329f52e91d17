"""What is compared, and what comes of it."""

from dataclasses import dataclass

from polygrade.model.standing import Standing
from polygrade.reports.similar.traits import Traits
from polygrade.system.terminal import counted

Two = tuple[int, int]  # the places of two works in the class, the lower first


@dataclass(frozen=True)
class Answer:
    code: str
    sentences: list[str]
    traits: Traits
    value: str = ""  # if the code only states numbers or letters


Answers = dict[str, Answer]  # by `mark_key`


@dataclass(frozen=True)
class Work:
    """One student's hand-in, or one group's."""

    standing: Standing
    answers: Answers

    @property
    def owner(self) -> tuple[str, str]:
        group = self.standing.group
        return (group, "") if group else ("", self.standing.student)

    @property
    def who(self) -> str:
        group = self.standing.group
        return self.standing.who + (f", for {group}" if group else "")


@dataclass(frozen=True)
class Clue:
    """One reason to look at a pair. A pair's weights are added up, and compared with the bar."""

    pair: Two
    weight: float
    sentence: str
    exercise: str = ""  # a `mark_key`, or empty if it is about the whole notebook


@dataclass(frozen=True)
class ListedPair:
    places: Two
    score: float
    clues: list[Clue]  # the weightiest first

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(clue.sentence for clue in self.clues))


def others_in_words(count: int) -> str:
    """How many more submissions have what a pair shares."""
    return f"also in {counted(count, 'other submission')}" if count else "in no other submission"
