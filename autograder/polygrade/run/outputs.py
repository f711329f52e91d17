"""Collect what a cell prints and displays, within limits, inside the child."""

import base64
import io
import os
import sys
import tempfile
from collections.abc import Callable
from types import FrameType
from typing import Any, Literal

from polygrade import limits
from polygrade.run.wire import Display, Error, Output, Stream

StreamName = Literal["stdout", "stderr"]
_KEPT_TYPES = (
    "text/plain", "text/html", "text/markdown", "text/latex",
    "image/png", "image/jpeg", "image/svg+xml",
)  # fmt: skip
_CUT = "\n… more output was left out …\n"


def encodable(text: str) -> str:
    return str.encode(text, "utf-8", "replace").decode()


class Outputs:
    def __init__(self) -> None:
        self._files: dict[StreamName, int] = {}
        self.clear()

    def capture_descriptors(self) -> None:
        """Send what C code and subprocesses print to nameless files in the working folder."""
        names: tuple[StreamName, ...] = ("stdout", "stderr")
        for descriptor, name in enumerate(names, 1):
            with tempfile.TemporaryFile("a+b") as file:
                os.dup2(file.fileno(), descriptor)
            self._files[name] = descriptor

    def clear(self) -> None:
        self._items: list[Output] = []
        self._text_room = limits.CELL_TEXT
        self._rich_room = limits.CELL_RICH_BYTES
        self.clear_on_next = False

    @property
    def is_full(self) -> bool:
        return len(self._items) >= limits.CELL_OUTPUTS and not self.clear_on_next

    def write(self, name: StreamName, text: str) -> None:
        if self.clear_on_next:
            self.clear()
        if self._text_room <= 0 or not text:
            return
        kept = encodable(text[: self._text_room])
        self._text_room -= len(text)
        kept += _CUT if self._text_room <= 0 else ""
        last = self._items[-1] if self._items else None
        if isinstance(last, Stream) and last.name == name:
            last.text += kept
        else:
            self.add(Stream(name, kept))

    def display(self, bundle: dict[str, Any], is_result: bool = False) -> None:
        data = {}
        for mime in _KEPT_TYPES:
            content = bundle.get(mime)
            if isinstance(content, bytes):
                content = base64.b64encode(content).decode()
            if isinstance(content, str):
                content = content[: limits.CELL_TEXT] if mime == "text/plain" else content
                data[mime] = encodable(content)
        size = sum(len(content.encode()) for content in data.values())
        if self.clear_on_next or size <= self._rich_room:
            self.add(Display(data, is_result))
            self._rich_room -= size

    def add(self, output: Output) -> None:
        if self.clear_on_next:
            self.clear()
        if not self.is_full or (
            isinstance(output, Error) and not isinstance(self._items[-1], Error)
        ):
            self._items.append(output)

    def take(self) -> list[Output]:
        self.clear_on_next = False
        for name, descriptor in self._files.items():
            try:
                if written := os.pread(descriptor, limits.CELL_TEXT, 0):
                    os.ftruncate(descriptor, 0)
                    self.write(name, written.decode(errors="replace"))
            except OSError:
                continue  # the student's code closed it
        items = self._items
        self.clear()
        return items


class OutStream(io.TextIOBase):
    """Stands in for sys.stdout or sys.stderr."""

    encoding = "UTF-8"

    def __init__(
        self,
        name: StreamName,
        outputs: Outputs,
        overhear: Callable[[str, FrameType], None] | None = None,
    ) -> None:
        self.name = name
        self._outputs = outputs
        self._overhear = overhear

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self._overhear:
            self._overhear(text, sys._getframe(1))
        self._outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need to print."""
