"""Where each platform's grade sheet keeps its students, grades and maximums."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, takewhile

from polygrade.model.names import squashed
from polygrade.platforms.grid import TITLE_ROWS, Grid, Row
from polygrade.platforms.people import Header
from polygrade.platforms.records import Enrolled

NUMBER = re.compile(r"-?\d[\d.,'\s]*")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str
    maximum: Callable[[Row], str]  # as written; empty if the sheet gives none
    shown_as: str = ""  # set if the column does not hold points
    in_doubt: bool = False  # it may not: its heading names a kind that we do not know


@dataclass(frozen=True)
class Layout:
    platform: str
    grid: Grid
    header: Header
    students: list[tuple[Row, Enrolled]]
    columns: list[Column]


def find_layout(grid: Grid) -> Layout | None:
    for at, row in enumerate(grid.rows[:TITLE_ROWS]):
        if len(row.cells) < 2:
            continue
        header, body = Header(row), grid.rows[at + 1 :]
        for recognise in (_brightspace, _blackboard, _canvas, _moodle):
            if layout := recognise(grid, header, body):
                grid.require_whole()
                return layout
    return None


def _always(text: str | None) -> Callable[[Row], str]:
    return lambda row: (text or "").strip()


def _canvas(grid: Grid, header: Header, body: list[Row]) -> Layout | None:
    key = header.find("id")
    if key is None or header.find("student", "lastname") is None:
        return None
    # Known by its place as well as its label, which is translated.
    labelled = (row for row in body if squashed(row.cell(0)) == "pointspossible")
    above = takewhile(lambda row: not row.cell(key), body)
    numeric = (row for row in above if any(map(NUMBER.fullmatch, row.cells)))
    points = next(chain(numeric, labelled), None)
    columns = []
    for index, heading in enumerate(header.row.cells):
        match = re.fullmatch(r"(.*)\(\d+\)", heading, re.DOTALL)
        maximum = points.cell(index) if points else ""
        if match or NUMBER.fullmatch(maximum):
            columns.append(Column(index, heading, match[1] if match else heading, _always(maximum)))
    if not columns and header.find("sisuserid", "sisloginid") is None:
        return None
    return Layout(
        "canvas", grid, header, header.people([row for row in body if row.cell(key)], key), columns
    )


def _blackboard(grid: Grid, header: Header, body: list[Row]) -> Layout | None:
    columns = []
    for index, heading in enumerate(header.row.cells):
        label, bar, number = heading.rpartition("|")
        if not bar or not number.strip().isdigit():
            continue
        title, _, details = label.rpartition("[") if "[" in label else (label, "", "")
        maximum = NUMBER.search(details)
        shown_as = re.search(r"(?i)percentage|letter|text|complete|up to", details)
        columns.append(
            Column(
                index,
                heading,
                title,
                _always(maximum[0] if maximum else ""),
                details.rstrip("] ") if shown_as else "",
                in_doubt=not re.search(r"(?i)(score|\d|^)\W*$", details),
            )
        )
    if not columns:
        return None
    if header.find("username") is None:
        if columns[0].index < 3:
            return None
        header = header.translated({0: "lastname", 1: "firstname", 2: "username"})
    return Layout("blackboard", grid, header, header.people(body, header.find("username")), columns)


def _brightspace(grid: Grid, header: Header, body: list[Row]) -> Layout | None:
    key = header.find("orgdefinedid", "username")
    if key is None:
        return None
    columns = []
    for index, heading in enumerate(header.row.cells):
        match = re.fullmatch(r"(?is)(.+)[ _]points[ _]grade\s*(<.*>)?", heading)
        if match:
            maximum = re.search(r"(?i)max[ _]?points:\s*(\d[\d.,]*)", match[2] or "")
            columns.append(Column(index, heading, match[1], _always(maximum and maximum[1])))
    if not columns and header.find("endoflineindicator") is None:
        return None
    return Layout("brightspace", grid, header, header.people(body, key), columns)


def _moodle(grid: Grid, header: Header, body: list[Row]) -> Layout | None:
    key, grade, maximum = map(header.find, ("identifier", "grade", "maximumgrade"))
    if key is not None and grade is not None and (maximum or header.find("scale")):
        grades = [grade]
    else:
        # Every heading is translated, so the columns are known by their order and contents.
        key = next(index for index, heading in enumerate(header.row.cells) if heading)
        if _participant(header.row.cell(key)) or not any(
            _participant(row.cell(key)) for row in body[:2]
        ):
            return None
        grades = _before_a_maximum(header, [row for row in body if _participant(row.cell(key))])
        if not grades:
            return None
        maximum = None
        # An anonymous worksheet has no names, and so no addresses either.
        has_names = any("@" in cell for row in body for cell in row.cells[: grades[0]])
        has_names |= len({row.cell(key + 1) for row in body}) > len(body) / 2
        header = header.translated(
            {key: "identifier"} | ({key + 1: "fullname"} if has_names else {})
        )

    def column(index: int) -> Column:
        heading, limit = header.row.cells[index], maximum or index + 1
        shown_as = "a scale" if header.find("scale") else ""
        return Column(index, heading, heading, lambda row: row.cell(limit), shown_as)

    students = []
    for row, person in header.people(body, key):
        if number := _participant(row.cell(key)):
            addresses = (cell for cell in row.cells if re.fullmatch(r"[^\s@]+@[^\s@]+", cell))
            ids = tuple(dict.fromkeys((number, *person.ids[1:], *addresses)))
            students.append((row, Enrolled(ids, person.name)))
    return Layout("moodle", grid, header, students, [column(index) for index in grades])


def _participant(cell: str) -> str | None:
    match = re.fullmatch(r"[^\d,;\t|]+([0-9]+)", cell)
    return match[1] if match else None


def _before_a_maximum(header: Header, body: list[Row]) -> list[int]:
    """Columns that in most rows hold a grade or nothing, then one number, then a yes or no."""

    def fits(index: int) -> bool:
        maximums = Counter(
            row.cell(index + 1)
            for row in body
            if (not row.cell(index) or NUMBER.fullmatch(row.cell(index)))
            and NUMBER.fullmatch(row.cell(index + 1))
            and re.fullmatch(r"\D+", row.cell(index + 2))
        )
        return 2 * max(maximums.values(), default=0) > len(body)

    headings = header.row.cells
    return [index for index in range(2, len(headings) - 2) if headings[index] and fits(index)]
