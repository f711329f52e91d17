"""How each platform names the entries at the top of its download."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from polygrade.model.errors import PolygradeError


@dataclass(frozen=True)
class Entry:
    """What the name of a file or folder says about it."""

    student: str
    name: str
    file: str  # the student's own name for it; empty for a folder that the platform made
    attempt: str = ""  # the same for all entries of one attempt
    time: datetime | None = None
    late: bool = False
    serial: int = 0
    title: str | None = None
    is_receipt: bool = False
    origin: dict[str, str] = field(default_factory=dict)


Listing = Mapping[str, Path]

_CANVAS = (
    r"(?:(?:(?P<anon_late>LATE|late)_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^ .]*?)_(?:(?P<late>LATE|late)_)?(?P<user>[1-9][0-9]{%d,}))"
    r"_(?:(?P<attachment>[1-9][0-9]*)_(?P<file>.+)|(?P<typed>text\.html|link\.html))"
)
_YEAR_OR_DATE = re.compile(r"20[1-4]\d([01]\d[0-3]\d)?")
# The team of those who are in no group has no number.
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z]+(_|$)")
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<stem>(?P<user>[0-9]+)-(?P<folder>[0-9]+) - (?P<name>.+?)"
    r" - (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*\s\d\d?[:_.h]?\d\d(?:(?! - )\D)*))"
    r"(?: - (?P<file>.+))?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def canvas(listing: Listing) -> dict[str, Entry]:
    # In `team_7_41001_900001_x`, 7 is part of the name, unless the class has ids that short.
    files = [top for top, path in listing.items() if not path.is_dir()]
    return max((_canvas(files, re.compile(_CANVAS % more)) for more in (2, 0)), key=len)


def _canvas(files: list[str], pattern: re.Pattern[str]) -> dict[str, Entry]:
    entries, attachments = {}, []
    for top in files:
        match = pattern.fullmatch(top)
        if not match or (name := match["name"] or "") != name.lower():
            continue
        entries[top] = Entry(
            student=match["anon"] or match["user"],
            name=name,
            file=match["file"] or match["typed"],
            late=bool(match["late"] or match["anon_late"]),
            serial=int((match["attachment"] or "0")[:18]),
            origin={"upload": top} if match["attachment"] else {},
        )
        attachments.append(match["attachment"] or top)
    return {} if _numbered_by_people(list(entries.values()), attachments) else entries


def _numbered_by_people(entries: list[Entry], attachments: list[str]) -> bool:
    """People also put two numbers in a file's name: dates, and course and exercise numbers.

    Canvas gives every student and every upload a number of its own.
    """
    students = {entry.student for entry in entries}
    names = {entry.name for entry in entries}
    notebooks = sum(entry.file.endswith(".ipynb") for entry in entries)
    return (
        len({(entry.student, entry.name) for entry in entries}) > len(students)
        or 4 * (len(attachments) - len(set(attachments))) >= len(students)
        or all(len(attachment) < 3 for attachment in attachments)
        or all(map(_YEAR_OR_DATE.fullmatch, students))
        or (len(names) == 1 and notebooks > len(students) and max(map(len, students)) < 5)
    )


def moodle(listing: Listing) -> dict[str, Entry]:
    entries = {}
    for top, path in listing.items():
        if match := _MOODLE.match(top):
            is_folder = path.is_dir()
            entries[top] = Entry(
                student=match["id"] or _folder_safe(match["name"].replace(" ", "-")),
                name=match["name"],
                file="" if is_folder else top[match.end() :] or top,
                origin=moodle_origin(match["name"], match["id"]) if match["id"] else {},
            )
    return entries


def moodle_origin(name: str, participant: str) -> dict[str, str]:
    """Moodle imports feedback by the number after the first `_`, and only with the last `_`."""
    plain = re.sub(r"[_/\\]", " ", name) or "Participant"
    return {"prefix": f"{plain}_{participant}_assignsubmission_file_/"}


def blackboard(listing: Listing) -> dict[str, Entry]:
    matches = {
        top: match
        for top, path in listing.items()
        if (match := _BLACKBOARD.fullmatch(top)) and not path.is_dir()
    }
    # Titles and usernames both hold underscores. Receipts show where one ends.
    names, titles = {}, set()
    for top, match in matches.items():
        if not match["file"] and (signed := _signature(listing[top])):
            name, username = signed
            if match["owner"].endswith(f"_{username}"):
                names[username] = name
                titles.add(match["owner"].removesuffix(f"_{username}"))
    if len(titles) > 1:
        raise PolygradeError(
            f"The download mixes the assignments {' and '.join(sorted(titles))}. "
            "Grade each download on its own."
        )
    if not titles:
        # Other languages translate "attempt", but then only a receipt is proof of Blackboard.
        matches = {top: match for top, match in matches.items() if "_attempt_" in top}
    shared = os.path.commonprefix([match["owner"] for match in matches.values()])
    title = titles.pop() if titles else shared.rpartition("_")[0]
    entries = {}
    for top, match in matches.items():
        if match["owner"].startswith(f"{title}_"):
            username = match["owner"].removeprefix(f"{title}_")
            entries[top] = Entry(
                student=_folder_safe(username),
                name=names.get(username, ""),
                file=match["file"] or "receipt.txt",
                attempt=match["time"],
                time=_time(*map(int, match["time"].split("-"))),
                title=title,
                is_receipt=not match["file"],
            )
    return entries


def _signature(receipt: Path) -> tuple[str, str] | None:
    """The name and username of a first line such as `Name: Synthetic Student A (student-01)`."""
    with receipt.open(encoding="utf-8", errors="replace") as file:
        match = re.fullmatch(r"[^:]*: *(.*?) *\(([^()]+)\)", file.readline(500).strip())
    return (match[1], match[2]) if match else None


def _folder_safe(username: str) -> str:
    """Percent-escapes keep different usernames different."""
    return re.sub(
        r"^[.-]|[^\w.@+'-]",
        lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()),
        username or " ",
    )


def brightspace(listing: Listing) -> dict[str, Entry]:
    matches = {top: match for top in listing if (match := _BRIGHTSPACE.fullmatch(top))}
    entries = {
        top: Entry(
            student=match["user"],
            name=match["name"],
            file="" if listing[top].is_dir() else match["file"] or top,
            attempt=match["time"],
            time=_brightspace_time(match["time"]),
            origin={"prefix": match["stem"] + (" - " if match["file"] else "/")},
        )
        for top, match in matches.items()
    }
    # The vendor does not document the two numbers. If the first is shared by different people,
    # it takes both to tell students apart.
    named = {(entry.student, entry.name) for entry in entries.values()}
    if len(dict(named)) < len(named):
        for top, match in matches.items():
            entries[top] = replace(entries[top], student=f"{match['user']}-{match['folder']}")
    return entries


def _brightspace_time(text: str) -> datetime | None:
    """Reads `Sep 20, 2024 1035 PM`, `20 September 2024 2235` and `2024-09-20 2235`."""
    match = re.fullmatch(r"(.*\d),?\s+(\d{1,2})[:_.h]?(\d\d)\s*(?:([ap])\.?m\.?)?", text.lower())
    if not match:
        return None
    date, hour, minute, half = match[1], int(match[2]), int(match[3]), match[4]
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    month = re.search("|".join(rf"\b{month}" for month in _MONTHS), date)
    if month and len(numbers) == 2:
        return _time(max(numbers), _MONTHS.index(month[0]) + 1, min(numbers), hour, minute)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", date):
        return _time(*numbers, hour, minute)
    return None


def _time(*fields: int) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime(*fields)  # type: ignore[arg-type]
    return None


# Canvas is last because its names are the least distinctive.
READERS: dict[str, Callable[[Listing], dict[str, Entry]]] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}
