"""Collect what a cell prints and displays, within limits, inside the child."""

import base64
import io
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, Literal

from jupyter_client.session import Session

from polygrade.model import limits
from polygrade.sandbox.wire import Display, Error, Output, Stream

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
        self._pid = 0
        self.clear()

    def capture_descriptors(self, folder: Path) -> None:
        """Send what C code and subprocesses print to nameless files in a temporary folder."""
        self._pid = os.getpid()
        names: tuple[StreamName, ...] = ("stdout", "stderr")
        for descriptor, name in enumerate(names, 1):
            with tempfile.TemporaryFile("a+b", dir=folder) as file:
                os.dup2(file.fileno(), descriptor)
            self._files[name] = descriptor

    def clear(self) -> None:
        self._items: list[Output] = []
        self._updatable: dict[str, list[Display]] = {}
        self.text_room = limits.CELL_TEXT
        self._rich_room = limits.CELL_RICH_BYTES
        self.clear_on_next = False

    @property
    def is_full(self) -> bool:
        return len(self._items) >= limits.CELL_OUTPUTS and not self.clear_on_next

    def write(self, name: StreamName, text: str) -> None:
        if self._pid not in (0, os.getpid()):  # a fork, whose memory nobody will read
            os.write(self._files[name], encodable(text).encode())
            return
        if self.clear_on_next:
            self.clear()
        if self.text_room <= 0 or not text:
            return
        kept = encodable(text[: self.text_room])
        self.text_room -= len(text)
        kept += _CUT if self.text_room <= 0 else ""
        last = self._items[-1] if self._items else None
        if isinstance(last, Stream) and last.name == name:
            last.text += kept
        else:
            self.add(Stream(name, kept))

    def text_since(self, room: int) -> str:
        """What was printed since `text_room` was `room`."""
        self._read_descriptors()
        text = "".join(item.text for item in self._items if isinstance(item, Stream))
        return text[limits.CELL_TEXT - room :] if self.text_room <= room else text

    def display(self, kind: str, bundle: dict[str, Any], display_id: str = "") -> None:
        data = {}
        for mime in _KEPT_TYPES:
            content = bundle.get(mime)
            if isinstance(content, bytes):
                content = base64.b64encode(content).decode()
            if isinstance(content, str):
                content = content[: limits.CELL_TEXT] if mime == "text/plain" else content
                data[mime] = encodable(content)
        size = sum(len(content.encode()) for content in data.values())
        earlier = self._updatable.get(display_id, [])
        for shown in earlier:
            growth = size - sum(len(content.encode()) for content in shown.data.values())
            if growth <= self._rich_room:
                shown.data, self._rich_room = data, self._rich_room - growth
        # An earlier cell's outputs have been sent, so an update of one is shown in this cell.
        is_new = not (earlier and kind == "update_display_data")
        if is_new and (self.clear_on_next or size <= self._rich_room):
            self.add(shown := Display(data, kind == "execute_result"))
            self._rich_room -= size
            if display_id and not self.is_full:
                self._updatable.setdefault(display_id, []).append(shown)

    def add(self, output: Output) -> None:
        if self.clear_on_next:
            self.clear()
        if not self.is_full or (
            isinstance(output, Error) and not isinstance(self._items[-1], Error)
        ):
            self._items.append(output)

    def take(self) -> list[Output]:
        self.clear_on_next = False
        self._read_descriptors()
        items = self._items
        self.clear()
        return items

    def _read_descriptors(self) -> None:
        for name, descriptor in self._files.items():
            try:
                if written := os.pread(descriptor, limits.CELL_TEXT, 0):
                    os.ftruncate(descriptor, 0)
                    self.write(name, written.decode(errors="replace"))
            except OSError:
                continue  # the student's code closed it


class Messages(Session):
    """Takes the messages that ipykernel would send to the browser."""

    def __init__(self, outputs: Outputs) -> None:
        super().__init__()
        self._outputs = outputs

    def send(self, stream: Any, message: Any, *_: Any, **__: Any) -> None:  # type: ignore[override]
        match message:
            case {"msg_type": "clear_output", "content": {"wait": wait}}:
                self._outputs.clear_on_next = True
                if not wait:
                    self._outputs.clear()
            case {"msg_type": kind, "content": {"data": bundle} as content}:
                display_id = content.get("transient", {}).get("display_id", "")
                self._outputs.display(kind, bundle, display_id)


class OutStream(io.TextIOBase):
    """Stands in for sys.stdout or sys.stderr."""

    encoding = "UTF-8"

    def __init__(self, name: StreamName, outputs: Outputs) -> None:
        self.name = name
        self.overhear: Callable[[str, FrameType], None] | None = None
        self._outputs = outputs

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.overhear:
            self.overhear(text, sys._getframe(1))
        self._outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need to print."""
