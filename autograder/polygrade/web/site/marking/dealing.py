"""Hand answers out to the pages that are open, each answer to one page."""

import asyncio
import hashlib
from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from polygrade.gradebook.marking import QuestionMarks
from polygrade.gradebook.rubric import Outdated
from polygrade.model.standing import Standing
from polygrade.reports.alike import cause_of
from polygrade.web.plumbing.requests import Refusal
from polygrade.web.site.clerk import Clerk
from polygrade.web.site.desk import Desk
from polygrade.web.site.marking.cards import Card, make_card
from polygrade.web.site.marking.leases import Sitting
from polygrade.web.site.marking.pile import Pile, Script

Result = TypeVar("Result")
_LEFT_FOR_OTHERS = 4
_TRIES = 3


class View(Struct, frozen=True, forbid_unknown_fields=True):
    """Which answers a page goes through."""

    review: bool = False  # those that have a mark, and not those that wait for one
    entry: int = 0  # only those with this entry of the rubric
    cause: str = ""  # only those that were held up by this


def cause_id(script: Script) -> str:
    return hashlib.sha256(cause_of(script.line.verdict).encode(errors="replace")).hexdigest()[:10]


class MarkingPage:
    """One page's dealings with one question."""

    def __init__(self, clerk: Clerk, pile: Pile, sitting: Sitting, has_names: bool) -> None:
        self.clerk, self.pile, self.sitting, self.has_names = clerk, pile, sitting, has_names

    async def with_marks(self, task: Callable[[Desk, QuestionMarks], Result]) -> Result:
        name, item = self.pile.assignment, self.pile.item
        try:
            return await self.clerk.do(
                lambda desk: task(desk, QuestionMarks(desk.book, name, item))
            )
        except Outdated as error:
            raise Refusal(409, str(error)) from None

    async def in_view(self, view: View) -> list[Script]:
        scripts = [s for s in self.pile.scripts.values() if (s.line.score is None) != view.review]
        if view.entry:
            holders = set(await self.with_marks(lambda _, marks: marks.holders(view.entry)))
            scripts = [script for script in scripts if script.student in holders]
        return [script for script in scripts if not view.cause or cause_id(script) == view.cause]

    async def deal(self, view: View, count: int, needed: int) -> list[Card]:
        """Near the end of the pile, only as many of `count` as the page needs to avoid a wait."""
        shown = self.sitting.shown
        for _ in range(_TRIES):
            unseen = [s for s in await self.in_view(view) if shown.get(s.student) != s.revision]
            await self.pile.read(unseen)
            groups = self.pile.groups(self._free(unseen))
            if not shown:  # a marker who opens the page a moment later still gets one
                needed = min(needed, max(len(groups) - 1, 1))
            groups = groups[: min(count, max(len(groups) - _LEFT_FOR_OTHERS, needed))]
            if (cards := await self._cards(groups)) or not groups:
                return cards
            await catch_up(self.clerk, self.pile)
        return []

    async def show(self, students: list[str], even_if_held: bool) -> list[Card]:
        """These answers as they are now. They may no longer be one group."""
        cards: list[Card] = []
        left = set(students)
        for _ in range(_TRIES):
            scripts = [self.pile.scripts[s] for s in left if s in self.pile.scripts]
            await self.pile.read(scripts)
            groups = self.pile.groups(scripts if even_if_held else self._free(scripts))
            cards += await self._cards(groups)
            if not groups or not (left := left - self._members(cards)):
                break
            await catch_up(self.clerk, self.pile)
        return cards

    def _free(self, scripts: list[Script]) -> list[Script]:
        taken = self.pile.leases.of_others(self.sitting)
        return [script for script in scripts if script.student not in taken]

    def _members(self, cards: list[Card]) -> set[str]:
        handles = (m.handle for card in cards for each in card.spellings for m in each.members)
        return set(self.pile.students(handles))

    async def _cards(self, groups: list[list[list[Script]]]) -> list[Card]:
        if not groups:
            return []
        pile, sitting = self.pile, self.sitting
        scripts = {s.student: s for group in groups for spelling in group for s in spelling}
        pile.leases.keep(sitting, sitting.held | scripts.keys())  # before another page can ask
        states = await self.with_marks(lambda _, marks: marks.states(sorted(scripts)))
        made = await asyncio.to_thread(
            lambda: [make_card(pile, group, states, self.has_names) for group in groups]
        )
        cards = [card for card in made if card]
        members = self._members(cards)
        sitting.held -= scripts.keys() - members
        sitting.shown |= {student: scripts[student].revision for student in members}
        return cards


async def catch_up(clerk: Clerk, pile: Pile) -> None:
    def read(desk: Desk) -> tuple[int, list[Standing]] | None:
        if desk.changes == pile.changes:
            return None
        return desk.changes, [*desk.standings(pile.assignment).values()]

    if news := await clerk.do(read):
        pile.update(*news)
