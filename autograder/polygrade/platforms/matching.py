"""Find the row of a roster or grade sheet that a mark belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from polygrade.errors import PolygradeError
from polygrade.platforms.grid import UNDECODED
from polygrade.platforms.records import Enrolled, Mark


def words(text: str) -> list[str]:
    """Runs of letters and of digits, without case or Latin accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    # Other scripts' combining marks are vowels, which tell names apart.
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in plain)
    return re.findall(r"\d+|[^\d ]+", "".join(kept))


def squashed(text: str) -> str:
    return "".join(words(text))


def _id_key(text: str) -> str:
    """Brightspace writes `#` before an id, and spreadsheets drop zeros or add `.0`."""
    key = unicodedata.normalize("NFC", text).strip().lstrip("#'").casefold()
    number = re.fullmatch(r"([0-9]+)(?:\.0+)?", key)
    return number[1].lstrip("0") or "0" if number else key


def _index(pairs: Iterable[tuple[str, int]]) -> dict[str, frozenset[int]]:
    positions = defaultdict(list)
    for key, position in pairs:
        positions[key].append(position)
    return {key: frozenset(found) for key, found in positions.items()}


def _spellings(name: str) -> list[str]:
    """The orders `Family, Given` and `Given Family` are rotations of each other."""
    parts = words(name)[:20]
    return ["".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))]


class Names:
    """Who is meant by a name that the instructor typed."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._ids = defaultdict(list)
        for student, name in names.items():
            self._ids[squashed(name)].append(student)

    def find(self, typed: str) -> list[str]:
        """The ids of those with exactly this name or, failing that, with another spelling of it."""
        alike = sorted({s for key in _spellings(typed) for s in self._ids.get(key, [])})
        exact = [s for s in alike if self._names[s].casefold() == typed.casefold()]
        # Without a space, it may be the username of someone else.
        return exact or (alike if " " in typed else [])


class Directory:
    """Look-ups in constant time. Each gives positions in `people`: one, none or a clash."""

    def __init__(self, people: Sequence[Enrolled]) -> None:
        ids = [(_id_key(each), at) for at, one in enumerate(people) for each in one.ids]
        self._id_tiers = (
            _index((_id_key(one.ids[0]), at) for at, one in enumerate(people) if one.ids),
            _index(ids),
            _index((key.partition("@")[0], at) for key, at in ids if "@" in key),
        )
        self._names = _index(
            (key, at) for at, one in enumerate(people) for key in _spellings(one.name)
        )
        self._garbled = next((one.name for one in people if UNDECODED in one.name), None)

    def by_id(self, mark: Mark) -> frozenset[int]:
        key = _id_key(unquote(mark.student))
        return next((tier[key] for tier in self._id_tiers if key in tier), frozenset())

    def by_name(self, mark: Mark) -> frozenset[int]:
        """For marks whose ids are of another kind than the rows', and equal only by chance."""
        if not squashed(mark.name) or mark.name == mark.student:
            return self.by_id(mark)
        if not mark.student.replace("-", "").isdigit() and (found := self.by_id(mark)):
            return found
        if self._garbled:
            raise PolygradeError(
                f"Students must be matched by name, but {self._garbled!r} is not in UTF-8. "
                "Save the sheet or roster as CSV UTF-8."
            )
        named = self._names.get(squashed(mark.name), frozenset())
        return named & self.by_id(mark) or named

    def contradicts(self, mark: Mark) -> bool:
        """Whether the mark's id is one person's and its name another's."""
        named = self._names.get(squashed(mark.name))
        return bool(named and named.isdisjoint(self.by_id(mark)))
