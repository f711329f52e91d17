"""What one student may see of their attempts and their marks."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, gradebook_id, now
from polygrade.gradebook.rules import Window
from polygrade.model.marks import Scorecard
from polygrade.model.rules import Shows
from polygrade.model.standing import Standing
from polygrade.reports.first_look import first_look
from polygrade.web.site.accounts import Account
from polygrade.web.site.receipts import Receipt
from polygrade.web.site.releases import marks_of
from polygrade.web.site.state import CourseSite


@dataclass(frozen=True)
class Try:
    number: int
    receipt: Receipt
    time: str
    is_late: bool
    look: Standing | None  # once it is graded
    notebooks: Path  # the graded ones


def shown_to(window: Window, used: int) -> Shows:
    """A mark gives nothing away to a student who can hand in no more."""
    rules = window.rules
    is_over = rules.shows is Shows.AT_ONCE and window.is_spent(used)
    return Shows.EVERYTHING if is_over or window.is_released(now()) else rules.shows


async def tries(
    site: CourseSite, name: str, account: Account, window: Window, only: str = ""
) -> list[Try]:
    """Oldest first. `only` is the code of a receipt."""
    receipts, assignment = site.receipts.of(name, window.team), site.library.latest.assignment(name)
    regraded = await site.clerk.read(lambda book: _scorecards(book, name, window.team))
    shows, found = shown_to(window, len(receipts)), []
    for number, receipt in enumerate(receipts, 1):
        if only not in ("", receipt.code):
            continue
        time, look = window.policy.show(receipt.at), None
        if assignment and receipt.reach is not None:
            scorecard = regraded.get(receipt.work) or site.shelf.scorecard(receipt.code)
            attempt = replace(receipt.attempt, student=account.student, name=account.name)
            look = first_look(assignment, attempt, scorecard, shows, time)
        notebooks = site.shelf.graded(receipt.code)
        found.append(Try(number, receipt, time, window.is_late(receipt.at), look, notebooks))
    return found


def _scorecards(book: Book, name: str, team: tuple[str, ...]) -> dict[str, Scorecard]:
    """By work. The command line may have graded the attempt that counts with better checks."""
    ids = [*map(gradebook_id, team)]
    rows = book.rows_among(tables.scorecards, assignment=[name], student=ids)
    return {row.work: msgspec.json.decode(row.scorecard, type=Scorecard) for row in rows}


async def final_marks(
    site: CourseSite, name: str, account: Account, window: Window
) -> Standing | None:
    if not window.is_released(now()):
        return None
    return await site.clerk.do(lambda desk: marks_of(partial(desk.standing, name), account, window))
