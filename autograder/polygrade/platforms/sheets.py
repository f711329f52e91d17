"""Write marks into the grade sheet that the instructor downloaded."""

import math
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

from polygrade.errors import PolygradeError
from polygrade.platforms.grid import Row, readings, unrecognised
from polygrade.platforms.layouts import NUMBER, Column, Layout, find_layout
from polygrade.platforms.matching import Directory, words
from polygrade.platforms.records import Filled, Mark

__all__ = ["Filled", "fill_sheet"]

_UNGRADED = re.compile(r"(?i)-*|(needs (grading|marking)|in progress|ready to post).*")


def fill_sheet(
    sheet: Path, marks: list[Mark], assignment: str, column: str | None = None
) -> Filled:
    """The sheet with only its grade cells changed, and a note for each mark left out of it."""
    layout = _layout(sheet)
    target = _column(layout, assignment, column)
    placed, notes = _place(layout, marks)
    comma = _uses_decimal_comma(layout, target)
    values, unscaled = {}, False
    for row, mark in placed:
        old = row.cell(target.index)
        if mark.score is None:
            kept = f"still holds {old}" if old else "stays empty"
            notes.append(f"{_who(mark)} waits for a person, so the cell {kept}.")
        elif not (NUMBER.fullmatch(old) or _UNGRADED.fullmatch(old)):
            notes.append(
                f"{_who(mark)} keeps {old!r} on line {row.line}. "
                f"Empty that cell to have it filled with {_result(mark)}."
            )
        else:
            maximum = _maximum(layout, target, row)
            unscaled |= maximum is None
            points = _scaled(mark, mark.score, maximum)
            if layout.platform == "moodle" and maximum and not 0 <= points <= maximum:
                points = min(max(points, 0), maximum)
                notes.append(f"{_who(mark)} has {_result(mark)}; Moodle takes only {points:g}.")
            text = f"{points:z.5f}".rstrip("0").rstrip(".")
            values[row.line] = text.replace(".", ",") if comma else text
    if unscaled:
        notes.append(f"The sheet gives no maximum for {target.heading!r}, so marks are not scaled.")
    if target.in_doubt:
        notes.append(f"Check that {target.heading!r} holds points, not a percentage or a letter.")
    content = layout.grid.with_cells(target.index, values)
    return Filled(content, layout.platform, target.heading, len(values), notes)


def _layout(sheet: Path) -> Layout:
    grids = []
    for grid in readings(sheet):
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
    if not found and not asked and (numbered := re.match(r"[^\W\d_]{3,}[ _-]?\d+(?=_\D)", wanted)):
        found = _called(numbered[0], columns)  # "Level 3" for level3_analysis
    if len(found) != 1:
        raise PolygradeError(
            f"{name} has {len(found) or 'no'} grade columns for {wanted!r}. Choose one with "
            f"--column: {', '.join(repr(column.heading) for column in found or columns)}."
        )
    if found[0].shown_as:
        raise PolygradeError(
            f"{name}: {found[0].heading!r} holds {found[0].shown_as!r}, not points. Make it a "
            f"score in {layout.platform.title()}, then download the sheet again."
        )
    return found[0]


def _called(wanted: str, columns: list[Column]) -> list[Column]:
    """The best matches: `level1` finds `Level 1: Lines`, but not `Level 10` or `Level 1.5`."""
    phrase = f" {' '.join(words(wanted))} "
    mention = re.compile(rf"{re.escape(phrase)}(?!\d)")
    return (
        [column for column in columns if column.heading == wanted]
        or [column for column in columns if words(column.heading) == words(wanted)]
        or [column for column in columns if words(column.title) == words(wanted)]
        or [column for column in columns if mention.search(f" {' '.join(words(column.title))} ")]
    )


def _place(layout: Layout, marks: list[Mark]) -> tuple[list[tuple[Row, Mark]], list[str]]:
    """Each mark with the row that is surely its own, and a note for each of the others."""
    people = [person for _, person in layout.students]
    directory = Directory(people)
    by_name = layout.platform == "brightspace"
    claims: dict[int, list[Mark]] = defaultdict(list)
    notes, strangers = [], 0
    for mark in marks:
        found = directory.by_name(mark) if by_name else directory.by_id(mark)
        if len(found) == 1:
            claims[min(found)].append(mark)
        elif found:
            lines = [str(layout.students[at][0].line) for at in sorted(islice(found, 10))]
            notes.append(
                f"{_who(mark)} fits lines {' and '.join(lines)} alike. "
                f"Type the mark ({_result(mark)}) into the right one."
            )
        else:
            strangers += 1
            notes.append(f"{_who(mark)} has no row in the sheet; the mark is {_result(mark)}.")
    if marks and strangers == len(marks):
        needs = ", with Last Name and First Name" if by_name else ""
        raise PolygradeError(
            f"{layout.grid.path.name} has none of the graded students, such as {_who(marks[0])}. "
            f"Download the sheet from the same course and assignment as the submissions{needs}."
        )
    placed = []
    for at, claimants in claims.items():
        row = layout.students[at][0]
        if len(claimants) == 1:
            placed.append((row, claimants[0]))
        else:
            rivals = " and ".join(f"{_who(mark)} with {_result(mark)}" for mark in claimants)
            notes.append(f"Line {row.line} fits {rivals} alike. Type the right mark into it.")
    return placed, notes


def _who(mark: Mark) -> str:
    return f"{mark.name} ({mark.student})" if mark.name else mark.student


def _result(mark: Mark) -> str:
    return "not ready" if mark.score is None else f"{mark.score:g} of {mark.max_score:g}"


def _scaled(mark: Mark, score: float, maximum: float | None) -> float:
    if not math.isfinite(score) or not 0 < mark.max_score < math.inf:
        raise PolygradeError(f"{_who(mark)} has {_result(mark)}, which cannot be scaled.")
    if maximum is not None and score == mark.max_score:
        return maximum
    return round(score if maximum is None else score / mark.max_score * maximum, 2)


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
