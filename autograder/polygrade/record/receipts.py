"""How each imported submission arrived: what its platform needs to take the results back."""

from datetime import datetime

import msgspec

from polygrade.record import tables
from polygrade.record.gradebook import Book, gradebook_id


class Receipt(msgspec.Struct, frozen=True):
    student: str
    platform: str = "folder"
    name: str = ""
    local_time: datetime | None = None  # on the platform's clock
    late: bool = False
    origin: dict[str, str] = {}
    digest: str = ""


def load_receipts(book: Book, assignment: str) -> dict[str, Receipt]:
    """By gradebook id."""
    rows = book.rows(tables.receipts, assignment=assignment)
    return {row.student: msgspec.json.decode(row.receipt, type=Receipt) for row in rows}


def save_receipt(book: Book, assignment: str, receipt: Receipt) -> None:
    student, text = gradebook_id(receipt.student), msgspec.json.encode(receipt).decode()
    book.put(tables.receipts, assignment=assignment, student=student, receipt=text)
    if receipt.name and not book.rows(tables.students, id=student):
        first, _, last = receipt.name.replace(",", "").rpartition(" ")
        names = {"first_name": gradebook_id(first), "last_name": gradebook_id(last)}
        book.add(tables.students, [{"id": student, "lms_user_id": student, **names}])
