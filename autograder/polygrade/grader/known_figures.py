"""The pictures of the instructor's solved notebook, for students whose figure is the very same.

No student's picture is ever shown to another, so none can affect another's.
"""

import re
from collections.abc import Iterable, Iterator

from polygrade.model.libraries import is_familiar
from polygrade.sandbox import wire
from polygrade.sandbox.session import CellRun

_PNG = "image/png"
# Drawing settles a figure's layout and colours. This is code that might look at them afterwards.
_LOOKS_INSIDE = re.compile(
    r"\.get_(?!cmap|dummies)|\._|\.trans[A-Z]|\b(getp|getattr|vars|canvas|bbox|findobj|properties)\b"
    r"|connect|print_figure|capture|%run|import_module|__import__"
)
_IMPORTED = re.compile(
    r"(?:^|[;:])[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+))", re.MULTILINE
)


class KnownFigures:
    def __init__(self, solved: Iterable[CellRun] = ()) -> None:
        self._pictures = {
            digest: picture
            for run in solved
            if not run.stopped and not any(map(_is_complaint, run.ran.outputs))
            for _, digest, picture in _labelled(run)
        }

    def seals_for(self, code: str) -> list[str] | None:
        """For a notebook with this code, or None if each of its figures must be drawn."""
        if not self._pictures or _LOOKS_INSIDE.search(code):
            return None
        named = (part for names in _IMPORTED.findall(code) for part in "".join(names).split(","))
        if not all(is_familiar(part.split()[0]) for part in named if part.strip()):
            return None
        return [*map(wire.seal, self._pictures)]

    def fill_in(self, runs: Iterable[CellRun]) -> None:
        for display, digest, picture in (found for run in runs for found in _labelled(run)):
            display.data[_PNG] = picture or self._pictures.get(digest, "")


def _labelled(run: CellRun) -> Iterator[tuple[wire.Display, str, str]]:
    for output in run.ran.outputs:
        if isinstance(output, wire.Display) and ":" in output.data.get(_PNG, ""):
            digest, _, picture = output.data[_PNG].partition(":")
            yield output, digest, picture


def _is_complaint(output: wire.Output) -> bool:
    return isinstance(output, wire.Error) or getattr(output, "name", "") == "stderr"


def has_picture(runs: Iterable[CellRun]) -> bool:
    outputs = (output for run in runs for output in run.ran.outputs)
    return any(isinstance(output, wire.Display) and _PNG in output.data for output in outputs)
