"""Compare people's names as they are typed, sorted and squeezed into file names."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping

MOST_NAMES = 2**15  # that are remembered, since a class's are compared again and again


def words(text: str) -> list[str]:
    """Runs of letters and of digits, without case or Latin accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    # Other scripts' combining marks are vowels, which tell names apart.
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in plain)
    return re.findall(r"\d+|[^\d ]+", "".join(kept))


@functools.lru_cache(MOST_NAMES)
def squashed(text: str) -> str:
    return "".join(words(text))


@functools.lru_cache(MOST_NAMES)
def id_key(text: str) -> str:
    """Brightspace writes `#` before an id, and spreadsheets drop zeros or add `.0`."""
    key = unicodedata.normalize("NFC", text).strip().lstrip("#'").casefold()
    number = re.fullmatch(r"([0-9]+)(?:\.0+)?", key)
    return number[1].lstrip("0") or "0" if number else key


def spellings(name: str) -> list[str]:
    """The orders `Family, Given` and `Given Family` are rotations of each other."""
    parts = words(name)[:20]
    return ["".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))]


@functools.lru_cache(MOST_NAMES)
def may_be_one_person(name: str, other: str) -> bool:
    """Either may be missing, lack a middle name, or be squeezed as in a file's name."""
    return any(
        all(word in squashed(a) for word in words(b)) for a, b in ((name, other), (other, name))
    )


class Names:
    """Who is meant by a name that the instructor typed."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._ids = defaultdict(list)
        for student, name in names.items():
            self._ids[squashed(name)].append(student)

    def find(self, typed: str) -> list[str]:
        """The ids of those with exactly this name or, failing that, with another spelling of it."""
        alike = sorted({s for key in spellings(typed) for s in self._ids.get(key, [])})
        exact = [s for s in alike if self._names[s].casefold() == typed.casefold()]
        # Without a space, it may be the username of someone else.
        return exact or (alike if " " in typed else [])


def mentions(title: str, wanted: str) -> bool:
    """`level1` is in `Level 1: Lines`, but not in `Level 10` or `Level 1.5`."""
    phrase = re.escape(f" {' '.join(words(wanted))} ")
    return bool(re.search(rf"{phrase}(?!\d)", f" {' '.join(words(title))} "))


def short_title(assignment: str) -> str:
    """`level3` for `level3_analysis`."""
    numbered = re.match(r"[^\W\d_]{3,}[ _-]?\d+(?=_\D)", assignment)
    return numbered[0] if numbered else assignment


def titled(title: str, assignments: Collection[str]) -> list[str]:
    """The assignments that a platform's title or file name may mean."""
    in_full = [name for name in assignments if mentions(title, name)]
    return in_full or [name for name in assignments if mentions(title, short_title(name))]
