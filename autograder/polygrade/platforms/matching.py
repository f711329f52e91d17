"""Find the row of a roster or grade sheet that a mark belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from polygrade.model.errors import PolygradeError
from polygrade.model.names import id_key, spellings, squashed
from polygrade.platforms.grid import UNDECODED
from polygrade.platforms.records import Enrolled, Total


def _index(pairs: Iterable[tuple[str, int]]) -> dict[str, frozenset[int]]:
    positions = defaultdict(list)
    for key, position in pairs:
        positions[key].append(position)
    return {key: frozenset(found) for key, found in positions.items()}


class Directory:
    """Look-ups in constant time. Each gives positions in `people`: one, none or a clash."""

    def __init__(self, people: Sequence[Enrolled]) -> None:
        ids = [(id_key(each), at) for at, one in enumerate(people) for each in one.ids]
        self._id_tiers = (
            _index((id_key(one.ids[0]), at) for at, one in enumerate(people) if one.ids),
            _index(ids),
            _index((key.partition("@")[0], at) for key, at in ids if "@" in key),
        )
        self._names = _index(
            (key, at) for at, one in enumerate(people) for key in spellings(one.name)
        )
        self._garbled = next((one.name for one in people if UNDECODED in one.name), None)

    def by_id(self, total: Total) -> frozenset[int]:
        key = id_key(unquote(total.student))
        return next((tier[key] for tier in self._id_tiers if key in tier), frozenset())

    def by_name(self, total: Total) -> frozenset[int]:
        """For marks whose ids are of another kind than the rows', and equal only by chance."""
        if not squashed(total.name) or total.name == total.student:
            return self.by_id(total)
        if not total.student.replace("-", "").isdigit() and (found := self.by_id(total)):
            return found
        if self._garbled:
            raise PolygradeError(
                f"Students must be matched by name, but {self._garbled!r} is not in UTF-8. "
                "Save the sheet or roster as CSV UTF-8."
            )
        named = self._names.get(squashed(total.name), frozenset())
        return named & self.by_id(total) or named

    def contradicts(self, total: Total) -> bool:
        """Whether the mark's id is one person's and its name another's."""
        named = self._names.get(squashed(total.name))
        return bool(named and named.isdisjoint(self.by_id(total)))
