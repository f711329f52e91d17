"""A worker's line to one lane of the server, and the folder in which that lane's children work."""

import socket
from collections.abc import Mapping
from pathlib import Path

import msgspec

from polygrade.sandbox import wire
from polygrade.sandbox.family import Family
from polygrade.sandbox.launch import Server, remove_folder
from polygrade.sandbox.settings import HeadStart
from polygrade.sandbox.workspace import RUNNING, Workspace
from polygrade.system import files


class Lane:
    def __init__(
        self,
        server: Server,
        head_start: HeadStart | None = None,
        inputs: Mapping[str, Path] | None = None,
    ) -> None:
        """Raises GraderFault if it does not start, or cannot take the head start on these files."""
        self.server = server
        self.limits = server.settings.limits
        self.folder = server.new_folder(server.scratch)
        self.killed_from_outside = False
        self.family = Family()
        if head_start:
            (self.folder / wire.HEAD_START_FILE).write_bytes(msgspec.msgpack.encode(head_start))
        workspace = self.lay_out(inputs or {})
        self.line = server.open_lane(self.folder)
        try:
            self._reply(len(wire.READY))
        except BaseException:
            self.close()
            raise
        finally:
            remove_folder(workspace.root)

    def lay_out(self, inputs: Mapping[str, Path]) -> Workspace:
        """The next child's folders."""
        workspace = Workspace(self.folder / RUNNING, self.server.settings.shared)
        self.server.new_folder(self.folder).rename(workspace.root)
        try:
            workspace.make()
            files.copy_files(inputs, workspace.folder)
        except OSError:
            remove_folder(workspace.root)
            raise
        return workspace

    def clear(self) -> Workspace:
        """Move the last child's folders out of the next one's way. Returns where they are now."""
        moved = (self.folder / RUNNING).replace(self.server.new_folder(self.folder))
        return Workspace(moved, self.server.settings.shared)

    def exchange(self, message: bytes, size: int, descriptors: list[int]) -> bytes:
        try:
            socket.send_fds(self.line, [message], descriptors)
        except OSError as error:
            raise self.server.fault() from error
        return self._reply(size)

    def _reply(self, size: int) -> bytes:
        try:
            reply = self.line.recv(size, socket.MSG_WAITALL)
        except OSError as error:
            raise self.server.fault() from error
        if len(reply) != size:
            raise self.server.fault()
        return reply

    def close(self) -> None:
        self.line.close()
