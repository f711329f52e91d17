"""A notebook's run, which survives its accidents: restart, and replay without the fatal cell."""

import contextlib
import math
import os
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from polygrade.model import limits
from polygrade.model.errors import GraderFault, SetAside, Unreadable
from polygrade.model.marks import Stopped
from polygrade.sandbox import wire
from polygrade.sandbox.kernel import Kernel, Lend, new_ticket
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import remove_folder
from polygrade.sandbox.meter import Meter, out_of_memory
from polygrade.sandbox.workspace import RUNNING, Workspace
from polygrade.system import files

_NO_SPACE = "No space left on device"


@dataclass(frozen=True)
class CellRun:
    ran: wire.CellRan
    stopped: Stopped | None


class Session:
    def __init__(
        self,
        lane: Lane,
        inputs: Mapping[str, Path],
        patience: float = math.inf,
        opening: Collection[str] = (),
    ) -> None:
        """Code that outlasts `patience` raises SetAside, unless it is of the `opening`."""
        self.is_set_aside = False
        self.figures: list[str] | None = None  # as in wire.RunCell
        self._patience = patience
        self._opening = opening
        self.limits = lane.limits
        self.workspace: Workspace | None = None
        self._lane = lane
        self._inputs = inputs
        self._kernel: Kernel | None = None
        self._history: list[tuple[str, wire.CellRole]] = []
        self._accidents = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard()

    def _discard(self) -> None:
        try:
            self.end_kernel()
        finally:
            if self.workspace:
                remove_folder(self.workspace.root)

    def end_kernel(self) -> None:
        try:
            if self._kernel:
                self._kernel.end()
        finally:
            if self.workspace and self.workspace.root.name == RUNNING:
                with contextlib.suppress(FileNotFoundError):  # a lost server takes it along
                    self.workspace = self._lane.clear()

    def files_left(self) -> dict[str, Path]:
        """The ordinary files in the working folder, once the kernel has ended."""
        assert self.workspace
        try:
            left = files.regular_files(self.workspace.folder)
            return {name: path for name, path in left.items() if os.access(path, os.R_OK)}
        except OSError:
            return dict(self._inputs)  # the notebook made its own folder unreadable

    def run_cell(self, source: str, role: wire.CellRole = wire.CellRole.STUDENT) -> CellRun:
        request = wire.RunCell(new_ticket(), source, role, self.figures)
        ran, stopped = self.ask(request, Meter(self.limits))
        if ran and (not stopped or role is wire.CellRole.STUDENT):
            self._history.append((source, role))
        ran = ran or wire.CellRan(0, [])
        if ran.error and _NO_SPACE in ran.error.message and self._disk_is_full():
            raise GraderFault(f"the disk that holds {self._lane.server.scratch} is full")
        if ran.error and ran.error.name.endswith("MemoryError"):
            stopped = stopped or out_of_memory(self.limits)
        return CellRun(ran, stopped)

    def ask(
        self, request: wire.Request, meter: Meter, lend: Lend | None = None
    ) -> tuple[Any, Stopped | None]:
        if self.is_set_aside:  # a check may have caught the error
            raise SetAside
        is_opening = isinstance(request, wire.RunCell) and request.source in self._opening
        try:
            patience = math.inf if is_opening else self._patience
            reply, stopped = self._living_kernel().ask(request, meter, lend, patience)
        except SetAside:
            self.is_set_aside = True
            raise
        if stopped:
            self._count_accident()
        return reply, stopped

    def garbled(self) -> Stopped:
        """End a child whose reply made no sense."""
        assert self._kernel
        self._count_accident()
        return self._kernel.crashed(garbled=True)

    def _count_accident(self) -> None:
        self._accidents += 1
        if self._accidents > limits.ACCIDENTS:
            raise Unreadable(f"it crashed or ran out of time more than {limits.ACCIDENTS} times")

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(self._lane.server.scratch).free < self.limits.file_mb * limits.MB

    def _living_kernel(self) -> Kernel:
        while not (self._kernel and self._kernel.alive):
            self._discard()
            self.workspace = self._lane.lay_out(self._inputs)
            self._kernel = Kernel(self._lane, self.workspace.root)
            for position, cell in enumerate(self._history):
                self._kernel.ask(wire.RunCell(new_ticket(), *cell), Meter(self.limits))
                if not self._kernel.alive:
                    del self._history[position]
                    self._count_accident()
                    break
        return self._kernel
