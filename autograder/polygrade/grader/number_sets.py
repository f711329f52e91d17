"""The sets of numbers that a course has built, read when they are first needed."""

from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from polycheck.dealing import deal, plain_id
from polygrade.model.assignment import HiddenChecks
from polygrade.model.errors import PolygradeError
from polygrade.model.numbers import NumberSet


def place_for(numbers: NumberSet, name: str, student: str) -> int:
    """Which of a question's variants an id gets."""
    deck = numbers.decks[name]
    return deal(numbers.salt, plain_id(student), deck.group, len(deck.variants))


class _SetFile(NamedTuple):
    path: Path
    number: str
    code: str

    @classmethod
    def at(cls, path: Path) -> Self:
        number, _, code = path.stem.partition("-")
        return cls(path, number, code)


class NumberSets:
    def __init__(self, checks: HiddenChecks) -> None:
        self._files = [_SetFile.at(Path(checks.root, name)) for name in checks.number_sets]
        self._paths = {file.code: file.path for file in self._files}
        self._read: dict[str, NumberSet] = {}

    def __len__(self) -> int:
        return len(self._paths)

    @property
    def newest(self) -> NumberSet | None:
        return self.get(self._files[-1].code) if self._files else None

    def file_name(self, numbers: NumberSet) -> str:
        """The newest has the highest number. Words that are put back make an older set new."""
        last = self._files[-1] if self._files else None
        if last and last.code == numbers.code:
            return last.path.name
        return f"{int(last.number) + 1 if last else 1:04}-{numbers.code}.json"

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
