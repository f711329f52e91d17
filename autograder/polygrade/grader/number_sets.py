"""The sets of numbers that a course has built, read when they are first needed."""

from pathlib import Path

import msgspec

from polycheck.dealing import deal, plain_id
from polygrade.model.assignment import HiddenChecks
from polygrade.model.errors import PolygradeError
from polygrade.model.numbers import NumberSet


def place_for(numbers: NumberSet, name: str, student: str) -> int:
    """Which of a question's variants an id gets."""
    deck = numbers.decks[name]
    return deal(numbers.salt, plain_id(student), deck.group, len(deck.variants))


class NumberSets:
    def __init__(self, checks: HiddenChecks) -> None:
        paths = [Path(checks.root, name) for name in checks.number_sets]
        self._paths = {path.stem.partition("-")[2]: path for path in paths}
        self._newest = paths[-1].stem.partition("-")[2] if paths else ""
        self._read: dict[str, NumberSet] = {}

    def __len__(self) -> int:
        return len(self._paths)

    @property
    def newest(self) -> NumberSet | None:
        return self.get(self._newest)

    def get(self, code: str) -> NumberSet | None:
        if code in self._paths and code not in self._read:
            path = self._paths[code]
            try:
                self._read[code] = msgspec.json.decode(path.read_bytes(), type=NumberSet)
            except msgspec.DecodeError as error:
                raise PolygradeError(
                    f"{path} is damaged ({error}). It holds the numbers that students were given, "
                    "so restore it from a backup."
                ) from error
        return self._read.get(code)
