"""The grades that went into a platform's sheet, so that a person's change to one is noticed."""

import msgspec

from polygrade.gradebook import tables
from polygrade.gradebook.book import Book, as_json


def exported_shares(book: Book, assignment: str, sheet: str) -> dict[str, tuple[float, ...]]:
    """Each student's, oldest first, as shares of the points. `sheet` is the new sheet's digest."""
    found = {}
    for row in book.rows(tables.exports, assignment=assignment):
        *earlier, last = msgspec.json.decode(row.shares)
        # A zero that we have since replaced is more likely a sanction than still our own.
        found[row.student] = (*(share for share in earlier if share or row.sheet == sheet), last)
    return found


def was_filled(book: Book, assignment: str, sheet: str) -> bool:
    return bool(book.rows(tables.exports, assignment=assignment, sheet=sheet))


def save_exports(
    book: Book, assignment: str, sheet: str, shares: dict[str, tuple[float, ...]]
) -> None:
    for student, written in shares.items():
        book.put(
            tables.exports,
            assignment=assignment,
            student=student,
            shares=as_json(written),
            sheet=sheet,
        )
