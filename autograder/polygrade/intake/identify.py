"""Tell which master a notebook comes from, by its content rather than its name."""

import re
from collections import Counter
from collections.abc import Iterable

from polygrade.master import Master
from polygrade.notebook import Cell

_FUNCTION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_SHORTEST_TEXT, _SHORTEST_ID = 40, 8
_SOLID = 0.2  # of a master's traits: too many to share by chance
_CLEARLY = 1.5

Key = tuple[str, str]  # assignment and notebook


def _traits(cells: Iterable[Cell]) -> set[tuple[str, str]]:
    traits = set()
    for cell in cells:
        text = cell.source[:200].strip()
        traits |= {("function", name) for name in _FUNCTION.findall(cell.source[:20_000])}
        if cell.grade_id:
            traits.add(("grade id", cell.grade_id))
        if len(cell.id) >= _SHORTEST_ID:
            traits.add(("id", cell.id))
        if len(text) >= _SHORTEST_TEXT and not text.startswith("# YOUR CODE HERE"):
            traits.add(("text", text))
    return traits


class Identifier:
    def __init__(self, masters: Iterable[Master]) -> None:
        self._traits: dict[Key, set[tuple[str, str]]] = {}
        self._own: dict[Key, set[tuple[str, str]]] = {}
        for master in masters:
            for notebook in master.notebooks:
                key = master.assignment, notebook.name
                self._traits[key] = _traits(cell.released for cell in notebook.cells)
                work = _traits(c.released for c in notebook.cells if c.is_answer or c.has_points)
                self._own[key] = {trait for trait in work if trait[0] != "text"}
        self._homes = Counter(trait for traits in self._traits.values() for trait in traits)

    def candidates(self, cells: list[Cell]) -> list[Key]:
        """The masters that this notebook may come from, best first; several if they are alike."""
        found = _traits(cells)
        scores = {}
        for key, traits in self._traits.items():
            shared = found & traits
            if shared & self._own[key] or len(shared) >= max(1, _SOLID * len(traits)):
                scores[key] = sum(1 / self._homes[trait] for trait in shared)
        best = max(scores.values(), default=0)
        close = [key for key, score in scores.items() if score * _CLEARLY > best]
        return sorted(close, key=lambda key: -scores[key])

    def is_vague(self, key: Key) -> bool:
        """Whether a master has too little in it to be known by anything but its name."""
        return not any(kind in ("function", "text") for kind, _ in self._traits[key])
