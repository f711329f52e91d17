"""The weight of what two answers have in common. Its constants come from benchmarks/similar.py."""

import math
from typing import NamedTuple

from polygrade.reports.similar.rarity import Rarity
from polygrade.reports.similar.records import Answer
from polygrade.reports.similar.traits import Aspect

_CODE_BY_CHANCE, _WORDS_BY_CHANCE = 2.5, 3.0  # what an honest match is allowed for free
_BEYOND_AN_IDIOM = 400
_ASPECTS = tuple(Aspect)  # an Enum is slow to go through


class Likeness(NamedTuple):
    code: float
    remarks: float
    prose: float
    share: float  # of the code's structure
    has_same_names: bool

    @property
    def weight(self) -> float:
        return self.code + self.remarks + self.prose


def likeness(one: Answer, other: Answer, rarity: Rarity, verbatim: bool = False) -> Likeness:
    """`verbatim` is for the reference: code then needs the same names and lines to count."""
    structure, spelling, names, remarks, prose = [rarity.overlap(one, other, a) for a in _ASPECTS]
    is_parsed = one.traits.get(Aspect.STRUCTURE) and other.traits.get(Aspect.STRUCTURE)
    shared = structure.shared + 2 * spelling.shared + names.shared
    share = structure.share
    if not is_parsed:  # its lines must speak for its structure too
        shared, share = 6 * spelling.shared + names.shared, spelling.share
    if verbatim:
        has_names = one.traits.get(Aspect.NAMES) or other.traits.get(Aspect.NAMES)
        share = min(share, spelling.share, names.share if has_names else 1)
    # Traits nest, and one choice of method brings many, so their sum is damped by a root.
    # Independent answers that share a method still differ somewhere, so differences count twice.
    code = 0.8 * math.sqrt(shared) * share**2 + max(shared - _BEYOND_AN_IDIOM, 0) * share / 25
    words = [o.shared * math.sqrt(o.share) / 10 - _WORDS_BY_CHANCE for o in (remarks, prose)]
    if verbatim:  # nobody arrives at the author's own comments by chance
        words[0] = max(words[0], remarks.shared * remarks.share / 5 - 1)
    return Likeness(
        max(code - _CODE_BY_CHANCE, 0), max(words[0], 0), max(words[1], 0), share, names.share > 0.8
    )
