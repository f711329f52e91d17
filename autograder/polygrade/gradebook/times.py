"""Read times as people type them and as nbgrader stamps them. All are returned in UTC."""

import functools
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from polygrade.model.errors import PolygradeError

_STAMP = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+)(?: (?![AaPp][Mm]$)([A-Za-z]\S*))?")


def to_utc(moment: datetime, zone: str) -> datetime:
    """An empty zone is this machine's."""
    if moment.tzinfo is None and zone:
        moment = moment.replace(tzinfo=ZoneInfo(zone))
    return moment.astimezone(UTC).replace(tzinfo=None)


def known_timezone(name: str) -> str:
    for zone in available_timezones():
        if zone.casefold() == name.strip().casefold():
            return zone
    raise PolygradeError(f"{name!r} is not a time zone. Give one such as Europe/Paris or UTC.")


def parse_moment(text: str, zone: str) -> datetime:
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
    return to_utc(readings.pop(), zone)


def _refuse_abbreviations(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} names several zones, so use --timezone")
    return offset


def read_timestamp(folder: Path, zones: Iterable[str] = ()) -> datetime | None:
    """Raises ValueError if there is a timestamp.txt that cannot be read."""
    path = folder / "timestamp.txt"
    if path.is_symlink() or not path.is_file():
        return None
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(200).strip()
    return parse_stamp(text, zones) if text else None


def parse_stamp(text: str, zones: Iterable[str] = ()) -> datetime:
    """An abbreviation is that of the first of `zones` to use it, or must have only one meaning."""
    if ":" not in text:
        raise ValueError(f"{text!r} is not a date and time. Write 2027-03-01 17:00.")
    try:
        if not (stamp := _STAMP.fullmatch(text)):
            return parse_moment(text, "UTC")
        moment = datetime.fromisoformat(stamp[1])
        return moment - _offset(moment, stamp[2] or "UTC", zones)
    except (OverflowError, TypeError, PolygradeError) as error:
        raise ValueError(error) from error


def _offset(moment: datetime, name: str, zones: Iterable[str]) -> timedelta:
    if name.upper() in ("UTC", "GMT", "Z"):
        return timedelta(0)
    if "/" in name:
        return moment.replace(tzinfo=ZoneInfo(known_timezone(name))).utcoffset() or timedelta(0)
    for zone in zones:
        if offsets := _offsets(name.upper(), [tz.gettz(zone)], [moment]):
            return offsets.pop()
    if len(offsets := _offsets_anywhere(name.upper(), moment.date().replace(day=1))) == 1:
        return min(offsets)
    meanings = "names several time zones" if offsets else "is not a time zone"
    raise ValueError(f"{name} {meanings}. Set c.Exchange.timezone to the one that is meant.")


def _offsets(name: str, zones: Iterable[tzinfo | None], moments: list[datetime]) -> set[timedelta]:
    local = (
        m.replace(tzinfo=zone, fold=fold) for zone in zones for m in moments for fold in (0, 1)
    )
    return {each.utcoffset() or timedelta(0) for each in local if each.tzname() == name}


@functools.cache
def _offsets_anywhere(name: str, month: date) -> set[timedelta]:
    year_round = [datetime.combine(month, time()) + timedelta(days) for days in (0, 182)]
    return _offsets(name, map(ZoneInfo, available_timezones()), year_round)
