"""Write marks into the grade sheet that the instructor downloaded."""

import math
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

from polygrade.model.errors import PolygradeError
from polygrade.model.names import mentions, short_title, words
from polygrade.platforms.grid import Row, readings, unrecognised
from polygrade.platforms.layouts import Column, Layout, find_layout
from polygrade.platforms.matching import Directory
from polygrade.platforms.records import Filled, Total

_UNGRADED = re.compile(r"(?i)-*|(needs (grading|marking)|in progress|ready to post).*")


class NotInSheet(PolygradeError):
    """The sheet has no place for an assignment, though it may have for another."""


def fill_sheet(
    sheet: Path,
    totals: list[Total],
    assignment: str,
    column: str | None = None,
    content: bytes | None = None,
) -> Filled:
    """The sheet with only its grade cells changed, and a note for each total left out of it.

    `content` stands for the file once another column has been filled.
    """
    layout = _layout(sheet, content)
    target = _column(layout, assignment, column)
    placed, notes = _place(layout, totals)
    comma = _uses_decimal_comma(layout, target)
    changeable = layout.header.find("gradecanbechanged")
    values, exported, unscaled = {}, {}, False
    for row, total in placed:
        old = row.cell(target.index)
        if total.score is None:
            kept = f"still holds {old}" if old else "stays empty"
            notes.append(f"{total.who} waits for a person, so the cell {kept}.")
            continue
        if row.cell(changeable).casefold() == "no":
            notes.append(f"{total.who} has {_result(total)}, but the grade is locked in Moodle.")
            continue
        maximum = _maximum(layout, target, row)
        unscaled |= maximum is None
        points = _scaled(total, total.score, maximum)
        if layout.platform == "moodle" and maximum and not 0 <= points <= maximum:
            points = min(max(points, 0), maximum)
            notes.append(f"{total.who} has {_result(total)}; Moodle takes only {points:g}.")
        ours = _ours_since(
            old,
            (*total.exported, points / (maximum or total.max_score)),
            maximum or total.max_score,
        )
        if not ours:
            notes.append(
                f"{total.who} keeps {old!r} on line {row.line}, which polygrade did not write. "
                f"Empty that cell to have it filled with {_result(total)}."
            )
            continue
        if points and re.fullmatch("0+([.,]0*)?", old):
            notes.append(f"{total.who} had a 0, as polygrade once gave, and now gets {points:g}.")
        text = f"{points:z.5f}".rstrip("0").rstrip(".")
        values[row.line], exported[total.student] = text.replace(".", ",") if comma else text, ours
    if unscaled:
        notes.append(f"The sheet gives no maximum for {target.heading!r}, so marks are not scaled.")
    if target.in_doubt:
        notes.append(f"Check that {target.heading!r} holds points, not a percentage or a letter.")
    filled = layout.grid.with_cells(target.index, values)
    return Filled(filled, layout.platform, target.heading, notes, exported)


def _ours_since(cell: str, shares: tuple[float, ...], out_of: float) -> tuple[float, ...]:
    """Those of our grades that the platform may hold from now on. None if it holds a person's."""
    if not _UNGRADED.fullmatch(cell):
        *whole, decimals = re.split("[.,]", re.sub(r"['\s]", "", cell))
        try:
            held = float(f"{''.join(whole)}.{decimals}" if whole else decimals)
        except ValueError:
            return ()
        same = [at for at, share in enumerate(shares) if abs(share * out_of - held) < 0.0051]
        shares = shares[same[-1] :] if same else ()
    return tuple(reversed(dict.fromkeys(reversed(shares))))


def _layout(sheet: Path, content: bytes | None) -> Layout:
    grids = []
    for grid in readings(sheet, content):
        if layout := find_layout(grid):
            return layout
        grids.append(grid)
    raise unrecognised(
        grids,
        "is not a grade sheet that polygrade knows. Use Canvas's gradebook export, Moodle's "
        "grading worksheet, Blackboard's Grade Center download or Brightspace's grade export, "
        "with its id columns, headings and column order unchanged.",
    )


def _column(layout: Layout, assignment: str, asked: str | None) -> Column:
    name, columns = layout.grid.path.name, layout.columns
    if not columns:
        raise PolygradeError(
            f"{name} has no column for points. Create the assignment in "
            f"{layout.platform.title()}, then download the sheet again with its points."
        )
    wanted = asked or assignment
    # A Moodle worksheet belongs to one assignment and does not name it.
    found = columns if layout.platform == "moodle" and not asked else _called(wanted, columns)
    found = found or ([] if asked else _called(short_title(wanted), columns))
    if len(found) != 1:
        raise NotInSheet(
            f"{name} has {len(found) or 'no'} grade columns for {wanted!r}. Choose one with "
            f"--column: {', '.join(repr(column.heading) for column in found or columns)}."
        )
    if found[0].shown_as:
        raise NotInSheet(
            f"{name}: {found[0].heading!r} holds {found[0].shown_as!r}, not points. Make it a "
            f"score in {layout.platform.title()}, then download the sheet again."
        )
    return found[0]


def _called(wanted: str, columns: list[Column]) -> list[Column]:
    """The best matches."""
    return (
        [column for column in columns if column.heading == wanted]
        or [column for column in columns if words(column.heading) == words(wanted)]
        or [column for column in columns if words(column.title) == words(wanted)]
        or [column for column in columns if mentions(column.title, wanted)]
    )


def _place(layout: Layout, totals: list[Total]) -> tuple[list[tuple[Row, Total]], list[str]]:
    """Each mark with the row that is surely its own, and a note for each of the others."""
    people = [person for _, person in layout.students]
    directory = Directory(people)
    by_name = layout.platform == "brightspace"
    claims: dict[int, list[Total]] = defaultdict(list)
    notes, strangers = [], 0
    for total in totals:
        found = directory.by_name(total) if by_name else directory.by_id(total)
        if len(found) == 1:
            claims[min(found)].append(total)
        elif found:
            lines = [str(layout.students[at][0].line) for at in sorted(islice(found, 10))]
            notes.append(
                f"{total.who} fits lines {' and '.join(lines)} alike. "
                f"Type the mark ({_result(total)}) into the right one."
            )
        else:
            strangers += 1
            notes.append(f"{total.who} has no row in the sheet; the mark is {_result(total)}.")
    if totals and strangers == len(totals):
        needs = ", with Last Name and First Name" if by_name else ""
        raise NotInSheet(
            f"{layout.grid.path.name} has none of the graded students, such as {totals[0].who}. "
            f"Download the sheet from the same course and assignment as the submissions{needs}."
        )
    placed = []
    for at, claimants in claims.items():
        row = layout.students[at][0]
        if len(claimants) == 1:
            placed.append((row, claimants[0]))
        else:
            rivals = " and ".join(f"{total.who} with {_result(total)}" for total in claimants)
            notes.append(f"Line {row.line} fits {rivals} alike. Type the right mark into it.")
    return placed, notes


def _result(total: Total) -> str:
    return "not ready" if total.score is None else f"{total.score:g} of {total.max_score:g}"


def _scaled(total: Total, score: float, maximum: float | None) -> float:
    if not math.isfinite(score) or not 0 < total.max_score < math.inf:
        raise PolygradeError(f"{total.who} has {_result(total)}, which cannot be scaled.")
    if maximum is not None and score == total.max_score:
        return maximum
    return round(score if maximum is None else score / total.max_score * maximum, 2)


def _maximum(layout: Layout, column: Column, row: Row) -> float | None:
    written = column.maximum(row)
    if not written and layout.platform != "moodle":
        return None
    digits = re.sub(r"['\s]", "", written)
    # Three digits after a lone point or comma may be decimals or thousands.
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|\d{4,}))?", digits)
    maximum = float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}") if match else 0.0
    if not 0 < maximum < math.inf:
        raise PolygradeError(
            f"{layout.grid.path.name}: the mark for line {row.line} cannot be scaled, since the "
            f"maximum of {column.heading!r} is {written!r}. Make it a plain number above zero, "
            "such as 1000 or 12.5."
        )
    return maximum


def _uses_decimal_comma(layout: Layout, column: Column) -> bool:
    """Follows the grade column and its maximum, then any other grades, then the separator."""
    rows = [row for row, _ in layout.students]
    for each in (column, *layout.columns):
        for cell in [row.cell(each.index) for row in rows] + list(map(each.maximum, rows[:1])):
            if match := re.search(r"\d([.,])(\d{1,2}|\d{4,})$", cell):
                return match[1] == ","
    return layout.grid.separator == ";"
