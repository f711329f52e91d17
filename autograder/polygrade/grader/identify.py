"""Tell which master a notebook comes from, by its content rather than its name."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Self

from polygrade.model.assignment import Assignment, Fingerprint, MasterNotebook, Trait
from polygrade.model.code import defined_names
from polygrade.model.notebook import Cell

_FUNCTION = re.compile(r"\n(?:def|class) +(\w+)")  # far quicker to search for than `^`
_SHORTEST_TEXT, _SHORTEST_ID = 40, 8
_SOLID = 0.2  # of a master's traits: too many to share by chance
_CLEARLY = 1.5


def _traits(cells: Iterable[Cell]) -> frozenset[Trait]:
    traits = set()
    for cell in cells:
        text = cell.source[:200].strip()
        traits |= {("function", name) for name in _FUNCTION.findall(f"\n{cell.source[:20_000]}")}
        if cell.grade_id:
            traits.add(("grade id", cell.grade_id))
        if len(cell.id) >= _SHORTEST_ID:
            traits.add(("id", cell.id))
        if len(text) >= _SHORTEST_TEXT and not text.startswith("# YOUR CODE HERE"):
            traits.add(("text", text))
    return frozenset(traits)


def fingerprint(assignment: str, notebook: str, cells: list[Cell]) -> Fingerprint:
    flags = ("solution", "grade", "task")
    work = _traits(cell for cell in cells if any(map(cell.nbgrader.get, flags)))
    own = frozenset(trait for trait in work if trait[0] != "text")
    return Fingerprint(assignment, notebook, _traits(cells), own)


def fingerprints(assignment: Assignment) -> list[Fingerprint]:
    return [
        fingerprint(assignment.name, master.name, [cell.released for cell in master.cells])
        for master in assignment.notebooks
    ]


def could_be(cells: list[Cell], master: MasterNotebook) -> bool:
    """Weak evidence, which is enough for a file that has the master's name and fits no other."""
    given = {cell.released.source.strip() for cell in master.cells} - {""}
    asked = set().union(*(defined_names(c.solved_source) for c in master.cells if c.is_answer))
    is_vague = not any(
        k in ("function", "text") for k, _ in _traits(c.released for c in master.cells)
    )
    return is_vague or any(
        c.source.strip() in given or defined_names(c.source) & asked for c in cells
    )


class Identifier:
    def __init__(self, known: Iterable[Fingerprint]) -> None:
        self._known = list(known)
        self._homes = Counter(trait for master in self._known for trait in master.traits)

    @classmethod
    def beside(cls, assignment: Assignment) -> Self:
        """For work that should be this assignment's, and may be another's."""
        return cls([*fingerprints(assignment), *assignment.others])

    def candidates(self, cells: list[Cell]) -> list[Fingerprint]:
        """The masters that this notebook may come from, best first; several if they are alike."""
        found = _traits(cells)
        scores = {}
        for master in self._known:
            shared = found & master.traits
            if shared & master.of_the_work or len(shared) >= max(1, _SOLID * len(master.traits)):
                scores[master] = sum(1 / self._homes[trait] for trait in shared)
        best = max(scores.values(), default=0)
        close = [master for master, score in scores.items() if score * _CLEARLY > best]
        return sorted(close, key=lambda master: -scores[master])
