"""Lanes that have already done what many notebooks begin with: their opening and their imports.

An opening is shared only after a confined child has run it without a fault, and only between runs
on the instructor's own files. Whatever cannot be shared is run by each child, as if there were no
head starts.
"""

import contextlib
import filecmp
import itertools
import re
from collections.abc import Mapping
from pathlib import Path

from polygrade.model.assignment import Assignment
from polygrade.model.errors import PolygradeError
from polygrade.model.libraries import worth_loading
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.probe import prove_confinement
from polygrade.sandbox.settings import HeadStart
from polygrade.system import files

_MOST_LANES = 10
_MOST_SHARED_FILES = 1000  # each is looked at for every notebook
_DOCUMENTS = {".ipynb", ".png", ".jpg", ".jpeg", ".gif", ".pdf", ".docx", ".html"}
# Code whose result belongs to one moment, one process or one student's folder.
_OF_ONE_RUN = re.compile(
    r"\b(time|perf_counter|monotonic|process_time|default_timer|getpid|setrlimit|umask)(_ns)?\s*\("
    r"|\b(utc)?(now|today)[\"'(]|from (time|timeit) import .* as |asyncio|autoreload"
    r"|\b(i|r)?glob\(|listdir|scandir|iterdir|walk\(|(^|[\s=])![^=]|%%?(ls|bash|sh|sx)\b|^ls\b"
    r"|subprocess|os\.system|popen\(",
    re.MULTILINE,
)


class HeadStarts:
    """One worker's, for one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self._around = assignment.surroundings
        self._given = {name: Path(path) for name, path in assignment.given.items()}
        self._lanes: dict[tuple[Lane, HeadStart], Lane | None] = {}
        self._proven: set[tuple[str, ...]] = set()
        self._data: object = None

    @property
    def lanes(self) -> list[Lane]:
        return [*filter(None, self._lanes.values())]

    def close(self) -> None:
        for lane in self.lanes:
            lane.close()
        self._lanes.clear()
        self._proven.clear()

    def lane_for(
        self, plain: Lane, opening: tuple[str, ...], code: str, inputs: Mapping[str, Path]
    ) -> Lane:
        """`code` is the whole notebook's."""
        has_own_modules = any(name.endswith(".py") for name in inputs.keys() - self._given.keys())
        libraries = () if has_own_modules else worth_loading(code, plain.server.settings.preload)
        is_proven = opening in self._proven and self._is_data_as_it_was()
        may_share = is_proven and self._sees_only_given(opening, inputs)
        if may_share and (lane := self._lane(plain, HeadStart(opening, libraries))):
            return lane
        return libraries and self._lane(plain, HeadStart((), libraries)) or plain

    def ran_cleanly(self, opening: tuple[str, ...], inputs: Mapping[str, Path]) -> None:
        is_new = opening and opening not in self._proven
        if is_new and self._sees_only_given(opening, inputs):
            self._is_data_as_it_was()
            if not _OF_ONE_RUN.search(self._code(opening)):
                self._proven.add(opening)

    def _lane(self, plain: Lane, head_start: HeadStart) -> Lane | None:
        key = plain, head_start
        if key not in self._lanes and len(self.lanes) < _MOST_LANES:
            self._lanes[key] = None
            with contextlib.suppress(PolygradeError), contextlib.ExitStack() as on_failure:
                lane = Lane(plain.server, head_start, self._given if head_start.cells else {})
                on_failure.callback(lane.close)
                prove_confinement(lane, self._around)
                on_failure.pop_all()
                self._lanes[key] = lane
        return self._lanes.get(key)

    def _sees_only_given(self, opening: tuple[str, ...], inputs: Mapping[str, Path]) -> bool:
        """Beside them may lie a student's documents, of kinds that the opening never names."""
        kinds = {Path(name).suffix.lower() for name in inputs.keys() - self._given.keys()}
        if not kinds <= _DOCUMENTS or any(
            kind[1:] in self._code(opening).lower() for kind in kinds
        ):
            return False
        return all(
            name in inputs and (inputs[name] == path or filecmp.cmp(inputs[name], path, False))
            for name, path in self._given.items()
        )

    def _code(self, opening: tuple[str, ...]) -> str:
        modules = (path for path in self._given.values() if path.suffix == ".py")
        return "\n".join([*opening, *(path.read_text("utf-8", "replace") for path in modules)])

    def _is_data_as_it_was(self) -> bool:
        """A worker of the course site may outlive the data that its lanes have read."""
        states = files.states(map(Path, self._around.shared))
        shared = list(itertools.islice(states, _MOST_SHARED_FILES))
        data = shared, [path.stat().st_mtime_ns for path in self._given.values()]
        if has_changed := self._data not in (None, data):
            self.close()
        self._data = data
        return not has_changed and len(shared) < _MOST_SHARED_FILES
