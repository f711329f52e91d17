"""A saved notebook, read as the grader will read it."""

import hashlib
import json
import re
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .dealing import ids_typed_in, stamps_in
from .public import frozen_level

_FUNCTION = re.compile(r"^(?:(?:(?:async +)?def|class) +(\w+)|(\w+) *= *lambda\b)", re.MULTILINE)
_ASSIGNED = re.compile(r"^(\w+) *(?::[^=\n]+)?=[^=]", re.MULTILINE)
_FENCE = re.compile(r"^ *```\w* *$\n?", re.MULTILINE)
_IMPORTED = re.compile(r"^ *(?:import|from) +(\w+)", re.MULTILINE)
_HAND_IN = re.compile(r"^[^#\n]*\bhand_in\b", re.MULTILINE)
_ONLY_HAND_IN = re.compile(r"(?:import polycheck[;\s]+)?polycheck\.hand_in\([^()]*\);? *(?:#.*)?")
CARRIED = re.compile(r"^# ?@title Run this .*?^del _unpack\b[^\n]*\n?", re.MULTILINE | re.DOTALL)


def fingerprint(source: str) -> str:
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:10]


def defined_in(source: str) -> set[str]:
    return functions_in(source).union(_ASSIGNED.findall(source))


def functions_in(source: str) -> set[str]:
    return {defined or assigned for defined, assigned in _FUNCTION.findall(source)}


def has_code(source: str) -> bool:
    """A test cell whose tests are all hidden has none."""
    return any(line.strip()[:1] not in ("", "#") for line in source.splitlines())


def only_hands_in(source: str) -> bool:
    """Such a cell is not the student's work, even right beside an answer."""
    if "hand_in" not in source:
        return False
    code = (line for line in map(str.strip, source.splitlines()) if line[:1] not in "#")
    return bool(_ONLY_HAND_IN.fullmatch("\n".join(code)))


def typed_so_far() -> list[str]:
    """The cells that this kernel has run."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    history = shell and shell.history_manager
    return [source.strip() for source in history.input_hist_raw] if history else []


@dataclass(frozen=True)
class SavedCell:
    is_code: bool
    source: str
    grade_id: str
    tags: list[str]
    is_as_given: bool


@dataclass(frozen=True)
class SiteDownload:
    """What the course site wrote into the notebook."""

    address: str  # to hand in to; it holds a secret
    student: str  # the id that it filled in, if any
    who: str


class Saved:
    def __init__(self, name: str, as_bytes: bytes, level: str, time: float | None = None) -> None:
        self.name, self.as_bytes, self.level, self.time = name, as_bytes, level, time
        self.others: list[str] = []  # files that might have been meant instead
        self.is_in_doubt = False  # whether there is cause to think that another file is open
        self._level, content = frozen_level(level), json.loads(as_bytes)
        self.download = _download_of(content, level)
        self.cells = [self._cell(cell) for cell in content["cells"]]
        outputs = (output for cell in content["cells"] for output in cell.get("outputs", []))
        texts = ("".join(output.get("data", {}).get("text/plain", "")) for output in outputs)
        self.stamps = stamps_in("\n".join(texts))

    def _cell(self, cell: Any) -> SavedCell:
        source, metadata = (
            "".join(cell.get("source", "")).replace("\r\n", "\n"),
            cell.get("metadata", {}),
        )
        known = self._level["ids"].get(cell.get("id") or metadata.get("id"), "")
        grade_id = metadata.get("nbgrader", {}).get("grade_id") or known
        is_code = cell.get("cell_type") == "code"
        if not is_code and grade_id.removesuffix("_answer") in self._level["exercises"]:
            fenced = _FENCE.split(source)
            is_code, source = (
                True,
                textwrap.dedent("\n".join(fenced[1::2])) if fenced[2:] else source,
            )
        own = CARRIED.sub("", source)
        is_as_given = fingerprint(own) in self._level["given"] or not own.strip()
        return SavedCell(is_code, source, grade_id, metadata.get("tags", []), is_as_given)

    @property
    def likeness(self) -> float:
        """The share of the level's exercises that its code names."""
        names = self._level["exercises"].keys()
        return len(names & set(re.findall(r"\w+", self._code))) / max(len(names), 1)

    @property
    def is_of_level(self) -> bool:
        return self.likeness > 0.5

    @property
    def student(self) -> str:
        """The id that it passes to `my_id`, if any."""
        return ["", *ids_typed_in(self._code)][-1]

    @property
    def calls_hand_in(self) -> bool:
        return bool(_HAND_IN.search(self._code))

    @property
    def own_imports(self) -> list[str]:
        """The modules that only the student's cells import."""
        imported: dict[bool, set[str]] = {True: set(), False: set()}
        for cell in (cell for cell in self.cells if cell.is_code):
            imported[cell.is_as_given].update(_IMPORTED.findall(cell.source))
        return sorted(imported[False] - imported[True])

    @property
    def lacks_its_questions(self) -> bool:
        """Whether it has own numbers, and nothing in it says whose."""
        asks = re.search(r"^polycheck\.(my_id\(|question\(.*from set)", self._code, re.MULTILINE)
        has_id = re.search(r"""^[^#\n]*\bmy_id\(\s*["']?\s*\w""", self._code, re.MULTILINE)
        return bool(asks) and not (self.stamps or has_id)

    @property
    def _code(self) -> str:
        return "\n".join(CARRIED.sub("", cell.source) for cell in self.cells if cell.is_code)

    def written_outcomes(self) -> dict[str, str]:
        """An answer counts in its own cell, or in a new one right beside it."""
        outcomes = {}
        for name, is_code in self._level["written"].items():
            places = [at for at, cell in enumerate(self.cells) if cell.grade_id == name]
            near = (cell for at in places for cell in self.cells[max(at - 1, 0) : at + 2])
            own = [
                cell
                for cell in near
                if cell.grade_id == name or (not cell.grade_id and cell.is_code == is_code)
            ]
            is_written = any(not (cell.is_as_given or only_hands_in(cell.source)) for cell in own)
            outcomes[name] = "answered" if is_written else "not_attempted" if places else "unknown"
        return outcomes

    def unsaved(self) -> list[str]:
        """The answers and functions whose last run in this kernel is not what the file holds."""
        graded = {name for name, exercise in self._level["exercises"].items() if exercise["graded"]}
        wanted = graded | functions_in(self._code)
        last_run = {
            name: source for source in typed_so_far() for name in defined_in(source) & wanted
        }
        held = {cell.source.strip() for cell in self.cells}
        given = self._level["given"]
        return [
            n
            for n, source in last_run.items()
            if source not in held and fingerprint(source) not in given
        ]

    def age_in_words(self) -> list[str]:
        if not self.time:
            return []
        return [f"It was saved {_ago(self.time)}. Anything that you typed since is not in it."]


def _ago(moment: float) -> str:
    minutes = int(max(time.time() - moment, 0) // 60)
    if minutes < 2:
        return "just now" if minutes == 0 else "a minute ago"
    return f"{minutes} minutes ago" if minutes < 120 else f"{minutes // 60} hours ago"


def _download_of(content: Any, level: str) -> SiteDownload | None:
    match content:
        case {"metadata": {"course_site": {"address": str(address)} as site}}:
            if unquote(address).endswith(f"/{level}"):
                return SiteDownload(address, str(site.get("id") or ""), str(site.get("who") or ""))
    return None


def read_saved(path: Path, level: str) -> Saved | None:
    try:
        return Saved(path.name, path.read_bytes(), level, path.stat().st_mtime)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
