"""Copy deliveries into submitted/. What they replace is set aside, never deleted."""

import contextlib
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from polygrade import files
from polygrade.intake.deliveries import Delivery
from polygrade.platforms.records import Skipped
from polygrade.record import deadlines
from polygrade.record.gradebook import Book, gradebook_id
from polygrade.record.receipts import load_receipts, save_receipt


def store(book: Book, assignment: str, deliveries: list[Delivery]) -> list[Skipped]:
    course, skipped = book.course, []
    receipts, policy = load_receipts(book, assignment), deadlines.load_policy(book, assignment)
    for delivery in deliveries:
        student = delivery.receipt.student
        folder, label = course.submitted / student / assignment, f"{student}/{assignment}"
        digest = files.digest(delivery.files, delivery.receipt.local_time)
        last = receipts.get(gradebook_id(student))
        if last and last.digest == digest and folder.is_dir():
            continue  # and so a repair that the instructor made in submitted/ stays
        receipt = replace(delivery.receipt, digest=digest)
        incoming = course.state / "incoming"
        shutil.rmtree(incoming, ignore_errors=True)
        incoming.mkdir()
        files.copy_files(delivery.files, incoming)
        deadlines.stamp(incoming, receipt, policy)
        if folder.exists() and _contents(folder) != _contents(incoming):
            old, new = _time(folder), _time(incoming)
            if old and new and new < old:
                skipped.append(Skipped(label, "superseded", "a later attempt was graded before"))
                continue
            shelf = course.state / "superseded" / assignment / student
            shelf.mkdir(parents=True, exist_ok=True)
            kept = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=shelf))
            shutil.move(folder, kept)
            skipped.append(Skipped(label, "superseded", f"the earlier attempt is now in {kept}"))
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(incoming, folder)
        save_receipt(book, assignment, receipt)
    book.commit()
    return skipped


def _contents(folder: Path) -> str:
    return files.digest(files.regular_files(folder))


def _time(folder: Path) -> datetime | None:
    with contextlib.suppress(ValueError):
        return deadlines.read_timestamp(folder)
    return None
