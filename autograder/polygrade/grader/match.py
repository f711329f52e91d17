"""Find, for each cell of a master, the submitted cells that stand for it."""

import difflib
from collections import defaultdict

from polygrade.model.assignment import MasterCell
from polygrade.model.code import defined_names
from polygrade.model.notebook import Cell

_SIMILAR = 0.7
_COMPARED_CHARACTERS = 1000
_COMPARED_CELLS = 20


def is_untouched(cell: Cell, master: MasterCell) -> bool:
    return cell.source == master.released.source


def match_cells(masters: list[MasterCell], cells: list[Cell]) -> dict[int, list[int]]:
    """Positions in the submission for each position in the master, surest evidence first."""
    matches = _Matches(masters, cells)
    matches.by_metadata()
    matches.by_text()
    matches.by_definitions()
    matches.by_place()
    return {index: sorted(found) for index, found in matches.found.items() if found}


class _Matches:
    def __init__(self, masters: list[MasterCell], cells: list[Cell]) -> None:
        self._masters = masters
        self._cells = cells
        self._free = dict.fromkeys(range(len(cells)))
        self.found: dict[int, list[int]] = defaultdict(list)

    def _pair(self, index: int, position: int) -> None:
        self.found[index].append(position)
        del self._free[position]

    def by_metadata(self) -> None:
        grade_ids = {cell.grade_id: i for i, cell in enumerate(self._masters) if cell.grade_id}
        for position in list(self._free):
            if (index := grade_ids.get(self._cells[position].grade_id)) is not None:
                self._pair(index, position)
        # Editors renumber cells with short or counted ids, so those prove nothing.
        ids = {cell.released.id: i for i, cell in enumerate(self._masters)}
        for position in list(self._free):
            cell = self._cells[position]
            counted = cell.id.removeprefix("cell-").isdigit() and len(cell.id) != 8
            index = None if counted else ids.get(cell.id)
            if index is not None and not self.found[index]:
                self._pair(index, position)

    def by_text(self) -> None:
        texts = defaultdict(list)
        for index, master in enumerate(self._masters):
            if text := master.released.source.strip():
                texts[text].append(index)
        for position in list(self._free):
            # Text that several cells share, such as a stub, is left to `by_place`.
            match texts.get(self._cells[position].source.strip()):
                case [index] if not self.found[index]:
                    self._pair(index, position)

    def by_definitions(self) -> None:
        """An answer that was typed into a new cell defines what its stub did."""
        names = {position: defined_names(self._cells[position].source) for position in self._free}
        for index, master in enumerate(self._masters):
            if not master.is_answer or master.released.type != "code":
                continue
            if all(is_untouched(self._cells[position], master) for position in self.found[index]):
                wanted = defined_names(master.released.source)
                fitting = [position for position in self._free if wanted & names[position]]
                code = [position for position in fitting if self._cells[position].type == "code"]
                start, end = self._gap(index, tests_only=True)
                near = [position for position in code or fitting if start <= position < end]
                if not self.found[index]:
                    near = near or code[:1]
                if near and (code or not self.found[index]):
                    self._pair(index, near[-1])

    def by_place(self) -> None:
        lost = [i for i, cell in enumerate(self._masters) if cell.grade_id and not self.found[i]]
        for index in sorted(lost, key=lambda i: self._masters[i].is_answer):
            master = self._masters[index]
            start, end = self._gap(index)
            kind = master.released.type
            near = [p for p in self._free if start <= p < end and self._cells[p].type == kind]
            near = near[:_COMPARED_CELLS]
            if not master.is_answer:
                near = [p for p in near if _is_similar(self._cells[p], master.released)]
            if near:
                self._pair(index, near[0])

    def _gap(self, index: int, tests_only: bool = False) -> tuple[int, int]:
        """The positions between the nearest matched cells before and after a master's cell."""

        def anchors(indexes: range) -> list[int]:
            usable = (i for i in indexes if not tests_only or self._masters[i].is_test)
            return next((self.found[i] for i in usable if self.found[i]), [])

        before = anchors(range(index - 1, -1, -1))
        after = anchors(range(index + 1, len(self._masters)))
        return min(before, default=-1) + 1, max(after, default=len(self._cells))


def _is_similar(cell: Cell, released: Cell) -> bool:
    ours, theirs = (
        source[:_COMPARED_CHARACTERS].split() for source in (cell.source, released.source)
    )
    return difflib.SequenceMatcher(None, ours, theirs).ratio() >= _SIMILAR
