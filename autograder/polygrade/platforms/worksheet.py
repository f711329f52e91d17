"""What Moodle's grading worksheet says of each participant, and its download does not."""

import contextlib
import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dateutil import parser

from polygrade.model.attempt import Member
from polygrade.model.names import squashed
from polygrade.platforms.entries import moodle_origin
from polygrade.platforms.grid import Row, readings
from polygrade.platforms.layouts import Layout, find_layout

_DRAFT = re.compile(r"(?i)^(draft|borrador|bozza|brouillon|concept|entwurf|rascunho|utkast)")
_EXTENSION = re.compile(r"Extension granted until: (.*?\d:\d\d(?: [AP]M)?)")
_DATE = re.compile(r"(?=.*\d{4})(?=.*[^\W\d]{3}|\d{4}-).*\d:\d\d")
_DAY_FIRST = re.compile(
    r"(?P<day>\d\d?)\.? (?:de )?(?P<month>[^\W\d]+) (?:de )?(?P<year>\d{4})\D+"
    r"(?P<time>\d\d?:\d\d(?: [AP]M)?)",
    re.IGNORECASE,
)
_LANGUAGES = "ca cs da de el es fi fr hr id it nb nl pl pt ro ru sv tr uk"
_STATUS_OR_GROUP = 2  # the columns before the grade, in a worksheet for teams


@dataclass(frozen=True)
class Participant:
    id: str
    name: str
    group: str
    handed_in: datetime | None  # on Moodle's clock
    late: bool
    draft: bool
    extended_to: datetime | None

    @property
    def member(self) -> Member:
        return Member(self.id, self.name, self.group, (), moodle_origin(self.name, self.id), True)


def read_worksheet(path: Path) -> list[Participant]:
    """Nobody, if the file is another kind of sheet or roster."""
    layout = next(filter(None, map(find_layout, readings(path))), None)
    if not layout or layout.platform != "moodle":
        return []
    status, group = _status_and_group(layout)
    handed_in = layout.header.find("lastmodifiedsubmission") or _first_date(layout)

    def participant(row: Row, number: str, name: str) -> Participant:
        said = row.cell(status)
        extension = _EXTENSION.search(said)
        return Participant(
            number, name, row.cell(group), _moment(row.cell(handed_in)),
            bool(re.search(r"\blate\b", said)), bool(_DRAFT.match(said)),
            _moment(extension[1]) if extension else None,
        )  # fmt: skip

    return [participant(row, one.ids[0], one.name) for row, one in layout.students]


def _status_and_group(layout: Layout) -> tuple[int | None, int | None]:
    header, grade = layout.header, layout.columns[0].index
    if header.find("maximumgrade", "scale") is not None:
        return header.find("status"), header.find("group")
    # In another language they are known by their order, after the columns that say who.
    is_group = re.match("gru|gro|ομαδ|груп|グルー|小组|群組", squashed(header.row.cell(grade - 1)))
    return (grade - _STATUS_OR_GROUP, grade - 1) if is_group else (grade - 1, None)


def _first_date(layout: Layout) -> int | None:
    after = range(layout.columns[0].index + 2, len(layout.header.keys))
    dated = (at for at in after for row, _ in layout.students if _DATE.match(row.cell(at)))
    return next(dated, None)


def _moment(text: str) -> datetime | None:
    """Only with the month in words, or the year first, since 01/02 has two meanings."""
    with contextlib.suppress(ValueError, OverflowError):
        if _DATE.match(text):
            moment: datetime = parser.parse(_in_english(text), ignoretz=True)
            return moment
    return None


def _in_english(text: str) -> str:
    found = _DAY_FIRST.search(text)
    if not found or parser.parserinfo().month(found["month"]):
        return found.expand(r"\1 \2 \3 \4") if found else text
    [month] = _months().get(found["month"].casefold(), set())  # ValueError unless it means one
    return f"{found['year']}-{month}-{found['day']} {found['time']}"


@functools.cache
def _months() -> dict[str, set[int]]:
    from babel.dates import get_month_names

    months = defaultdict(set)
    for language, context in itertools.product(_LANGUAGES.split(), ("format", "stand-alone")):
        for number, name in get_month_names("wide", context, language).items():  # type: ignore[arg-type]
            months[name.casefold().split()[-1]].add(number)
    return months
