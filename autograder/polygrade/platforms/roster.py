"""Who is in the class, and which of them handed in nothing."""

from collections import Counter
from pathlib import Path

from polygrade.errors import PolygradeError
from polygrade.platforms.grid import TITLE_ROWS, Grid, readings, unrecognised
from polygrade.platforms.layouts import find_layout
from polygrade.platforms.matching import Directory
from polygrade.platforms.people import FAMILY_NAMES, FULL_NAMES, GIVEN_NAMES, IDS, Header
from polygrade.platforms.records import Enrolled, Mark

__all__ = ["Enrolled", "absent", "read_roster"]

_HEADINGS = frozenset(IDS + FULL_NAMES + GIVEN_NAMES + FAMILY_NAMES)


def read_roster(path: Path) -> list[Enrolled]:
    """The students of a platform's grade sheet, or of any table with an id column."""
    grids = []
    for grid in readings(path):
        if layout := find_layout(grid):
            people = [person for _, person in layout.students]
            if layout.platform == "canvas":  # which adds a row for the teacher's student view
                people = [person for person in people if person.name != "Student, Test"]
            break
        grids.append(grid)
    else:
        people = _plain_list(grids)
    if not people:
        raise PolygradeError(f"{path.name} lists no students under its headings.")
    return list(dict.fromkeys(people))


def _plain_list(grids: list[Grid]) -> list[Enrolled]:
    headers = [
        (grid, at, header)
        for grid in grids
        for at, header in enumerate(map(Header, grid.rows[:TITLE_ROWS]))
        if header.find(*IDS, "student") is not None
    ]
    if not headers:
        raise unrecognised(
            grids, "has no column of student ids. Head it id, student id, username or email."
        )
    grid, at, header = max(
        headers, key=lambda each: (len(_HEADINGS.intersection(each[2].keys)), len(each[2].keys))
    )
    grid.require_whole()
    rows = header.people(grid.rows[at + 1 :], header.find(*IDS, "student"))
    return [person if person.ids else Enrolled((person.name,), person.name) for _, person in rows]


def absent(roster: list[Enrolled], handed_in: list[Mark]) -> list[Enrolled]:
    """Those with no work to their name. Namesakes are all listed unless all handed in."""
    directory = Directory(roster)
    marks = list({mark.student: mark for mark in handed_in}.values())
    known = {mark for mark in marks if directory.by_id(mark) and not directory.contradicts(mark)}
    # Brightspace's ids are in no roster, and Moodle's change with each assignment. Where ids do
    # work, an unknown one is a stranger, who must not stand in for an absent namesake.
    ids_work = 2 * len(known) > len(marks)
    claims = Counter(
        directory.by_id(mark) if ids_work or mark in known else directory.by_name(mark)
        for mark in marks
    )
    if marks and not any(claims):
        raise PolygradeError(
            f"The roster has none of the students who handed in, such as {marks[0].student}. "
            "Use a roster of this course that has their ids or full names."
        )
    present = {at for rows, count in claims.items() if count >= len(rows) for at in rows}
    return [person for at, person in enumerate(roster) if at not in present]
