"""Rebuild a submitted notebook against its master, keeping all of the student's code in order."""

import ast
import re
import textwrap
from dataclasses import dataclass

from msgspec.structs import replace

from polygrade.grader.match import is_untouched, match_cells
from polygrade.model.assignment import MasterCell, MasterNotebook
from polygrade.model.code import bound_names, compiles, statements, text_of
from polygrade.model.notebook import Cell

_FENCE = re.compile(r"^ *```\w* *$\n?", re.MULTILINE)


@dataclass(frozen=True)
class Placed:
    """A cell of the rebuilt notebook."""

    cell: Cell
    master: MasterCell | None = None
    index: int = -1  # in the master
    by_student: bool = True
    was_missing: bool = False

    @property
    def is_blank(self) -> bool:
        """Whether it is an answer cell that the student left as it was."""
        is_answer = bool(self.master and self.master.is_answer)
        return is_answer and not (self.by_student or self.was_missing)


def rebuild(notebook: MasterNotebook, submitted: list[Cell]) -> tuple[list[Placed], list[str]]:
    """The cells to run, and a sentence for each repair."""
    repairs: list[str] = []
    slots = [[Placed(cell)] for cell in submitted]
    matches = match_cells(notebook.cells, submitted)
    for index, positions in matches.items():
        master = notebook.cells[index]
        if master.is_answer:
            _place_answer(master, index, positions, slots, repairs)
        elif master.is_locked:
            _place_locked(master, index, positions, slots, repairs)
        else:
            cell = submitted[positions[0]]
            changed = (cell.type, cell.source) != (master.released.type, master.released.source)
            slots[positions[0]] = [
                Placed(cell if changed else master.released, master, index, changed)
            ]
    if not any(cell.grade_id for cell in submitted) and any(c.grade_id for c in notebook.cells):
        repairs = [r for r in repairs if "metadata" not in r]
        repairs.insert(0, "The grading metadata was missing, so cells were recognised by content.")
    placed = _join_split_cells([cell for slot in slots for cell in slot], repairs)
    for index, master in enumerate(notebook.cells):
        if master.grade_id and index not in matches:
            _put_back(master, index, placed)
            repairs.append(f"The cell `{master.grade_id}` was missing and was put back.")
    _move_tests_below_answers(placed, repairs)
    return placed, repairs


def _place_answer(
    master: MasterCell,
    index: int,
    positions: list[int],
    slots: list[list[Placed]],
    repairs: list[str],
) -> None:
    name, kind = master.grade_id, master.released.type
    copies = {position: slots[position][0].cell for position in positions}

    def rank(position: int) -> tuple[object, ...]:
        cell = copies[position]
        worked_on = bool(cell.source.strip()) and not is_untouched(cell, master)
        return worked_on, cell.type == kind, position

    main = max(copies, key=rank)
    cell = copies[main]
    if len(copies) > 1:
        repairs.append(f"The answer `{name}` is in {len(copies)} cells. All were kept, in order.")
    elif cell.grade_id != name:
        repairs.append(f"The answer `{name}` had lost its metadata and was recognised by content.")
    if cell.type != kind:
        repairs.append(f"The answer `{name}` was a {cell.type} cell and was made {kind} again.")
        cell = replace(
            cell, type=kind, source=_as_code(cell.source) if kind == "code" else cell.source
        )
    slots[main] = [Placed(cell, master, index, by_student=not is_untouched(cell, master))]
    for position in positions:
        # A stub that was left further down must not overwrite the answer.
        if position != main and is_untouched(copies[position], master):
            slots[position] = []
            first = min(p for p in positions if slots[p])
            slots[first].insert(0, Placed(master.released, by_student=False))


def _as_code(markdown: str) -> str:
    parts = _FENCE.split(markdown)
    return textwrap.dedent("\n".join(parts[1::2])) if len(parts) > 2 else markdown


def _place_locked(
    master: MasterCell,
    index: int,
    positions: list[int],
    slots: list[list[Placed]],
    repairs: list[str],
) -> None:
    name = master.grade_id
    for position in positions:
        cell = slots[position][0].cell
        slots[position] = []
        checksum = cell.nbgrader.get("checksum")
        if cell.type != master.released.type:
            repairs.append(f"The cell `{name}` had been made a {cell.type} cell and was restored.")
        if cell.source in (master.released.source, master.graded_source):
            continue
        # Another checksum means an earlier release, whose text is no edit of the student's.
        edited = checksum in (None, master.released.nbgrader.get("checksum"))
        if edited:
            repairs.append(f"The cell `{name}` had been edited and was restored.")
        if added := _added_by_student(cell, master, edited):
            slots[position] = [Placed(replace(cell, source=added))]
    if len(positions) > 1:
        repairs.append(f"The cell `{name}` was there {len(positions)} times and was run once.")
    # A test counts where it last stands; what it needs must be there from the start.
    slots[positions[-1 if master.item else 0]].append(_restored(master, index))


def _added_by_student(cell: Cell, master: MasterCell, edited: bool) -> str:
    if cell.type != "code" or master.released.type != "code":
        return cell.source if edited else ""
    given = {ast.dump(statement) for statement in statements(master.graded_source)}
    added = [s for s in statements(cell.source) if bound_names(s)]
    added = [s for s in added if edited or not isinstance(s, ast.Assign | ast.AnnAssign)]
    try:
        added = [statement for statement in added if ast.dump(statement) not in given]
    except RecursionError:
        return ""
    return "\n".join(text_of(statement, cell.source) for statement in added)


def _restored(master: MasterCell, index: int) -> Placed:
    return Placed(replace(master.released, source=master.graded_source), master, index, False)


def _join_split_cells(placed: list[Placed], repairs: list[str]) -> list[Placed]:
    """Rejoin an answer that was split in the middle of a function."""
    joined: list[Placed] = []
    for after in placed:
        before = joined[-1] if joined else after
        owner = before if before.master else after
        if (
            before is not after
            and before.cell.type == after.cell.type == "code"
            and owner.master
            and owner.master.is_answer
            and not (before.master and after.master)
            and after.cell.source.lstrip("\n").startswith((" ", "\t"))
            and not (compiles(before.cell.source) and compiles(after.cell.source))
            and compiles(whole := f"{before.cell.source}\n{after.cell.source}")
        ):
            joined[-1] = Placed(replace(owner.cell, source=whole), owner.master, owner.index)
            repairs.append(f"The answer `{owner.master.grade_id}` was split and was joined again.")
        else:
            joined.append(after)
    return joined


def _put_back(master: MasterCell, index: int, placed: list[Placed]) -> None:
    earlier = [(cell.index, n + 1) for n, cell in enumerate(placed) if 0 <= cell.index < index]
    position = max(earlier, default=(0, 0))[1]
    if master.is_answer:
        # Not the stub: it would overwrite an answer that stands elsewhere.
        blank = replace(master.released, source="")
        placed.insert(position, Placed(blank, master, index, by_student=False, was_missing=True))
        return
    while master.item and position < len(placed) and placed[position].index < index:
        position += 1
    placed.insert(position, _restored(master, index))


def _move_tests_below_answers(placed: list[Placed], repairs: list[str]) -> None:
    tracked = sorted((c for c in placed if c.master and c.master.grade_id), key=lambda c: c.index)
    anchor = None
    for cell in tracked:
        assert cell.master
        if cell.master.is_answer:
            anchor = cell
        elif cell.master.is_test and anchor:
            positions = {id(other): n for n, other in enumerate(placed)}
            if positions[id(cell)] < positions[id(anchor)]:
                placed.insert(positions[id(anchor)], placed.pop(positions[id(cell)]))
                repairs.append(f"The test `{cell.master.grade_id}` was moved below its answer.")
                anchor = cell
