"""Tell, inside the child, which paths lead out of its reach, and how to name them to a person."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from polygrade.sandbox.readable import Readable
from polygrade.sandbox.workspace import Workspace

_IN_TEXT = re.compile(r"""(?:^|(?<=[\s'"=<>(]))(?:~?/\w|\.\.(?=/|$))[^\s'"*?\[{;|<>)]*""")
_ON_WINDOWS = re.compile(r"[A-Za-z]:[\\/]\w|\\\\\w+\\\w")
_PERSONAL = re.compile(rf"/(Users|Volumes|content|home|kaggle|media|mnt)/|{_ON_WINDOWS.pattern}")
# Libraries look here for optional settings, and do without them.
_OPTIONAL = ("/etc/", "/proc/", "/sys/", "/dev/", "/usr/", "/run/", "/var/lib/", "~/.")
_LONGEST = 4096


class Paths:
    def __init__(self, workspace: Workspace, readable: Readable) -> None:
        self._folder, self._home = str(workspace.folder), str(workspace.home)
        self._temporary = os.environ["TMPDIR"]
        self._near = str(workspace.root.parent)
        inside = (workspace.folder, workspace.temporary, *readable.roots)
        self._inside = tuple(f"{place}/" for place in inside)
        self._hidden = readable.hidden_inside

    def is_own(self, path: str) -> bool:
        return path.startswith(f"{self._folder}/")

    def is_temporary(self, path: str) -> bool:
        return path.startswith(f"{self._temporary}/")

    def outside(self, path: object) -> str:
        """The name of a path that is neither in the working folder nor readable, or nothing."""
        if not isinstance(path, str | bytes | Path):
            return ""
        given = os.fsdecode(path)
        if _ON_WINDOWS.match(given):
            return given
        spelt = self._home + given[1:] if given.startswith("~/") else given
        full = os.path.abspath(spelt)  # noqa: PTH100
        if self._is_inside(full) or self._is_inside(os.path.realpath(full)):
            return ""
        if f"{full}/".startswith(f"{self._home}/"):
            return full.replace(self._home, "~", 1)
        if given.startswith(".."):
            return os.path.normpath(given)
        return os.path.relpath(full, self._folder) if full.startswith(self._near) else full

    def is_beside(self, text: str) -> bool:
        return not os.path.isabs(text) and os.path.isfile(text)  # noqa: PTH113, PTH117

    def is_misspelt(self, path: object) -> bool:
        """Whether a file of the working folder has this name on Windows."""
        if not isinstance(path, str | Path):
            return False
        wanted = os.path.abspath(str(path).replace("\\", "/")).casefold()  # noqa: PTH100
        found = (f"{place}/{name}" for place, _, names in os.walk(self._folder) for name in names)
        return wanted in map(str.casefold, found)

    def _is_inside(self, path: str) -> bool:
        return f"{path}/".startswith(self._inside) and not f"{path}/".startswith(self._hidden)


def paths_in(text: str) -> Iterator[str]:
    """The text itself if it is a path, or else the paths among its words."""
    is_whole = _IN_TEXT.match(text) and not re.search(r"[\n*?\[]", text)
    if len(text) < _LONGEST and (is_whole or _ON_WINDOWS.match(text)):
        yield text
    elif "/" in text:
        yield from _IN_TEXT.findall(text[:_LONGEST])


def is_personal(path: str) -> bool:
    """Whether it is on a laptop, on Colab or the like, where it may well have been."""
    return bool(_PERSONAL.match(path))


def is_optional(path: str) -> bool:
    return path in ("/tmp", "~") or f"{path}/".startswith(_OPTIONAL)
