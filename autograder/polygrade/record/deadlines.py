"""Due dates, extensions and the late penalty. The gradebook keeps every time in UTC."""

import logging
import math
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser
from nbgrader.utils import parse_utc
from traitlets import import_item

from polygrade.errors import PolygradeError
from polygrade.files import write_atomically
from polygrade.record import tables
from polygrade.record.gradebook import Book, gradebook_id
from polygrade.record.receipts import Receipt, load_receipts

_DAY = 86_400
# nbgrader reads only this form right: to it, the offset +0100 is 100 seconds.
_NBGRADERS_FORM = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+( (?![AaPp][Mm]$)[A-Za-z]\S*)?")


@dataclass(frozen=True)
class Policy:
    timezone: str = ""  # empty for this machine's
    percent_per_day: float | None = None  # None leaves it to nbgrader's late plugin
    grace_minutes: float = 0

    def to_utc(self, moment: datetime) -> datetime:
        if moment.tzinfo is None and self.timezone:
            moment = moment.replace(tzinfo=ZoneInfo(self.timezone))
        return moment.astimezone(UTC).replace(tzinfo=None)

    def show(self, utc: datetime) -> str:
        zone = ZoneInfo(self.timezone) if self.timezone else None
        return f"{utc.replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M %Z}"


def load_policy(book: Book, assignment: str) -> Policy:
    """An assignment with no policy of its own is still in the course's time zone."""
    rows = book.rows(tables.policies)
    for row in rows:
        if row.assignment == assignment:
            return Policy(row.timezone, row.percent_per_day, row.grace_minutes)
    return Policy(next((row.timezone for row in rows if row.timezone), ""))


def known_timezone(name: str) -> str:
    for zone in available_timezones():
        if zone.casefold() == name.strip().casefold():
            return zone
    raise PolygradeError(f"{name!r} is not a time zone. Give one such as Europe/Paris or UTC.")


def parse_moment(text: str, policy: Policy) -> datetime:
    """A date or time as typed, in UTC. A day or a minute lasts until its end."""
    readings = set()
    try:
        year_first = text.strip()[:4].isdigit()
        for year, day_first in ((2000, False), (2004, not year_first)):
            blank = datetime(year, 1 + year % 8, 1 + year % 8, 23, 59, 59)
            moment = parser.parse(
                text, default=blank, dayfirst=day_first, tzinfos=_refuse_abbreviations
            )
            if re.search(r"(?<![:\d])\d+ *[ap]m", text, re.IGNORECASE):  # "5pm" has no minutes
                moment = moment.replace(minute=0)
            readings.add(moment)
    except (ValueError, OverflowError) as error:
        raise PolygradeError(f"{text!r} is not a date: {error}. Write 2027-03-01 17:00.") from None
    if len(readings) > 1:
        raise PolygradeError(f"{text!r} is incomplete or ambiguous. Write 2027-03-01 17:00.")
    return policy.to_utc(readings.pop())


def _refuse_abbreviations(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} names several zones, so use --timezone")
    return offset


def set_deadline(book: Book, assignment: str, due: datetime | None, policy: Policy) -> None:
    book.stock.find_assignment(assignment).duedate = due
    book.put(tables.policies, assignment=assignment, **vars(policy))
    # A platform's times have no zone, so they follow the one that was just set.
    for receipt in load_receipts(book, assignment).values():
        stamp(book.course.submitted / receipt.student / assignment, receipt, policy)


def stamp(folder: Path, receipt: Receipt, policy: Policy) -> None:
    if receipt.local_time and folder.is_dir():
        utc = policy.to_utc(receipt.local_time)
        write_atomically(folder / "timestamp.txt", f"{utc:%Y-%m-%d %H:%M:%S.%f} UTC".encode())


def read_timestamp(folder: Path) -> datetime | None:
    """Raises ValueError if there is one that cannot be read."""
    path = folder / "timestamp.txt"
    if path.is_symlink() or not path.is_file():
        return None
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(200).strip()
    if not text:
        return None
    if ":" not in text:
        raise ValueError(f"{text!r} is not a date and time. Write 2027-03-01 17:00.")
    try:
        is_nbgraders = _NBGRADERS_FORM.fullmatch(text)
        return parse_utc(text) if is_nbgraders else parse_moment(text, Policy("UTC"))
    except (OverflowError, TypeError, PolygradeError) as error:
        raise ValueError(error) from error


def grant_extension(
    book: Book, assignment: str, student: str, days: float | None, until: datetime | None
) -> None:
    """It is kept apart from the submission, which may not exist yet."""
    book.put(
        tables.extensions,
        assignment=assignment,
        student=gradebook_id(student),
        days=days,
        until=until,
    )


def extension_of(granted: Any, due: datetime | None) -> timedelta | None:
    if due is None:
        return None
    extension: timedelta = granted.until - due if granted.until else timedelta(days=granted.days)
    return max(extension, timedelta(0))


def late_penalty(
    book: Book, policy: Policy, student: str, score: float, seconds_late: float
) -> float:
    """The points that a notebook with this score loses."""
    if seconds_late <= policy.grace_minutes * 60:
        return 0.0
    if policy.percent_per_day is None:
        penalty = _stock_plugin(book).late_submission_penalty(student, score, seconds_late) or 0
    else:
        penalty = score * math.ceil(seconds_late / _DAY) * policy.percent_per_day / 100
    return round(max(min(float(penalty), score), 0.0), 6)


def _stock_plugin(book: Book) -> Any:
    config = book.course.config
    plugin = config.AssignLatePenalties.get("plugin_class", "nbgrader.plugins.LateSubmissionPlugin")
    sys.path.append(str(book.course.root))  # where nbgrader's guide puts a plugin's module
    try:
        kind = import_item(plugin) if isinstance(plugin, str) else plugin
    finally:
        sys.path.pop()
    return kind(config=config, log=logging.Logger("quiet", logging.CRITICAL))
